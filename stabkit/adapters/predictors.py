"""scikit-learn's estimators as learners: fitted on (X, y), and scored on whole arrays."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.data import Table, as_points
from stabkit._checks.returns import call, is_loss
from stabkit.adapters.estimators import GENERAL_ADVICE, Copies, explained
from stabkit.adapters.learners import TOLERANCE, Probe, ScoredLearner, random_sample
from stabkit.adapters.sources import Source
from stabkit.adapters.tables import Pool, Rows, check_not_two_observations, is_pair, size, take
from stabkit.definitions.learners import Loss
from stabkit.definitions.randomized import Seed


class Predictor(ScoredLearner):
    """What classifiers and regressors share. The pool is a pair (X, y), with X as it was given."""

    default_test_points = 1000
    default_symmetric = True

    def __init__(self, copies: Copies, loss: Loss, bound: float | None) -> None:
        super().__init__(loss, bound)
        self.copies = copies
        self.name = f"learner {brief(copies.model)}"

    @abstractmethod
    def read_answers(self, y: Table) -> np.ndarray:
        """The column that is to be predicted."""

    @abstractmethod
    def respond(self, pool: Pool, sample: Pool, points: Table, seed: Seed) -> np.ndarray:
        """Fit a fresh copy on ``sample``, and return what the loss is given for ``points``."""

    def read_table(self, data: Table) -> Pool:
        if is_pair(data):
            if len(data[1]) == 2:
                check_not_two_observations(data)
            return self._read_pair(*data)
        if isinstance(data, list | tuple):
            return self.read_observations(data)
        raise _not_labelled(data)

    def read_observations(self, observations: Sequence[Any]) -> Pool:
        if not observations or not all(isinstance(z, tuple) and len(z) == 2 for z in observations):
            raise _not_labelled(observations)
        return self._read_pair(*zip(*observations))

    def _read_pair(self, X: Table, y: Table) -> Pool:
        if getattr(y, "shape", ())[1:] > (1,):
            raise _not_labelled((X, y))
        answers = self.read_answers(y)
        return self.copies.features(X, "X"), answers

    def draw_seed(self, rng: np.random.Generator) -> Seed:
        return self.copies.draw_seed(rng)

    def losses(self, pool: Pool, rows: Rows, tests: Rows, seed: Seed) -> np.ndarray:
        if len(rows) == 0:
            raise ValueError(f"{self.name} cannot be fitted on no rows. Take n of 2 or more.")
        sample = take(pool, rows)
        points, truth = take(pool, tests)
        response = explained(
            self.name,
            partial(self.respond, pool, sample, points, seed),
            sample=sample[0],
            whole=pool[0],
            advice=partial(self.advice_on_sample, pool, sample),
        )
        losses = np.asarray(call("loss", self.loss, response, truth))
        if losses.shape != truth.shape or losses.dtype.kind not in "biuf":
            raise ValueError(
                "loss(predictions, y) must give one number per row, as sk.squared does: "
                f"{brief(losses)}."
            )
        for extreme in (losses.min().item(), losses.max().item()):
            if not is_loss(extreme, self.bound):
                raise ValueError(
                    f"loss gave {extreme}, not a number from 0 to bound={self.bound:g}. "
                    + self.advice_on_loss()
                )
        return losses.astype(float)

    def advice_on_sample(self, pool: Pool, sample: Pool) -> str:
        """What to do about a sample on which the model fails."""
        return GENERAL_ADVICE

    def advice_on_loss(self) -> str:
        """What to do about a loss that is out of range."""
        return "Mend it, or the bound."

    def point(self, pool: Pool, row: int) -> Any:
        return take(pool, np.array([row]))

    def samples_to_probe(self, source: Source, pool: Pool, n: int) -> list[Rows]:
        rng = np.random.default_rng(0)
        return [random_sample(pool, n, rng) for _ in range(4)]

    def check_seeds(self, probe: Probe, comparison: str | None) -> None:
        if comparison == "independent":
            return
        second = _reseeded(probe) if comparison is None else probe
        if _agree(probe, second):
            return
        if comparison is None and _agree(probe, probe):
            way_out = "Pass comparison='shared' or comparison='independent'"
        else:
            way_out = (
                "It has no seed that fixes the fit. Give it a random_state that does, "
                "or estimate hypothesis stability with comparison='independent'"
            )
        raise ValueError(f"learner is random: two fits on the same sample differ. {way_out}.")

    def notes_on_independent_seeds(self, probe: Probe) -> list[str]:
        if not _agree(probe, _reseeded(probe)):
            return []
        return [
            "Other seeds made no difference on the samples tried, so this may be no more than "
            "comparison='shared' gives. If the model is random, name its seed random_state."
        ]


def _reseeded(probe: Probe) -> Probe:
    return replace(probe, seed=probe.learner.draw_seed(np.random.default_rng(1)))


def _agree(first: Probe, second: Probe) -> bool:
    """Whether a fit by each gives the same losses, on every sample."""
    for rows in first.samples:
        losses = first.losses(rows)
        if np.abs(losses - second.losses(rows)).max() > TOLERANCE * losses.max():
            return False
    return True


def _not_labelled(data: Any) -> TypeError:
    return TypeError(
        f"source must be (X, y), with one column in y, or give pairs (x, y), not {brief(data)}."
    )


def one_per_point(predictions: Any, points: Table) -> np.ndarray:
    """The predictions as a flat array, provided that there is one for each point."""
    flat = np.ravel(predictions)
    if len(flat) != size(points):
        raise ValueError(f"it made {len(flat)} predictions for {size(points)} points")
    return flat


class Regressor(Predictor):
    """An estimator that predicts numbers."""

    default_bound = math.inf

    def read_answers(self, y: Table) -> np.ndarray:
        answers = as_points(y, "y")
        if answers.shape[1] > 1:
            raise _not_labelled(y)
        return answers[:, 0]

    def respond(self, pool: Pool, sample: Pool, points: Table, seed: Seed) -> np.ndarray:
        model = self.copies.make(seed).fit(*sample)
        return one_per_point(model.predict(points), points)
