"""One way to fit any learner, and one to fit any clustering algorithm, be it a function or a scikit-learn estimator.

scikit-learn is imported only once one of its estimators has been handed in.
"""

import copy
import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, function, is_number, whole_number
from stabkit._checks.data import as_points, as_table, as_values, fault
from stabkit._checks.labels import Labeller, checked
from stabkit._checks.returns import call, is_loss, score
from stabkit.adapters.sources import Pool, Source, is_pair, sample_size, size, take
from stabkit.definitions.learners import Loss
from stabkit.learners.randomized import Randomized, Seeded
from stabkit.losses import zero_one


def is_estimator(thing: Any) -> bool:
    """Whether ``thing`` is a scikit-learn estimator, a pipeline for example."""
    return hasattr(thing, "fit") and hasattr(thing, "get_params")


def parts(thing: Any) -> list[Any]:
    """``thing`` and all that is nested in its parameters: steps, base estimators, splitters, grids."""
    inner = (
        thing.get_params(deep=False)
        if is_estimator(thing) and not isinstance(thing, type)
        else thing
    )
    children = (
        inner.values()
        if isinstance(inner, dict)
        else inner
        if isinstance(inner, list | tuple)
        else ()
    )
    return [thing, *(part for child in children for part in parts(child))]


class Copies:
    """Makes unfitted, seeded copies of an estimator. A ``random_state`` that the user set stays unless ``reseed``."""

    def __init__(self, estimator: Any, reseed: bool) -> None:
        from sklearn.base import clone

        self.model = copy.deepcopy(clone(estimator))  # a frozen estimator is its own clone
        nested = parts(self.model)
        self.random = [
            p
            for p in nested
            if hasattr(p, "random_state") and (reseed or type(p.random_state) is not int)
        ]
        self.prepares = any(hasattr(part, "steps") for part in nested)

    def make(self, seed: int) -> Any:
        """A copy whose ``random_state``s are ``seed``, ``seed + 1``, …, from the outside in."""
        model, random = copy.deepcopy((self.model, self.random))
        for offset, part in enumerate(random):
            part.random_state = seed + offset
        return model

    def features(self, data: Any, name: str) -> Pool:
        """Finite floats, except for a pipeline, which may pick columns by name, encode text and fill gaps itself."""
        if self.prepares and hasattr(data, "columns"):
            return data
        if not (self.prepares and fault(data, name)):
            return as_points(data, name)
        return (
            as_table(data, name)[:, 0] if np.ndim(data) == 1 else as_table(data, name)
        )  # documents stay a list


def explained(name: str, work: Callable[[], Any], *tables: Any) -> Any:
    """Do ``work`` with an estimator. If it fails, name the sample and any column that may be to blame."""
    try:
        return work()
    except Exception as error:
        cause = next(
            filter(None, (fault(table, "The data drawn") for table in tables)),
            "Check n and the settings.",
        )
        raise ValueError(
            f"{name} raised {error!r} on {len(tables[0])} rows, {brief(tables[0])}. {cause}"
        ) from error


def seeder(learner: Any) -> Callable[[np.random.Generator], Any]:
    """A function that draws the learner's seed: one of a Seeded's, U for a Randomized, None for a plain function."""
    if isinstance(learner, Seeded):
        masses = np.array(learner.seeds.masses, dtype=float)
        return lambda rng: learner.seeds.outcomes[rng.choice(len(masses), p=masses)]
    return lambda rng: rng.random() if isinstance(learner, Randomized) else None


