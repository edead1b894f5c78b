"""From the numbers that a reader types to exact fractions, and back."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from stabkit.definitions.probability import Number

ROUNDING = 5e-16  # the error that a little arithmetic leaves in a float of size 1


@lru_cache(maxsize=4096, typed=True)
def as_fraction(x: Number) -> Fraction:
    """The fraction that a number stands for, forgiving the rounding error of a little arithmetic.

    >>> print(as_fraction(0.2), as_fraction(1 / 3), as_fraction(1 - 0.7))
    1/5 1/3 3/10
    """
    if isinstance(x, Fraction):
        return x
    if isinstance(x, int | np.integer | np.bool_):
        return Fraction(int(x))
    typed = Fraction(str(x))
    short_decimal = round(typed, 10)
    short_fraction = typed.limit_denominator(10**6)
    size = abs(float(typed))
    slack = min(ROUNDING * max(1, size), size / 10**9)  # a tiny number keeps its digits
    for guess in (short_decimal, short_fraction):
        if abs(guess - typed) <= slack:
            return guess
    return typed


def is_simple(x: Number) -> bool:
    """Whether ``x`` is an int, a Fraction, or a float like 1/3 that stands for a short fraction."""
    return isinstance(x, Fraction | int) or abs(as_fraction(x).numerator) <= 10**10


def square_root(square: Fraction) -> float:
    """The root as a float, also where the square is too small or too large to be one.

    >>> square_root(Fraction(1, 10**400))
    1e-200
    """
    halvings = (square.numerator.bit_length() - square.denominator.bit_length()) // 2
    near_one = square / Fraction(4) ** halvings
    return math.ldexp(math.sqrt(near_one), halvings)
