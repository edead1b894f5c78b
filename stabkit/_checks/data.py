"""Checks of a user's data. An error names the column and the row at fault."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, is_number

#: What can be wrong with an entry of a table, by a pattern for its ``repr``. The last is anything but a quoted number.
FAULTS = [
    (r"' *[-+]?[\d.]*,\d+ *'", "a decimal comma. Read the file with decimal=','"),
    (
        r"None|<NA>|NaT|(np.float\d+\()?(nan|-?inf)\)?",
        "a missing or infinite value. Drop such rows, or fill them in",
    ),
    (
        r"(?!' *[-+]?\d+\.?\d* *').*",
        "which is not a number. Drop that column, mend it, or encode it as numbers",
    ),
]


def as_table(data: Any, name: str) -> np.ndarray:
    """``data`` as an array with one row per observation. A plain list is one column."""
    with suppress(ValueError):
        table = np.asarray(data, dtype=None if hasattr(data, "__array__") else object)
        if table.ndim in (1, 2) and table.size:
            return table.reshape(len(table), -1)
    raise ValueError(
        f"{name} must be a table of rows (dense), not {brief(data)}. Check the order of the arguments."
    )


def column_names(data: Any) -> list[Any]:
    """What to call the columns of a table: their names if they have any, or else their numbers."""
    name = getattr(data, "name", None)
    return list(
        getattr(data, "columns", [name] if name else range(as_table(data, "data").shape[1]))
    )


def fault(data: Any, name: str, allow_text: bool = False) -> str:
    """Describe the first entry of a table that is not a finite number. If there is none, return ''."""
    table = as_table(data, name)
    with suppress(TypeError, ValueError):
        if table.dtype.kind != "c" and np.isfinite(table.astype(float, copy=False)).all():
            return ""
    for column, values in zip(column_names(data), table.T):
        for row, value in zip(
            data.index if hasattr(data, "iloc") else range(len(table)), values.tolist()
        ):
            for pattern, way_out in FAULTS[: 2 if allow_text else 3]:
                if not is_number(value) and re.fullmatch(pattern, repr(value), re.DOTALL):
                    return (
                        f"{name} has {brief(value)} in column {column!r}, row {row!r}, {way_out}."
                    )
    return ""


def as_points(data: Any, name: str) -> np.ndarray:
    """``data`` as an (m, d) array of finite floats. An error names the column at fault.

    >>> as_points([[1, 2], [3, "4,5"]], "X")
    Traceback (most recent call last):
    ValueError: X has '4,5' in column 1, row 1, a decimal comma. Read the file with decimal=','.
    """
    return np.ascontiguousarray(_sound(data, name, allow_text=False), dtype=float)


def as_values(data: Any, name: str) -> list[Any]:
    """One plain Python value per row: a number or a label from one column, a tuple from several."""
    table = _sound(data.astype(object) if hasattr(data, "iloc") else data, name, allow_text=True)
    return [row[0] if len(row) == 1 else tuple(row) for row in table.tolist()]


def _sound(data: Any, name: str, allow_text: bool) -> np.ndarray:
    if problem := fault(data, name, allow_text):
        raise ValueError(problem)
    return as_table(data, name)
