"""Exact stab, against the reference values and a brute force in fractions over every pair of samples."""

import math
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest
from sklearn.cluster import KMeans

import stabkit as sk

THREE = sk.uniform([-1, 0, 1])
TILTED = sk.Finite({-1: 0.35, 0: 0.35, 1: 0.3})
SQUARE = sk.uniform(product([-1, 1], [-1, 1]))
RECTANGLE = sk.uniform(product([0, 1.1], [0, 1]))
TWO_MEANS = sk.optimal_kmeans(2)


def widest(points, masses, labels):
    return max(np.ptp(points[labels == part]) for part in set(labels))


def cut_at(threshold):
    return lambda points: points[:, 0] > threshold


@pytest.mark.parametrize(
    ("P", "k", "n", "value"),
    [
        (THREE, 2, 100, 0.222222),
        (TILTED, 2, 100, 0.178292),
        (TILTED, 2, 300, 0.110305),
        (TILTED, 2, 1000, 0.022007),
        (SQUARE, 2, 100, 0.25),
        (RECTANGLE, 2, 100, 0.000019),
        (SQUARE, 3, 60, 3 / 16),
        (SQUARE, 4, 60, 0),
        (sk.uniform(product([0, 3], [0, 1])), 3, 80, 1 / 8),
        (SQUARE, 1, 5, 0),
        (sk.uniform([7]), 2, 1000, 0),
    ],
)
def test_reference_values(P, k, n, value):
    result = sk.clustering_stability(sk.optimal_kmeans(k), P, n)
    assert result.value == pytest.approx(value, abs=5e-7)
    assert sum(result.law.values()) == pytest.approx(1, abs=1e-14)


def canonical(labels):
    order = list(dict.fromkeys(labels))
    return tuple(map(order.index, labels))


def square_distance(x, y):
    return sum((s - t) ** 2 for s, t in zip(x, y))


def mean(part):
    return [Fraction(sum(column), len(part)) for column in zip(*part)]


@cache
def law_by_definition(sample, support, k, is_kmeans):
    """Every optimal partition of the sample with equal chance, then a fair choice for each midway point."""
    distinct, risks = sorted(set(sample)), {}
    for labels in set(map(canonical, product(range(k), repeat=len(distinct)))):
        parts = tuple(
            tuple(x for x in sample if labels[distinct.index(x)] == j) for j in set(labels)
        )
        spread = sum(square_distance(x, mean(part)) for part in parts for x in part)
        risks[parts] = (
            spread if is_kmeans else max(square_distance(x, y) for p in parts for x in p for y in p)
        )
    optima, law = [parts for parts in risks if risks[parts] == min(risks.values())], Counter()
    for parts in optima:
        choices = []
        for x in support:
            gaps = [
                min(square_distance(x, y) for y in ([mean(part)] if is_kmeans else part))
                for part in parts
            ]
            choices.append([j for j, gap in enumerate(gaps) if gap == min(gaps)])
        for labels in product(*choices):
            law[canonical(labels)] += Fraction(1, len(optima) * math.prod(map(len, choices)))
    return law


@cache
def hamming_by_definition(a, b, w):
    return sum(
        w[i] * w[j] for i, j in product(range(len(w)), repeat=2) if (a[i] == a[j]) != (b[i] == b[j])
    )


@cache
def matching_by_definition(a, b, w):
    return min(
        sum(mass for i, j, mass in zip(a, b, w) if rename[i] != j)
        for rename in permutations(range(3))
    )


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize(
    ("masses", "k", "is_kmeans"),
    [
        ({(-1,): 0.35, (0,): 0.35, (1,): 0.3}, 2, True),
        ({(3,): 0.1, (0,): 0.2, (2,): 0.3, (1,): 0.4}, 2, True),
        ({(3,): 0.1, (0,): 0.2, (2,): 0.3, (1,): 0.4}, 2, False),
        ({(0, 0): 0.1, (0, 1): 0.2, (1, 0): 0.3, (1, 1): 0.4}, 2, True),
        (
            {(0, 0): 0.1, (0, 2): 0.2, (2, 0): 0.3, (1, 1): 0.4},
            3,
            True,
        ),  # (1, 1) is as near to all three
    ],
)
def test_against_every_pair_of_samples(masses, k, is_kmeans, n):
    P, runs, law = sk.Finite(masses), [], Counter()
    for sample in product(P.outcomes, repeat=n):
        for labels, p in law_by_definition(tuple(sorted(sample)), P.outcomes, k, is_kmeans).items():
            runs.append((labels, float(p * math.prod(P[x] for x in sample))))
            law[labels] += runs[-1][1]
    algorithm, w = (
        sk.optimal_kmeans(k) if is_kmeans else sk.risk_minimizer(k, widest),
        tuple(masses.values()),
    )
    for distance, d in (
        (sk.hamming_distance, hamming_by_definition),
        (sk.matching_distance, matching_by_definition),
    ):
        result = sk.clustering_stability(algorithm, P, n, distance)
        assert result.value == pytest.approx(
            sum(p * q * d(a, b, w) for a, p in runs for b, q in runs), abs=1e-12
        )
        assert result.law == pytest.approx(dict(law), abs=1e-12)