class Experiment:
    """A learner with its loss, source and sample size, all checked. This is the form for a function, a Randomized or a
    Seeded, which is fitted on a tuple of observations and scored one point at a time."""

    plain, tests, bound, checks, way_out = (
        True,
        32,
        1.0,
        16,
        "Describe it with sk.Randomized or sk.Seeded",
    )

    def __init__(
        self, learner: Any, loss: Loss, source: Any, n: int, bound: Any, tests: Any, reseed: bool
    ) -> None:
        self.learner, self.loss = learner, loss
        self.prepare(reseed)
        function("loss", loss, "h", "z")
        self.n, self.tests = (
            sample_size(n),
            self.tests if tests is None else whole_number("test_points", tests),
        )
        self.bound, self.source = self.bound if bound is None else bound, Source(source, self.read)
        if not (is_number(self.bound) and self.bound > 0) and self.bound != math.inf:
            raise ValueError(
                f"bound must be the largest possible loss, or math.inf for none, but is {brief(bound)}."
            )

    def prepare(self, reseed: bool) -> None:
        self.seed, self.randomized = (
            seeder(self.learner),
            isinstance(self.learner, Randomized | Seeded),
        )
        if not self.randomized:
            function("learner", self.learner, "sample")

    def read(self, data: Any, listed: bool) -> Pool:
        if not listed and is_pair(data):
            return list(zip(as_values(data[0], "X"), as_values(data[1], "y")))
        return list(data) if listed else as_values(data, "source")

    def losses(self, pool: Pool, rows: np.ndarray, tests: np.ndarray, seed: Any) -> np.ndarray:
        """Fit on these ``rows`` of ``pool``, and return the loss at each of the ``tests``."""
        sample, learner = take(pool, rows), self.learner
        h = (
            call("learner", learner.fit, sample, seed)
            if self.randomized
            else call("learner", learner, sample)
        )
        return np.array(
            [score(self.loss, h, z, self.bound) for z in take(pool, tests)], dtype=float
        )

    def spot_check(self, symmetric: bool = False) -> None:
        """Refuse a learner that is seen to be random without saying so, or to break the promise of ``symmetric``."""
        rng = np.random.default_rng(0)
        for _ in range(self.checks):
            m, seed = size(pool := self.source.pool(self.n + self.tests, rng)), self.seed(rng)
            rows, tests = (
                rng.choice(m, self.n, replace=m <= self.n),
                rng.permutation(m)[: self.tests],
            )
            with warnings.catch_warnings(action="ignore"):  # the trials will pass them on
                losses, shown = self.losses(pool, rows, tests, seed), brief(take(pool, rows))
                if not np.allclose(
                    losses,
                    self.losses(pool, rows, tests, seed if self.randomized else self.seed(rng)),
                ):
                    raise ValueError(
                        f"learner is random: two fits on the sample {shown} differ. {self.way_out}."
                    )
                if (
                    symmetric
                    and abs(losses - self.losses(pool, rng.permutation(rows), tests, seed)).max()
                    > 1e-6
                ):
                    raise ValueError(
                        f"symmetric=True, but the order of {shown} changes the loss. Leave symmetric out."
                    )


