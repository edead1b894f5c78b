"""Other people's objects, each kind behind one class, so that the estimates treat them all alike.

- ``sources``: where observations come from. A new kind is a ``Source``, listed in ``as_source``.
- ``learners`` and ``predictors``: a learner with its loss, be it a function or a scikit-learn
  model. A new kind is a ``ScoredLearner``, listed in ``as_learner`` below.
- ``clusterers``: clustering algorithms. A new kind is a ``Clusterer``, listed in ``as_clusterer``.
- ``tables`` picks rows, and ``estimators`` copies and seeds scikit-learn's objects.

scikit-learn is imported only once one of its estimators has been handed in.
"""

from typing import Any

from stabkit.adapters.estimators import is_estimator
from stabkit.adapters.learners import (
    FunctionLearner,
    RandomizedLearner,
    ScoredLearner,
    SeededLearner,
)
from stabkit.adapters.predictors import as_predictor
from stabkit.definitions.learners import Loss
from stabkit.learners.randomized import Randomized, Seeded


def as_learner(learner: Any, loss: Loss, bound: float | None, reseed: bool) -> ScoredLearner:
    """The adapter that suits ``learner``. ``reseed`` overrides the seeds set in an estimator."""
    if is_estimator(learner):
        return as_predictor(learner, loss, bound, reseed)
    if isinstance(learner, Randomized):
        return RandomizedLearner(learner, loss, bound)
    if isinstance(learner, Seeded):
        return SeededLearner(learner, loss, bound)
    return FunctionLearner(learner, loss, bound)
