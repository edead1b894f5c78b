"""Choosing the number of clusters by stability, held against a null reference."""

from collections.abc import Iterable, Iterator
from itertools import combinations, compress, islice
from typing import Any

import numpy as np
import scipy

from stabkit._checks.arguments import Rng, brief, generator, whole_number
from stabkit._checks.data import as_points, column_names
from stabkit._display import Record, Result
from stabkit.adapters.estimators import Copies, as_clusterer, explained
from stabkit.clusterings.distances import hamming_distance, numbered
from stabkit.clusterings.lloyd import kmeans
from stabkit.estimates.trials import run_trials

# The rule's thresholds, chosen on the tuning sets of benchmarks/choice_suites.py.
MAX_RATIO, MIN_JACCARD, MAX_VALLEY = 0.8, 0.8, 0.8


class Evidence(Record):
    """What :func:`choose_k` measured at one value of k. Every figure is an estimate.

    Taught in :ref:`ch-choosing-k`.

    Attributes
    ----------
    instability : float
        The mean Hamming distance between the clusterings fitted to two halves of the rows.
    null : float
        The same for null data sets: uniform noise with the size, mean and covariance of the data.
    jaccard : tuple of float
        The stability of each cluster: its mean Jaccard similarity to its best match in the clustering of a half.
    valley : float
        How crowded the most crowded cut between two clusters is, relative to their centres: near 0 in empty space,
        near 1 or above inside one cloud. NaN if all the clusters wrap around one another, so that none can be judged.
    labels : ndarray
        The cluster of each row, from a fit to all rows. Cluster ``j`` has stability ``jaccard[j]``.
    replicates : ndarray
        One row for each trial: the distance on the data, and the distance on that trial's null data set.
    failed : tuple of str
        The tests that this k fails, among ``"null"``, ``"Jaccard"`` and ``"valley"``; ``"count"`` if the algorithm
        made some other number of clusters. Empty if k is supported.

    Examples
    --------
    >>> import stabkit as sk
    >>> X = [*range(20), *range(100, 110)]
    >>> two = sk.choose_k(X, ks=[2], rng=0).evidence[2]
    >>> two.instability, two.jaccard, two.failed
    (0.0, (1.0, 1.0), ())
    """

    instability: float
    null: float
    jaccard: tuple[float, ...]
    valley: float
    labels: np.ndarray
    replicates: np.ndarray
    failed: tuple[str, ...]

    def __repr__(self) -> str:
        verdict = f"fails {', '.join(self.failed)}" if self.failed else "supported"
        tests = f"(null {self.null:.3f}), lowest Jaccard {min(self.jaccard):.2f}, valley {self.valley:.2f}"
        return f"instability {self.instability:.3f} {tests}: {verdict}"


