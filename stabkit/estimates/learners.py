"""Hypothesis stability and the generalization gap, estimated by sampling."""

import math
from functools import partial
from typing import Any

import numpy as np

from stabkit._checks.arguments import Rng
from stabkit.adapters import as_learner
from stabkit.adapters.tables import replaced
from stabkit.definitions.learners import Loss
from stabkit.estimates.experiment import Experiment
from stabkit.estimates.intervals import mean_interval
from stabkit.estimates.results import GapEstimate, HypothesisEstimate
from stabkit.estimates.trials import Trials


def estimate_hypothesis_stability(
    learner: Any,
    loss: Loss,
    source: Any,
    n: int,
    *,
    trials: int = 200,
    comparison: str | None = None,
    symmetric: bool | None = None,
    bound: float | None = None,
    test_points: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> HypothesisEstimate:
    """Estimate η₁ and η₂: the typical change in loss when one observation is replaced.

    A trial draws a sample S, a replacement Z′ and some test points Z. It replaces each index i in
    turn, and records D = ℓ(A(S), Z) − ℓ(A(S⁽ⁱ⁾), Z). η₁ is the largest over i of E|D|, and η₂ the
    largest of √E[D²].

    Taught in :ref:`ch-examples`. Plain form: :func:`stabkit.definitions.learners.eta1`.

    Parameters
    ----------
    learner
        A function ``learner(sample)``, a :class:`Randomized`, a :class:`Seeded`, or a scikit-learn
        classifier, regressor or pipeline. An estimator is cloned, never changed. A classifier whose
        sample holds only one class predicts that class. A pipeline gets a DataFrame as it is, with
        its names, text and gaps.
    loss
        ``loss(h, z)``. For an estimator, ``loss(predictions, y)`` with one loss per row, such as
        :func:`zero_one`.
    source
        A :class:`Finite`, a function ``draw(size, rng)``, a frozen SciPy distribution, or a data
        set: an array, a DataFrame or ``(X, y)``. A function learner sees a row as a tuple, and a
        row of ``(X, y)`` as a pair (x, y). An estimator needs ``(X, y)``, or pairs (x, y). The rows
        of a data set are drawn without replacement, so a test point is never a training point, and
        n + 2 rows are needed.
    n
        The sample size.
    trials
        The number of independent trials. Each takes n + 1 fits, or two if ``symmetric``.
    comparison
        ``"shared"`` for one seed in both runs, ``"independent"`` for two. Either sets every
        ``random_state`` of an estimator afresh in each trial, nested ones too. It is required for a
        randomized learner, which includes an estimator whose seed is seen to matter. Without it, a
        ``random_state`` that you set is kept.
    symmetric
        True promises that the learner ignores the order of its sample, so that one index, drawn at
        random, stands for all. That is the default for estimators, whose rows come in random order.
        A spot check refuses a function that breaks the promise. A Seeded with over 20 seeds is
        trusted: like SGD, it may keep it only on average.
    bound
        The largest possible loss, or ``math.inf`` if there is none. It is 1 unless given, and
        ``math.inf`` for a scikit-learn regressor.
    test_points
        The most test points in a trial: 32 unless given, and 1000 for an estimator. A Finite with
        no more outcomes than this is averaged over exactly.
    rng
        A seed or a NumPy generator. The same seed gives the same result for any ``n_jobs``.
    n_jobs
        The number of joblib workers; -1 for all cores. Within
        ``joblib.parallel_config(backend="dask")`` the trials run on your Dask cluster.

    Returns
    -------
    HypothesisEstimate

    Notes
    -----
    The intervals extend Clopper and Pearson's from coin flips to any values in [0, bound]. Each end
    allows for one more trial as extreme as the bound permits, so rare changes are covered: if every
    trial sees zero, η₁ is still only known to be below about 3.7 · bound / trials. To measure a
    small η₁, raise ``trials``. The lower ends hold for all indices at once. That matters when
    indices tie, because the largest of many noisy means is too large; ``eta1`` itself then errs
    upwards.

    No interval can be safe for a loss without a bound. There we suppose that no trial is more than
    three times the largest seen, and the display calls the interval rough. If you can, clip the
    loss and give its bound.

    For a data set, the interval covers the average over all ways of drawing from *these rows*. It
    measures the noise of the trials, and not how the answer would vary with another data set.

    Examples
    --------
    >>> import stabkit as sk
    >>> first = lambda sample: sample[0]
    >>> P = sk.bernoulli(0.2)
    >>> e = sk.estimate_hypothesis_stability(first, sk.zero_one, P, n=10, trials=2000, rng=0)
    >>> e.eta1_interval[0] < 0.32 < e.eta1_interval[1]
    True
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> iris = load_iris(return_X_y=True)
    >>> model = KNeighborsClassifier()
    >>> e = sk.estimate_hypothesis_stability(model, sk.zero_one, iris, n=100, trials=50, rng=0)
    >>> e.eta1 < 0.02
    True
    """
    scored = as_learner(learner, loss, bound, reseed=comparison is not None)
    run = Experiment(scored, source, n, test_points)
    scored.check_comparison(comparison)
    if symmetric is None:
        symmetric = scored.default_symmetric
    run.spot_check(symmetric)

    records = Trials(trials, rng, n_jobs).run(partial(change_trial, run, comparison, symmetric))
    means, squares, largest = records.swapaxes(0, 1)

    eta1_by_index = tuple(np.broadcast_to(means.mean(axis=0), run.n).tolist())
    square_low, square_high = mean_interval(squares, low=0, high=float(scored.bound) ** 2)
    return HypothesisEstimate(
        n=run.n,
        eta1=max(eta1_by_index),
        eta2=math.sqrt(squares.mean(axis=0).max()),
        eta1_interval=mean_interval(means, low=0, high=scored.bound),
        eta2_interval=(math.sqrt(square_low), math.sqrt(square_high)),
        eta1_by_index=eta1_by_index,
        beta_lower_bound=None if comparison == "independent" else float(largest.max()),
        replicates=means.copy(),
        comparison=comparison,
        bound=scored.bound,
    )


def change_trial(
    run: Experiment, comparison: str | None, symmetric: bool, rng: np.random.Generator
) -> np.ndarray:
    """Draw S and Z′. Over the test points, find the mean |D|, mean D² and largest |D|, by index."""
    learner = run.learner
    draw = run.source.draw(run.n + 1, run.tests, rng)
    sample = draw.rows[:-1]
    replacement = draw.rows[-1]
    seed = learner.draw_seed(rng)
    other_seed = learner.draw_seed(rng) if comparison == "independent" else seed
    indices = [int(rng.integers(run.n))] if symmetric else range(run.n)

    before = learner.losses(draw.pool, sample, draw.tests, seed)
    by_index = []
    for i in indices:
        after = learner.losses(draw.pool, replaced(sample, i, replacement), draw.tests, other_seed)
        D = np.abs(before - after)
        mean, square = np.average([D, D**2], axis=1, weights=draw.weights)
        by_index.append([mean, square, D.max()])
    return np.transpose(by_index)


def estimate_generalization_gap(
    learner: Any,
    loss: Loss,
    source: Any,
    n: int,
    *,
    trials: int = 200,
    bound: float | None = None,
    test_points: int | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> GapEstimate:
    """Estimate the expected gap: the true risk of A(S), minus its risk on the sample S itself.

    A trial is one fit, with a fresh seed if the learner is random. A ``random_state`` that you set
    is kept. For a data set, the true risk is measured on rows outside the sample.

    Taught in :ref:`ch-generalization`. Plain form: :func:`stabkit.definitions.learners.gap`.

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
    >>> first = lambda sample: sample[0]
    >>> P = sk.bernoulli(0.2)
    >>> g = sk.estimate_generalization_gap(first, sk.zero_one, P, n=5, trials=1000, rng=0)
    >>> g.interval[0] < 0.064 < g.interval[1]
    True
    """
    scored = as_learner(learner, loss, bound, reseed=False)
    run = Experiment(scored, source, n, test_points)
    run.spot_check_function()

    risks = Trials(trials, rng, n_jobs).run(partial(gap_trial, run))
    true_risks, training_risks = risks.T

    gaps = true_risks - training_risks
    true_risk, training_risk = risks.mean(axis=0).tolist()
    return GapEstimate(
        n=run.n,
        value=true_risk - training_risk,
        interval=mean_interval(gaps, low=-scored.bound, high=scored.bound),
        true_risk=true_risk,
        training_risk=training_risk,
        replicates=gaps,
        bound=scored.bound,
    )


def gap_trial(run: Experiment, rng: np.random.Generator) -> tuple[float, float]:
    """Fit once. Return the mean loss at the test points, and that on the sample."""
    draw = run.source.draw(run.n, run.tests, rng)
    seed = run.learner.draw_seed(rng)
    losses = run.learner.losses(draw.pool, draw.rows, np.append(draw.rows, draw.tests), seed)
    on_sample = losses[: run.n]
    at_tests = losses[run.n :]
    return np.average(at_tests, weights=draw.weights), on_sample.mean()
