"""When two floats stand for the same number. The theory turns on ties, and rounding hides them."""

import numpy as np

#: Two risks or squared distances tie if they are within this relative tolerance.
TIE = 1e-9


def tolerance(points: np.ndarray) -> float:
    """``TIE``, widened for points so far from the origin that floats place them less finely."""
    spread = np.ptp(points, axis=0).max() or np.inf
    blur = 8 * np.spacing(np.abs(points).max()) / spread
    return float(np.clip(blur, TIE, 1e-6))


def nearest(squares: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Mark the least squared distances along the last axis, ties included."""
    least = squares.min(axis=-1, keepdims=True)
    # A point does not tie merely by being far from all the centres.
    size = np.minimum(least, np.ptp(centres, axis=0).max() ** 2)
    return squares <= least + tolerance(centres) * size
