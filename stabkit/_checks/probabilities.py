"""Read the predicted probabilities that the Brier score and the log loss are given."""

from typing import Any

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.returns import kind

ROUNDING = 1e-5  # models that work in single precision add up to 1 no more closely


def read_probabilities(h: Any, z: Any) -> tuple[dict[Any, Any], Any]:
    """``h`` as {class: probability}, and ``z``. For many rows, both hold arrays of one length."""
    if not isinstance(z, tuple) and np.ndim(z) > 0:  # a tuple is one class, not many rows
        z = np.asarray(z)
    shape = z.shape if isinstance(z, np.ndarray) else ()
    is_one_column = shape != () and getattr(h, "ndim", None) == 1
    if hasattr(h, "items") and not is_one_column:
        by_class = {label: _widened(p) for label, p in h.items()}
        _check_classes(by_class, z)
    else:
        by_class = _numbered_classes(h, z, shape)

    for probability in by_class.values():
        if np.shape(probability) not in (shape, ()):
            raise ValueError(f"h must give probabilities for each row of z, but is {brief(h)}.")
    if not _are_probabilities(list(by_class.values())):
        raise ValueError(f"h must hold probabilities that add up to 1, but is {brief(h)}.")
    return by_class, z


def _are_probabilities(columns: list[Any]) -> bool:
    try:
        table = np.array(np.broadcast_arrays(*columns), dtype=float)
    except (TypeError, ValueError):
        return False
    return bool(np.all(table >= -ROUNDING) and np.all(abs(table.sum(axis=0) - 1) <= ROUNDING))


def _widened(probability: Any) -> Any:
    """Columns and NumPy's numbers in double precision. A Fraction stays exact."""
    if np.ndim(probability) or isinstance(probability, np.generic):
        return np.asarray(probability, dtype=float)[()]
    return probability


def _numbered_classes(h: Any, z: Any, shape: tuple[int, ...]) -> dict[Any, Any]:
    """Probabilities that do not name their classes: one for each of 0, 1, 2, …, or that of 1."""
    table = np.asarray(h)
    if table.dtype.kind not in "biufO" or table.ndim > len(shape) + 1 or h is None or callable(h):
        raise TypeError(f"h must be {{class: probability}}, but is {brief(h)}.")
    if table.ndim > len(shape):
        by_class = {label: _widened(column) for label, column in enumerate(table.T)}
    else:
        by_class = {0: 1 - _widened(h), 1: _widened(h)}
    if isinstance(z, tuple) or not np.isin(z, list(by_class)).all():
        raise ValueError(
            f"h gives probabilities to the classes {brief(list(by_class))}, but z is {brief(z)}. "
            "Name the classes, as in {class: probability}, and pass the true class alone as z."
        )
    return by_class


def _check_classes(by_class: dict[Any, Any], z: Any) -> None:
    """A class that is left out has probability 0, unless it is not a class at all."""
    truth = z.flat[0] if isinstance(z, np.ndarray) and z.size else z
    if kind(truth) not in {kind(label) for label in by_class}:
        raise TypeError(
            f"z is {brief(truth)}, which is not like the classes {brief(list(by_class))}. For "
            "labelled points and a hypothesis that is a function, write "
            "loss=lambda h, z: sk.brier(h(z[0]), z[1])."
        )
