"""Risks of clusterings, their global minimizers, and the algorithm that always returns one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from stabkit._checks.arguments import Rng, brief, function, generator, whole_number
from stabkit._checks.data import as_points
from stabkit._checks.returns import call, is_loss
from stabkit.clusterings._engine.line import optimal_runs
from stabkit.clusterings.distances import numbered, read_weights
from stabkit.clusterings.lloyd import Clustering, tolerance
from stabkit.distributions import Finite

Risk = Callable[[np.ndarray, np.ndarray, np.ndarray], float]


def atoms(P: Finite) -> tuple[np.ndarray, np.ndarray]:
    """The support of P as an (m, d) array, and its m masses."""
    if not isinstance(P, Finite):
        raise TypeError(
            f"P must be a Finite like sk.uniform([0, 1]), not {brief(P)}. Check the order of arguments."
        )
    return as_points(P.support.outcomes, "P"), np.array(P.support.masses, dtype=float)


def means(points: np.ndarray, masses: np.ndarray, labels: Any) -> np.ndarray:
    """The mean of each part, for labels 0, 1, 2, …"""
    totals = np.array([np.bincount(labels, masses * column) for column in (points - points[0]).T])
    return points[0] + (totals / np.bincount(labels, masses).clip(1e-300)).T


def kmeans_risk(points: Any, masses: Any, labels: Any) -> float:
    """The k-means risk: the expected squared distance from a point to the mean of its part.

    A risk of your own, for :func:`minimizers` or :func:`risk_minimizer`, takes the same three arguments.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    points
        An (m, d) array, or m numbers.
    masses
        The points' masses, or numbers in proportion to them.
    labels
        One label per point.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.kmeans_risk([-1, 0, 1], [0.25, 0.25, 0.5], [0, 0, 1])
    0.125
    """
    points, labels = as_points(points, "points"), np.array(numbered(labels))
    if len(labels) != len(points):
        raise ValueError(
            f"labels has {len(labels)} entries for {len(points)} points. Give one label per point."
        )
    masses, points = read_weights("masses", masses, len(points)), points - points[0]
    return float(
        np.average(
            ((points - means(points, masses, labels)[labels]) ** 2).sum(axis=1), weights=masses
        )
    )


@lru_cache(maxsize=16)
def partitions(m: int, k: int, for_kmeans: bool) -> np.ndarray:
    """Every partition of m points into at most k parts that could be optimal, as rows of labels.

    >>> partitions(3, 2, for_kmeans=True).tolist()
    [[0, 0, 1], [0, 1, 0], [0, 1, 1]]
    """
    # Splitting a cluster always lowers the k-means risk, so its optima use as many parts as they can.
    fewest, limit = (min(k, m), 2 * 10**7) if for_kmeans else (1, 10**6)
    labels = np.zeros((1, 1), np.int16)
    for left in range(
        m - 2, -1, -1
    ):  # the next point joins a part or opens one, and ``left`` points follow it
        used, part = labels.max(axis=1, keepdims=True) + 1, np.arange(min(k, m), dtype=np.int16)
        rows, new = np.nonzero((part <= used) & (used + (part == used) + left >= fewest))
        if max(len(rows), m) * m > limit:
            raise ValueError(
                f"k={k} on {m} distinct points is too large to try every partition. Use sk.kmeans(k)."
            )
        labels = np.column_stack([labels[rows], part[new]])
    return labels


def winners(
    points: np.ndarray, masses: np.ndarray, k: int, risk: Risk
) -> tuple[np.ndarray, np.ndarray]:
    """Try every partition under each distribution in the columns of ``masses``.

    Return the partitions that are ever optimal, as rows of labels, and for each a row that marks where it is.
    """
    candidates = partitions(len(points), k, risk is kmeans_risk)
    risks, squares = (
        np.zeros((len(candidates), masses.shape[1])),
        cdist(points, points, "sqeuclidean"),
    )
    if (
        risk is kmeans_risk
    ):  # A part adds Σᵢⱼ wᵢ wⱼ |xᵢ − xⱼ|² / (2 Σᵢ wᵢ), in which nothing cancels.
        for part in range(min(k, len(points))):
            w = (candidates == part)[:, :, None] * masses
            risks += np.einsum("pic,pic->pc", squares @ w, w) / (2 * w.sum(axis=1))
    else:
        for p, c in np.ndindex(risks.shape):
            value = call(
                "risk",
                risk,
                points.copy(),
                masses[:, c].copy(),
                labels := candidates[p].astype(int),
            )
            if not is_loss(value, np.inf):
                raise ValueError(
                    f"risk gave {brief(value)} for labels {labels}, but must return a number, 0 or more."
                )
            risks[p, c] = max(value, 0)
    tied = risks <= risks.min(axis=0) * (1 + tolerance(points))
    return candidates[tied.any(axis=1)], tied[tied.any(axis=1)]


@dataclass
class RiskMinimizer:
    """The algorithm that :func:`risk_minimizer` and :func:`optimal_kmeans` return."""

    k: int
    risk: Risk

    def optima(self, points: np.ndarray, weights: np.ndarray, rng: Any = None) -> list[Clustering]:
        """The clusterings of least risk for these distinct points. With ``rng``, one of them drawn evenly."""
        k, masses, is_kmeans = self.k, weights / weights.sum(), self.risk is kmeans_risk
        if is_kmeans and not 1 < k < len(points):  # all together, or each alone
            best = np.arange(len(points))[None] % min(k, len(points))
        elif is_kmeans and points.shape[1] == 1:
            best = optimal_runs(points[order := points[:, 0].argsort(), 0], masses[order], k, rng)[
                :, order.argsort()
            ]
        else:
            best, _ = winners(points, masses[:, None], k, self.risk)
        best, seed = (
            (best, None) if rng is None else (rng.choice(best, 1), int(rng.integers(2**63)))
        )
        centres = (
            (lambda labels: means(points, masses, labels)) if is_kmeans else (lambda labels: points)
        )
        return [
            Clustering(centres(c), None if is_kmeans else c, c, seed)
            for c in sorted(map(numbered, best))
        ]

    def law(self, sample: Any) -> dict[Clustering, float]:
        """Every optimum for the sample, with its probability. These leave a midway point with its first centre."""
        found = self.optima(*np.unique(as_points(sample, "sample"), axis=0, return_counts=True))
        return dict.fromkeys(found, 1 / len(found))

    def __call__(self, sample: Any, rng: Rng = None) -> Clustering:
        return self.optima(
            *np.unique(as_points(sample, "sample"), axis=0, return_counts=True), generator(rng)
        )[0]


def risk_minimizer(k: int, risk: Risk) -> RiskMinimizer:
    """The risk-minimizing algorithm: it returns a clustering whose risk on the sample is the least possible.

    It tries every partition of the sample's distinct points into at most k parts, and picks evenly among those that
    tie. A point outside the sample joins the cluster of the nearest sampled point (for :func:`kmeans_risk`, of the
    nearest mean). If several clusters are equally near, each such point picks evenly among them.

    Taught in :ref:`ch-symmetry`.

    Parameters
    ----------
    k
        The largest number of clusters.
    risk
        ``risk(points, masses, labels)``, a number that is 0 or more, as in :func:`kmeans_risk`. It is given arrays
        of shapes (m, d), (m,) and (m,).

    Returns
    -------
    algorithm
        ``algorithm(sample, rng=None)`` returns one :class:`Clustering`, and ``algorithm.law(sample)`` returns
        ``{clustering: probability}`` for all the optima.

    Examples
    --------
    >>> import numpy as np
    >>> import stabkit as sk
    >>> def widest(points, masses, labels):
    ...     return max(np.ptp(points[labels == part]) for part in set(labels))
    >>> law = sk.risk_minimizer(2, widest).law([-1, -1, -1, 0, 1])
    >>> [(C([-1, 0, 1]).tolist(), chance) for C, chance in law.items()]
    [([0, 0, 1], 0.5), ([0, 1, 1], 0.5)]
    """
    function("risk", risk, "points", "masses", "labels")
    return RiskMinimizer(whole_number("k", k), risk)


def optimal_kmeans(k: int) -> RiskMinimizer:
    """The algorithm that returns the global optimum of the k-means risk, with ties split evenly.

    It is ``risk_minimizer(k, kmeans_risk)``, the risk-minimizing algorithm of the theorems. On a line it takes
    millions of points at k = 2, and about 15,000 at k = 10. In more dimensions it tries every partition, so it takes a
    sample of any size with few distinct points: 20 at k = 2, 14 at k = 3, and 12 at every k.

    Risks within a relative 1e-9 tie. So do the clusters of an unsampled point midway between two centres. A sample
    with fewer than k distinct points gets one cluster for each.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    k
        The largest number of clusters.

    Returns
    -------
    algorithm
        ``algorithm(sample, rng=None)`` returns one :class:`Clustering`, and ``algorithm.law(sample)`` returns
        ``{clustering: probability}`` for all the optima.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.optimal_kmeans(2)([0, 1, 2, 10, 12], rng=0).centres.tolist()
    [[1.0], [11.0]]
    >>> list(sk.optimal_kmeans(2).law([-1, 0, 1]).values())
    [0.5, 0.5]
    """
    return risk_minimizer(k, kmeans_risk)


def minimizers(P: Finite, k: int, risk: Risk | None = None) -> list[Clustering]:
    """The distinct minimizers: every partition of P's support into at most k parts whose risk is opt(P).

    P has a unique minimizer if the list has one entry. Risks within a relative 1e-9 tie.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    P
        A :class:`Finite` whose outcomes are numbers or tuples of numbers. The limits on its size are those of
        :func:`optimal_kmeans`.
    k
        The largest number of clusters.
    risk
        ``risk(points, masses, labels)``. It is :func:`kmeans_risk` unless given.

    Returns
    -------
    list of Clustering
        Each has ``labels``, its labels on the support of P in order, numbered by first appearance.

    Examples
    --------
    >>> import stabkit as sk
    >>> [C.labels for C in sk.minimizers(sk.uniform([-1, 0, 1]), k=2)]
    [(0, 0, 1), (0, 1, 1)]
    >>> [C.labels for C in sk.minimizers(sk.Finite({-1: 0.35, 0: 0.35, 1: 0.3}), k=2)]
    [(0, 1, 1)]
    """
    points, masses = atoms(P)
    return risk_minimizer(k, kmeans_risk if risk is None else risk).optima(points, masses)
