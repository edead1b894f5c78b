"""Stability estimated by sampling, for learners, clusterings and sources that are too large to enumerate."""

import math
import warnings
from typing import Any

import numpy as np

from stabkit._checks.arguments import Rng, brief, function, one_of, whole_number
from stabkit._checks.data import as_points, as_table
from stabkit._checks.returns import call, is_loss
from stabkit._display import Result
from stabkit.adapters.estimators import Copies, as_clusterer, experiment, is_estimator
from stabkit.adapters.sources import Source, sample_size, size, take
from stabkit.clusterings.distances import hamming_distance, matching_distance
from stabkit.definitions.learners import Loss
from stabkit.distributions import Finite, uniform
from stabkit.estimates.trials import mean_interval, run_trials
from stabkit.learners.randomized import Seeded
from stabkit.learners.stability import Witness


class _Estimate(Result):
    """What every estimate keeps."""

    n: int
    replicates: np.ndarray


def _title(name: str, n: int, replicates: np.ndarray) -> str:
    return f"Estimate of {name} at n = {n}, from {len(replicates)} trials"


def _show(value: float, interval: tuple[float, float], bound: float = 1) -> str:
    kind = "95 % interval" if bound < math.inf else "rough 95 % interval (the loss has no bound)"
    return f"{value:.3g}, {kind} {interval[0]:.3g} to {interval[1]:.3g}"


class HypothesisEstimate(_Estimate):
    """The result of :func:`estimate_hypothesis_stability`. Taught in :ref:`ch-examples`.

    Attributes
    ----------
    eta1, eta2 : float
        The estimates of η₁ and η₂, each the largest over the replaced index.
    eta1_interval, eta2_interval : tuple of float
        Their 95 % intervals, (low, high).
    eta1_by_index : tuple of float
        The estimate at each of the n indices. If one index stood for all, they are equal.
    beta_lower_bound : float or None
        The largest change seen, which is only a lower bound on β (the pathwise β, for a randomized learner). None if
        the seeds were independent.
    replicates : ndarray
        The mean absolute change over the test points: a row for each trial, a column for each replaced index.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> e = sk.estimate_hypothesis_stability(max, sk.zero_one, sk.bernoulli(0.2), n=5, trials=300, rng=0)
    >>> e.replicates.shape, e.beta_lower_bound
    ((300, 5), 1.0)
    """

    eta1: float
    eta2: float
    eta1_interval: tuple[float, float]
    eta2_interval: tuple[float, float]
    eta1_by_index: tuple[float, ...]
    beta_lower_bound: float | None


class GapEstimate(_Estimate):
    """The result of :func:`estimate_generalization_gap`. Taught in :ref:`ch-generalization`.

    Attributes
    ----------
    value : float
        The estimate of the expected gap, ``true_risk - training_risk``.
    interval : tuple of float
        Its 95 % interval, (low, high).
    true_risk, training_risk : float
        The mean loss at test points and at training points, over all trials.
    replicates : ndarray
        The gap in each trial.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> g = sk.estimate_generalization_gap(set, lambda h, z: z not in h, sk.uniform(range(10)), n=1, rng=0)
    >>> round(g.true_risk, 6), g.training_risk
    (0.9, 0.0)
    """

    value: float
    interval: tuple[float, float]
    true_risk: float
    training_risk: float


class WorstPair(_Estimate):
    """The result of :func:`search_worst_pair`. Taught in :ref:`ch-stable-learners`.

    Attributes
    ----------
    beta_lower_bound : float
        The largest change in loss that was found. β is at least this, and may be far larger.
    witness : Witness
        Where it was found. For a scikit-learn estimator each sample is a pair (X, y), the point is such a pair with
        one row, and the seed is the ``random_state`` (plus 1, 2, … for further ones nested inside).
    replicates : ndarray
        The largest change found in each trial.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> w = sk.search_worst_pair(max, sk.zero_one, sk.bernoulli(0.5), n=3, rng=0).witness
    >>> sorted([sum(w.sample), sum(w.neighbor)])
    [0, 1]
    """

    beta_lower_bound: float
    witness: Witness


