"""Look for whole numbers, words and formulas that are stated as results and have no tie.

No program can tell every result from an input or a step of a proof. So ``results`` finds only the
forms in which the book states them, and each is an error. ``candidates`` finds the rest for an
author to read through.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from . import arithmetic, formulas, mentions, numerals, ties, words
from .text import Cell, Span, read

#: The quantities that the course measures.
_MEASURED = re.compile(
    r"(?:\\beta|\\eta)(?:_(?:\w|\{.*\}))?(?:\^2)?|\\operatorname\{(?:stab|gap)\}(?:\(.*\))?"
)
_SAID = re.compile(
    r"(?:β|η[₁₂]|\$\\beta\$|\$\\eta_\d\$|\bstab|\bgap|\bdistance|\blevel|\blimit)\s+(?:=|is|stays)\s+"
    r"(?:(?:exactly|always|still|only|at)\s+)?\$?|\bprobability\s+(?:exactly\s+)?\$"
)
_COUNTED = re.compile(
    r"\s+of\s+(?:(?:the|their|its|these|all)\s+)?\d"
    r"|\s+times\s+(?:[$βη]|(?:as|the|that|its|larger|smaller|more|fewer)\b)"
)
#: Boxes that hold general mathematics, or a question.
_GENERAL = re.compile(
    r"^(:{3,}|`{3,})\{(?:prf:(?:definition|proof)|exercise)\}.*?^\1\s*$", re.MULTILINE | re.DOTALL
)
_THEOREM = re.compile(
    r"^(:{3,}|`{3,})\{prf:(?:theorem|lemma|proposition|corollary)\}.*?^\1\s*$",
    re.MULTILINE | re.DOTALL,
)
_COMPARES = ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq")
_IRRATIONAL = re.compile(r"\\(?:sqrt|pi|ln|exp|binom|[dt]?frac)|[\^/e!]")


def results(source: str, kind: str) -> list[Span]:
    """What is stated in the form of a result, and is neither tied nor declared as given."""
    cell = read(source, kind)
    general = [Span(*match.span()) for match in _GENERAL.finditer(source)]
    found = [*_values_of_quantities(cell.text), *_constants(cell.text), *_counts(cell.text)]
    found += _conclusions(cell.text)
    return _outside(found, general + _settled(cell))


def candidates(source: str, kind: str) -> list[Span]:
    """Every whole number, number in words and closed form that is neither tied nor given."""
    cell = read(source, kind)
    sides = formulas.sides(cell.text)
    found = [side.span for side in sides if _is_closed(side.span.of(cell.text))]
    in_text = [number.span for number in numerals.numbers(cell.text) + words.numbers(cell.text)]
    items = [Span(*match.span()) for match in re.finditer(r"(?m)^ *\d+\. ", cell.text)]
    found += _outside(in_text, items + [side.span for side in sides])
    return _outside(found, _settled(cell))


def in_context(source: str, span: Span) -> str:
    """The span, marked as in a tie, with a few words on either side."""
    before = source[max(span.start - 30, 0) : span.start]
    after = source[span.end : span.end + 20]
    return " ".join(f"{before}[[{span.of(source)}]]{after}".split())


def _outside(spans: list[Span], covers: list[Span]) -> list[Span]:
    return sorted({span for span in spans if not any(cover.holds(span) for cover in covers)})


def _settled(cell: Cell) -> list[Span]:
    """What is tied or given. The audit itself answers for decimals, fractions and sums."""
    spans = [span for spans in mentions.given(cell).values() for span in spans]
    spans += [step.formula for step in arithmetic.steps(cell.text)]
    given = {number.value for number in ties.given_numbers(cell)}
    for number in numerals.numbers(cell.text):
        if number.kind != "whole number" or number.value in given:
            spans.append(number.span)
    for passage in ties.passages(cell):
        for tie in passage.ties:
            if tie.quote:
                spans += [
                    span for found in mentions.find(cell, passage.span, tie) for span in found
                ]
    return spans


def _is_closed(written: str) -> bool:
    """Is this a number or a formula in small letters, and more than a name such as n or q(s)?"""
    try:
        formula = formulas.read(written)
    except formulas.Unreadable:
        return False
    is_name = re.fullmatch(r"\\?[a-z]+(?:_\S+)?'?(?:\([a-z']\))?", written) and formula.letters
    is_list = "," in formula.skeleton and not re.search(r"\\m(?:in|ax)", written)
    has_names = any(re.match(r"[A-LN-Z]|ell|[a-z]_", letter) for letter in formula.letters)
    is_arithmetic = not formula.letters and re.search(r"\d\.\d", written)  # on checked decimals
    return bool(formula.atoms) and not (is_name or is_list or has_names or is_arithmetic)


def _values_of_quantities(text: str) -> Iterator[Span]:
    """What β, η, stab or a gap is said to equal, and what a probability is said to be."""
    sides = formulas.sides(text)
    measured = False
    for left, right in pairwise(sides):
        measured = measured or bool(_MEASURED.fullmatch(left.span.of(text)))
        measured = measured and right.relation in ("=", r"\approx")
        if measured and _is_closed(right.span.of(text)):
            yield right.span
    said = {match.end() for match in _SAID.finditer(text)}
    for side in sides:
        if side.span.start in said and _is_closed(side.span.of(text)):
            yield side.span
    for number in numerals.numbers(text):
        if number.span.start in said and text[number.span.start - 1] != "$":
            yield number.span


def _conclusions(text: str) -> Iterator[Span]:
    """The formulas that bound β, η, stab or a gap, and those that a theorem's display ends in."""
    displays = [
        Span(*display.span())
        for theorem in _THEOREM.finditer(text)
        for display in re.compile(r"\$\$.+?\$\$", re.DOTALL).finditer(text, *theorem.span())
    ]
    for left, right in pairwise(formulas.sides(text)):
        written = right.span.of(text)
        if right.relation in _COMPARES and _is_closed(written) and formulas.read(written).letters:
            in_theorem = any(display.holds(right.span) for display in displays)
            if in_theorem or _MEASURED.fullmatch(left.span.of(text)):
                yield right.span


def _constants(text: str) -> Iterator[Span]:
    r"""Numbers that are written as formulas, such as 1/\sqrt{2} or 2^{-5}."""
    for side in formulas.sides(text):
        written = side.span.of(text)
        if (
            _is_closed(written)
            and not formulas.read(written).letters
            and _IRRATIONAL.search(written)
        ):
            yield side.span
    for match in re.finditer(rf"(?:\d+/)?√\d+|\b\d+[{numerals.SUPERSCRIPTS}]+", text):
        yield Span(*match.span())


def _counts(text: str) -> Iterator[Span]:
    """Counts and ratios: "9 of their 15", "fifty times", "nine times in ten"."""
    ratios = [ratio.span for ratio in words.ratios(text) if ratio.value < 1]
    yield from ratios
    counts = [
        number.span
        for number in numerals.numbers(text) + words.numbers(text)
        if _COUNTED.match(text, number.span.end)
    ]
    yield from _outside(counts, ratios)
