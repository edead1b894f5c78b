"""Checks of the points that are clustered, and of their masses."""

import numpy as np
from numpy.typing import ArrayLike

from stabkit._checks.arguments import brief
from stabkit._checks.data import as_points
from stabkit.distributions import Finite


def read_atoms(P: Finite) -> tuple[np.ndarray, np.ndarray]:
    """The support of P as an (m, d) array, and its m masses."""
    if not isinstance(P, Finite):
        raise TypeError(
            f"P must be a Finite like sk.uniform([0, 1]), not {brief(P)}. "
            "Check the order of arguments."
        )
    return as_points(P.support.outcomes, "P"), np.array(P.support.masses, dtype=float)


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
