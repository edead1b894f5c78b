"""Checks of what a user's learner and loss return, for the exact functions and the estimates."""

from collections.abc import Callable
from typing import Any, TypeVar

from stabkit._checks.arguments import brief, is_number
from stabkit.definitions.learners import Hypothesis, Loss
from stabkit.definitions.probability import Number, Observation

Returned = TypeVar("Returned")

ROUNDING = 1e-12  # how far a loss may stray outside its range


def call(name: str, user_function: Callable[..., Returned], *arguments: object) -> Returned:
    """Call one of the user's functions. If it fails, say on which arguments."""
    try:
        return user_function(*arguments)
    except Exception as error:
        shown = ", ".join(brief(argument) for argument in arguments)
        raise ValueError(
            f"{name}({shown}) raised {error!r}. Make {name} work on this input too."
        ) from error


def is_loss(value: Any, bound: float) -> bool:
    """Whether ``value`` is a number in [0, bound], give or take rounding."""
    return is_number(value) and -ROUNDING <= value <= bound * (1 + ROUNDING)


def score(loss: Loss, h: Hypothesis, z: Observation, bound: float) -> Number:
    """Return ``loss(h, z)``, provided that it is a number in [0, bound]."""
    value = call("loss", loss, h, z)
    if is_loss(value, bound):
        return value
    too_large = is_number(value) and value > 0
    way_out = "Pass a larger bound=, or rescale the loss." if too_large else "Mend the loss."
    raise ValueError(
        f"loss({brief(h)}, {brief(z)}) returned {brief(value)}, "
        f"not a number from 0 to bound={bound}. {way_out}"
    )
