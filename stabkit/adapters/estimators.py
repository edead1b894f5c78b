"""Copying, seeding and configuring a scikit-learn estimator, and explaining its errors."""

import copy
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.data import GAP, Table, faults
from stabkit.adapters.tables import as_given, size

#: Anything with scikit-learn's ``fit`` and ``get_params``, a pipeline for example.
Estimator = Any

T = TypeVar("T")

GENERAL_ADVICE = "Check n and the settings."

SEED_NAME = re.compile(r"random_state|(\w+_)?seed")
ABOUT_GAPS = re.compile(r"\b(NaN|infinity|inf|missing values|NAType|NoneType)\b")
ABOUT_TEXT = re.compile(r"convert|\bdtypes\b")


def is_estimator(thing: Any) -> bool:
    """Whether ``thing`` follows scikit-learn's conventions."""
    return hasattr(thing, "fit") and hasattr(thing, "get_params")


def estimator_kind(estimator: Estimator) -> str | None:
    """What the estimator says that it is, such as "classifier", in its tags or in the older way."""
    from sklearn.utils import get_tags

    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError:
        kind = None
    return kind or getattr(estimator, "_estimator_type", None)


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


def settings(estimator: Estimator) -> Iterator[tuple[str, Any]]:
    """The name and value of every parameter of ``estimator``, and of those nested in it."""
    for part in parts(estimator):
        if is_estimator(part) and not isinstance(part, type):
            yield from part.get_params(deep=False).items()


def seeds_of(part: Any) -> dict[str, Any]:
    """The seeds of one part, by name. A splitter such as KFold has one too."""
    if isinstance(part, type):
        return {}
    seeds = {"random_state": part.random_state} if hasattr(part, "random_state") else {}
    if not is_estimator(part):
        return seeds
    for name, value in part.get_params(deep=False).items():
        is_seed_value = value is None or isinstance(value, Integral) and not isinstance(value, bool)
        if SEED_NAME.fullmatch(name) and is_seed_value:
            seeds[name] = value
    if not seeds and "random_seed" in inspect.signature(type(part)).parameters:
        return {"random_seed": 0}  # CatBoost lists only what was set, and its default is fixed
    return seeds


def unfitted_copy(estimator: Estimator) -> Estimator:
    """A copy with the same settings, which has learned nothing."""
    from sklearn.base import clone

    try:
        return copy.deepcopy(clone(estimator))  # a frozen estimator is its own clone
    except RuntimeError as error:  # CatBoost cannot be cloned if it has a list of cat_features
        if any(_is_fitted(part) for part in parts(estimator) if is_estimator(part)):
            raise TypeError(f"{error}. Pass one that has not been fitted.") from error
        return copy.deepcopy(estimator)


def _is_fitted(estimator: Estimator) -> bool:
    if hasattr(estimator, "is_fitted"):
        return estimator.is_fitted()
    return any(name.endswith("_") for name in vars(estimator))


class Copies:
    """Makes unfitted, seeded copies of an estimator.

    A part whose seed the user set to a whole number keeps it, unless ``reseed``.
    """

    def __init__(self, estimator: Estimator, reseed: bool) -> None:
        self.model = unfitted_copy(estimator)
        self.random: list[tuple[Any, list[str]]] = []  # parts, with the names of their seeds
        for part in parts(self.model):
            seeds = seeds_of(part)
            is_set = any(isinstance(value, Integral) for value in seeds.values())
            if seeds and (reseed or not is_set):
                self.random.append((part, list(seeds)))

    def draw_seed(self, rng: np.random.Generator) -> int | None:
        """A seed for :meth:`make`, or None if there is nothing to seed."""
        return int(rng.integers(2**31)) if self.random else None

    def make(self, seed: int | None) -> Estimator:
        """A copy whose seeds are ``seed``, ``seed + 1``, …, from the outside in."""
        model, random = copy.deepcopy((self.model, self.random))
        for value, (part, names) in enumerate(random, start=seed or 0):
            for name in names:
                if hasattr(part, name):
                    setattr(part, name, value)
                else:
                    part.set_params(**{name: value})
        return model

    def features(self, data: Table, name: str) -> Table:
        """``data`` as the estimator gets it, provided that each row describes one point alone."""
        table = as_given(data, name)
        if len(table.shape) == 2 and table.shape[0] == table.shape[1]:
            refuse_precomputed(self.model)
        return table


def refuse_precomputed(estimator: Estimator) -> None:
    """Refuse an estimator that takes a value for each pair of points, such as their distance."""
    for name, value in settings(estimator):
        if isinstance(value, str) and value.startswith("precomputed"):
            raise ValueError(
                f"{brief(estimator)} has {name}={value!r}, but a sample of rows from a matrix of "
                f"distances is not such a matrix. Pass the points themselves, and name the {name}."
            )


def with_configuration(work: Callable[..., T]) -> Callable[..., T]:
    """``work``, made to run under today's ``sklearn.set_config`` on whichever worker it is sent."""
    if "sklearn" not in sys.modules:
        return work
    from sklearn import get_config

    return partial(_configured, get_config(), work)


def _configured(configuration: dict[str, Any], work: Callable[..., T], *arguments: Any) -> T:
    from sklearn import config_context

    with config_context(**configuration):
        return work(*arguments)


def explained(
    name: str,
    work: Callable[[], T],
    sample: Table,
    whole: Table = None,
    advice: Callable[[], str] = lambda: GENERAL_ADVICE,
) -> T:
    """Do ``work`` with an estimator on ``sample``, which was drawn from the table ``whole``.

    If it fails, name the sample, and the column if the error is about one. Else give ``advice``.
    """
    try:
        return work()
    except Exception as error:
        cause = _column_to_blame(str(error), sample if whole is None else whole)
        raise ValueError(
            f"{name} raised {error!r} on {size(sample)} rows, {brief(sample)}. "
            + (cause or advice())
        ) from error


def _column_to_blame(message: str, table: Table) -> str:
    """The first entry that an estimator's error is about. It may well take the other columns."""
    about_gaps = ABOUT_GAPS.search(message)
    about_text = ABOUT_TEXT.search(message)
    if not (about_gaps or about_text):
        return ""
    try:
        found = list(faults(table, "The table"))
    except ValueError:  # it is vast and sparse, or its rows are not flat
        return ""
    if about_text:
        named_columns = re.findall(r"(\w+): ", message)  # boosters list "name: dtype"
        for fault in found:
            is_named = repr(fault.value) in message or fault.column in named_columns
            if fault.problem != GAP and is_named:
                return str(fault)
    gaps = [fault for fault in found if fault.problem == GAP]
    if not (about_gaps and gaps):
        return ""
    columns = list(dict.fromkeys(fault.column for fault in gaps))
    others = f" So have the columns {brief(columns[1:])}." if columns[1:] else ""
    return f"{gaps[0]}{others}"
