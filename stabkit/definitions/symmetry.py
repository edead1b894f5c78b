"""Symmetries, and what it means for a risk, a distance or an algorithm to respect them (chapter 7).

Numbers are compared exactly, so write masses and coordinates as whole numbers or Fractions.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import permutations, product

from .clusterings import Algorithm, Clustering, Distance, Point, Risk, allowed, squared_distance
from .probability import Distribution, support

Map = Callable[[Point], Point]


def is_symmetry(g: Map, P: Distribution) -> bool:
    """Whether g, on the support of P, is a bijection that preserves P and distances."""
    atoms = support(P)
    law_of_image = {g(x): mass for x, mass in atoms.items()}
    return law_of_image == atoms and all(
        squared_distance(g(x), g(y)) == squared_distance(x, y) for x in atoms for y in atoms
    )


def symmetries(P: Distribution) -> Iterator[Map]:
    """Every P-symmetry, when the space is the support of P."""
    atoms = support(P)
    for images in permutations(atoms):
        g = dict(zip(atoms, images)).get
        if is_symmetry(g, P):
            yield g


def image(g: Map, C: Clustering) -> Clustering:
    """g[C]: the clustering whose parts are the images of the parts of C."""
    return frozenset(frozenset(g(x) for x in part) for part in C)


def is_odd_risk(risk: Risk, P: Distribution, k: int) -> bool:
    """Whether no symmetry of this P changes the risk of a clustering into at most k parts.

    The risk is ODD if that is so for every P. The image of such a clustering is always allowed.
    """
    cases = product(symmetries(P), allowed(P, k))
    return all(risk(P, image(g, C)) == risk(P, C) for g, C in cases)


def is_odd_distance(distance: Distance, P: Distribution, k: int) -> bool:
    """Whether no symmetry of this P changes a distance between clusterings into at most k parts.

    The distance is ODD if that is so for every P and k.
    """
    cases = product(symmetries(P), allowed(P, k), allowed(P, k))
    return all(distance(P, image(g, C), image(g, D)) == distance(P, C, D) for g, C, D in cases)


def is_equivariant(algorithm: Algorithm, g: Map, space: Collection[Point], n: int) -> bool:
    """Whether A(gs) and g[A(s)] have the same law, for every sample s of size n from the space.

    The algorithm is equivariant under g if that is so for every n. g must permute the space.
    """
    for sample in product(space, repeat=n):
        moved_sample = tuple(g(x) for x in sample)
        moved_law = {image(g, C): chance for C, chance in support(algorithm(sample)).items()}
        if support(algorithm(moved_sample)) != moved_law:
            return False
    return True