class Choice(Result):
    """The number of clusters that :func:`choose_k` chose, with the evidence for every k.

    Taught in :ref:`ch-choosing-k`.

    Attributes
    ----------
    k : int
        The largest supported k, or 1 if the data show no clusters.
    supported : tuple of int
        Every k that passes all three tests. Nested clusters give more than one.
    labels : ndarray
        The cluster of each row, at the chosen k.
    evidence : dict
        The :class:`Evidence` for each k that was tried.
    notes : tuple of str
        Whatever should be known before the choice is relied on.

    Examples
    --------
    >>> import stabkit as sk
    >>> X = [start + step for start in (0, 100, 1000, 1100) for step in range(20)]
    >>> choice = sk.choose_k(X, ks=range(2, 6), rng=0)
    >>> choice.k, choice.supported
    (4, (2, 4))
    >>> choice.notes
    ('Also well supported: k = 2. There is structure at several scales, as with nested clusters.',)
    """

    k: int
    supported: tuple[int, ...]
    labels: np.ndarray
    evidence: dict[int, Evidence]
    notes: tuple[str, ...]

    def plot(self) -> Any:
        """Return a matplotlib Figure of the three tests at every k. It needs the ``notebooks`` extra."""
        from .notebook import GREEN, GREY, ORANGE, figure

        ks, found = np.array(list(self.evidence)), self.evidence.values()
        fig, (top, middle, bottom) = figure(nrows=3, height=6.0, sharex=True)
        top.plot(ks, null := np.array([e.null for e in found]), "s-", color=GREY, label="null")
        top.plot(ks, [e.instability for e in found], "o-", label="data")
        middle.plot(
            ks.repeat([len(e.jaccard) for e in found]),
            np.concatenate([e.jaccard for e in found]),
            "o",
        )
        bottom.plot(ks, [e.valley for e in found], "o-")
        for ax, limit, side in zip(
            fig.axes, (MAX_RATIO * null, MIN_JACCARD, MAX_VALLEY), ("below", "above", "below")
        ):
            ax.hlines(
                np.full(len(ks), limit), ks - 0.5, ks + 0.5, ORANGE, "--", label=f"pass {side}"
            )
            ax.vlines(
                self.supported,
                0,
                1,
                GREEN,
                linewidth=18,
                alpha=0.2,
                transform=ax.get_xaxis_transform(),
            )
            ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        top.set(ylabel="instability", title=self._title)
        middle.set(ylabel="Jaccard, by cluster")
        bottom.set(ylabel="valley", xlabel="k (shaded if supported)", xticks=ks)
        return fig


def choose_k(
    X: Any, ks: Iterable[int] = range(2, 11), algorithm: Any = kmeans, *,
    trials: int = 20, rng: Rng = None, n_jobs: int | None = None,
) -> Choice:  # fmt: skip
    """Choose the number of clusters in a data set, or find that it has none.

    Each trial splits the rows into two random halves and clusters both. A value of k is *supported* if

    1. it beats the null: the two clusterings are, on average, at most 0.8 times as far apart as they are for uniform
       noise of the same size and shape, split in the same way;
    2. every cluster is reproduced by the halves, with a mean Jaccard similarity of 0.8 or more;
    3. every cut lies in a valley: midway between two centres, rows are at most 0.8 times as crowded as at the centres.

    The choice is the largest supported k, or 1 if there is none. The rule is a tested heuristic and not a theorem.
    It merges groups that overlap heavily, can miss a tiny group, and takes coarsely rounded values for clusters.

    Taught in :ref:`ch-choosing-k`.

    Parameters
    ----------
    X : array, DataFrame or list of rows
        The data. Columns are used in the units in which they come.
    ks : iterable of int
        The values of k to try. One cluster is always a possible answer, listed or not.
    algorithm : function or scikit-learn clusterer
        A function from k to a clustering algorithm, such as :func:`kmeans`, or an estimator whose ``n_clusters``
        (else ``n_components``) is set on clones. A pipeline's earlier steps are fitted once, to all rows, and
        everything is measured on their output.
    trials : int
        The number of splits, and of null data sets. Each k costs ``4 * trials + 1`` fits.
    rng : int, Generator or None
        The seed. The same seed gives the same result for any ``n_jobs``.
    n_jobs : int or None
        The number of joblib workers.

    Examples
    --------
    >>> import numpy as np
    >>> import stabkit as sk
    >>> noise = np.random.default_rng(0).normal(size=(120, 2))
    >>> sk.choose_k(noise, ks=range(2, 6), rng=0).k
    1
    >>> groups = noise + np.repeat([[0, 0], [8, 0], [4, 7]], 40, axis=0)
    >>> sk.choose_k(groups, ks=range(2, 6), rng=0).k
    3
    """
    rng = generator(rng)
    while hasattr(
        algorithm, "steps"
    ):  # a pipeline: go on with its last step, and the data as that step sees them
        X, algorithm = _prepared(X, algorithm[:-1], rng) if len(algorithm) > 1 else X, algorithm[-1]
    points, columns = as_points(X, "X"), list(map(str, column_names(X)))
    fits = {k: as_clusterer(_with_k(algorithm, k)) for k in _candidates(ks, points)}
    labels = {
        k: np.array(numbered(fit(points, rng)(points), "algorithm's output"))
        for k, fit in fits.items()
    }

    def trial(rng: np.random.Generator) -> np.ndarray:
        """For each k in turn: the distance on the data, the distance on a null data set, each cluster's Jaccard."""
        null, halves, record = (
            _null_data(points, rng),
            np.array_split(rng.permutation(len(points)), 2),
            [],
        )
        for k, fit in fits.items():
            a, b, null_a, null_b = (
                fit(data[half], rng)(data) for data in (points, null) for half in halves
            )
            jaccard = (_jaccard(labels[k], a) + _jaccard(labels[k], b)) / 2
            record += [hamming_distance(a, b), hamming_distance(null_a, null_b), *jaccard]
        return np.array(record)

    records = run_trials(trial, trials, rng, n_jobs, "choosing k")
    by_k = np.split(records, np.cumsum([2 + len(set(labels[k])) for k in fits]), axis=1)
    evidence = {k: _weigh(k, points, labels[k], record) for k, record in zip(fits, by_k)}
    supported = tuple(k for k in fits if not evidence[k].failed)
    k, notes = max(supported, default=1), tuple(_notes(points, columns, evidence, supported))
    title = f"Estimated number of clusters: {k if k > 1 else '1 (no clusters found)'}"
    shown = {f"k = {k}": repr(evidence[k]) for k in fits} | {
        f"note {i}": note for i, note in enumerate(notes, 1)
    }
    return Choice(
        title, shown, k, supported, labels.get(k, np.zeros(len(points), dtype=int)), evidence, notes
    )


