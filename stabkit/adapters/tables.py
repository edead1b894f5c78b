"""Picking rows by number, from any table or list of observations."""

from typing import Any

import numpy as np

from stabkit._checks.data import as_table

#: Observations that can be picked by number: a list, a table, or a pair (X, y).
Pool = Any

#: The numbers of some rows of a pool.
Rows = np.ndarray


def size(pool: Pool) -> int:
    """The number of observations in ``pool``."""
    if isinstance(pool, tuple):
        return size(pool[0])
    return len(pool)


def take(pool: Pool, rows: Rows) -> Any:
    """A copy of these rows. Those of a list come as a tuple, which is what a learner expects."""
    if isinstance(pool, list):
        return tuple([pool[row] for row in rows.tolist()])
    if isinstance(pool, tuple):
        return tuple(take(part, rows) for part in pool)
    return pool.take(rows, axis=0)


def replaced(rows: Rows, index: int, new: int) -> Rows:
    """A copy of ``rows`` with ``new`` at ``index``."""
    copy = rows.copy()
    copy[index] = new
    return copy


def is_pair(data: Any) -> bool:
    """Whether ``data`` is ``(X, y)``. If so, check that there is one label for each row."""
    if not isinstance(data, tuple | list) or len(data) != 2 or any(map(np.isscalar, data)):
        return False
    rows = len(as_table(data[0], "X"))
    labels = len(as_table(data[1], "y"))
    if rows != labels:
        raise ValueError(
            f"source is (X, y) with {rows} rows in X and {labels} in y. "
            "Give one label for each row."
        )
    return True
