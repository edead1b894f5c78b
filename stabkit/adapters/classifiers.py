"""scikit-learn's classifiers, scored on their labels, their probabilities or their scores."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, is_number
from stabkit._checks.data import Table, as_values
from stabkit.adapters.estimators import Copies, Estimator, settings
from stabkit.adapters.predictors import Predictor, one_per_point
from stabkit.adapters.sources import Draw
from stabkit.adapters.tables import Pool, size
from stabkit.definitions.learners import Loss
from stabkit.definitions.randomized import Seed
from stabkit.losses import zero_one

FOR_PROBABILITIES = (
    "If it expects probabilities, pass response_method='predict_proba', "
    "or take sk.brier or sk.log_loss."
)

#: Settings that refer to classes by their labels.
NAME_CLASSES = {"class_weight", "class_weights", "class_names", "constant", "outlier_label"}


def classes_in(y: np.ndarray) -> np.ndarray:
    """The distinct labels, sorted. Labels of mixed types are sorted as they are printed."""
    if y.dtype == object:
        return np.fromiter(sorted(set(y), key=repr), object)
    return np.unique(y)


class Fitted:
    """A fitted classifier that was given the labels as they are."""

    def __init__(self, model: Estimator, X: Table, y: np.ndarray) -> None:
        self.model = model.fit(X, y)
        self.classes = self.model.classes_ if hasattr(self.model, "classes_") else classes_in(y)

    def predict(self, points: Table) -> np.ndarray:
        return one_per_point(self.model.predict(points), points)


class FittedOnNumbers(Fitted):
    """One that was given 0, 1, 2, … for the classes of its sample, as XGBoost demands."""

    def __init__(self, model: Estimator, X: Table, y: np.ndarray) -> None:
        self.labels = classes_in(y)
        number = {label: j for j, label in enumerate(self.labels)}
        super().__init__(model, X, np.array([number[label] for label in y]))
        self.classes = self.labels[self.classes]

    def predict(self, points: Table) -> np.ndarray:
        return self.labels[super().predict(points)]


class Classifier(Predictor):
    """An estimator that predicts labels, which may be any hashable values."""

    method: str

    def __init__(self, copies: Copies, loss: Loss, bound: float | None) -> None:
        super().__init__(copies, loss, bound)
        if not hasattr(copies.model, self.method):
            raise TypeError(
                f"The loss is to be given the output of {self.method}, which {self.name} lacks. "
                "Take another loss, or wrap the model in CalibratedClassifierCV."
            )
        self.names_classes = any(
            name in NAME_CLASSES and value is not None and not _is_balanced(value)
            for name, value in settings(copies.model)
        )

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

    def fit(self, X: Table, y: np.ndarray, seed: Seed) -> Fitted:
        """Give the model the labels as they are, or their numbers if it will not take them."""
        if y.dtype != object:
            try:
                return Fitted(self.copies.make(seed), X, y)
            except ValueError:
                if self.names_classes:  # with numbers, such a setting would mean another class
                    raise
        return FittedOnNumbers(self.copies.make(seed), X, y)

    def advice_on_sample(self, pool: Pool, sample: Pool) -> str:
        advice = super().advice_on_sample(pool, sample)
        if not lacks_a_class(pool, sample):
            return advice
        return f"{advice} This sample lacks a class, which a larger n makes rarer."

    def notes(self, draws: Iterable[Draw]) -> list[str]:
        counts = np.array([class_counts(draw) for draw in draws])
        return self.notes_on_classes(in_sample=counts[:, 0], in_pool=counts[:, 1])

    def notes_on_classes(self, in_sample: np.ndarray, in_pool: np.ndarray) -> list[str]:
        """What to know, given the numbers of classes in some samples and in their pools."""
        if in_sample.min() > 1:
            return []
        return [
            f"About {100 * np.mean(in_sample == 1):.0f} % of the samples hold only one class. The "
            "model is not fitted on those, and is taken to predict that class. Check y, or raise n."
        ]


def lacks_a_class(pool: Pool, sample: Pool) -> bool:
    """Whether some class of the pool is not in the sample."""
    return len(classes_in(sample[1])) < len(classes_in(pool[1]))


def class_counts(draw: Draw) -> tuple[int, int]:
    """The number of classes in the sample, and in the pool that it was drawn from."""
    _, y = draw.pool
    return len(classes_in(y[draw.rows])), len(classes_in(y))


def _is_balanced(class_weight: Any) -> bool:
    return isinstance(class_weight, str) and class_weight.startswith("balanced")


def has_one_class(y: np.ndarray) -> bool:
    """Whether all the labels are the same. Many classifiers refuse such a sample."""
    return bool((y == y[:1]).all())


class LabelClassifier(Classifier):
    """The loss is given the predicted labels."""

    method = "predict"

    def respond(self, pool: Pool, sample: Pool, points: Table, seed: Seed) -> np.ndarray:
        X, y = sample
        if has_one_class(y):
            return y[:1].repeat(size(points))
        return self.fit(X, y, seed).predict(points)

    def advice_on_loss(self) -> str:
        return f"{super().advice_on_loss()} It is given predicted labels. {FOR_PROBABILITIES}"

    def notes(self, draws: Iterable[Draw]) -> list[str]:
        notes = super().notes(draws)
        if self.loss is not zero_one:
            notes.append(f"The loss was given predicted labels. {FOR_PROBABILITIES}")
        return notes


class Probabilities(np.ndarray):
    """An array with a row for each point and a column for each class, which knows its classes."""

    classes: list[Any]

    def __array_finalize__(self, parent: Any) -> None:
        self.classes = getattr(parent, "classes", [])

    def items(self) -> Iterator[tuple[Any, np.ndarray]]:
        """Each class with its column, which is how the ready-made losses read it."""
        return zip(self.classes, np.asarray(self).T, strict=True)


class ProbabilityClassifier(Classifier):
    """The loss is given a probability for every class in the pool: 0 if the sample lacks it."""

    method = "predict_proba"

    def respond(self, pool: Pool, sample: Pool, points: Table, seed: Seed) -> np.ndarray:
        X, y = sample
        if has_one_class(y):
            columns = {y[0]: 1.0}
        else:
            fitted = self.fit(X, y, seed)
            found = np.asarray(fitted.model.predict_proba(points))
            columns = dict(zip(fitted.classes, found.T, strict=True))

        classes = classes_in(pool[1]).tolist()
        classes += [label for label in columns if label not in classes]
        probabilities = np.zeros((size(points), len(classes))).view(Probabilities)
        probabilities.classes = classes
        for j, label in enumerate(classes):
            probabilities[:, j] = columns.get(label, 0)
        return probabilities

    def notes_on_classes(self, in_sample: np.ndarray, in_pool: np.ndarray) -> list[str]:
        notes = super().notes_on_classes(in_sample, in_pool)
        lacking = np.mean(in_sample < in_pool)
        if lacking:
            notes.append(
                f"About {100 * lacking:.0f} % of the samples lack a class, "
                "which then has probability 0."
            )
        return notes


class ScoreClassifier(Classifier):
    """The loss is given the output of ``decision_function``, as it is."""

    method = "decision_function"

    def respond(self, pool: Pool, sample: Pool, points: Table, seed: Seed) -> np.ndarray:
        X, y = sample
        if has_one_class(y) or lacks_a_class(pool, sample):
            raise ValueError("a class that is not in the sample has no score")
        return np.asarray(self.fit(X, y, seed).model.decision_function(points))


CLASSIFIERS = {
    kind.method: kind for kind in (LabelClassifier, ProbabilityClassifier, ScoreClassifier)
}