class EstimatorExperiment(Experiment):
    """The form for a scikit-learn classifier or regressor, which is fitted on (X, y) and scored on whole arrays."""

    plain, tests, randomized, way_out = (
        False,
        1000,
        False,
        "Pass comparison='shared' or comparison='independent'",
    )

    def prepare(self, reseed: bool) -> None:
        from sklearn.base import is_classifier, is_regressor

        self.copies, self.name = Copies(self.learner, reseed), f"learner {brief(self.learner)}"
        self.classifies, self.checks = (
            is_classifier(self.learner),
            4 if self.copies.random and not reseed else 0,
        )
        self.bound = 1 if self.classifies else math.inf
        self.seed = lambda rng: int(rng.integers(2**31)) if self.copies.random else None
        if not self.classifies and (self.loss is zero_one or not is_regressor(self.learner)):
            raise TypeError(
                f"{self.name} must be a classifier, or a regressor with a loss such as sk.squared."
            )

    def read(self, data: Any, listed: bool) -> Pool:
        X_y = (
            tuple(zip(*data))
            if listed and all(isinstance(z, tuple) and len(z) == 2 for z in data)
            else data
        )
        if not is_pair(X_y) or getattr(X_y[1], "shape", ())[1:] > (1,):
            raise TypeError(
                f"source must be (X, y), with one column in y, or give pairs (x, y), not {brief(data)}."
            )
        y = as_values(X_y[1], "y") if self.classifies else as_points(X_y[1], "y")[:, 0]
        usual = (
            not self.classifies
            or set(map(type, y)) == {str}
            or all(is_number(v) and v == int(v) for v in y)
        )
        if not usual and isinstance(y[0], float) and len(set(y)) > max(len(y) / 2, 10):
            raise ValueError(
                f"y is {brief(y)}, which looks continuous, but {self.name} classifies. Use a regressor."
            )
        return self.copies.features(X_y[0], "X"), np.array(y) if usual else np.fromiter(y, object)

    def losses(self, pool: Pool, rows: np.ndarray, tests: np.ndarray, seed: Any) -> np.ndarray:
        (X, y), (points, truth) = take(pool, rows), take(pool, tests)
        predictions = explained(self.name, lambda: self._predict(X, y, points, seed), X, points)
        losses = np.asarray(call("loss", self.loss, predictions, truth))
        if losses.shape != truth.shape or losses.dtype.kind not in "biuf":
            raise ValueError(
                f"loss(predictions, y) must give one number per row, as sk.squared does: {brief(losses)}."
            )
        if wrong := [
            value
            for value in (losses.min().item(), losses.max().item())
            if not is_loss(value, self.bound)
        ]:
            raise ValueError(
                f"loss gave {wrong[0]}, not a number from 0 to bound={self.bound}. Mend it, or the bound."
            )
        return losses.astype(float)

    def _predict(self, X: Any, y: np.ndarray, points: Any, seed: Any) -> np.ndarray:
        if (
            self.classifies and (y == y[:1]).all()
        ):  # many classifiers refuse a sample with only one class
            return y[:1].repeat(len(points))
        if y.dtype != object:
            return np.ravel(self.copies.make(seed).fit(X, y).predict(points))
        codes = {
            label: code for code, label in enumerate(sorted(set(y), key=repr))
        }  # labels that scikit-learn refuses
        return np.fromiter(codes, object)[
            self._predict(X, np.array([codes[label] for label in y]), points, seed)
        ]


def experiment(
    learner: Any, loss: Loss, source: Any, n: int, bound: Any, tests: Any, reseed: bool
) -> Experiment:
    """The form of :class:`Experiment` that suits ``learner``."""
    return (EstimatorExperiment if is_estimator(learner) else Experiment)(
        learner, loss, source, n, bound, tests, reseed
    )


def as_clusterer(algorithm: Any) -> Callable[[Any, np.random.Generator], Labeller]:
    """Turn any clustering algorithm into ``fit(sample, rng)``, which returns a function from points to labels."""
    if is_estimator(algorithm):
        copies, name = Copies(algorithm, reseed=True), f"algorithm {brief(algorithm)}"
        return lambda sample, rng: _fit_clusterer(
            name, copies.make(int(rng.integers(2**31))), sample
        )
    if isinstance(algorithm, Randomized | Seeded):
        seed = seeder(algorithm)
        return lambda sample, rng: checked(call("algorithm", algorithm.fit, sample, seed(rng)))
    if callable(algorithm) and "rng" in inspect.signature(algorithm).parameters:
        return lambda sample, rng: checked(
            call("algorithm", lambda s: algorithm(s, rng=rng.spawn(1)[0]), sample)
        )
    function("algorithm", algorithm, "sample")
    return lambda sample, rng: checked(call("algorithm", algorithm, sample))


def _fit_clusterer(name: str, model: Any, sample: Any) -> Labeller:
    label = explained(name, lambda: _labeller(model, sample), sample)
    return lambda points: explained(name, lambda: label(points), points)


def _labeller(model: Any, sample: Any) -> Labeller:
    """Without ``predict``, a point takes the label of the nearest sample point, after a pipeline's transformations."""
    from sklearn.neighbors import NearestNeighbors

    if hasattr(model, "predict"):
        return model.fit(sample).predict
    if hasattr(model, "steps") and len(model) > 1:
        label = _labeller(model[-1], model[:-1].fit_transform(sample))
        return lambda points: label(model[:-1].transform(points))
    labels, index = model.fit_predict(sample), NearestNeighbors(n_neighbors=1).fit(sample)
    return lambda points: labels[index.kneighbors(points, return_distance=False)[:, 0]]
