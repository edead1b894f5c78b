"""Other people's objects, each kind behind one class, so that the estimates treat them all alike.

- ``sources``: where observations come from. A new kind is a ``Source``, listed in ``as_source``.
- ``learners``: a learner with its loss. ``predictors`` and ``classifiers`` hold scikit-learn's.
  A new kind is a ``ScoredLearner``, listed in ``as_learner`` below.
- ``clusterers``: clustering algorithms. A new kind is a ``Clusterer``, listed in ``as_clusterer``.
- ``tables`` picks rows, and ``estimators`` copies and seeds scikit-learn's objects.

scikit-learn is imported only once one of its estimators has been handed in.
"""

from typing import Any

from stabkit._checks.arguments import brief, one_of
from stabkit.adapters.classifiers import CLASSIFIERS
from stabkit.adapters.estimators import Copies, estimator_kind, is_estimator
from stabkit.adapters.learners import (
    FunctionLearner,
    RandomizedLearner,
    ScoredLearner,
    SeededLearner,
)
from stabkit.adapters.predictors import Predictor, Regressor
from stabkit.definitions.learners import Loss
from stabkit.learners.randomized import Randomized, Seeded
from stabkit.losses import zero_one

#: A function ``learner(sample)``, a Randomized, a Seeded or a scikit-learn estimator.
LearnerLike = Any


def as_learner(
    learner: LearnerLike,
    loss: Loss,
    bound: float | None,
    response_method: str,
    *,
    reseed: bool = False,
) -> ScoredLearner:
    """The adapter that suits ``learner``. ``reseed`` overrides the seeds set in an estimator."""
    one_of("response_method", response_method, ["predict", "predict_proba", "decision_function"])
    if is_estimator(learner):
        return as_predictor(Copies(learner, reseed), loss, bound, response_method)
    if response_method != "predict":
        raise ValueError(
            f"response_method is {response_method!r}, but learner is not a scikit-learn estimator. "
            "Leave it out: the loss is given whatever the learner returns."
        )
    if isinstance(learner, Randomized):
        return RandomizedLearner(learner, loss, bound)
    if isinstance(learner, Seeded):
        return SeededLearner(learner, loss, bound)
    return FunctionLearner(learner, loss, bound)


def as_predictor(copies: Copies, loss: Loss, bound: float | None, method: str) -> Predictor:
    """The adapter that suits a scikit-learn estimator, and what the loss is to be given."""
    method = response_for(loss, method)
    name = f"learner {brief(copies.model)}"
    kind = estimator_kind(copies.model)
    if kind == "classifier":
        return CLASSIFIERS[method](copies, loss, bound)
    if kind != "regressor" or loss is zero_one:
        raise TypeError(
            f"{name} must be a classifier, or a regressor with a loss such as sk.squared."
        )
    if method != "predict":
        raise TypeError(f"The loss needs {method}, but {name} is a regressor. Try sk.squared.")
    return Regressor(copies, loss, bound)


def response_for(loss: Loss, asked: str) -> str:
    """The method whose output the loss is given. A ready-made loss knows which it needs."""
    needed = "predict" if loss is zero_one else getattr(loss, "response_method", asked)
    if asked not in ("predict", needed):
        raise ValueError(
            f"response_method is {asked!r}, but this loss takes the output of {needed}. "
            "Leave response_method out, or take another loss."
        )
    return needed
