"""Checks of the points that are clustered, and of their masses."""

import numpy as np
from numpy.typing import ArrayLike

from stabkit._checks.arguments import brief
from stabkit._checks.data import as_points
from stabkit.distributions import Finite

#: Squares of numbers between these two, and sums of such squares, are far inside a float's range.
SMALLEST = 1e-100
LARGEST = 1e100


def read_points(data: ArrayLike, name: str) -> np.ndarray:
    """``data`` as an (m, d) array of points whose squared distances do not overflow."""
    points = as_points(data, name)
    largest = abs(points).max()
    if largest > LARGEST:
        raise ValueError(
            f"{name} has a value of size {largest:.3g}, too large to square. "
            f"Rescale it to below {LARGEST:g}."
        )
    return points


def read_sample(data: ArrayLike, name: str) -> np.ndarray:
    """As ``read_points``, for points that are to be clustered: nor do the squares all vanish."""
    points = read_points(data, name)
    spread = abs(points - points[0]).max()
    if 0 < spread < SMALLEST:
        raise ValueError(
            f"{name} has a spread of {spread:.3g}, too small to square. "
            f"Rescale it to above {SMALLEST:g}."
        )
    return points


def read_atoms(P: Finite) -> tuple[np.ndarray, np.ndarray]:
    """The support of P as an (m, d) array, and its m masses."""
    if not isinstance(P, Finite):
        raise TypeError(
            f"P must be a Finite like sk.uniform([0, 1]), not {brief(P)}. "
            "Check the order of arguments."
        )
    points = read_sample(P.support.outcomes, "P")
    told_apart = np.unique(np.where(abs(points) < SMALLEST, 0, points), axis=0)
    if len(told_apart) < len(points):
        raise ValueError(
            f"P has atoms that floats cannot tell apart, among {brief(P.support.outcomes)}. "
            "Give them as offsets from one of them, or merge them."
        )
    return points, np.array(P.support.masses, dtype=float)


def read_weights(name: str, weights: ArrayLike, size: int) -> np.ndarray:
    """Check that there are ``size`` weights, and scale them so that their sums stay in range."""
    column = as_points(weights, name)
    if column.shape != (size, 1) or column.min() < 0 or not column.any():
        raise ValueError(
            f"{name} must be {size} numbers, one a point, none negative, not all 0, "
            f"not {brief(weights)}."
        )
    _, exponent = np.frexp(column.max())
    return np.ldexp(column[:, 0], -exponent)  # to divide by a power of two is exact