def _prepared(X: Any, steps: Any, rng: np.random.Generator) -> Any:
    """The data as the clusterer at the end of a pipeline sees them."""
    copies = Copies(steps, reseed=False)
    table, model = (
        copies.features(X, "X"),
        copies.make(int(rng.integers(2**31)) if copies.random else 0),
    )
    return explained(f"algorithm's steps {brief(steps)}", lambda: model.fit_transform(table), table)


def _candidates(ks: Iterable[int], points: np.ndarray) -> list[int]:
    """The values of ``ks`` above 1, in order, provided that there are some and that the rows can fill them."""
    rows, distinct = len(points), len(np.unique(points, axis=0))
    listed = (
        islice(ks, 10 * rows) if np.iterable(ks) else ()
    )  # no need to read a vast range to its end
    if not (found := {whole_number("each of ks", k) for k in listed} - {1}):
        raise ValueError(
            f"ks must list values of 2 or more to try, as range(2, 9) does, but is {brief(ks)}."
        )
    if max(found) > (room := min(rows // 2, distinct)):
        cause = f"X has {rows} rows, {distinct} of them distinct, so its halves cannot hold more than k={room}"
        raise ValueError(f"ks is {brief(ks)}, but {cause}. Supply more rows, or lower ks.")
    return sorted(found)


def _with_k(algorithm: Any, k: int) -> Any:
    """The algorithm that makes k clusters."""
    setting = "n_clusters" if hasattr(algorithm, "n_clusters") else "n_components"
    if hasattr(algorithm, setting) and hasattr(algorithm, "fit_predict"):
        return Copies(algorithm, reseed=True).model.set_params(**{setting: k})
    advice = "Pass a function of k, such as sk.kmeans (not sk.kmeans(3)), or a clusterer with n_clusters, as KMeans()."
    if not callable(algorithm) or hasattr(algorithm, "k") or hasattr(algorithm, "fit"):
        raise TypeError(
            f"algorithm is {brief(algorithm)}, whose number of clusters cannot be set. {advice}"
        )
    try:
        return algorithm(k)
    except Exception as error:
        raise TypeError(f"algorithm({k}) raised {error!r}. {advice}") from error


def _null_data(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many rows, drawn uniformly from a box with the mean and covariance of ``points``."""
    shifted = points - points[0]  # makes a constant column exactly zero
    _, lengths, axes = np.linalg.svd(shifted - shifted.mean(axis=0), full_matrices=False)
    # A uniform variable on an interval of length w has variance w²/12.
    edges = (np.sqrt(12 / len(points)) * lengths[:, None] * axes)[lengths > 1e-12 * lengths[0]]
    return points.mean(axis=0) + (rng.random((len(points), len(edges))) - 0.5) @ edges


def _jaccard(labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each cluster of ``labels``, the largest |intersection| / |union| with a cluster of ``other``."""
    both = scipy.sparse.coo_matrix((np.ones(len(labels)), (labels, numbered(other)))).toarray()
    return (both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1)


def _valley(a: np.ndarray, b: np.ndarray) -> float:
    """The rows midway between the centres of two clusters, plus 3, over the geometric mean of those at the centres.

    NaN if the clusters wrap around each other, as rings do: the line between their centres then misses the cut.
    """
    start, step = a.mean(axis=0), b.mean(axis=0) - a.mean(axis=0)
    t_a, t_b = (
        (rows - start) @ step / (step @ step or 1) for rows in (a, b)
    )  # 0 at a's centre, 1 at b's
    wrapped = (
        np.mean(t_a > 1 / 2) + np.mean(t_b < 1 / 2) > 1 / 3
    )  # many rows are nearer to the other centre
    left, middle, right = (np.sum(abs(np.r_[t_a, t_b] - t) < 1 / 6) for t in (0, 1 / 2, 1))
    return np.nan if wrapped else (middle + 3) / np.sqrt(max(left * right, 1))


def _weigh(k: int, points: np.ndarray, labels: np.ndarray, record: np.ndarray) -> Evidence:
    """Average the trials of one k and apply the three tests."""
    instability, null, *jaccard = record.mean(axis=0).tolist()
    clusters = [points[labels == j] for j in range(len(jaccard))]
    valley = float(
        np.fmax.reduce([_valley(a, b) for a, b in combinations(clusters, 2)], initial=np.nan)
    )
    fails = (
        instability > MAX_RATIO * null,
        min(jaccard) < MIN_JACCARD,
        valley > MAX_VALLEY,
        len(clusters) != k,
    )
    failed = tuple(compress(("null", "Jaccard", "valley", "count"), fails))
    return Evidence(instability, null, tuple(jaccard), valley, labels, record[:, :2], failed)


def _notes(
    points: np.ndarray, columns: list[str], evidence: dict[int, Evidence], ks: tuple[int, ...]
) -> Iterator[str]:
    """Remarks on the data and on the supported values ``ks``."""
    if others := ", ".join(map(str, ks[:-1])):
        yield f"Also well supported: k = {others}. There is structure at several scales, as with nested clusters."
    if near := ", ".join(
        str(k) for k, e in evidence.items() if e.failed == ("valley",) and k > max(ks, default=1)
    ):
        yield f"Stable but not separated: k = {near}. These may be groups that overlap, or slices of one group."
    if max(evidence) in ks:
        yield f"{ks[-1]} is the largest k that was tried. Try larger ks too."
    if ks and np.isnan(evidence[ks[-1]].valley):
        yield "The clusters wrap around one another, so the valley test does not apply. Look at them."
    spreads = sorted(
        (spread, name)
        for spread, name in zip((points - points[0]).std(axis=0), columns)
        if spread > 0
    )
    (least, narrow), (most, wide) = spreads[0], spreads[-1]
    if (ratio := most / least) > 10:
        yield f"Column {wide} has {ratio:,.0f} times the scale of column {narrow}. If their units differ, standardize."
