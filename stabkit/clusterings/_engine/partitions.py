"""Every partition of a few points."""

from functools import lru_cache

import numpy as np


def count_partitions(m: int, fewest: int, most: int) -> float:
    """The number of partitions of m points into ``fewest`` to ``most`` parts, or else 10³⁰."""
    parts = np.arange(min(most, m) + 1)
    ways = (parts == 0).astype(float)
    for _ in range(m):  # the next point joins one of the parts, or opens one
        ways[1:] = np.minimum(parts[1:] * ways[1:] + ways[:-1], 1e30)
        ways[0] = 0
    return ways[fewest:].sum()


@lru_cache(maxsize=16)
def partitions(m: int, fewest: int, most: int, limit: int) -> np.ndarray:
    """The partitions of m points into ``fewest`` to ``most`` parts, as rows of labels.

    Each point joins one of the parts so far or opens the next, so no partition comes twice. More
    than ``limit`` labels in all are refused.

    >>> partitions(3, fewest=2, most=2, limit=100).tolist()
    [[0, 0, 1], [0, 1, 0], [0, 1, 1]]
    """
    if m * m > limit or m * count_partitions(m, fewest, most) > limit:
        raise ValueError(
            f"k={most} on {m} distinct points is too large to try every partition. "
            "Use sk.kmeans(k)."
        )
    label = np.arange(min(most, m), dtype=np.int16)
    rows = np.zeros((1, 1), dtype=np.int16)
    for still_to_come in reversed(range(m - 1)):
        opened = rows.max(axis=1, keepdims=True) + 1
        opened_after = opened + (label == opened)
        is_possible = (label <= opened) & (opened_after + still_to_come >= fewest)
        continued, next_label = np.nonzero(is_possible)
        rows = np.column_stack([rows[continued], label[next_label]])
    return rows
