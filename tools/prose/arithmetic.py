r"""Find the sums that the text works out in figures, such as 0.32 \cdot 0.5 = 0.16.

They can be checked from the text alone, so they need no tie.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from . import formulas, numerals, ties
from .text import Span


@dataclass(frozen=True)
class Step:
    """A formula without letters, its value, and the number that the text says it comes to."""

    formula: Span
    value: float
    answer: numerals.Number
    is_rough: bool


def steps(text: str) -> list[Step]:
    found = []
    for left, right in pairwise(formulas.sides(text)):
        answer = ties.as_number(right.span.of(text))
        if answer and right.relation in ("=", r"\approx"):
            value = _value(left.span.of(text))
            if value is not None:
                is_rough = right.relation != "="
                found.append(Step(formula=left.span, value=value, answer=answer, is_rough=is_rough))
    return found


@cache
def _value(written: str) -> float | None:
    number = ties.as_number(written)
    if number:
        return float(number.value)
    try:
        formula = formulas.read(written)
        return formula.at({}) if re.search(r"\d", written) and not formula.letters else None
    except formulas.Unreadable:
        return None
