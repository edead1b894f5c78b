"""The means of parts, and the risk around them, for labels 0, 1, 2, … that are all in use.

Each part is measured from one of its own points, so a far part does not blur a near one.
"""

import numpy as np


def means(points: np.ndarray, masses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each part. One of mass 0 is given its first point."""
    origins = _first_points(points, labels)
    offsets = points - origins[labels]
    sums = np.array([np.bincount(labels, masses * column) for column in offsets.T])
    part_masses = np.bincount(labels, masses).clip(min=1e-300)
    return origins + (sums / part_masses).T


def risk_around_means(points: np.ndarray, masses: np.ndarray, labels: np.ndarray) -> float:
    """The k-means risk."""
    offsets = points - _first_points(points, labels)[labels]
    squares = ((offsets - means(offsets, masses, labels)[labels]) ** 2).sum(axis=1)
    return float(np.average(squares, weights=masses))


def _first_points(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    _, first_of_each = np.unique(labels, return_index=True)
    return points[first_of_each]
