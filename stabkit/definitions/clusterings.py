"""The stability of a clustering algorithm (chapters 5 to 7).

A point is a number or a tuple of numbers. A clustering is a set of parts, and a part is a set of
points, so clusters have no names. An algorithm takes a sample and returns the law of its output,
``{clustering: probability}``, with each clustering written out on the support of P.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from itertools import permutations, product
from math import prod

from .probability import Distribution, Number, Observation, Sample, draws, support

Point = Observation
Part = frozenset[Point]
Clustering = frozenset[Part]
Law = dict[Clustering, Number]
Algorithm = Callable[[Sample], Law]
Distance = Callable[[Distribution, Clustering, Clustering], Number]
Risk = Callable[[Distribution, Clustering], Number]


def clustering(points: Iterable[Point], labels: Iterable[object]) -> Clustering:
    """The clustering that puts together the points with the same label."""
    parts = defaultdict(set)
    for x, label in zip(points, labels):
        parts[label].add(x)
    return frozenset(frozenset(part) for part in parts.values())


def together(C: Clustering, x: Point, y: Point) -> bool:
    """Whether x and y are in the same part of C."""
    return any(x in part and y in part for part in C)


def hamming_distance(P: Distribution, C: Clustering, D: Clustering) -> Number:
    """The probability that two independent points are together in exactly one of C and D."""
    return sum(chance for (x, y), chance in draws(P, 2) if together(C, x, y) != together(D, x, y))


def matching_distance(P: Distribution, C: Clustering, D: Clustering) -> Number:
    """The least mass of misplaced points, over all ways to pair off the parts of C and D."""
    fewer, more = sorted([C, D], key=len)
    misplaced = []
    for partners in permutations(more, len(fewer)):
        placed = {x for part, partner in zip(fewer, partners) for x in part & partner}
        misplaced.append(sum(mass for x, mass in support(P).items() if x not in placed))
    return min(misplaced)


def coordinates(x: Point) -> tuple[Number, ...]:
    """A number is a point with one coordinate."""
    return x if isinstance(x, tuple) else (x,)


def squared_distance(x: Point, y: Point) -> Number:
    """‖x − y‖²."""
    return sum((s - t) ** 2 for s, t in zip(coordinates(x), coordinates(y)))


def centre(P: Distribution, part: Part) -> Point:
    """The mean of x under P, given that x is in the part."""
    mass = support(P)
    weighted = [[mass[x] * value for value in coordinates(x)] for x in part]
    return tuple(sum(column) / sum(mass[x] for x in part) for column in zip(*weighted))


def kmeans_risk(P: Distribution, C: Clustering) -> Number:
    """The expected squared distance from a point to the centre of its own part."""
    mass = support(P)
    return sum(mass[x] * squared_distance(x, centre(P, part)) for part in C for x in part)


def minimizers(P: Distribution, k: int, risk: Risk = kmeans_risk) -> set[Clustering]:
    """The clusterings of the support of P, into at most k parts, whose risk is opt(P)."""
    atoms = support(P)
    allowed = {clustering(atoms, labels) for labels in product(range(k), repeat=len(atoms))}
    risks = {C: risk(P, C) for C in allowed}
    opt = min(risks.values())
    return {C for C in allowed if risks[C] == opt}


def empirical(sample: Sample) -> dict[Point, Fraction]:
    """P_S: each point has the share of the sample that it makes up."""
    return {x: Fraction(sample.count(x), len(sample)) for x in sample}


def nearest(x: Point, centres: Sequence[Point]) -> list[int]:
    """The numbers of the centres that are nearest to x. There are several if x is midway."""
    squares = [squared_distance(x, c) for c in centres]
    return [j for j, square in enumerate(squares) if square == min(squares)]


def optimal_kmeans(sample: Sample, k: int, space: Collection[Point]) -> Law:
    """Pick evenly among the minimizers for P_S, and let each point pick evenly a nearest centre."""
    P_S = empirical(sample)
    best = minimizers(P_S, k)
    law: Law = defaultdict(int)
    for C in best:
        centres = [centre(P_S, part) for part in C]
        choices = [nearest(x, centres) for x in space]
        ways = len(best) * prod(len(choice) for choice in choices)
        for labels in product(*choices):
            law[clustering(space, labels)] += Fraction(1, ways)
    return dict(law)


def lloyd_step(sample: Sample, centres: Sequence[Point]) -> set[Point]:
    """Put each point with its first nearest centre, and return the means of the parts."""
    P_S = empirical(sample)
    labels = [nearest(x, centres)[0] for x in P_S]
    return {centre(P_S, part) for part in clustering(P_S, labels)}


def output_law(algorithm: Algorithm, P: Distribution, n: int) -> Law:
    """The law of A(S), when S is a sample of size n from P."""
    law: Law = defaultdict(int)
    for sample, sample_chance in draws(P, n):
        for C, chance in algorithm(sample).items():
            law[C] += sample_chance * chance
    return dict(law)


def stab(
    algorithm: Algorithm, P: Distribution, n: int, distance: Distance = hamming_distance
) -> Number:
    """stab(A, P, n): the expected distance between A(S) and A(S′), for independent S and S′."""
    law = output_law(algorithm, P, n)
    return sum(law[C] * law[D] * distance(P, C, D) for C in law for D in law)
