"""Checks of arguments. Each error names the argument, its value and the way out."""

import inspect
import math
import reprlib
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

Rng = int | np.random.Generator | np.random.SeedSequence | None

_short = reprlib.Repr()
_short.maxtuple, _short.maxlist, _short.maxother = 20, 20, 60


def brief(value: Any) -> str:
    """``repr``, on one line and cut short enough for an error message or a table."""
    return " ".join(_short.repr(value).split())


def is_number(value: Any) -> bool:
    """Whether ``value`` is one finite real number. True and False count as 1 and 0."""
    return bool(issubclass(type(value), Real | np.bool_) and abs(value) < math.inf)


def whole_number(name: str, value: Any, minimum: int = 1) -> int:
    """Return ``value`` as an int, provided that it is a whole number and at least ``minimum``."""
    if (
        not is_number(value)
        or isinstance(value, bool | np.bool_)
        or value != int(value)
        or value < minimum
    ):
        error = ValueError if isinstance(value, Real) else TypeError
        raise error(f"{name} must be a whole number, {minimum} or more, but is {brief(value)}.")
    return int(value)


def one_of(name: str, value: Any, options: Sequence[str]) -> str:
    """Return ``value``, provided that it is among ``options``."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(
            f"{name} is {brief(value)}, but must be one of {', '.join(map(repr, options))}."
        )
    return value


def function(name: str, value: Any, *parameters: str) -> None:
    """Check that ``value`` can be called with these parameters, which catches most swapped arguments."""
    try:
        inspect.signature(value).bind(*parameters)
    except ValueError:  # a built-in such as max, which does not reveal its signature
        pass
    except TypeError:
        wanted, found = (
            f"a function {name}({', '.join(parameters)})",
            getattr(value, "__name__", None) or brief(value),
        )
        raise TypeError(
            f"{name} must be {wanted}, but is {found}. Check it, and the order of the arguments."
        ) from None


def generator(rng: Rng) -> np.random.Generator:
    """Turn a seed into a generator, leaving NumPy's global state alone."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng must be a whole number, 0 or more, a NumPy Generator or None, but is {rng!r}."
        ) from None
