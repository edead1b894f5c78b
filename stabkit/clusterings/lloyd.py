"""Nearest-centre clusterings, and Lloyd's algorithm for finding good centres."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from stabkit._checks.arguments import Rng, generator, whole_number
from stabkit._checks.data import as_points

#: Two risks or squared distances tie if they are within this relative tolerance.
TIE = 1e-9


def tolerance(points: np.ndarray) -> float:
    """``TIE``, widened up to 1e-6 for points so far from the origin that floats cannot place them that finely."""
    blur = 8 * np.spacing(np.abs(points).max()) / (np.ptp(points, axis=0).max() or np.inf)
    return float(np.clip(blur, TIE, 1e-6))


def nearest(squared_distances: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Mark the smallest entries along the last axis, ties included. A point does not tie merely by being far away."""
    least = squared_distances.min(axis=-1, keepdims=True)
    return squared_distances <= least + tolerance(centres) * np.minimum(
        least, np.ptp(centres, axis=0).max() ** 2
    )


@dataclass(eq=False)
class Clustering:
    """A clustering of the whole space, in which each point goes with its nearest centre.

    Call it on an (m, d) array of points to get their m labels. A point midway between centres goes with the first.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    centres
        One row per centre.

    Attributes
    ----------
    centres : numpy.ndarray
        For k-means, the means of the clusters. For any other risk, the points that were clustered.
    parts : numpy.ndarray
        The label of each centre. For k-means these are 0, 1, 2, …
    labels : tuple or None
        For an optimum, its labels on the distinct points that were clustered: the support of P in order, or the
        sample's points sorted.
    seed : int or None
        Set by :func:`optimal_kmeans` and :func:`risk_minimizer`, whose ties are fair. With a seed, a midway point goes
        to one of its nearest clusters at random, and to the same one at every call.

    Examples
    --------
    >>> import stabkit as sk
    >>> C = sk.Clustering([[0, 0], [4, 0]])
    >>> C([[1, 1], [3, -1], [9, 9]]).tolist()
    [0, 1, 1]
    """

    centres: np.ndarray
    parts: Any = None
    labels: tuple[int, ...] | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        self.centres = as_points(self.centres, "centres")
        self.parts = np.arange(len(self.centres)) if self.parts is None else np.asarray(self.parts)

    def __call__(self, points: Any) -> np.ndarray:
        points, d = as_points(points, "points"), self.centres.shape[1]
        if points.shape[1] != d:
            raise ValueError(
                f"points has shape {points.shape}, but must have a row for each point and {d} columns."
            )
        squares = cdist(points, self.centres, "sqeuclidean")
        labels = self.parts[squares.argmin(axis=1)]
        if self.seed is not None:
            near = nearest(squares, self.centres)
            for j in np.flatnonzero(near.sum(axis=1) > 1):
                coin = np.random.default_rng(
                    [self.seed, *(points[j] + 0.0).tobytes()]
                )  # -0.0 + 0.0 is 0.0
                labels[j] = coin.choice(np.unique(self.parts[near[j]]))
        return labels


@dataclass
class Lloyd:
    """The algorithm that :func:`kmeans` returns."""

    k: int
    restarts: int

    def __call__(self, sample: Any, rng: Rng = None) -> Clustering:
        points, rng = as_points(sample, "sample"), generator(rng)
        n, k = len(points), min(self.k, len(points))
        x = points - (origin := np.ones(n).dot(points) / n)
        z, together = (
            x.T / (np.sqrt(np.vdot(x, x) / n) or 1),
            1 + 2**18 // (k * n),
        )  # so many runs fit in the cache
        groups = [min(together, self.restarts - done) for done in range(0, self.restarts, together)]
        data = np.array(
            [*z, np.ones(n), np.einsum("ij,ij->j", z, z)]
        )  # each column is (z, 1, |z|²)
        _, member = min(
            (_descend(data, _starts(data, k, runs, rng)) for runs in groups), key=lambda run: run[0]
        )
        sizes = member.sum(axis=1)
        centres = origin + member[sizes > 0].dot(x) / sizes[sizes > 0, None]
        return Clustering(centres[centres[:, 0].argsort()])


