"""Evaluate the expressions of the ties among a notebook's variables.

This file is run by its path in the notebook's kernel, so it imports nothing from its package.
"""

import ast
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

import sympy

#: Where a formula in symbols is compared. No two letters get the same value at once.
POINTS = [0.0731, 0.6173, 0.2897, 0.9341, 0.4513, 0.1579, 0.7919]


class Case(TypedDict):
    """What an expression gave, and the values that the formula's letters had."""

    values: list[float]
    letters: dict[str, float]


#: An expression, and the letters of the formula that it is tied to.
Question = tuple[str, Sequence[str]]
#: For each question's ``key``, its cases, or the reason why it has none.
Values = Mapping[str, list[Case] | str]


def key(question: Question) -> str:
    code, letters = question
    return f"{code} (in {', '.join(letters)})" if letters else code


def evaluate(questions: Sequence[Question], namespace: dict[str, Any]) -> Values:
    """Answer each question. The result can be written as JSON."""
    answers: dict[str, list[Case] | str] = {}
    for question in questions:
        try:
            answers[key(question)] = _cases(*question, namespace)
        except Exception as error:
            answers[key(question)] = f"{type(error).__name__}: {error}"
    return answers


def _cases(code: str, letters: Sequence[str], namespace: dict[str, Any]) -> list[Case]:
    """One case for each turn of the expression's ``for``. Letters that it leaves are symbols."""
    tree = ast.parse(f"[{code}]", mode="eval").body
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    if not used.intersection(namespace) - own - {*letters, "Fraction", "F", "np", "math", "sympy"}:
        raise NameError("it uses nothing that the notebook computes")

    loops = ""
    if isinstance(tree, ast.ListComp):
        loops = "".join(ast.unparse(loop) for loop in tree.generators)
        several = isinstance(tree.elt, ast.Tuple)
        code = ("*" if several else "") + f"({ast.unparse(tree.elt)})"
    symbols = {letter: sympy.Symbol(letter, positive=True) for letter in letters}
    rows = eval(f"[([{code}], [{', '.join(letters)}]) {loops}]", namespace | symbols)
    if not rows:
        raise ValueError("its loop is empty")
    return [case for values, at in rows for case in _in_numbers(values, dict(zip(letters, at)))]


def _in_numbers(values: list[Any], letters: dict[str, Any]) -> Iterator[Case]:
    """The case itself, or one for each of ``POINTS`` if there are symbols in it."""
    formulas = [x for x in [*values, *letters.values()] if isinstance(x, sympy.Expr)]
    names = sorted({symbol.name for formula in formulas for symbol in formula.free_symbols})
    for shift in range(len(POINTS) if names else 1):
        point = dict(zip(names, POINTS[shift:] + POINTS[:shift]))
        yield Case(
            values=[_number(value, point) for value in values],
            letters={letter: _number(value, point) for letter, value in letters.items()},
        )


def _number(value: Any, point: dict[str, float]) -> float:
    if isinstance(value, sympy.Expr):
        value = value.subs({x: sympy.Rational(str(point[x.name])) for x in value.free_symbols})
    if isinstance(value, str) or not math.isfinite(value):
        raise ValueError(f"it is {value!r}")
    return float(value)