class ClusteringEstimate(_Estimate):
    """The result of :func:`estimate_clustering_stability`. Taught in :ref:`ch-clusterings`.

    Attributes
    ----------
    value : float
        The estimate of stab(A, P, n). 0 is perfectly stable.
    interval : tuple of float
        Its 95 % interval, (low, high).
    replicates : ndarray
        The distance between the two clusterings in each trial.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.estimate_clustering_stability(sk.kmeans(2), sk.uniform([0, 1, 10, 11]), n=50, rng=0)
    Estimate of clustering stability at n = 50, from 100 trials
      stab  0, 95 % interval 0 to 0.0183
    """

    value: float
    interval: tuple[float, float]


def estimate_hypothesis_stability(
    learner: Any, loss: Loss, source: Any, n: int, *,
    trials: int = 200, comparison: str | None = None, symmetric: bool | None = None,
    bound: float | None = None, test_points: int | None = None, rng: Rng = None, n_jobs: int | None = None,
) -> HypothesisEstimate:  # fmt: skip
    """Estimate η₁ and η₂: the mean and the root mean square of the change in loss when one observation is replaced.

    A trial draws a sample S, a replacement Z′ and some test points Z. It replaces each index i in turn, and records
    D = ℓ(A(S), Z) − ℓ(A(S⁽ⁱ⁾), Z). η₁ is the largest over i of E|D|, and η₂ the largest of √E[D²].

    Taught in :ref:`ch-examples`.

    Parameters
    ----------
    learner
        A function ``learner(sample)``, a :class:`Randomized`, a :class:`Seeded`, or a scikit-learn classifier,
        regressor or pipeline. An estimator is cloned, never changed. A classifier whose sample holds only one class
        predicts that class. A pipeline gets a DataFrame as it is, with its names, text and gaps.
    loss
        ``loss(h, z)``. For an estimator, ``loss(predictions, y)`` with one loss per row, such as :func:`zero_one`.
    source
        A :class:`Finite`, a function ``draw(size, rng)``, a frozen SciPy distribution, or a data set: an array, a
        DataFrame or ``(X, y)``. A function learner sees a row as a tuple, and a row of ``(X, y)`` as a pair (x, y).
        An estimator needs ``(X, y)``, or pairs (x, y). The rows of a data set are drawn without replacement, so a
        test point is never a training point, and n + 2 rows are needed.
    n
        The sample size.
    trials
        The number of independent trials. Each takes n + 1 fits, or two if ``symmetric``.
    comparison
        ``"shared"`` for one seed in both runs, ``"independent"`` for two. Either sets every ``random_state`` of an
        estimator afresh in each trial, nested ones too. It is required for a randomized learner, which includes an
        estimator whose seed is seen to matter. Without it, a ``random_state`` that you set is kept.
    symmetric
        True promises that the learner ignores the order of its sample, so that one index, drawn at random, stands for
        all. That is the default for estimators, whose rows come in random order. A spot check refuses a function
        that breaks the promise. A Seeded with over 20 seeds is trusted: like SGD, it may keep it only on average.
    bound
        The largest possible loss, or ``math.inf`` if there is none. It is 1 unless given, and ``math.inf`` for a
        scikit-learn regressor.
    test_points
        The most test points in a trial: 32 unless given, and 1000 for an estimator. A Finite with no more outcomes
        than this is averaged over exactly.
    rng
        A seed or a NumPy generator. The same seed gives the same result for any ``n_jobs``.
    n_jobs
        The number of joblib workers; -1 for all cores. Within ``joblib.parallel_config(backend="dask")`` the trials
        run on your Dask cluster.

    Returns
    -------
    HypothesisEstimate

    Notes
    -----
    The intervals extend Clopper and Pearson's from coin flips to any values in [0, bound]. Each end allows for one
    more trial as extreme as the bound permits, so rare changes are covered: if every trial sees zero, η₁ is still
    only known to be below about 3.7 · bound / trials. To measure a small η₁, raise ``trials``. The lower ends hold
    for all indices at once. That matters when indices tie, because the largest of many noisy means is too large;
    ``eta1`` itself then errs upwards.

    No interval can be safe for a loss without a bound. There we suppose that no trial is more than three times the
    largest seen, and the display calls the interval rough. If you can, clip the loss and give its bound.

    For a data set, the interval covers the average over all ways of drawing from *these rows*. It measures the noise
    of the trials, and not how the answer would vary with another data set.

    Examples
    --------
    >>> import stabkit as sk
    >>> e = sk.estimate_hypothesis_stability(lambda s: s[0], sk.zero_one, sk.bernoulli(0.2), n=10, trials=2000, rng=0)
    >>> e.eta1_interval[0] < 0.32 < e.eta1_interval[1]
    True
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> iris = load_iris(return_X_y=True)
    >>> sk.estimate_hypothesis_stability(KNeighborsClassifier(), sk.zero_one, iris, n=100, trials=50, rng=0).eta1 < 0.02
    True
    """
    run = experiment(learner, loss, source, n, bound, test_points, reseed=comparison is not None)
    if run.randomized or comparison is not None:
        one_of("comparison", comparison, ["shared", "independent"])
    n, symmetric = run.n, not run.plain if symmetric is None else symmetric
    run.spot_check(
        symmetric
        and run.plain
        and not (isinstance(learner, Seeded) and len(learner.seeds.outcomes) > 20)
    )

    def trial(rng: np.random.Generator) -> np.ndarray:
        pool, rows, points, weights = run.source.draw(n + 1, run.tests, rng)
        before, seen = run.losses(pool, rows[:n], points, seed := run.seed(rng)), []
        seed = run.seed(rng) if comparison == "independent" else seed
        for i in [rng.integers(n)] if symmetric else range(n):
            change = np.abs(
                before
                - run.losses(pool, np.where(np.arange(n) == i, rows[n], rows[:n]), points, seed)
            )
            seen.append([*np.average([change, change**2], axis=1, weights=weights), change.max()])
        return np.transpose(seen)

    changes, squares, largest = run_trials(trial, trials, rng, n_jobs, "Trials").swapaxes(0, 1)
    by_index = tuple(np.broadcast_to(changes.mean(axis=0), n).tolist())
    eta1, interval1 = max(by_index), mean_interval(changes, 0, run.bound)
    low, high = mean_interval(squares, 0, float(run.bound) ** 2)
    eta2, interval2 = math.sqrt(squares.mean(axis=0).max()), (math.sqrt(low), math.sqrt(high))
    beta = None if comparison == "independent" else float(largest.max())
    shown = {"η₁": _show(eta1, interval1, run.bound), "η₂": _show(eta2, interval2, run.bound)}
    shown |= {} if beta is None else {"lower bound on β": f"{beta:.3g}"}
    title = _title(
        "hypothesis stability" + (f" ({comparison} seeds)" if comparison else ""), n, changes
    )
    return HypothesisEstimate(
        title, shown, n, changes.copy(), eta1, eta2, interval1, interval2, by_index, beta
    )


