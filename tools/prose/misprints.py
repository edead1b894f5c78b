"""Test the ties: misprint each tied result, and see that the audit then fails.

A quoted result is misprinted in the text alone, and then in the text and its quote together, as a
search and replace would do. The second kind is caught only by what the notebook computed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import ties, words
from .comparison import Result, audit, audit_passage
from .evaluation import Values
from .numerals import SUPERSCRIPTS
from .text import Span, read

_GLYPHS = "½⅓⅔¼¾⅛"
_DIGITS = "0123456789"


@dataclass(frozen=True)
class Misprint:
    """A result, what was written in its place, and whether the audit noticed."""

    result: Result
    wrong: str
    caught: bool


def trials(source: str, kind: str, values: Values) -> Iterator[Misprint]:
    """Misprint every tied result of a cell that passes its audit."""
    results = audit(source, kind, values)[0]
    for result in results:
        for wrong, places in _edits(source, result, results):
            misprinted = source
            for place in sorted(places, reverse=True):
                misprinted = misprinted[: place.start] + wrong + misprinted[place.end :]
            cell = read(misprinted, kind)
            passage = [p for p in ties.passages(cell) if p.span.start <= result.span.start][-1]
            problems = audit_passage(cell, passage, values)[1]
            yield Misprint(result=result, wrong=wrong, caught=bool(problems))


def _edits(source: str, result: Result, results: list[Result]) -> Iterator[tuple[str, list[Span]]]:
    """Each misprint, and the places in the source that get it."""
    if not result.mark:
        for wrong in _wrong_digits(result.span.of(source), result):
            yield wrong, [result.span]
        return

    written = result.mark.of(source)
    if result.kind == "claim":  # its words are held in place, but not understood
        yield "…", [result.span]
        return
    wrongs = list(_falsified(written, result))
    assert wrongs, f"no misprint is known for {written}"
    mentions = [other.span for other in results if other.mark == result.mark]
    yield wrongs[0], [result.span]
    if result.span == mentions[0]:
        for wrong in wrongs:
            yield wrong, [*mentions, result.mark]


def _falsified(written: str, result: Result) -> Iterator[str]:
    if result.kind == "bound":
        return _past_the_value(written, result)
    if result.kind == "formula":
        return _wrong_formulas(written)
    if result.kind == "words":
        return _wrong_words(written, result)
    return _wrong_digits(written, result)


def _wrong_digits(written: str, result: Result) -> Iterator[str]:
    """Every other last digit. In 8/25 and in 1.2 × 10⁻³, two digits count as last."""
    if written[-1] in _GLYPHS or not re.search("[0-9]", written):
        yield from (written[:-1] + glyph for glyph in _GLYPHS if glyph != written[-1])
        return
    last = r"[0-9](?=[^0-9⁰¹²³⁴-⁹]*$|\}\s*\{|\s*(?:[eE/×·]|\\times|\\cdot))|[⁰¹²³⁴-⁹]$"
    if result.tie.relation == "~" and result.kind == "whole number":
        last = r"[1-9](?=[^1-9]*$)|^0$"  # "about 50" makes no claim about its 0
    for match in re.finditer(last, written):
        for digit in _DIGITS if match[0] in _DIGITS else SUPERSCRIPTS[:10]:
            wrong = written[: match.start()] + digit + written[match.end() :]
            if _value(wrong) != _value(written):
                yield wrong


def _value(written: str) -> float | None:
    number = ties.as_number(written)
    return float(number.value) if number else None


def _wrong_words(written: str, result: Result) -> Iterator[str]:
    """Each number word replaced by its neighbours. A rough number has only its first replaced."""
    kinds = [list(words.SMALL), list(words.TENS), list(words.SCALES), list(words.PARTS)]
    kinds.append(["none", "once", "twice", "half"])
    for match in re.finditer(r"[a-z]+?(?=fold|s?\b)|\d+", written.lower()):
        word = match[0]
        others = [str(int(word) + 1)] if word.isdigit() else []
        for kind in kinds:
            if word in kind:
                place = kind.index(word)
                others += kind[max(place - 1, 0) : place + 2]
        wrongs = [written[: match.start()] + other + written[match.end() :] for other in others]
        wrongs = [wrong for wrong in wrongs if _value(wrong) not in (None, _value(written))]
        yield from wrongs
        if wrongs and result.tie.relation == "~":
            break
    yield "seventeen" if _value(written) != 17 else "seventy"


def _wrong_formulas(written: str) -> Iterator[str]:
    """Each number raised by 1, each sign turned round, and the whole doubled."""
    for match in re.finditer(r"(?<!_)(?<!_\{)[0-9](?![0-9.])|[-−+]", written):
        turned = {"+": "-", "-": "+", "−": "+"}
        wrong = turned.get(match[0]) or str((int(match[0]) + 1) % 10)
        yield written[: match.start()] + wrong + written[match.end() :]
    yield f"2({written})"


def _past_the_value(written: str, result: Result) -> Iterator[str]:
    """A looser bound would still be true, so move it just past what was computed."""
    value = _value(written)
    step = 1.01 * result.slack + 1e-6 * max(abs(value or 0), 1)
    is_upper = result.tie.relation.startswith(">")
    if value is None:
        yield f"{written} {'-' if is_upper else '+'} {step:.12f}"
    else:
        yield f"{value - step if is_upper else value + step:.12f}"
