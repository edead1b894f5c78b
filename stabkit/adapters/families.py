"""What :func:`choose_k` asks about the algorithm that it runs at every k."""

from collections.abc import Sequence

import joblib

from stabkit.adapters.clusterers import Family, with_k
from stabkit.adapters.estimators import is_estimator, is_pipeline
from stabkit.adapters.nearest import metric_of


def with_shared_steps(algorithm: Family, ks: Sequence[int]) -> Family:
    """Turn a function from k to a pipeline into a pipeline whose last step is a function of k.

    That can be done if the earlier steps are the same at every k. Anything else is left as it is.
    """
    if is_estimator(algorithm):
        return algorithm
    made = {k: with_k(algorithm, k).algorithm for k in ks}
    if not all(is_pipeline(pipeline) for pipeline in made.values()):
        return algorithm
    if len({joblib.hash(pipeline.steps[:-1]) for pipeline in made.values()}) > 1:
        return algorithm
    shared = made[ks[0]][:]  # a slice is a new pipeline
    shared.steps[-1] = ("clusterer", lambda k: made[k][-1])
    return shared


def other_metric(clusterer: Family) -> str | None:
    """The name of the clusterer's metric, unless it is Euclidean or is not stated."""
    metric = metric_of(clusterer)
    if not isinstance(metric, str):
        return "its own"
    return None if metric in ("euclidean", "l2") else metric