def estimate_generalization_gap(
    learner: Any, loss: Loss, source: Any, n: int, *, trials: int = 200,
    bound: float | None = None, test_points: int | None = None, rng: Rng = None, n_jobs: int | None = None,
) -> GapEstimate:  # fmt: skip
    """Estimate the expected generalization gap: the true risk of A(S), minus its risk on the sample S itself.

    A trial is one fit, with a fresh seed if the learner is random. A ``random_state`` that you set is kept. For a data
    set, the true risk is measured on rows outside the sample.

    Taught in :ref:`ch-generalization`.

    Parameters
    ----------
    learner, loss, source, n, trials, bound, test_points, rng, n_jobs
        As in :func:`estimate_hypothesis_stability`, whose notes on the interval hold here too.

    Returns
    -------
    GapEstimate

    Examples
    --------
    >>> import stabkit as sk
    >>> g = sk.estimate_generalization_gap(lambda s: s[0], sk.zero_one, sk.bernoulli(0.2), n=5, trials=1000, rng=0)
    >>> g.interval[0] < 0.064 < g.interval[1]
    True
    """
    run = experiment(learner, loss, source, n, bound, test_points, reseed=False)
    if run.plain:
        run.spot_check()

    def trial(rng: np.random.Generator) -> tuple[float, float]:
        pool, rows, points, weights = run.source.draw(run.n, run.tests, rng)
        losses = run.losses(pool, rows, np.append(rows, points), run.seed(rng))
        return np.average(losses[run.n :], weights=weights), losses[: run.n].mean()

    risks = run_trials(trial, trials, rng, n_jobs, "Trials")
    gaps, (true, training) = risks[:, 0] - risks[:, 1], risks.mean(axis=0).tolist()
    gap, interval = true - training, mean_interval(gaps, -run.bound, run.bound)
    shown = {
        "gap": _show(gap, interval, run.bound),
        "true risk": f"{true:.3g}",
        "training risk": f"{training:.3g}",
    }
    return GapEstimate(
        _title("the generalization gap", run.n, gaps),
        shown,
        run.n,
        gaps,
        gap,
        interval,
        true,
        training,
    )


