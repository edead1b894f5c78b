"""Ready-made losses. Each takes one prediction and one observation, or two arrays of them."""

from typing import Any

import numpy as np


def zero_one(h: Any, z: Any) -> Any:
    """The 0-1 loss: 1 where the prediction ``h`` differs from ``z``, and 0 where it is right.

    Taught in :ref:`ch-definitions`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.zero_one(0, 1), sk.zero_one("cat", "cat")
    (1, 0)
    """
    return (h != z) * 1


def absolute(h: Any, z: Any) -> Any:
    """The absolute loss ``|h − z|``.

    Taught in :ref:`ch-definitions`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.absolute(0.25, 1)
    0.75
    """
    return abs(_signed(h) - _signed(z))


def squared(h: Any, z: Any) -> Any:
    """The squared loss ``(h − z)²``.

    Taught in :ref:`ch-stable-learners`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.squared(0.25, 1)
    0.5625
    """
    return absolute(h, z) ** 2


def _signed(x: Any) -> Any:
    """NumPy's booleans cannot be subtracted and its small integers wrap around, so use floats."""
    return x.astype(float) if isinstance(x, np.ndarray | np.generic) else x
