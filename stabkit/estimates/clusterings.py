"""The stability of a clustering algorithm, estimated by sampling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stabkit._checks.arguments import Rng, brief, function, whole_number
from stabkit._checks.returns import call, is_loss
from stabkit.adapters.clusterers import Clusterer, as_clusterer
from stabkit.adapters.sources import Draw, as_source
from stabkit.adapters.tables import take
from stabkit.clusterings.distances import hamming_distance, matching_distance
from stabkit.estimates.experiment import sample_size
from stabkit.estimates.intervals import mean_interval
from stabkit.estimates.results import ClusteringEstimate
from stabkit.estimates.trials import Trials

Distance = Callable[..., float]


def estimate_clustering_stability(
    algorithm: Any,
    source: Any,
    n: int,
    distance: Distance = hamming_distance,
    *,
    trials: int = 100,
    replace: bool = False,
    test_points: int = 2000,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> ClusteringEstimate:
    """Estimate stab(A, P, n): the expected distance between the clusterings of two samples.

    Taught in :ref:`ch-clusterings`. Plain form: :func:`stabkit.definitions.clusterings.stab`.

    Parameters
    ----------
    algorithm
        A function ``algorithm(sample)``, with a keyword ``rng`` if it is random, a
        :class:`Randomized`, a :class:`Seeded`, or a scikit-learn clusterer or pipeline. Every fit
        gets a fresh seed, even if you set a ``random_state``. An estimator is cloned, never
        changed. If it has no ``predict``, a point takes the label of the nearest sample point (in
        Euclidean distance, after a pipeline's transformations). Points labelled as noise count as
        one cluster.
    source
        A :class:`Finite`, a function ``draw(size, rng)``, a frozen SciPy distribution, or a data
        set (an array or a DataFrame). The clusterings are compared on the whole support of a
        Finite, and on all rows of a data set.
    n
        The size of each sample. The two samples from a data set are disjoint, so 2n rows are
        needed.
    distance
        ``distance(a, b)`` of two arrays of labels, from 0 to 1. For a Finite, the masses are a
        third argument.
    trials
        The number of independent pairs of samples.
    replace
        True draws the samples from a data set with replacement. That is the bootstrap: P is uniform
        on the rows.
    test_points
        The number of fresh points on which the clusterings are compared, for a function or a SciPy
        distribution. The Hamming distance is then estimated without bias. The matching distance can
        be too small where two matchings nearly tie, by about 0.4/√test_points.
    rng, n_jobs
        As in :func:`estimate_hypothesis_stability`.

    Returns
    -------
    ClusteringEstimate

    Notes
    -----
    The interval is of the kind described under :func:`estimate_hypothesis_stability`. It allows for
    a jump between optima that is too rare to have been seen, so it is never a point. Such a jump is
    at most 1, or 1 − 1/k for the two built-in distances if the algorithm states its k. For a data
    set the interval covers the average over all ways of drawing from *these rows*, and not stab for
    the population that they came from.

    Examples
    --------
    >>> import stabkit as sk
    >>> P = sk.uniform([-1, 0, 1])
    >>> c = sk.estimate_clustering_stability(sk.optimal_kmeans(2), P, n=100, trials=200, rng=0)
    >>> c.interval[0] < 2 / 9 < c.interval[1]
    True
    """
    clusterer = as_clusterer(algorithm)
    n = sample_size(n)
    tests = whole_number("test_points", test_points, minimum=2)
    P = as_source(source, clusterer)
    function("distance", distance, *P.distance_parameters())
    P.check_two_samples(n, clusterer.k, replace)
    correction = P.hamming_correction(tests) if distance is hamming_distance else 1

    def trial(rng: np.random.Generator) -> float:
        draw = P.draw_two_samples(n, tests, replace, rng)
        return correction * distance_between_halves(clusterer, distance, draw, rng)

    distances = Trials(trials, rng, n_jobs).run(trial)

    farthest = max(correction * largest_distance(distance, clusterer.k), distances.max())
    return ClusteringEstimate(
        n=n,
        value=float(distances.mean()),
        interval=mean_interval(distances, low=0, high=farthest),
        replicates=distances,
    )


def distance_between_halves(
    clusterer: Clusterer, distance: Distance, draw: Draw, rng: np.random.Generator
) -> float:
    """Cluster each half of the drawn rows, and compare the two clusterings on the test points."""
    labels = []
    for sample in np.split(draw.rows, 2):
        clustering = clusterer.fit(take(draw.pool, sample), rng)
        labels.append(clustering(take(draw.pool, draw.tests)))
    weights = [] if draw.weights is None else [draw.weights]
    value = call("distance", distance, *labels, *weights)
    if not is_loss(value, 1):
        raise ValueError(
            f"distance must return a number from 0 to 1, but gave {brief(value)}. Rescale it."
        )
    return value


def largest_distance(distance: Distance, k: int | None) -> float:
    """How far apart two clusterings into k parts can be."""
    if k and distance in (hamming_distance, matching_distance):
        return 1 - 1 / max(k, 2)
    return 1
