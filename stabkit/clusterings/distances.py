"""Distances between two clusterings of the same points, each given as one label per point."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from stabkit._checks.arguments import brief
from stabkit._checks.data import as_points


def numbered(labels: Any, name: str = "labels") -> tuple[int, ...]:
    """Rename the labels 0, 1, 2, … in order of first appearance, so that equal partitions look equal.

    >>> numbered(["x", "y", "x", 7])
    (0, 1, 0, 2)
    """
    numbers: dict[Any, int] = {}
    with suppress(TypeError, ValueError):  # not one column, or not hashable
        column = np.asarray(labels) if hasattr(labels, "__array__") else np.fromiter(labels, object)
        codes = tuple(
            numbers.setdefault(x, len(numbers)) for x in column.reshape(len(column)).tolist()
        )
        if (
            numbers and not isinstance(labels, dict | set) and all(x == x for x in numbers)
        ):  # NaN is not NaN
            return codes
    raise ValueError(
        f"{name} must be one label per point, such as [0, 0, 1], with none missing, not {brief(labels)}."
    )


def read_weights(name: str, weights: Any, size: int) -> np.ndarray:
    """Check that there are ``size`` weights. Scale them by a power of two, which is exact, to keep sums in range."""
    w = as_points(weights, name)
    if w.shape != (size, 1) or w.min() < 0 or not w.any():
        raise ValueError(
            f"{name} must be {size} numbers, one a point, none negative, not all 0, not {brief(weights)}."
        )
    return np.ldexp(w[:, 0], -np.frexp(w.max())[1])


def _codes(c: Any, name: str) -> np.ndarray:
    """The labels ``c`` as small whole numbers. Those of a clustering algorithm usually are already."""
    ready = isinstance(c, np.ndarray) and c.dtype.kind == "i" and c.ndim == 1 and c.size
    return np.array(
        c if ready and 0 <= c.min() <= c.max() < len(c) else numbered(c, name), dtype=np.int64
    )


def _read(a: Any, b: Any, weights: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    a, b = _codes(a, "a"), _codes(b, "b")
    if len(a) != len(b):
        raise ValueError(
            f"a has {len(a)} labels and b has {len(b)}. Apply both clusterings to the same points."
        )
    return a, b, np.ones(len(a)) if weights is None else read_weights("weights", weights, len(a))


def hamming_distance(a: Any, b: Any, weights: Any = None) -> float:
    """The chance that two independent points are together in exactly one of the two clusterings.

    A point may be paired with itself, so on n points of equal weight this is (1 − Rand index) · (n − 1)/n.
    Time and memory are linear in the number of points.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    a, b
        One label per point, in the same order. Labels are any hashable values, and their names play no part.
    weights
        The points' masses, or numbers in proportion to them. Equal unless given.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.hamming_distance([0, 0, 1], [0, 1, 1]) == 4 / 9
    True
    >>> sk.hamming_distance([0, 0, 1], ["x", "y", "y"], weights=[0.25, 0.5, 0.25])
    0.5
    """
    a, b, w = _read(a, b, weights)
    # Given the first point, these are the weights of the second points that go with it in a, in b and in both.
    in_a, in_b, in_both = (
        np.bincount(c, w)[c] for c in (a, b, _codes(a * (b.max() + 1) + b, "a and b"))
    )
    return float(w.dot((in_a - in_both) + (in_b - in_both)) / w.sum() ** 2)


def matching_distance(a: Any, b: Any, weights: Any = None) -> float:
    """The mass of the points on which two clusterings disagree, once their parts are paired off as well as possible.

    If one clustering has more parts than the other, the points of its unpaired parts count as disagreements. The
    work is linear in the number of points, plus the pairing, which shows only with tens of thousands of parts.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    a, b
        One label per point, in the same order. Labels are any hashable values, and their names play no part.
    weights
        The points' masses, or numbers in proportion to them. Equal unless given.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.matching_distance([0, 0, 1], [0, 1, 1]) == 1 / 3
    True
    >>> sk.matching_distance([0, 0, 1, 1], ["b", "b", "a", "a"])
    0.0
    """
    a, b, w = _read(a, b, weights)
    table = sparse.csr_matrix(
        (w, (a, b))
    )  # the weight that each part of a shares with each part of b
    # Give every part a stand-in, so that it is free to stay unpaired. The graph stays as sparse as the table.
    links, (for_a, for_b) = table > 0, map(sparse.identity, table.shape)
    graph = sparse.bmat([[table + links, for_a], [for_b, links.T]], "csr")
    rows, columns = sparse.csgraph.min_weight_full_bipartite_matching(graph, maximize=True)
    partner = np.full(sum(table.shape), -1)
    partner[rows] = columns
    return float(w[partner[a] != b].sum() / w.sum())
