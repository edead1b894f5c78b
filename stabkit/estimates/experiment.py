"""What the estimates for learners start from: a learner with its loss, a source and sizes."""

import warnings
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, whole_number
from stabkit.adapters.learners import PythonLearner, ScoredLearner
from stabkit.adapters.sources import as_source
from stabkit.adapters.tables import size, take


def sample_size(n: int) -> int:
    """Return ``n`` as an int, provided that a sample of that size fits in memory."""
    if whole_number("n", n) > 10**7:
        raise ValueError(
            f"n is {n}, and samples that large would fill the memory. Take n up to ten million."
        )
    return int(n)


class Experiment:
    """A learner, a source, the sample size n and the number of test points, all checked."""

    def __init__(self, learner: ScoredLearner, source: Any, n: int, tests: int | None) -> None:
        if tests is None:
            tests = learner.default_test_points
        self.learner = learner
        self.n = sample_size(n)
        self.tests = whole_number("test_points", tests)
        self.source = as_source(source, learner)

    def spot_check(self, symmetric: bool) -> None:
        """Refuse a learner that is seen to be random in secret, or not to be ``symmetric``."""
        rng = np.random.default_rng(0)
        with warnings.catch_warnings(action="ignore"):  # the trials will pass them on
            for _ in range(self.learner.spot_checks()):
                self._check_one_sample(symmetric and self.learner.must_ignore_order(), rng)

    def spot_check_function(self) -> None:
        """Refuse a function that is seen to be random in secret."""
        if isinstance(self.learner, PythonLearner):
            self.spot_check(symmetric=False)

    def _check_one_sample(self, symmetric: bool, rng: np.random.Generator) -> None:
        learner = self.learner
        pool = self.source.pool(self.n + self.tests, rng)
        seed = learner.draw_seed(rng)
        rows = rng.choice(size(pool), self.n, replace=size(pool) <= self.n)
        tests = rng.permutation(size(pool))[: self.tests]
        losses = learner.losses(pool, rows, tests, seed)
        shown = brief(take(pool, rows))

        again = learner.losses(pool, rows, tests, learner.seed_for_repeat(seed, rng))
        if not np.allclose(losses, again):
            raise ValueError(
                f"learner is random: two fits on the sample {shown} differ. {learner.if_random}."
            )
        if symmetric:
            shuffled = learner.losses(pool, rng.permutation(rows), tests, seed)
            if np.abs(losses - shuffled).max() > 1e-6:
                raise ValueError(
                    f"symmetric=True, but the order of {shown} changes the loss. "
                    "Leave symmetric out."
                )
