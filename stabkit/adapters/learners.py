"""A learner with its loss, as the estimates see it, and the kinds that are plain Python."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, function, loss_bound, one_of
from stabkit._checks.data import Table, as_values
from stabkit._checks.promises import check_order_free, check_repeatable
from stabkit._checks.returns import call, check_that_loss_can_match, score
from stabkit.adapters.sources import Draw, Source
from stabkit.adapters.tables import Pool, Rows, check_not_two_observations, is_pair, size, take
from stabkit.definitions.learners import Hypothesis, Learner, Loss
from stabkit.definitions.probability import Sample
from stabkit.definitions.randomized import Seed
from stabkit.distributions import Finite
from stabkit.learners.randomized import SEED_COUPLINGS, Randomized, Seeded

#: Two fits agree if their losses differ by less than this share of the largest.
TOLERANCE = 1e-5


@dataclass(frozen=True, kw_only=True)
class Probe:
    """A few samples from one pool, on which a learner is spot-checked."""

    learner: "ScoredLearner"
    pool: Pool
    samples: list[Rows]
    tests: Rows
    seed: Seed

    def losses(self, rows: Rows) -> np.ndarray:
        return self.learner.losses(self.pool, rows, self.tests, self.seed)

    def describe(self, rows: Rows) -> str:
        return brief(take(self.pool, rows))

    def order_matters(self) -> bool:
        """Whether sorting some sample changes the losses, or makes the fit fail."""
        try:
            check_order_free(self.losses, self.samples, self.describe, TOLERANCE)
        except ValueError:
            return True
        return False


class ScoredLearner(ABC):
    """A learner and its loss: fit on some rows of a pool, and score on others."""

    #: What the estimates use unless they are told otherwise.
    default_bound: float = 1
    default_test_points = 32
    default_symmetric = False

    def __init__(self, loss: Loss, bound: float | None) -> None:
        function("loss", loss, "h", "z")
        if bound is None:
            bound = getattr(loss, "bound", self.default_bound)
        self.loss = loss
        self.bound = float(loss_bound(bound))

    @abstractmethod
    def read_table(self, data: Table) -> Pool:
        """A pool from a table, or from (X, y)."""

    @abstractmethod
    def read_observations(self, observations: Sequence[Any]) -> Pool:
        """A pool from single observations, as a Finite lists them."""

    @abstractmethod
    def draw_seed(self, rng: np.random.Generator) -> Seed:
        """Whatever fixes the randomness of one fit, or None if there is none."""

    @abstractmethod
    def losses(self, pool: Pool, rows: Rows, tests: Rows, seed: Seed) -> np.ndarray:
        """Fit on these ``rows`` of ``pool``, and return the loss at each of the ``tests``."""

    @abstractmethod
    def point(self, pool: Pool, row: int) -> Any:
        """One observation, as a witness shows it."""

    def check_comparison(self, comparison: str | None) -> None:
        """Refuse a way of coupling two fits that cannot be estimated."""
        if comparison is not None:
            one_of("comparison", comparison, SEED_COUPLINGS)

    @abstractmethod
    def samples_to_probe(self, source: Source, pool: Pool, n: int) -> list[Rows]:
        """Some samples for a spot check."""

    @abstractmethod
    def check_seeds(self, probe: Probe, comparison: str | None) -> None:
        """Refuse a learner that is random in a way that ``comparison`` does not allow for."""

    def check_order(self, probe: Probe) -> bool:
        """Whether order is seen to matter. A kind of learner for which it must not, refuses."""
        return probe.order_matters()

    def check_loss(self, probe: Probe) -> None:  # noqa: B027
        """No trial saw a change. Refuse if that is because the loss cannot read the hypothesis."""

    def notes(self, draws: Iterable[Draw]) -> list[str]:
        """What to know about this learner on such samples, before relying on an estimate."""
        return []

    def notes_on_independent_seeds(self, probe: Probe) -> list[str]:
        """What to know if the two fits are meant to differ in their seeds."""
        return []


def random_sample(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """n rows, which are distinct if the pool has enough."""
    return rng.choice(size(pool), n, replace=size(pool) <= n)


class PythonLearner(ScoredLearner):
    """A learner that is fitted on a tuple of observations, and scored one point at a time."""

    @abstractmethod
    def fit(self, sample: Sample, seed: Seed) -> Hypothesis:
        """The hypothesis for this sample and seed."""

    def read_table(self, data: Table) -> Pool:
        if is_pair(data):
            check_not_two_observations(data)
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

    def samples_to_probe(self, source: Source, pool: Pool, n: int) -> list[Rows]:
        rng = np.random.default_rng(0)
        samples = [random_sample(pool, n, rng) for _ in range(12)]
        for tied in source.tied_samples(n, rng):
            with suppress(ValueError):  # a learner need not cope with so unlikely a sample
                self.fit(take(pool, tied), self.draw_seed(rng))
                samples.append(tied)
        return samples

    def check_seeds(self, probe: Probe, comparison: str | None) -> None:
        way_out = "Describe a random learner with sk.Randomized or sk.Seeded."
        check_repeatable(probe.losses, probe.samples, probe.describe, way_out)

    def check_order(self, probe: Probe) -> bool:
        check_order_free(probe.losses, probe.samples, probe.describe, TOLERANCE)
        return False

    def check_loss(self, probe: Probe) -> None:
        hypotheses = [self.fit(take(probe.pool, rows), probe.seed) for rows in probe.samples]
        check_that_loss_can_match(self.loss, hypotheses, take(probe.pool, probe.tests))


class FunctionLearner(PythonLearner):
    """A function ``learner(sample)``."""

    def __init__(self, learner: Learner, loss: Loss, bound: float | None) -> None:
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
        one_of("comparison", comparison, SEED_COUPLINGS)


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
        one_of("comparison", comparison, SEED_COUPLINGS)

    def check_order(self, probe: Probe) -> bool:
        """With many seeds it may, like SGD, treat the positions alike only on average."""
        if len(self.seeds.outcomes) > 20:
            return probe.order_matters()
        return super().check_order(probe)


class Seeds:
    """Draws from a distribution of seeds, whose masses are turned into floats only once."""

    def __init__(self, seeds: Finite) -> None:
        self.outcomes = seeds.outcomes
        self.masses = np.array(seeds.masses, dtype=float)

    def draw(self, rng: np.random.Generator) -> Seed:
        return self.outcomes[rng.choice(len(self.masses), p=self.masses)]
