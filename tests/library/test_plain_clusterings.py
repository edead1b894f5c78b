"""The plain definitions of Part II, against values worked by hand."""

from fractions import Fraction as F
from functools import partial

import pytest
import sympy

from stabkit.definitions import clusterings as plain

THREE = {-1: F(1, 3), 0: F(1, 3), 1: F(1, 3)}
SQUARE = dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], F(1, 4))
LEFT = plain.clustering(THREE, "abb")
RIGHT = plain.clustering(THREE, "aab")
WHOLE = plain.clustering(THREE, "aaa")
two_means = partial(plain.optimal_kmeans, k=2, space=THREE)


def test_a_clustering_is_its_parts_and_has_no_names():
    assert {frozenset({-1}), frozenset({0, 1})} == LEFT == plain.clustering(THREE, [1, 0, 0])


@pytest.mark.parametrize(
    ("a", "b", "hamming", "matching"),
    [
        ("001", "011", F(4, 9), F(1, 3)),
        ("0011", "0101", F(1, 2), F(1, 2)),
        ("0011", "bbaa", 0, 0),
        ("001122", "000011", F(2, 9), F(1, 3)),
        ("000011", "001122", F(2, 9), F(1, 3)),
    ],
)
def test_distances(a, b, hamming, matching):
    P = dict.fromkeys(range(len(a)), F(1, len(a)))
    C = plain.clustering(P, a)
    D = plain.clustering(P, b)
    assert plain.hamming_distance(P, C, D) == hamming
    assert plain.matching_distance(P, C, D) == matching


def test_risk_and_minimizers():
    assert plain.kmeans_risk(THREE, LEFT) == F(2, 3) * F(1, 2) ** 2
    assert plain.kmeans_risk(THREE, WHOLE) == F(2, 3)
    assert plain.minimizers(THREE, 2) == {LEFT, RIGHT}
    assert plain.minimizers({-1: F(7, 20), 0: F(7, 20), 1: F(3, 10), 9: 0}, 2) == {LEFT}
    assert plain.minimizers(THREE, 3, risk=lambda P, C: len(C)) == {WHOLE}
    assert [len(plain.minimizers(SQUARE, k)) for k in (1, 2, 3, 4)] == [1, 2, 4, 1]


@pytest.mark.parametrize(
    ("sample", "law"),
    [
        ((-1, -1, 0, 1), {LEFT: 1}),  # the heavier end stands alone
        ((-1, 0, 1), {LEFT: F(1, 2), RIGHT: F(1, 2)}),  # two minimizers
        ((-1, 1, 1), {LEFT: F(1, 2), RIGHT: F(1, 2)}),  # 0 is midway
        ((0, 1), {RIGHT: 1}),
        ((1, 1), {WHOLE: 1}),
    ],
)
def test_optimal_kmeans(sample, law):
    assert two_means(sample) == law


def test_a_step_of_lloyd():
    # 2 is midway and goes with the first centre, and the centre at 50 gets no point.
    assert plain.lloyd_step((0, 0, 2, 3, 10), [0, 4, 50]) == {(F(2, 3),), (F(13, 2),)}


def test_stab():
    # At n = 2 the three outputs are equally likely, and any two of them are 4/9 apart.
    assert plain.output_law(two_means, THREE, 2) == dict.fromkeys([LEFT, RIGHT, WHOLE], F(1, 3))
    assert plain.stab(two_means, THREE, 2) == F(2, 3) * F(4, 9)
    assert plain.stab(two_means, THREE, 2, plain.matching_distance) == F(2, 3) * F(1, 3)


def test_symbols_as_masses_give_a_formula():
    p = sympy.Symbol("p")
    P = {0: 1 - p, 1: p}
    mixed = 2 * p * (1 - p)  # that a sample of two is split, and also that a pair of points is
    stab = plain.stab(partial(plain.optimal_kmeans, k=2, space=P), P, 2)
    assert sympy.expand(stab - 2 * mixed * (1 - mixed) * mixed) == 0
