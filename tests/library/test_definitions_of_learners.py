"""The plain definitions of Part I against values worked by hand."""

import itertools
import math
import statistics
from fractions import Fraction as F
from operator import getitem

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import stabkit as sk
from stabkit.definitions import learners, randomized

COIN = {0: F(4, 5), 1: F(1, 5)}
THREE = {0: F(1, 2), F(1, 2): F(3, 10), 1: F(1, 5)}


def first(sample):
    return sample[0]


def majority(sample):
    return int(2 * sum(sample) > len(sample))


def mean(sample):
    return F(sum(sample), len(sample))


@pytest.mark.parametrize(
    ("learner", "loss", "P", "expected"),
    [
        (first, sk.zero_one, COIN, "1 8/25 8/25 8/125"),
        (majority, sk.zero_one, COIN, "1 768/15625 768/15625 768/15625"),
        (max, sk.zero_one, COIN, "1 2048/15625 2048/15625 2048/15625"),
        (mean, sk.absolute, COIN, "1/5 8/125 8/625 8/125"),
        (mean, sk.squared, COIN, "9/25 712/15625 3784/390625 8/125"),
        (statistics.median, sk.absolute, THREE, "1 57363/500000 61563/1000000 59163/500000"),
    ],
)
def test_known_values(learner, loss, P, expected):
    beta, eta1, mean_square, gap = map(F, expected.split())
    assert sk.definitions.beta(learner, loss, list(P), 5) == beta
    assert sk.definitions.eta1(learner, loss, P, 5) == eta1
    assert sk.definitions.eta2(learner, loss, P, 5) == math.sqrt(mean_square)
    assert sk.definitions.gap(learner, loss, P, 5) == gap


def test_symbols_as_masses_give_formulas():
    p = sympy.Symbol("p")
    P = {0: 1 - p, 1: p}
    assert sympy.expand(learners.expected_change(first, sk.zero_one, P, 3, 0)) == 2 * p - 2 * p**2
    assert learners.expected_change(first, sk.zero_one, P, 3, 1) == 0
    change = learners.expected_change(majority, sk.zero_one, P, 7, 0)
    assert sympy.expand(change - 40 * p**4 * (1 - p) ** 4) == 0
    assert sympy.expand(learners.gap(first, sk.zero_one, P, 3) - 2 * p * (1 - p) / 3) == 0


def test_the_variants_on_a_memoriser():
    """On ten points with n = 2, the other observation misses a given point nine times in ten."""
    arguments = (set, lambda seen, z: int(z not in seen), sk.uniform(range(10)), 2)
    # Z is the old or the new point, these differ, and the other observation is not Z.
    assert learners.expected_change(*arguments, 0) == F(2, 10) * F(9, 10) * F(9, 10)
    # Neither the new point nor the other observation is the old point.
    assert learners.pointwise_change(*arguments, 0) == F(9, 10) * F(9, 10)
    # Z is the old point, and the other observation is not.
    assert learners.removal_change(*arguments, 0) == F(1, 10) * F(9, 10)
    assert sk.hypothesis_stability(*arguments, variant="pointwise").eta1_exact == F(81, 100)
    assert sk.hypothesis_stability(*arguments, variant="remove").eta1_exact == F(9, 100)


def test_an_outcome_of_mass_zero_is_never_drawn():
    P = {1: F(1, 2), 2: F(1, 2), 0: 0}
    assert learners.eta1(lambda s: F(1, s[0]), sk.absolute, P, 1) == F(1, 4)


@pytest.mark.parametrize(
    ("fit", "loss", "space", "expected"),
    [
        (lambda s, r: int(r < (7 if s[0] else 2)), sk.zero_one, [0, 1], "1/2 1/2 1/2 31/50 1"),
        (lambda s, r: r % 2, sk.zero_one, [0, 1], "0 0 0 1/2 0"),
        (lambda s, r: r % 2 + (s[0] > 0), sk.zero_one, [0, 1, 2], "1/2 1/2 1 1/2 1"),
        (lambda s, r: r % 2 if s[0] else F(1, 2), sk.absolute, [0, 1], "0 1/2 1/2 1/2 1/2"),
    ],
)
def test_known_values_of_the_five_comparisons(fit, loss, space, expected):
    names = ["mean", "optimal", "shared", "independent", "pathwise"]
    seeds = sk.uniform(range(10))
    found = [randomized.beta(fit, seeds, loss, space, 2, getattr(randomized, c)) for c in names]
    assert found == [F(value) for value in expected.split()]


def test_known_averages_of_a_randomized_learner():
    arguments = (lambda s, r: int(r < (7 if s[0] else 2)), sk.uniform(range(10)), sk.zero_one)
    assert randomized.expected_change(*arguments, COIN, 2, 0, randomized.shared) == F(4, 25)
    assert randomized.expected_change(*arguments, COIN, 2, 0, randomized.independent) == F(21, 50)
    # Half of the time it copies the first observation, whose own gap is 2p(1 - p)/n.
    assert randomized.gap(*arguments, COIN, 2) == F(2, 25)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=4))
def test_optimal_is_the_best_pairing_of_equally_likely_seeds(pairs):
    """By Birkhoff's theorem, a best coupling of two uniform seeds is a permutation."""
    X = [(x, F(1, len(pairs))) for x, _ in pairs]
    Y = [(y, F(1, len(pairs))) for _, y in pairs]
    best = min(randomized.shared(X, order) for order in itertools.permutations(Y))
    assert randomized.optimal(X, Y) == best


@pytest.mark.parametrize("c", [0, F(1, 9), F(1, 3)])
def test_the_couplings_of_the_random_pick(c):
    """Chapter 2's table, in which the runs disagree with probability 1/3 + 2c."""
    seeds = sk.uniform(range(3))
    law, other_law = (randomized.output_law(getitem, seeds, s) for s in [(0, 0, 1), (0, 1, 1)])
    assert law == {0: F(2, 3), 1: F(1, 3)}
    joint = {(0, 0): F(1, 3) - c, (0, 1): F(1, 3) + c, (1, 0): c, (1, 1): F(1, 3) - c}
    assert randomized.is_coupling(joint, law, other_law)
    assert not randomized.is_coupling(joint, law, law)
    assert not randomized.is_coupling(joint, other_law, other_law)
    assert randomized.coupled_change(joint, sk.zero_one, 1) == F(1, 3) + 2 * c
