"""Compare what a cell states with what the notebook computed."""

import math
import operator
import re
from dataclasses import dataclass
from fractions import Fraction

from . import arithmetic, formulas, mentions, numerals, ties
from .evaluation import Case, Values, key
from .numerals import Number
from .text import Cell, Span, read
from .ties import Passage, Tie

BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
#: How far a result that is tied with ``~`` may be from its value, as a share of the result.
ROUGHLY = 0.1
KEYWORDS = ("check", "given", "published")
_PROSE = re.compile(r"(?<![\\a-zA-Z{])(?:[a-zA-Z]{4}|[a-z]{2,}\s+[a-z]{2})")


@dataclass(frozen=True)
class Result:
    """A result in the text that is tied to the notebook."""

    span: Span
    #: A number's kind, or "formula", "bound" or "claim".
    kind: str
    tie: Tie
    #: Where the tie's quote repeats it.
    mark: Span | None = None
    #: The least distance between what is stated and what was computed.
    slack: float = 0


class Mismatch(Exception):
    """The text and the notebook disagree, or cannot be compared."""


def audit(source: str, kind: str, values: Values) -> tuple[list[Result], list[str]]:
    """Return a cell's tied results, and a sentence for each thing that is wrong with the cell."""
    cell = read(source, kind)
    results = []
    problems = _notation_problems(cell) + _arithmetic_problems(cell)
    for passage in ties.passages(cell):
        passage_results, passage_problems = audit_passage(cell, passage, values)
        results += passage_results
        problems += passage_problems
    return results, problems


def audit_passage(cell: Cell, passage: Passage, values: Values) -> tuple[list[Result], list[str]]:
    """Check the ties that quote the text, and then the decimals and fractions that they leave."""
    results = []
    problems = []
    settled = [span for spans in mentions.given(cell).values() for span in spans]
    for tie in passage.ties:
        if tie.quote:
            found = mentions.find(cell, passage.span, tie)
            if tie.relation != "because":
                settled += [span for spans in found for span in spans]
            try:
                results += _check_quote(cell, tie, found, values)
            except Mismatch as mismatch:
                problems.append(str(mismatch))
    try:
        results += _check_in_order(cell, passage, _left_over(cell, passage, settled), values)
    except Mismatch as mismatch:
        problems += mismatch.args
    return results, problems


def _notation_problems(cell: Cell) -> list[str]:
    problems = [
        f"the notation `{span.of(cell.text)}` cannot be read: write a plain decimal or fraction"
        for span in numerals.unreadable(cell.text)
    ]
    for comment in cell.comments:
        if comment.keyword not in KEYWORDS:
            problems.append(f"`{comment.keyword}:` is none of {', '.join(KEYWORDS)}")
    for quote, spans in mentions.given(cell).items():
        if not spans:
            problems.append(f'"{quote}" is declared as given, but the text does not say it')
    return problems


def _arithmetic_problems(cell: Cell) -> list[str]:
    problems = []
    for step in arithmetic.steps(cell.text):
        relation = "~" if step.is_rough and step.answer.kind != "decimal" else "="
        if not (math.isfinite(step.value) and _agrees(step.answer, relation, step.value)):
            formula = step.formula.of(cell.text)
            problems.append(f"{formula} is {step.value:.10g}, not {float(step.answer.value):.10g}")
    return problems


def _cases(tie: Tie, values: Values) -> list[Case]:
    cases = values[key(tie.question)]
    if isinstance(cases, str):
        raise Mismatch(f"`{tie.code}` has no value ({cases})")
    return cases


def _left_over(cell: Cell, passage: Passage, settled: list[Span]) -> list[Number]:
    """The decimals and fractions of a passage that are neither quoted nor given."""
    given = {(abs(n.value), n.unit, n.kind) for n in ties.given_numbers(cell)}
    return [
        number
        for number in numerals.numbers(cell.text, within=passage.span)
        if number.kind != "whole number"
        and (abs(number.value), number.unit, number.kind) not in given
        and not any(span.holds(number.span) for span in settled)
    ]


def _check_in_order(
    cell: Cell, passage: Passage, numbers: list[Number], values: Values
) -> list[Result]:
    computed: list[tuple[Tie, float | None]] = []
    for tie in passage.ties:
        if tie.code == "given":
            computed.append((tie, None))
        elif not tie.quote:
            computed += [(tie, value) for case in _cases(tie, values) for value in case["values"]]

    results = []
    problems = []
    for number, (tie, value) in zip(numbers, computed):
        if value is not None:
            results.append(Result(span=number.span, kind=number.kind, tie=tie))
            if not _agrees(number, "=", value):
                problems.append(_disagreement(number.span.of(cell.text), tie, value))
    for number in numbers[len(computed) :]:
        written = number.span.of(cell.text)
        problems.append(
            f"the text states {written}, which is neither checked nor declared as given"
        )
    for tie, value in computed[len(numbers) :]:
        problems.append(f"`{tie.code}` is {value}, but no number in the text is left for it")
    if problems:
        raise Mismatch(*problems)
    return results