def test_the_law_is_that_of_running_the_algorithm():
    rng, draws = np.random.default_rng(0), 2000
    seen = Counter(
        canonical(TWO_MEANS(SQUARE.sample(3, rng), rng=rng)(SQUARE.outcomes).tolist())
        for _ in range(draws)
    )
    law = sk.clustering_stability(TWO_MEANS, SQUARE, 3).law
    assert {labels: count / draws for labels, count in seen.items()} == pytest.approx(law, abs=0.03)


def test_symmetry_gives_instability_only_if_the_algorithm_commutes_with_it():
    def leftmost(sample):
        return next(iter(sk.risk_minimizer(2, widest).law(sample)))

    assert sk.clustering_stability(leftmost, THREE, 40).value < 1e-6
    assert sk.clustering_stability(sk.risk_minimizer(2, widest), THREE, 40).value == pytest.approx(
        2 / 9, abs=1e-6
    )


def test_a_plain_function():
    def cut_at_mean(sample):
        assert sample.shape == (4, 1)
        return cut_at(sample.mean())

    together = 0.2**4  # only a sample of ones fails to separate 0 from 1
    result = sk.clustering_stability(cut_at_mean, sk.Finite({0: 0.8, 5: 0, 1: 0.2}), 4)
    assert result.law == pytest.approx({(0, 1): 1 - together, (0, 0): together})
    assert result.value == pytest.approx(2 * together * (1 - together) * 2 * 0.8 * 0.2)


@pytest.mark.parametrize(
    "algorithm",
    [
        sk.Randomized(lambda sample: {cut_at(-0.5): 0.25, cut_at(0.5): 0.5, cut_at(0.7): 0.25}),
        sk.Seeded(lambda sample, seed: cut_at(seed), sk.Finite({-0.5: 0.25, 0.5: 0.75})),
    ],
)
def test_an_algorithm_that_lists_its_outputs(algorithm):
    result = sk.clustering_stability(algorithm, THREE, 3)
    assert list(result.law.items()) == [
        ((0, 0, 1), pytest.approx(0.75)),
        ((0, 1, 1), pytest.approx(0.25)),
    ]
    assert result.value == pytest.approx(2 * 0.25 * 0.75 * 4 / 9)


def test_an_algorithm_may_scribble_on_its_arguments_and_return_any_labels():
    def careless(sample):
        sample -= sample.max()
        return lambda points: [
            "high" if x > 0 else None for x in np.subtract(points, 0.5, out=points)[:, 0]
        ]

    assert sk.clustering_stability(careless, THREE, 3).law == {(0, 0, 1): 1}


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (0.1, 0.7), (0.3, 1e7)])
def test_scale_and_position_change_nothing(scale, shift):
    moved = sk.uniform(scale * np.array(SQUARE.outcomes) + shift)
    law = sk.clustering_stability(TWO_MEANS, SQUARE, 6).law
    assert sk.clustering_stability(TWO_MEANS, moved, np.int64(6)).law == pytest.approx(law)


def test_the_result_shows_its_value_and_its_law():
    result = sk.clustering_stability(TWO_MEANS, TILTED, 100)
    for shown in repr(result), result._repr_html_():
        assert all(part in shown for part in ["n = 100", "0.178292", "(0, 1, 1)"])


