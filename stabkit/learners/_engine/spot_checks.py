"""Try the learner on a few samples, to refuse one that the table would misrepresent."""

import itertools
from functools import partial

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.promises import (
    check_order_free,
    check_repeatable,
    lopsided_sample,
    tied_sample,
)
from stabkit._checks.returns import check_that_loss_can_match, score
from stabkit.definitions.probability import Sample
from stabkit.distributions import count_vectors
from stabkit.learners._engine.problems import Problem
from stabkit.learners._engine.samples import Multisets

WAY_OUT = "Use sk.Randomized or sk.Seeded for a random learner, and fit afresh on each call."
TURNING_SAMPLES = 32


def check_before_fitting(problem: Problem) -> None:
    """Refuse a learner that is seen to be random, or to break the promise of ``symmetric``."""
    m = problem.samples.m
    n = problem.samples.n
    rng = np.random.default_rng(0)
    count = 48 if callable(problem.learner) else 12
    samples = [lopsided_sample(m, n, rng) for _ in range(count)]
    samples += [tied_sample(m, n, rng) for _ in range(count // 3)]
    _check_promises(problem, samples)


def check_after_fitting(problem: Problem, means: np.ndarray) -> None:
    """Look again where the table of expected losses makes a mistake likely."""
    samples = problem.samples
    if (means == means[0, 0]).all():
        first_samples = itertools.islice(samples.of_size(samples.n), 64)
        hypotheses = [h for sample in first_samples for h, _ in problem.outputs(sample)]
        check_that_loss_can_match(problem.loss, hypotheses, samples.points)
    elif isinstance(samples, Multisets):
        _check_promises(problem, _turning_samples(samples, means))


def _turning_samples(samples: Multisets, means: np.ndarray) -> list[np.ndarray]:
    """Samples, in a random order each, whose losses differ from the next or the last sample's.

    Ties lie there, and a large random sample would hardly ever hit one.
    """
    changes = np.flatnonzero((means[1:] != means[:-1]).any(axis=1))
    rng = np.random.default_rng(0)
    turning = rng.permutation(np.union1d(changes, changes + 1))
    chosen = np.resize(turning, TURNING_SAMPLES) if len(turning) else turning  # repeated if few
    counts = count_vectors(samples.n, samples.m)[chosen]
    return [rng.permutation(np.repeat(np.arange(samples.m), row)) for row in counts]


def _check_promises(problem: Problem, samples: list[np.ndarray]) -> None:
    losses = partial(_weighted_losses, problem)
    describe = partial(_describe, problem)
    check_repeatable(losses, samples, describe, WAY_OUT)
    if isinstance(problem.samples, Multisets):
        check_order_free(losses, samples, describe)


def _weighted_losses(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """The loss of each output at each point, times the output's probability."""
    found = []
    for h, mass in problem.outputs(_sample(problem, rows)):
        losses = [score(problem.loss, h, z, problem.bound) for z in problem.samples.points]
        found.append(float(mass) * np.array(losses, dtype=float))
    return np.array(found)


def _sample(problem: Problem, rows: np.ndarray) -> Sample:
    return tuple(problem.samples.points[row] for row in rows.tolist())


def _describe(problem: Problem, rows: np.ndarray) -> str:
    return brief(_sample(problem, rows))
