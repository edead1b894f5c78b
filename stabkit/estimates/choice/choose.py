"""The choice of k, from start to end."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

import numpy as np

from stabkit._checks.arguments import Rng, brief, generator, whole_number
from stabkit._checks.data import Table, as_points, column_names
from stabkit._checks.labels import numbered
from stabkit.adapters.clusterers import last_step, with_k
from stabkit.adapters.estimators import Estimator
from stabkit.clusterings.lloyd import kmeans
from stabkit.estimates.choice import notes
from stabkit.estimates.choice.evidence import Candidate, split_once, weigh
from stabkit.estimates.choice.measurements import NullBox
from stabkit.estimates.choice.results import Choice
from stabkit.estimates.trials import run_trials


def choose_k(
    X: Table,
    ks: Iterable[int] = range(2, 11),
    algorithm: Callable[[int], object] | Estimator = kmeans,
    *,
    trials: int = 20,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Choice:
    """Choose the number of clusters in a data set, or find that it has none.

    Each trial splits the rows into two random halves and clusters both. A value of k is
    *supported* if

    1. it beats the null: the two clusterings are, on average, at most 0.8 times as far apart as
       they are for uniform noise of the same size and shape, split in the same way;
    2. every cluster is reproduced by the halves, with a mean Jaccard similarity of 0.8 or more;
    3. every cut lies in a valley: midway between two centres, rows are at most 0.8 times as crowded
       as at the centres.

    The choice is the largest supported k, or 1 if there is none. The rule is a tested heuristic
    and not a theorem. It merges groups that overlap heavily, can miss a tiny group, and takes
    coarsely rounded values for clusters.

    Taught in :ref:`ch-choosing-k`.

    Parameters
    ----------
    X : array, DataFrame or list of rows
        The data. Columns are used in the units in which they come.
    ks : iterable of int
        The values of k to try. One cluster is always a possible answer, listed or not.
    algorithm : function or scikit-learn clusterer
        A function from k to a clustering algorithm, such as :func:`kmeans`, or an estimator whose
        ``n_clusters`` (else ``n_components``) is set on clones. A pipeline's earlier steps are
        fitted to the whole table, and everything is measured on their output.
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
    algorithm, table = last_step(algorithm, X, rng)
    points = as_points(table, "X")

    candidates = []
    for k in _read_ks(ks, points):
        clusterer = with_k(algorithm, k)
        labels = numbered(clusterer.fit(points, rng)(points), "algorithm's output")
        candidates.append(Candidate(k=k, clusterer=clusterer, labels=np.array(labels)))
    trial = partial(split_once, points, NullBox(points), candidates)
    evidence = weigh(points, candidates, run_trials(trial, trials, rng, n_jobs, "choosing k"))

    supported = tuple(k for k in evidence if not evidence[k].failed)
    chosen = max(supported, default=1)
    return Choice(
        k=chosen,
        supported=supported,
        labels=evidence[chosen].labels if supported else np.zeros(len(points), dtype=int),
        evidence=evidence,
        notes=(*notes.on_evidence(evidence, chosen), *notes.on_scales(points, column_names(table))),
    )


def _read_ks(ks: Iterable[int], points: np.ndarray) -> list[int]:
    """The values of ``ks`` above 1, in order, provided that the rows can fill them."""
    rows = len(points)
    listed = islice(ks, 10 * rows) if np.iterable(ks) else ()  # a vast range is not read to its end
    found = sorted({whole_number("each of ks", k) for k in listed} - {1})
    if not found:
        raise ValueError(
            f"ks must list values of 2 or more to try, as range(2, 9) does, but is {brief(ks)}."
        )
    distinct = len(np.unique(points, axis=0))
    room = min(rows // 2, distinct)
    if max(found) > room:
        raise ValueError(
            f"ks is {brief(ks)}, but X has {rows} rows, {distinct} of them distinct, so its halves "
            f"cannot hold more than k={room}. Supply more rows, or lower ks."
        )
    return found