coin = random.Random(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TWO_MEANS, THREE, 0), "n must be a whole number, 1 or more, but is 0"),
        ((TWO_MEANS, THREE, -3), "n must be .* -3"),
        ((TWO_MEANS, THREE, 2.5), "n must be .* 2.5"),
        ((THREE, TWO_MEANS, 5), "P must be a Finite.*order of arguments"),
        ((TWO_MEANS, 5, THREE), "P must be a Finite.*not 5"),
        ((TWO_MEANS, np.zeros((9, 2)), 5), "P must be a Finite"),
        ((2, THREE, 5), r"algorithm must be a function algorithm\(sample\), but is 2"),
        ((sk.optimal_kmeans, THREE, 5), r"(?s)algorithm\(.*k must be a whole number"),
        (
            (sk.kmeans(2), THREE, 5),
            "algorithm .* random.*sk.Randomized.*estimate_clustering_stability",
        ),
        (
            (lambda sample, rng: cut_at(0), THREE, 5),
            "algorithm .* random.*estimate_clustering_stability",
        ),
        ((KMeans(2), THREE, 5), "algorithm is KMeans.*estimate_clustering_stability"),
        (
            (lambda sample: cut_at(coin.uniform(-1, 1)), THREE, 1),
            "two different clusterings.*random.*sk.Randomized",
        ),
        (
            (lambda sample: TWO_MEANS(sample, rng=coin.randrange(99)), TILTED, 20),
            "two different clusterings",
        ),
        (
            (lambda sample: cut_at(sample[0, 0]), THREE, 3),
            "two different clusterings.*order of the rows",
        ),
        (
            (lambda sample: sample[:, 0] > 0, THREE, 3),
            "algorithm must return a function from points to labels",
        ),
        ((lambda sample: None, THREE, 3), "algorithm must return a function.*None"),
        (
            (lambda sample: lambda points: [0], THREE, 3),
            r"clustering must label all 3 points.*\[0\]",
        ),
        (
            (lambda sample: lambda points: points * np.nan, THREE, 3),
            "clustering must be .* none missing",
        ),
        (
            (lambda sample: sample[9], THREE, 1),
            r"algorithm\(array\(\[\[-1.\]\]\)\) raised IndexError",
        ),
        (
            (sk.Randomized(lambda sample: {cut_at(0): 50, cut_at(1): 50}), THREE, 2),
            "write 20% as 0.2",
        ),
        ((TWO_MEANS, THREE, 5, "matching"), "distance must be a function.*'matching'"),
        ((TWO_MEANS, THREE, 5, lambda a, b: 0), r"distance\(a, b, weights\)"),
        ((TWO_MEANS, THREE, 5, lambda a, b, weights: 33), "distance gave 33"),
        (
            (TWO_MEANS, sk.uniform(np.eye(30)), 2),
            "too many atoms midway.*estimate_clustering_stability",
        ),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sk.clustering_stability(*arguments)


TOO_LARGE = """
import resource, stabkit as sk

def never(*arguments):
    raise SystemExit("the work was started")

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
sizes = (1, 10**9), (2, 10**9), (3, 10**9), (3, 10**4), (30, 10**9), (30, 30), (2000, 2), (2000, 10**400)
cases = [(sk.uniform(range(m)), n) for m, n in sizes]
for algorithm in sk.optimal_kmeans(2), sk.risk_minimizer(2, never), never, sk.Randomized(never):
    for P, n in cases:
        try:
            sk.clustering_stability(algorithm, P, n)
        except ValueError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_work_that_is_too_large_is_refused_before_it_starts_under_a_memory_cap(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    lines = subprocess.check_output([sys.executable, "-c", TOO_LARGE], text=True).splitlines()
    assert len(lines) == 32
    assert all("too large" in line and "estimate_clustering_stability" in line for line in lines)
    assert "n=10000 on 3 atoms" in lines[3]
    assert "10^8 samples" in lines[3]


def turn(angle):
    c, s = math.cos(angle), math.sin(angle)
    return lambda p: (c * p[0] - s * p[1], s * p[0] + c * p[1])


HEXAGON = sk.uniform(turn(j * math.pi / 3)((1e6, 0)) for j in range(6))


@pytest.mark.parametrize(
    ("g", "P", "expected"),
    [
        (lambda x: x, TILTED, True),
        (lambda x: -x, THREE, True),
        (lambda x: 0.8 - x, sk.Finite({0.1: 0.5, 0.7: 0.5, 9: 0}), True),
        (lambda x: -x, TILTED, False),  # masses change
        (lambda x: x + 1, THREE, False),  # leaves the support
        (lambda x: x + 1, sk.uniform([0]), False),
        (lambda x: 0, THREE, False),  # not one to one
        ({-1: 0, 0: 1, 1: -1}.get, THREE, False),  # distances change
        (lambda x: 2 * x, sk.uniform([-1e-12, 1e-12]), False),
        (turn(math.pi / 2), SQUARE, True),
        (lambda p: -np.array(p), SQUARE, True),
        (lambda p: (1.1 - p[0], p[1]), RECTANGLE, True),
        (
            lambda p: (1.1 * p[1], p[0] / 1.1),
            RECTANGLE,
            False,
        ),  # permutes the corners, but stretches
        (turn(math.pi / 3), HEXAGON, True),
        (turn(math.pi / 3 + 1e-6), HEXAGON, False),
    ],
)
def test_is_symmetry(g, P, expected):
    assert sk.is_symmetry(g, P) is expected


@pytest.mark.parametrize(
    ("g", "P", "message"),
    [
        (THREE, abs, "P must be a Finite"),
        (np.eye(2), SQUARE, r"g must be a function g\(point\)"),
        (lambda x, y: (y, x), SQUARE, r"g must be a function g\(point\)"),
        (lambda p: -p, SQUARE, r"g\(\(-1, -1\)\) raised TypeError"),
        (lambda p: p[0], SQUARE, "g must return a point with 2 coordinates"),
        (lambda x: None, THREE, "output of g has None"),
    ],
)
def test_mistakes_with_a_symmetry(g, P, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sk.is_symmetry(g, P)
