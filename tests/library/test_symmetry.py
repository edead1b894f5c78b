"""Which maps are symmetries of a distribution."""

import math
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stabkit as sk
from stabkit.definitions import symmetry

THREE = sk.uniform([-1, 0, 1])
TILTED = sk.Finite({-1: 0.35, 0: 0.35, 1: 0.3})
SQUARE = sk.uniform(product([-1, 1], [-1, 1]))
GRID = list(product([-1, 0, 1], repeat=2))
RECTANGLE = sk.uniform(product([0, 1.1], [0, 1]))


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


@settings(max_examples=20)
@given(st.dictionaries(st.sampled_from(GRID), st.integers(1, 2), min_size=2, max_size=4))
def test_is_symmetry_equals_its_plain_form(weights):
    P = sk.Finite({x: Fraction(weights[x], sum(weights.values())) for x in weights})
    maps = [dict(zip(weights, images)).get for images in permutations(weights)]
    for g in [*maps, lambda x: x[::-1], lambda x: (-x[0], x[1]), lambda x: (0, 0)]:
        assert sk.is_symmetry(g, P) is symmetry.is_symmetry(g, P)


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
