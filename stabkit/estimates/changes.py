"""The trial behind hypothesis stability: change one observation, and see how far the loss moves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from stabkit.adapters.learners import Probe
from stabkit.adapters.sources import Draw
from stabkit.adapters.tables import Rows, replaced
from stabkit.definitions.randomized import Seed
from stabkit.estimates.experiment import Experiment, quietly
from stabkit.estimates.trials import Trials

ORDER_MATTERS = (
    "The order of the rows sways the fit, so this is the mean over the n positions. That is also "
    "the largest if they count alike on average, as in a forest. If not, pass symmetric=False."
)


@dataclass(frozen=True, kw_only=True)
class Randomness:
    """All that is random in one trial."""

    draw: Draw
    sample: Rows
    seed: Seed
    other_seed: Seed
    indices: Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Change(ABC):
    """A trial that changes observation i, and compares the losses before and after."""

    experiment: Experiment
    comparison: str | None
    symmetric: bool

    @abstractmethod
    def draw_rows(self, rng: np.random.Generator) -> Draw:
        """S, then Z′ if there is one, and the test points."""

    @abstractmethod
    def other_sample(self, randomness: Randomness, i: int) -> Rows:
        """The sample once observation i has been changed."""

    def tests(self, randomness: Randomness, i: int) -> Rows:
        """Where the losses are compared."""
        return randomness.draw.tests

    def losses_on_sample(self, randomness: Randomness) -> Iterable[np.ndarray]:
        """The losses of A(S), for each index. One fit serves them all."""
        draw = randomness.draw
        learner = self.experiment.learner
        return repeat(learner.losses(draw.pool, randomness.sample, draw.tests, randomness.seed))

    def draw(self, rng: np.random.Generator) -> Randomness:
        draw = self.draw_rows(rng)
        seed = self.experiment.learner.draw_seed(rng)
        independent = self.comparison == "independent"
        other_seed = self.experiment.learner.draw_seed(rng) if independent else seed
        n = self.experiment.n
        indices = [int(rng.integers(n))] if self.symmetric else range(n)
        return Randomness(
            draw=draw, sample=draw.rows[:n], seed=seed, other_seed=other_seed, indices=indices
        )

    def __call__(self, rng: np.random.Generator) -> np.ndarray:
        """Over the test points: the mean, root mean square and largest of |D|, each by index."""
        randomness = self.draw(rng)
        learner = self.experiment.learner
        pool = randomness.draw.pool
        weights = randomness.draw.weights
        by_index = []
        for i, before in zip(randomness.indices, self.losses_on_sample(randomness)):
            other = self.other_sample(randomness, i)
            after = learner.losses(pool, other, self.tests(randomness, i), randomness.other_seed)
            abs_D = np.abs(before - after)
            mean = np.average(abs_D, weights=weights)
            by_index.append([mean, root_mean_square(abs_D, weights), abs_D.max()])
        return np.transpose(by_index)

    def probes(self, trials: Trials, largest: np.ndarray) -> list[Probe]:
        """The two samples of the few trials that saw the largest change, given by trial and index.

        Ties lie there, and with them whatever a learner leaves to order or to chance.
        """
        probes = []
        for t in np.argsort(-largest.max(axis=1))[: min(4, 1 + trials.count // 20)]:
            if not largest[t].any():
                break
            randomness = self.draw(trials.generator(int(t)))
            i = randomness.indices[largest[t].argmax()]
            probes.append(
                Probe(
                    learner=self.experiment.learner,
                    pool=randomness.draw.pool,
                    samples=[randomness.sample, self.other_sample(randomness, i)],
                    tests=self.tests(randomness, i),
                    seed=randomness.seed,
                )
            )
        return probes

    def spot_check(self, probes: Sequence[Probe]) -> list[str]:
        """Refuse a learner that breaks a promise. Return a note if order is seen to matter."""
        learner = self.experiment.learner
        with quietly():
            for probe in probes:
                learner.check_seeds(probe, self.comparison)
            if self.symmetric and any(learner.check_order(probe) for probe in probes):
                return [ORDER_MATTERS]
        return []


class Replace(Change):
    """The trial for η₁: Z′ takes the place of Zᵢ, and the losses are compared at fresh points."""

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        return self.experiment.source.draw(self.experiment.n + 1, self.experiment.tests, rng)

    def other_sample(self, randomness: Randomness, i: int) -> Rows:
        return replaced(randomness.sample, i, randomness.draw.rows[-1])


class Pointwise(Replace):
    """The trial for η_pt: the losses are compared at Zᵢ itself."""

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        return self.experiment.source.draw(self.experiment.n + 1, 0, rng)

    def tests(self, randomness: Randomness, i: int) -> Rows:
        return randomness.sample[[i]]

    def losses_on_sample(self, randomness: Randomness) -> Iterable[np.ndarray]:
        """Each is predicted alone, as it will be on S⁽ⁱ⁾, since a prediction may be random too."""
        learner = self.experiment.learner
        for i in randomness.indices:
            tests = self.tests(randomness, i)
            yield learner.losses(randomness.draw.pool, randomness.sample, tests, randomness.seed)


class Remove(Change):
    """The trial for η_rm: nothing takes the place of Zᵢ."""

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        return self.experiment.source.draw(self.experiment.n, self.experiment.tests, rng)

    def other_sample(self, randomness: Randomness, i: int) -> Rows:
        return np.delete(randomness.sample, i)


VARIANTS: dict[str, type[Change]] = {"replace": Replace, "pointwise": Pointwise, "remove": Remove}


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """√(mean of squares), in units of the largest value so that no square under- or overflows."""
    unit = values.max()
    if unit == 0:
        return 0.0
    return float(unit * np.sqrt(np.average((values / unit) ** 2, weights=weights)))
