"""A learner with its loss, as the estimates see it, and the kinds that are plain Python."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, function, is_number, one_of
from stabkit._checks.data import Table, as_values
from stabkit._checks.returns import call, score
from stabkit.adapters.tables import Pool, Rows, is_pair, take
from stabkit.definitions.learners import Hypothesis, Loss, Sample
from stabkit.distributions import Finite
from stabkit.learners.randomized import Randomized, Seeded

#: Whatever fixes the randomness of one fit. It is None if there is none.
Seed = Any

COMPARISONS = ("shared", "independent")


class ScoredLearner(ABC):
    """A learner and its loss: fit on some rows of a pool, and score on others."""

    #: What the estimates use unless they are told otherwise.
    default_bound: float = 1.0
    default_test_points = 32
    default_symmetric = False

    #: What to do about a learner that turns out to be random.
    if_random = "Describe it with sk.Randomized or sk.Seeded"

    def __init__(self, loss: Loss, bound: float | None) -> None:
        function("loss", loss, "h", "z")
        self.loss = loss
        self.bound = self.default_bound if bound is None else bound
        if self.bound != math.inf and not (is_number(self.bound) and self.bound > 0):
            raise ValueError(
                "bound must be the largest possible loss, or math.inf for none, "
                f"but is {brief(bound)}."
            )

    @abstractmethod
    def read_table(self, data: Table) -> Pool:
        """A pool from a table, or from (X, y)."""

    @abstractmethod
    def read_observations(self, observations: Sequence[Any]) -> Pool:
        """A pool from single observations, as a Finite lists them."""

    @abstractmethod
    def draw_seed(self, rng: np.random.Generator) -> Seed:
        """The seed for one fit."""

    @abstractmethod
    def losses(self, pool: Pool, rows: Rows, tests: Rows, seed: Seed) -> np.ndarray:
        """Fit on these ``rows`` of ``pool``, and return the loss at each of the ``tests``."""

    @abstractmethod
    def point(self, pool: Pool, row: int) -> Any:
        """One observation, as a witness shows it."""

    def check_comparison(self, comparison: str | None) -> None:
        """Refuse a way of coupling two fits that cannot be estimated."""
        if comparison is not None:
            one_of("comparison", comparison, COMPARISONS)

    def spot_checks(self) -> int:
        """On how many samples to look for hidden randomness."""
        return 16

    def seed_for_repeat(self, seed: Seed, rng: np.random.Generator) -> Seed:
        """The seed of a second fit that ought to agree with one seeded by ``seed``."""
        return seed

    def must_ignore_order(self) -> bool:
        """Whether ``symmetric=True`` is a promise about every fit, and not only their average."""
        return True


class PythonLearner(ScoredLearner):
    """A learner that is fitted on a tuple of observations, and scored one point at a time."""

    @abstractmethod
    def fit(self, sample: Sample, seed: Seed) -> Hypothesis:
        """The hypothesis for this sample and seed."""

    def read_table(self, data: Table) -> Pool:
        if is_pair(data):
            X, y = data
            return list(zip(as_values(X, "X"), as_values(y, "y")))
        return as_values(data, "source")

    def read_observations(self, observations: Sequence[Any]) -> Pool:
        return list(observations)

    def losses(self, pool: Pool, rows: Rows, tests: Rows, seed: Seed) -> np.ndarray:
        h = self.fit(take(pool, rows), seed)
        losses = [score(self.loss, h, z, self.bound) for z in take(pool, tests)]
        return np.array(losses, dtype=float)

    def point(self, pool: Pool, row: int) -> Any:
        return pool[row]


class FunctionLearner(PythonLearner):
    """A function ``learner(sample)``."""

    def __init__(self, learner: Callable[[Sample], Any], loss: Loss, bound: float | None) -> None:
        function("learner", learner, "sample")
        super().__init__(loss, bound)
        self.learner = learner

    def draw_seed(self, rng: np.random.Generator) -> None:
        return None

    def fit(self, sample: Sample, seed: None) -> Hypothesis:
        return call("learner", self.learner, sample)


class RandomizedLearner(PythonLearner):
    """A :class:`Randomized`, whose seed is one uniform number U."""

    def __init__(self, learner: Randomized, loss: Loss, bound: float | None) -> None:
        super().__init__(loss, bound)
        self.learner = learner

    def draw_seed(self, rng: np.random.Generator) -> float:
        return rng.random()

    def fit(self, sample: Sample, seed: float) -> Hypothesis:
        return call("learner", self.learner.fit, sample, seed)

    def check_comparison(self, comparison: str | None) -> None:
        one_of("comparison", comparison, COMPARISONS)


class SeededLearner(PythonLearner):
    """A :class:`Seeded`, whose seed is drawn from its own distribution."""

    def __init__(self, learner: Seeded, loss: Loss, bound: float | None) -> None:
        super().__init__(loss, bound)
        self.learner = learner
        self.seeds = Seeds(learner.seeds)

    def draw_seed(self, rng: np.random.Generator) -> Seed:
        return self.seeds.draw(rng)

    def fit(self, sample: Sample, seed: Seed) -> Hypothesis:
        return call("learner", self.learner.fit, sample, seed)

    def check_comparison(self, comparison: str | None) -> None:
        one_of("comparison", comparison, COMPARISONS)

    def must_ignore_order(self) -> bool:
        return len(self.seeds.outcomes) <= 20  # with more it may be like SGD, and is trusted


class Seeds:
    """Draws from a distribution of seeds, whose masses are turned into floats only once."""

    def __init__(self, seeds: Finite) -> None:
        self.outcomes = seeds.outcomes
        self.masses = np.array(seeds.masses, dtype=float)

    def draw(self, rng: np.random.Generator) -> Seed:
        return self.outcomes[rng.choice(len(self.masses), p=self.masses)]
