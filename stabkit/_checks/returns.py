"""Checks of what a user's learner or loss returns. The exact functions and the estimates share them."""

from collections.abc import Callable
from typing import Any

from stabkit._checks.arguments import brief, is_number
from stabkit.definitions.learners import Loss


def call(name: str, user_function: Callable[..., Any], *arguments: Any) -> Any:
    """Call one of the user's functions. If it fails, say on which arguments."""
    try:
        return user_function(*arguments)
    except Exception as error:
        shown = f"{name}({', '.join(map(brief, arguments))})"
        raise ValueError(
            f"{shown} raised {error!r}. Make {name} work on this input too."
        ) from error


def is_loss(value: Any, bound: float) -> bool:
    """Whether ``value`` is a number in [0, bound], give or take rounding."""
    return is_number(value) and -1e-12 <= value <= bound * (1 + 1e-12)


def score(loss: Loss, h: Any, z: Any, bound: float) -> Any:
    """Return ``loss(h, z)``, provided that it is a number in [0, bound]."""
    value = call("loss", loss, h, z)
    if not is_loss(value, bound):
        way_out = (
            "Pass a larger bound=, or rescale the loss."
            if is_number(value) and value > 0
            else "Mend the loss."
        )
        found = f"loss({brief(h)}, {brief(z)}) returned {brief(value)}"
        raise ValueError(f"{found}, not a number from 0 to bound={bound}. {way_out}")
    return value
