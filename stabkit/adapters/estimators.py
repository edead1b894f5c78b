"""Copying and seeding a scikit-learn estimator, and explaining its errors."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.data import Table, as_points, as_table, fault

#: Anything with scikit-learn's ``fit`` and ``get_params``, a pipeline for example.
Estimator = Any

T = TypeVar("T")


def is_estimator(thing: Any) -> bool:
    """Whether ``thing`` follows scikit-learn's conventions."""
    return hasattr(thing, "fit") and hasattr(thing, "get_params")


def is_pipeline(thing: Any) -> bool:
    """Whether ``thing`` is a chain of steps."""
    return hasattr(thing, "steps")


def parts(thing: Any) -> Iterator[Any]:
    """``thing`` and all that is nested in its parameters: steps, base estimators, grids."""
    yield thing
    if is_estimator(thing) and not isinstance(thing, type):
        thing = thing.get_params(deep=False)
    if isinstance(thing, dict):
        thing = list(thing.values())
    if isinstance(thing, list | tuple):
        for child in thing:
            yield from parts(child)


class Copies:
    """Makes unfitted, seeded copies of an estimator.

    A ``random_state`` that the user set is kept, unless ``reseed``.
    """

    def __init__(self, estimator: Estimator, reseed: bool) -> None:
        from sklearn.base import clone

        self.model = copy.deepcopy(clone(estimator))  # a frozen estimator is its own clone
        nested = list(parts(self.model))
        self.random = [
            part
            for part in nested
            if hasattr(part, "random_state") and (reseed or type(part.random_state) is not int)
        ]
        self.prepares = any(is_pipeline(part) for part in nested)

    def draw_seed(self, rng: np.random.Generator) -> int | None:
        """A seed for :meth:`make`, or None if there is nothing to seed."""
        return int(rng.integers(2**31)) if self.random else None

    def make(self, seed: int | None) -> Estimator:
        """A copy whose seeds are ``seed``, ``seed + 1``, …, from the outside in."""
        model, random = copy.deepcopy((self.model, self.random))
        for value, part in enumerate(random, start=seed or 0):
            part.random_state = value
        return model

    def features(self, data: Table, name: str) -> Table:
        """Finite floats, except for a pipeline, which may encode text and fill gaps itself."""
        if self.prepares and hasattr(data, "columns"):
            return data
        if not self.prepares or not fault(data, name):
            return as_points(data, name)
        table = as_table(data, name)
        return table[:, 0] if np.ndim(data) == 1 else table  # documents stay a list


def explained(name: str, work: Callable[[], T], *tables: Table) -> T:
    """Do ``work`` with an estimator. If it fails, name the sample and any column to blame."""
    try:
        return work()
    except Exception as error:
        faults = [fault(table, "The data drawn") for table in tables]
        cause = next(filter(None, faults), "Check n and the settings.")
        sample = tables[0]
        raise ValueError(
            f"{name} raised {error!r} on {len(sample)} rows, {brief(sample)}. {cause}"
        ) from error


def as_clusterer(algorithm: Any) -> Callable[..., Any]:
    """``fit(sample, rng)`` of the clusterer that suits ``algorithm``."""
    from stabkit.adapters import clusterers

    return clusterers.as_clusterer(algorithm).fit
