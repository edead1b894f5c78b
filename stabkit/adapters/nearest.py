"""The nearest sample point, in the metric of a scikit-learn clusterer that has no ``predict``."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from stabkit._checks.data import Table, as_points
from stabkit.adapters.estimators import Estimator
from stabkit.adapters.tables import Rows

#: The metric that each of spectral clustering's kernels falls with.
KERNEL_METRICS = {
    "rbf": "euclidean",
    "nearest_neighbors": "euclidean",
    "laplacian": "manhattan",
    "cosine": "cosine",
    "precomputed_nearest_neighbors": "precomputed",
}


def metric_of(clusterer: Estimator) -> str | Callable[..., Any]:
    """The name or the function of the clusterer's metric. It is Euclidean if none is stated."""
    if getattr(clusterer, "metric", None) is not None:
        return clusterer.metric
    affinity = getattr(clusterer, "affinity", None)
    return KERNEL_METRICS.get(affinity, "euclidean") if isinstance(affinity, str) else "euclidean"


def nearest_row(clusterer: Estimator, sample: Table) -> Callable[[Table], Rows]:
    """A function that gives, for each of some points, the number of the nearest row of sample."""
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.neighbors import NearestNeighbors

    if getattr(clusterer, "affinity", None) == "precomputed":
        raise ValueError("affinity='precomputed' does not say which sample point is the nearest")
    sample = copy.deepcopy(sample)  # a fit may overwrite it
    metric = metric_of(clusterer)
    if callable(metric) and isinstance(clusterer, AgglomerativeClustering):
        return partial(_nearest_by_matrix, metric, as_points(sample, "source"))

    parameters = _estimated_parameters(metric, sample)
    parameters.update(getattr(clusterer, "metric_params", None) or {})
    p = parameters.pop("p", None) or getattr(clusterer, "p", None) or 2
    search = NearestNeighbors(n_neighbors=1, metric=metric, p=p, metric_params=parameters or None)
    search.fit(sample)
    return lambda points: search.kneighbors(points, return_distance=False)[:, 0]


def _estimated_parameters(metric: Any, sample: Table) -> dict[str, Any]:
    """Two metrics are scaled by the sample, unless the clusterer is given their parameters."""
    if metric == "seuclidean":
        return {"V": np.var(as_points(sample, "source"), axis=0, ddof=1)}
    if metric == "mahalanobis":
        covariance = np.atleast_2d(np.cov(as_points(sample, "source"), rowvar=False))
        return {"VI": np.linalg.pinv(covariance)}
    return {}


def _nearest_by_matrix(metric: Callable[..., Any], sample: np.ndarray, table: Table) -> Rows:
    """For a metric that takes a table, and returns the distances between all its rows."""
    points = as_points(table, "source")
    n = len(sample)
    nearest = []
    for start in range(0, len(points), n):  # in blocks, to keep the matrix small
        distances = np.asarray(metric(np.vstack([sample, points[start : start + n]])))
        nearest.append(distances[n:, :n].argmin(axis=1))
    return np.concatenate(nearest)
