"""Symmetries of a finite distribution."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from stabkit._checks.arguments import brief, function
from stabkit._checks.data import as_points
from stabkit._checks.points import read_atoms
from stabkit._checks.returns import call
from stabkit.clusterings._engine.ties import TIE, tolerance
from stabkit.definitions.clusterings import Point
from stabkit.distributions import Finite


def is_symmetry(g: Callable[[Point], ArrayLike], P: Finite) -> bool:
    """Whether g is a P-symmetry: it permutes the support of P, and preserves masses and distances.

    Only the support is looked at, and rounding error is forgiven. The identity is a symmetry of
    every P.

    Taught in :ref:`ch-symmetry`.

    Parameters
    ----------
    g
        Takes one outcome, a number or a tuple as P lists it, and returns its image.
    P
        A :class:`Finite` whose outcomes are numbers or tuples of numbers.

    Examples
    --------
    >>> import stabkit as sk
    >>> def quarter_turn(point):
    ...     return -point[1], point[0]
    >>> sk.is_symmetry(quarter_turn, sk.uniform([(1, 1), (-1, 1), (-1, -1), (1, -1)]))
    True
    >>> sk.is_symmetry(lambda x: -x, sk.Finite({-1: 0.35, 0: 0.35, 1: 0.3}))
    False
    """
    points, masses = read_atoms(P)
    function("g", g, "point")
    images = as_points([call("g", g, x) for x in P.support.outcomes], "the output of g")
    if images.shape != points.shape:
        raise ValueError(
            f"g must return a point with {points.shape[1]} coordinates, "
            f"not {brief(images[0].tolist())}."
        )

    size = np.ptp(points, axis=0).max() or 1 + np.abs(points).max()
    slack = tolerance(points) * size
    misses, targets = KDTree(points).query(images)
    permutes = misses.max() <= slack and len(set(targets)) == len(points)
    keeps_masses = np.allclose(masses[targets], masses, rtol=TIE, atol=0)
    return bool(permutes and keeps_masses and _keeps_distances(points, images, slack))


def _keeps_distances(points: np.ndarray, images: np.ndarray, slack: float) -> bool:
    for point, image in zip(points, images):
        before = np.linalg.norm(points - point, axis=1)
        after = np.linalg.norm(images - image, axis=1)
        if np.abs(before - after).max() > slack:
            return False
    return True
