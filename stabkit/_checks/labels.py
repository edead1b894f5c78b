"""Checks of labels, and of what a user's clustering algorithm or distance returns."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.returns import call, is_loss

#: One label for each point, numbered 0, 1, 2, … in order of first appearance.
Labels = tuple[int, ...]
#: A clustering as a function: it takes a table of points, and returns a label for each.
Labeller = Callable[[Any], np.ndarray]
#: ``distance(a, b, weights)`` between two arrays of labels.
Distance = Callable[..., float]


def numbered(labels: Any, name: str = "labels") -> Labels:
    """Rename the labels 0, 1, 2, … as they first appear, so that equal partitions look equal.

    >>> numbered(["x", "y", "x", 7])
    (0, 1, 0, 2)
    """
    with suppress(TypeError, ValueError):  # the labels are not one column, or not hashable
        numbers: dict[Hashable, int] = {}
        renamed = tuple(numbers.setdefault(label, len(numbers)) for label in _column(labels))
        none_missing = all(label == label for label in numbers)  # NaN differs from itself
        if renamed and none_missing and not isinstance(labels, dict | set):
            return renamed
    raise ValueError(
        f"{name} must be one label per point, such as [0, 0, 1], with none missing, "
        f"not {brief(labels)}."
    )


def _column(labels: Any) -> list[Hashable]:
    if hasattr(labels, "__array__"):
        array = np.asarray(labels)
        return array.reshape(len(array)).tolist()
    return list(labels)


def as_codes(labels: Any, name: str) -> np.ndarray:
    """The labels as whole numbers, each less than the number of points. Most are so already."""
    is_whole = isinstance(labels, np.ndarray) and labels.dtype.kind == "i" and labels.ndim == 1
    if is_whole and labels.size and labels.min() >= 0 and labels.max() < len(labels):
        return labels.astype(np.int64)
    return np.array(numbered(labels, name), dtype=np.int64)


def checked(clustering: object) -> Labeller:
    """``clustering``, with an error for anything but one label per point."""
    if not callable(clustering):
        raise TypeError(
            f"algorithm must return a function from points to labels, but gave {brief(clustering)}."
        )

    def label(points: Any) -> np.ndarray:
        labels = call("clustering", clustering, points)
        if not hasattr(labels, "__len__") or len(labels) != len(points):
            raise ValueError(
                f"algorithm's clustering must label all {len(points)} points, "
                f"but gave {brief(labels)}."
            )
        return labels if isinstance(labels, np.ndarray) else np.fromiter(labels, object)

    return label


def measure(distance: Distance, a: np.ndarray, b: np.ndarray, *weights: np.ndarray) -> float:
    """Return ``distance(a, b, *weights)``, provided that it is a number from 0 to 1."""
    value = call("distance", distance, a, b, *weights)
    if not is_loss(value, 1):
        raise ValueError(
            f"distance gave {brief(value)} for {brief(a)} and {brief(b)}, "
            "but must return a number from 0 to 1. Mend it, or rescale it."
        )
    return float(value)
