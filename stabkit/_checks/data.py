"""Checks of a user's data. An error names the column and the row at fault."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, is_number

#: Rows of data as a user holds them: an array, a data frame, a list of rows or a single column.
Table = Any

DECIMAL_COMMA = re.compile(r" *[-+]?[\d.]*,\d+ *")
NUMBER_AS_TEXT = re.compile(r" *[-+]?\d+\.?\d* *")
MISSING = re.compile(r"None|<NA>|NaT|(np.float\d+\()?(nan|-?inf)\)?")  # matches the repr


def as_table(data: Table, name: str) -> np.ndarray:
    """``data`` as an array with one row per observation. A plain list is one column."""
    # Left to itself, NumPy would turn the numbers of a mixed list into text.
    dtype = None if hasattr(data, "__array__") else object
    with suppress(ValueError):
        table = np.asarray(data, dtype=dtype)
        if table.ndim in (1, 2) and table.size > 0:
            return table.reshape(len(table), -1)
    raise ValueError(
        f"{name} must be a table of rows (dense), not {brief(data)}. "
        "Check the order of the arguments."
    )


def as_points(data: Table, name: str) -> np.ndarray:
    """``data`` as an (m, d) array of finite floats. An error names the column at fault.

    >>> as_points([[1, 2], [3, "4,5"]], "X")
    Traceback (most recent call last):
    ValueError: X has '4,5' in column 1, row 1, a decimal comma. Read the file with decimal=','.
    """
    table = as_table(data, name)
    problem = "" if is_numeric(table) else fault(data, name)
    if problem:
        raise ValueError(problem)
    return np.ascontiguousarray(table, dtype=float)


def as_values(data: Table, name: str) -> list[Any]:
    """One plain Python value per row: a number or a label from one column, a tuple from several."""
    if hasattr(data, "iloc"):
        data = data.astype(object)  # so that whole numbers beside floats stay whole
    problem = fault(data, name, allow_text=True)
    if problem:
        raise ValueError(problem)
    rows = as_table(data, name).tolist()
    return [row[0] if len(row) == 1 else tuple(row) for row in rows]


def column_names(data: Table) -> list[Hashable]:
    """What to call the columns of a table: their names if they have any, or else their numbers."""
    if hasattr(data, "columns"):
        return list(data.columns)
    if getattr(data, "name", None):
        return [data.name]
    return list(range(as_table(data, "data").shape[1]))


def row_names(data: Table) -> Sequence[Hashable]:
    """What to call the rows of a table: its index if it has one, or else their numbers."""
    if hasattr(data, "iloc"):
        return data.index.tolist()
    return range(data.shape[0] if hasattr(data, "shape") else len(data))


def is_numeric(table: np.ndarray) -> bool:
    """Whether every entry can be read as a finite real number."""
    if table.dtype.kind == "c":
        return False
    try:
        return bool(np.isfinite(table.astype(float, copy=False)).all())
    except (TypeError, ValueError):
        return False


def fault(data: Table, name: str, allow_text: bool = False) -> str:
    """Describe the first entry of a table that is not a finite number, or return ''."""
    table = as_table(data, name)
    if is_numeric(table):
        return ""
    rows = row_names(data)
    for column, values in zip(column_names(data), table.T):
        for row, value in zip(rows, values.tolist()):
            problem = _problem(value, allow_text)
            if problem:
                return f"{name} has {brief(value)} in column {column!r}, row {row!r}, {problem}."
    return ""


def _problem(value: Any, allow_text: bool) -> str:
    """What is wrong with one entry, and the way out, or '' if nothing is."""
    is_text = isinstance(value, str)
    if is_number(value) or (is_text and NUMBER_AS_TEXT.fullmatch(value)):
        return ""
    if is_text and DECIMAL_COMMA.fullmatch(value):
        return "a decimal comma. Read the file with decimal=','"
    if MISSING.fullmatch(repr(value)):
        return "a missing or infinite value. Drop such rows, or fill them in"
    if allow_text:
        return ""
    return "which is not a number. Drop that column, mend it, or encode it as numbers"
