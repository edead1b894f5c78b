"""The trial behind hypothesis stability: change one observation, and see how far the loss moves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from stabkit.adapters.learners import Probe, Seed
from stabkit.adapters.sources import Draw
from stabkit.adapters.tables import Rows, replaced
from stabkit.estimates.experiment import Experiment, quietly
from stabkit.estimates.trials import Trials

ORDER_MATTERS = (
    "The order of the rows sways the fit, so this is the mean over the n positions. That is also "
    "the largest if they count alike on average, as in a forest. If not, pass symmetric=False."
)


@dataclass(frozen=True, kw_only=True)
class Drawn:
    """All that is random in one trial."""

    draw: Draw
    sample: Rows
    seed: Seed
    other_seed: Seed
    indices: Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Replace:
    """The trial for η₁: Z′ takes the place of Zᵢ, and the losses are compared at fresh points."""

    run: Experiment
    comparison: str | None
    symmetric: bool

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        """S, then Z′, and the test points."""
        return self.run.source.draw(self.run.n + 1, self.run.tests, rng)

    def other_sample(self, drawn: Drawn, i: int) -> Rows:
        """S⁽ⁱ⁾."""
        return replaced(drawn.sample, i, drawn.draw.rows[-1])

    def tests(self, drawn: Drawn, i: int) -> Rows:
        """Where the losses are compared."""
        return drawn.draw.tests

    def losses_on_sample(self, drawn: Drawn) -> Iterable[np.ndarray]:
        """The losses of A(S), for each index. One fit serves them all."""
        draw = drawn.draw
        return repeat(self.run.learner.losses(draw.pool, drawn.sample, draw.tests, drawn.seed))

    def draw(self, rng: np.random.Generator) -> Drawn:
        draw = self.draw_rows(rng)
        seed = self.run.learner.draw_seed(rng)
        independent = self.comparison == "independent"
        other_seed = self.run.learner.draw_seed(rng) if independent else seed
        n = self.run.n
        indices = [int(rng.integers(n))] if self.symmetric else range(n)
        return Drawn(
            draw=draw, sample=draw.rows[:n], seed=seed, other_seed=other_seed, indices=indices
        )

    def __call__(self, rng: np.random.Generator) -> np.ndarray:
        """Over the test points: the mean, root mean square and largest of |D|, each by index."""
        drawn = self.draw(rng)
        pool = drawn.draw.pool
        by_index = []
        for i, before in zip(drawn.indices, self.losses_on_sample(drawn)):
            other = self.other_sample(drawn, i)
            after = self.run.learner.losses(pool, other, self.tests(drawn, i), drawn.other_seed)
            D = np.abs(before - after)
            mean = np.average(D, weights=drawn.draw.weights)
            by_index.append([mean, root_mean_square(D, drawn.draw.weights), D.max()])
        return np.transpose(by_index)

    def probes(self, trials: Trials, largest: np.ndarray) -> list[Probe]:
        """The two samples of the few trials that saw the largest change, given by trial and index.

        Ties lie there, and with them whatever a learner leaves to order or to chance.
        """
        probes = []
        for t in np.argsort(-largest.max(axis=1))[: min(4, 1 + trials.count // 20)]:
            if not largest[t].any():
                break
            drawn = self.draw(trials.generator(int(t)))
            i = drawn.indices[largest[t].argmax()]
            probes.append(
                Probe(
                    learner=self.run.learner,
                    pool=drawn.draw.pool,
                    samples=[drawn.sample, self.other_sample(drawn, i)],
                    tests=self.tests(drawn, i),
                    seed=drawn.seed,
                )
            )
        return probes

    def spot_check(self, probes: Sequence[Probe]) -> list[str]:
        """Refuse a learner that breaks a promise. Return a note if order is seen to matter."""
        learner = self.run.learner
        with quietly():
            for probe in probes:
                learner.check_seeds(probe, self.comparison)
            if self.symmetric and any(learner.check_order(probe) for probe in probes):
                return [ORDER_MATTERS]
        return []


class Pointwise(Replace):
    """The trial for η_pt: the losses are compared at Zᵢ itself."""

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        return self.run.source.draw(self.run.n + 1, 0, rng)

    def tests(self, drawn: Drawn, i: int) -> Rows:
        return drawn.sample[[i]]

    def losses_on_sample(self, drawn: Drawn) -> Iterable[np.ndarray]:
        """Each is predicted alone, as it will be on S⁽ⁱ⁾, since a prediction may be random too."""
        for i in drawn.indices:
            tests = self.tests(drawn, i)
            yield self.run.learner.losses(drawn.draw.pool, drawn.sample, tests, drawn.seed)


class Remove(Replace):
    """The trial for η_rm: nothing takes the place of Zᵢ."""

    def draw_rows(self, rng: np.random.Generator) -> Draw:
        return self.run.source.draw(self.run.n, self.run.tests, rng)

    def other_sample(self, drawn: Drawn, i: int) -> Rows:
        return np.delete(drawn.sample, i)


VARIANTS = {"replace": Replace, "pointwise": Pointwise, "remove": Remove}


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """√(mean of squares), in units of the largest value so that no square under- or overflows."""
    unit = values.max()
    if unit == 0:
        return 0.0
    return float(unit * np.sqrt(np.average((values / unit) ** 2, weights=weights)))
