"""Checks of what a user's clustering algorithm returns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.returns import call

Labeller = Callable[[Any], np.ndarray]


def checked(clustering: Any) -> Labeller:
    """``clustering``, with an error for anything but one label per point."""
    if not callable(clustering):
        raise TypeError(
            f"algorithm must return a function from points to labels, but gave {brief(clustering)}."
        )

    def label(points: Any) -> np.ndarray:
        labels = call("clustering", clustering, points)
        if not hasattr(labels, "__len__") or len(labels) != len(points):
            raise ValueError(
                f"algorithm's clustering must label all {len(points)} points, but gave {brief(labels)}."
            )
        return labels if isinstance(labels, np.ndarray) else np.fromiter(labels, object)

    return label
