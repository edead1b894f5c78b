"""scikit-learn's classifiers and regressors as learners: fitted on (X, y), scored on arrays."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, is_number
from stabkit._checks.data import Table, as_points, as_values
from stabkit._checks.returns import call, is_loss
from stabkit.adapters.estimators import Copies, Estimator, explained
from stabkit.adapters.learners import ScoredLearner, Seed
from stabkit.adapters.tables import Pool, Rows, is_pair, take
from stabkit.definitions.learners import Loss
from stabkit.losses import zero_one


class Predictor(ScoredLearner):
    """What classifiers and regressors share. The pool is a pair (X, y)."""

    default_test_points = 1000
    default_symmetric = True
    if_random = "Pass comparison='shared' or comparison='independent'"

    def __init__(self, copies: Copies, loss: Loss, bound: float | None, reseed: bool) -> None:
        super().__init__(loss, bound)
        self.copies = copies
        self.reseed = reseed
        self.name = f"learner {brief(copies.model)}"

    @abstractmethod
    def read_answers(self, y: Table) -> np.ndarray:
        """The column that is to be predicted."""

    def predict(self, X: Table, y: np.ndarray, points: Table, seed: Seed) -> np.ndarray:
        """Fit a fresh copy on (X, y), and predict at ``points``."""
        return np.ravel(self.copies.make(seed).fit(X, y).predict(points))

    def read_table(self, data: Table) -> Pool:
        if not is_pair(data) or getattr(data[1], "shape", ())[1:] > (1,):
            raise TypeError(
                "source must be (X, y), with one column in y, or give pairs (x, y), "
                f"not {brief(data)}."
            )
        X, y = data
        answers = self.read_answers(y)
        return self.copies.features(X, "X"), answers

    def read_observations(self, observations: Sequence[Any]) -> Pool:
        if all(isinstance(z, tuple) and len(z) == 2 for z in observations):
            return self.read_table(tuple(zip(*observations)))
        return self.read_table(observations)

    def draw_seed(self, rng: np.random.Generator) -> Seed:
        return self.copies.draw_seed(rng)

    def losses(self, pool: Pool, rows: Rows, tests: Rows, seed: Seed) -> np.ndarray:
        X, y = take(pool, rows)
        points, truth = take(pool, tests)
        predictions = explained(self.name, lambda: self.predict(X, y, points, seed), X, points)
        losses = np.asarray(call("loss", self.loss, predictions, truth))
        if losses.shape != truth.shape or losses.dtype.kind not in "biuf":
            raise ValueError(
                "loss(predictions, y) must give one number per row, as sk.squared does: "
                f"{brief(losses)}."
            )
        for extreme in (losses.min().item(), losses.max().item()):
            if not is_loss(extreme, self.bound):
                raise ValueError(
                    f"loss gave {extreme}, not a number from 0 to bound={self.bound}. "
                    "Mend it, or the bound."
                )
        return losses.astype(float)

    def point(self, pool: Pool, row: int) -> Any:
        return take(pool, np.array([row]))

    def spot_checks(self) -> int:
        return 4 if self.copies.random and not self.reseed else 0

    def seed_for_repeat(self, seed: Seed, rng: np.random.Generator) -> Seed:
        return self.draw_seed(rng)  # without a comparison, the seed must not matter

    def must_ignore_order(self) -> bool:
        return False


class Regressor(Predictor):
    """An estimator that predicts numbers."""

    default_bound = math.inf

    def read_answers(self, y: Table) -> np.ndarray:
        return as_points(y, "y")[:, 0]


class Classifier(Predictor):
    """An estimator that predicts labels, which may be any hashable values."""

    default_bound = 1

    def read_answers(self, y: Table) -> np.ndarray:
        labels = as_values(y, "y")
        all_text = all(type(label) is str for label in labels)
        all_whole = all(is_number(label) and label == int(label) for label in labels)
        if all_text or all_whole:
            return np.array(labels)
        if isinstance(labels[0], float) and len(set(labels)) > max(len(labels) / 2, 10):
            raise ValueError(
                f"y is {brief(labels)}, which looks continuous, but {self.name} classifies. "
                "Use a regressor."
            )
        return np.fromiter(labels, object)

    def predict(self, X: Table, y: np.ndarray, points: Table, seed: Seed) -> np.ndarray:
        if (y == y[:1]).all():  # many classifiers refuse a sample with only one class
            return y[:1].repeat(len(points))
        if y.dtype != object:
            return super().predict(X, y, points, seed)
        # scikit-learn refuses such labels, so it is given their numbers.
        classes = np.fromiter(sorted(set(y), key=repr), object)
        number = {label: j for j, label in enumerate(classes)}
        numbers = np.array([number[label] for label in y])
        return classes[super().predict(X, numbers, points, seed)]


def as_predictor(estimator: Estimator, loss: Loss, bound: float | None, reseed: bool) -> Predictor:
    """The kind of :class:`Predictor` that suits ``estimator``."""
    from sklearn.base import is_classifier, is_regressor

    copies = Copies(estimator, reseed)
    if is_classifier(estimator):
        return Classifier(copies, loss, bound, reseed)
    if is_regressor(estimator) and loss is not zero_one:
        return Regressor(copies, loss, bound, reseed)
    raise TypeError(
        f"learner {brief(estimator)} must be a classifier, "
        "or a regressor with a loss such as sk.squared."
    )