def search_worst_pair(
    learner: Any, loss: Loss, source: Any, n: int, *, trials: int = 20, steps: int = 25,
    bound: float | None = None, test_points: int | None = None, rng: Rng = None, n_jobs: int | None = None,
) -> WorstPair:  # fmt: skip
    """Search for the neighbouring samples and test point with the largest change in loss: a lower bound on β.

    β is a worst case, so no search can confirm it. A trial starts from a random neighbouring pair. At each step it
    redraws one observation, and keeps the new pair unless the change has shrunk. Both fits share a seed, so for a
    randomized learner the result is a lower bound on the pathwise β only.

    Taught in :ref:`ch-stable-learners`.

    Parameters
    ----------
    learner, loss, n, bound, test_points, rng, n_jobs
        As in :func:`estimate_hypothesis_stability`. The two exchanged observations are tried as test points too.
    source
        Any source. It only supplies the space: as in the definition of β, masses play no part and a sample may repeat
        an observation. So a list such as ``[0, 1]`` will do.
    trials, steps
        The number of searches, and the number of pairs that each tries. A pair takes two fits.

    Returns
    -------
    WorstPair

    Examples
    --------
    >>> import stabkit as sk
    >>> majority = lambda sample: int(2 * sum(sample) > len(sample))
    >>> sk.search_worst_pair(majority, sk.zero_one, [0, 1], n=5, rng=0).beta_lower_bound
    1.0
    """
    space = uniform(source.outcomes) if isinstance(source, Finite) else source
    run = experiment(learner, loss, space, n, bound, test_points, reseed=False)
    n, steps = run.n, whole_number("steps", steps)
    if run.plain:
        run.spot_check()

    def climb(key: int) -> tuple[float, Witness]:
        rng = np.random.default_rng(key)
        m, seed = size(pool := run.source.pool(n + 1 + run.tests, rng)), run.seed(rng)
        i, others = (
            int(rng.choice((0, n - 1, int(rng.integers(n))))),
            rng.choice(m, min(m, run.tests), replace=False),
        )
        best, rows = (
            -1.0,
            rng.choice(m, n + 1, p=rng.dirichlet(np.ones(m))),
        )  # random masses give lopsided samples
        for _ in range(steps):
            new = np.where(
                np.arange(n + 1) == rng.choice((i, n, int(rng.integers(n)))), rng.integers(m), rows
            )
            pair, points = (
                [new[:n], np.where(np.arange(n) == i, new[n], new[:n])],
                np.append(others, new[[i, n]]),
            )
            change = np.abs(
                np.subtract(*(run.losses(pool, sample, points, seed) for sample in pair))
            )
            if change.max() >= best:
                best, rows, found = float(change.max()), new, [*pair, points[[change.argmax()]]]
        sample, neighbor, point = (take(pool, chosen) for chosen in found)
        return best, Witness(sample, neighbor, i, point[0] if run.plain else point, seed)

    # A trial keeps only its key, and the best is climbed once more for its witness.
    records = run_trials(
        lambda rng: (climb(key := int(rng.integers(2**53)))[0], key), trials, rng, n_jobs, "Trials"
    )
    with warnings.catch_warnings(action="ignore"):  # the trials have passed them on
        beta, witness = climb(int(records[records[:, 0].argmax(), 1]))
    title = _title("β from below", n, records)
    return WorstPair(title, {"lower bound on β": f"{beta:.3g}"}, n, records[:, 0], beta, witness)