def _check_quote(cell: Cell, tie: Tie, found: list[list[Span]], values: Values) -> list[Result]:
    assert tie.quote
    quote = tie.quote.of(cell.source)
    if not found:
        raise Mismatch(f'the text since the last check does not state "{quote}", at full length')
    if len(found) != tie.times:
        raise Mismatch(
            f'the text since the last check states "{quote}" {len(found)} times, not {tie.times}: '
            f'quote more, as in "β = [[1]]", or tie them all with {len(found)} x "…"'
        )
    if tie.relation != "because":
        for span in found[0]:
            _require_readable(span.of(cell.text))
    cases = _cases(tie, values)
    if any(len(case["values"]) not in (1, len(tie.marks)) for case in cases):
        raise Mismatch(f'`{tie.code}` must give one value, or one for each result of "{quote}"')

    results = []
    for place, mark in enumerate(tie.marks):
        computed = [case["values"][place % len(case["values"])] for case in cases]
        written = found[0][place].of(cell.text)
        kind, stated = _compare(written, tie, computed, cases)
        slack = min(abs(x - y) for x, y in zip(stated, computed))
        for spans in found:
            results.append(Result(span=spans[place], kind=kind, tie=tie, mark=mark, slack=slack))
    return results


def _compare(
    written: str, tie: Tie, computed: list[float], cases: list[Case]
) -> tuple[str, list[float]]:
    """Return the kind of a result and its value in each case, if it agrees in all of them."""
    if tie.relation == "because":
        if any(value != 1 for value in computed):
            raise Mismatch(f'the text says "{written}", but `{tie.code}` is not True')
        return "claim", computed

    number = ties.as_number(written)
    if number:
        kind = number.kind
        stated = [float(number.value)] * len(cases)
    else:
        kind = "formula"
        stated = _formula_values(written, cases)
    for case, ours, theirs in zip(cases, stated, computed):
        if number and not _agrees(number, tie.relation, theirs):
            raise Mismatch(_disagreement(written, tie, theirs))
        if not number and not _holds(ours, tie.relation, theirs):
            at = "".join(f" at {name} = {x:g}" for name, x in case["letters"].items())
            raise Mismatch(_disagreement(f"{written}, which is {ours:.10g}{at}", tie, theirs))
    return ("bound" if tie.relation in BOUNDS else kind), stated


def _require_readable(written: str) -> None:
    try:
        if not ties.as_number(written):
            if _PROSE.search(written):
                raise formulas.Unreadable("mark the result as [[…]], or tie a claim with `because`")
            formulas.parse(formulas.read(written).skeleton)
    except formulas.Unreadable as error:
        raise Mismatch(f'"{written}" cannot be read as a number or a formula: {error}') from error


def _formula_values(written: str, cases: list[Case]) -> list[float]:
    formula = formulas.read(written)
    for letter in formula.letters:
        if len(cases) < 3 or len({case["letters"][letter] for case in cases}) < 2:
            raise Mismatch(f"{written} needs three cases or more, and two values of {letter}")
    return [formula.at(case["letters"]) for case in cases]


def _agrees(number: Number, relation: str, computed: float) -> bool:
    """A decimal must be the value to the digits shown, and so must any number tied with ``~``."""
    if relation == "=" and number.kind == "decimal":
        return _rounded(computed, number.unit) == number.value
    if relation == "~" and _rounded(computed, number.unit) != number.value:
        return False
    return _holds(float(number.value), relation, computed)


def _holds(stated: float, relation: str, computed: float) -> bool:
    if math.isclose(stated, computed, rel_tol=1e-10, abs_tol=0 if stated else 1e-12):
        return relation not in ("<", ">")
    if relation == "~":
        return math.isfinite(stated) and abs(stated - computed) <= ROUGHLY * abs(stated)
    return relation in BOUNDS and BOUNDS[relation](stated, computed)


def _rounded(value: float, unit: Fraction) -> Fraction:
    """Round halves away from zero, and take 0.1249999999 for the half that it was meant to be."""
    units = math.floor(round(abs(Fraction(value)) / unit, 6) + Fraction(1, 2))
    return units * unit if value >= 0 else -units * unit


def _disagreement(written: str, tie: Tie, computed: float) -> str:
    relation = "" if tie.relation == "=" else f" (tied with {tie.relation})"
    return f"the text states {written}{relation}, but `{tie.code}` is {computed:.10g}"