def _starts(data: np.ndarray, k: int, runs: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++, for several runs at once. Return the numbers of the chosen points, of shape (k, runs).

    Draw a few points, with chances in proportion to their squared distance from the centres so far, and add the one
    that lowers the risk most.
    """
    n, run, ones = data.shape[1], np.arange(runs), data[-2]
    mirror = np.concatenate(
        [-2 * data[:-2], data[:-3:-1]]
    ).T  # (−2c, |c|², 1) · (x, 1, |x|²) = |c − x|²
    uniforms = rng.random((k, 2 + int(np.log(k)), runs))
    chosen = (uniforms[:, 0] * n).astype(int)
    gaps = np.maximum(mirror[chosen[0]].dot(data), 1e-30)  # rounding can make one negative
    for j, u in enumerate(
        uniforms[1:] + run, 1
    ):  # the chances of run r are laid end to end, from r to r + 1
        drawn = (gaps / gaps.dot(ones)[:, None]).cumsum().searchsorted(u) % n
        new = mirror[drawn.ravel()].dot(data).reshape(-1, runs, n)
        best = (np.minimum(new, gaps, out=new) @ ones).argmin(axis=0)
        chosen[j], gaps = drawn[best, run], np.maximum(new[best, run], 1e-30)
    return chosen


def _descend(data: np.ndarray, starts: np.ndarray) -> tuple[float, np.ndarray]:
    """Lloyd's steps from every start, in one matrix product. Return the least risk, and which points each part has.

    The points have mean 0 and variance 1, so the risk is 1 minus the variance of the centres.
    """
    k, n, columns, rows = len(starts), data.shape[1], data[:-1], data[:-1].T.copy()
    centres, half = rows[starts.ravel()], np.array([-0.5] * (len(data) - 2) + [0])
    best, before = (np.inf, data), np.inf
    for step in range(300):
        centres[:, -1] = (centres * centres).dot(
            half
        )  # the nearest centre has the largest c · x − |c|²/2
        scores = centres.dot(columns).reshape(k, -1)
        member = scores == np.maximum.reduce(scores)
        if (
            np.count_nonzero(member) > member.shape[1]
        ):  # a point with two nearest centres joins the first
            member[1:] &= ~np.logical_or.accumulate(member)[:-1]
        sums = member.reshape(-1, n).astype(float).dot(rows)
        centres = sums / np.maximum(sums[:, -1:], 1)
        if (
            step % 2
        ):  # at every second step, keep the best run so far and drop those that have stopped improving
            risks = 1 + 2 / n * np.add.reduce((sums * centres).dot(half).reshape(k, -1))
            if risks[run := risks.argmin()] < best[0]:
                best = risks[run], member[:, run * n : (run + 1) * n]
            going = before - risks > 1e-4 * np.abs(risks)
            before, centres = risks[going], centres[np.concatenate([going] * k)]
            if not len(before):
                break
    return best


def kmeans(k: int, restarts: int = 10) -> Lloyd:
    """Lloyd's algorithm for k-means, from k-means++ starts: quick, random, and not always optimal.

    Each run puts every point with its nearest centre, moves every centre to the mean of its points, and repeats until
    the risk has all but stopped falling. The run of least risk wins. Unlike :func:`optimal_kmeans`, it can be caught
    in a local optimum, so it is not risk-minimizing. It cannot tell apart clusters that are closer together than about
    a ten-millionth of the spread of the sample.

    Taught in :ref:`ch-unique`.

    Parameters
    ----------
    k
        The number of clusters. A sample with fewer distinct points gets one cluster for each.
    restarts
        The number of runs, each from its own start.

    Returns
    -------
    algorithm
        ``algorithm(sample, rng=None)`` takes an (n, d) table and a seed, and returns a :class:`Clustering`
        whose centres are in order of their first coordinate.

    Examples
    --------
    >>> import stabkit as sk
    >>> C = sk.kmeans(2)([0, 1, 2, 10, 11, 12], rng=0)
    >>> C.centres.tolist()
    [[1.0], [11.0]]
    >>> C([-5, 5, 7]).tolist()
    [0, 0, 1]
    """
    return Lloyd(whole_number("k", k), whole_number("restarts", restarts))