def estimate_clustering_stability(
    algorithm: Any, source: Any, n: int, distance: Any = hamming_distance, *,
    trials: int = 100, replace: bool = False, test_points: int = 2000, rng: Rng = None, n_jobs: int | None = None,
) -> ClusteringEstimate:  # fmt: skip
    """Estimate stab(A, P, n): the expected distance between A's clusterings of two independent samples of size n.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    algorithm
        A function ``algorithm(sample)``, with a keyword ``rng`` if it is random, a :class:`Randomized`, a
        :class:`Seeded`, or a scikit-learn clusterer or pipeline. Every fit gets a fresh seed, even if you set a
        ``random_state``. An estimator is cloned, never changed. If it has no ``predict``, a point takes the label of
        the nearest sample point (in Euclidean distance, after a pipeline's transformations). Points labelled as noise
        count as one cluster.
    source
        A :class:`Finite`, a function ``draw(size, rng)``, a frozen SciPy distribution, or a data set (an array or a
        DataFrame). The clusterings are compared on the whole support of a Finite, and on all rows of a data set.
    n
        The size of each sample. The two samples from a data set are disjoint, so 2n rows are needed.
    distance
        ``distance(a, b)`` of two arrays of labels, from 0 to 1. For a Finite, the masses are a third argument.
    trials
        The number of independent pairs of samples.
    replace
        True draws the samples from a data set with replacement. That is the bootstrap: P is uniform on the rows.
    test_points
        The number of fresh points on which the clusterings are compared, for a function or a SciPy distribution. The
        Hamming distance is then estimated without bias. The matching distance can be too small where two matchings
        nearly tie, by about 0.4/√test_points.
    rng, n_jobs
        As in :func:`estimate_hypothesis_stability`.

    Returns
    -------
    ClusteringEstimate

    Notes
    -----
    The interval is of the kind described under :func:`estimate_hypothesis_stability`. It allows for a jump between
    optima that is too rare to have been seen, so it is never a point. Such a jump is at most 1, or 1 − 1/k for the
    two built-in distances if the algorithm states its k. For a data set the interval covers the average over all ways
    of drawing from *these rows*, and not stab for the population that they came from.

    Examples
    --------
    >>> import stabkit as sk
    >>> P = sk.uniform([-1, 0, 1])
    >>> c = sk.estimate_clustering_stability(sk.optimal_kmeans(2), P, n=100, trials=200, rng=0)
    >>> c.interval[0] < 2 / 9 < c.interval[1]
    True
    """
    fit, n, tests = (
        as_clusterer(algorithm),
        sample_size(n),
        whole_number("test_points", test_points, minimum=2),
    )
    read = Copies(algorithm, reseed=True).features if is_estimator(algorithm) else as_points
    data = Source(source, lambda rows, listed: read(rows, "source"))
    weights = [] if data.masses is None else [data.masses]
    function("distance", distance, *["a", "b", "weights"][: 2 + len(weights)])
    last = algorithm[-1] if hasattr(algorithm, "steps") else algorithm
    k = getattr(last, "n_clusters" if is_estimator(last) else "k", None)
    if data.is_data and 2 * n > (m := size(data.fixed)) and not replace:
        raise ValueError(
            f"n={n} needs {2 * n} rows, but source has {m}. Take n up to {m // 2}, or pass replace=True."
        )
    if data.is_data and k and k > min(n, m := len(set(map(tuple, as_table(data.fixed, "source"))))):
        raise ValueError(
            f"k={k} is too many clusters for n={n} and a source of {m} distinct rows. Take a smaller k."
        )
    # On m drawn points, one pair in m is a point with itself and cannot disagree.
    scale = tests / (tests - 1) if data.fixed is None and distance is hamming_distance else 1

    def trial(rng: np.random.Generator) -> float:
        pool = data.pool(2 * n + tests, rng)
        rows, points = np.arange(2 * n), np.arange(2 * n if data.fixed is None else 0, size(pool))
        if data.fixed is not None:
            rows = rng.choice(size(pool), 2 * n, replace=replace or not data.is_data, p=data.masses)
        a, b = (fit(take(pool, half), rng)(take(pool, points)) for half in (rows[:n], rows[n:]))
        if not is_loss(value := call("distance", distance, a, b, *weights), 1):
            raise ValueError(
                f"distance must return a number from 0 to 1, but gave {brief(value)}. Rescale it."
            )
        return scale * value

    distances = run_trials(trial, trials, rng, n_jobs, "Trials")
    farthest = 1 - 1 / max(k, 2) if k and distance in (hamming_distance, matching_distance) else 1
    stab, interval = (
        float(distances.mean()),
        mean_interval(distances, 0, max(scale * farthest, distances.max())),
    )
    title = _title("clustering stability", n, distances)
    return ClusteringEstimate(title, {"stab": _show(stab, interval)}, n, distances, stab, interval)
