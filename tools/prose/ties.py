"""Read the ``check:`` and ``given:`` comments of a cell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from . import formulas, numerals, words
from .evaluation import Question
from .text import Cell, Comment, Span, read

_ENTRY = re.compile(r'\s*(?:(?:\d+\s*[x×]\s*)?"[^"]*")?[^;]*')
_QUOTED = re.compile(
    r"""\s* (?: (?:(?P<times>\d+)\s*[x×]\s*)? "(?P<quote>[^"]+)" | (?P<whole>-?\d+)(?=\s*=[^=]) )
        \s* (?P<relation><=|>=|[=~<>]|because\b) (?P<code>.+)""",
    re.VERBOSE | re.DOTALL,
)
_MARK = re.compile(r"\[\[(.+?)\]\](?!\])", re.DOTALL)


@dataclass(frozen=True)
class Tie:
    """An entry of a ``check:``. Without a quote it answers for the next decimals and fractions."""

    code: str
    relation: str = "="
    #: Where the quote is in the source, and where the results are that it marks.
    quote: Span | None = None
    marks: tuple[Span, ...] = ()
    #: How often the passage holds the quote.
    times: int = 1
    letters: tuple[str, ...] = ()

    @property
    def question(self) -> Question:
        return (self.code, self.letters)


@dataclass(frozen=True)
class Passage:
    """The text that a ``check:`` answers for, which is all since the one before, and its ties."""

    span: Span
    ties: list[Tie]


def expressions(source: str, kind: str) -> list[Question]:
    """What the notebook must be asked, so that the text of this cell can be checked."""
    ties = [tie for passage in passages(read(source, kind)) for tie in passage.ties]
    return [tie.question for tie in ties if tie.code != "given"]


def passages(cell: Cell) -> list[Passage]:
    """Split a cell at its checks. Checks with no text between them count as one."""
    found: list[Passage] = []
    start = 0
    for comment in cell.comments:
        if comment.keyword == "check":
            span = Span(start, comment.whole.start)
            if not found or span.of(cell.text).strip():
                found.append(Passage(span, ties=[]))
            found[-1].ties.extend(_ties(cell.source, comment))
            start = comment.whole.end
    return [*found, Passage(Span(start, len(cell.source)), ties=[])]


def given_numbers(cell: Cell) -> list[numerals.Number]:
    """The numbers that are declared as inputs, wherever the cell mentions them."""
    return numerals.numbers(re.sub(r'"[^"]*"', "", _givens(cell)))


def given_quotes(cell: Cell) -> list[str]:
    """The pieces of text that are declared to be no result of a computation."""
    return re.findall(r'"([^"]+)"', _givens(cell))


@cache
def pattern(quote: str) -> re.Pattern[str]:
    """What finds a quote however its lines are broken. Each marked result is a group."""
    pieces = _MARK.split(quote) if _MARK.search(quote) else ["", quote, ""]
    escaped = [r"\s+".join(map(re.escape, re.split(r"\s+", piece))) for piece in pieces]
    return re.compile("".join(f"({x})" if j % 2 else x for j, x in enumerate(escaped)))


@cache
def as_number(written: str) -> numerals.Number | None:
    """The number that ``written`` is, from end to end, in digits or in words."""
    for reader in (numerals.numbers, words.numbers, words.ratios):
        for number in reader(written):
            if number.span == Span(0, len(written)):
                return number
    return None


def _givens(cell: Cell) -> str:
    return "; ".join(c.body.of(cell.source) for c in cell.comments if c.keyword == "given")


def _ties(source: str, comment: Comment) -> Iterator[Tie]:
    for entry in _ENTRY.finditer(source, comment.body.start, comment.body.end):
        match = _QUOTED.fullmatch(source, *entry.span())
        if match:
            yield _quoted_tie(source, match)
        elif entry[0].strip():
            yield Tie(code=" ".join(entry[0].split()))


def _quoted_tie(source: str, match: re.Match[str]) -> Tie:
    quote = Span(*match.span("quote" if match["quote"] else "whole"))
    marks = [Span(*mark.span(1)) for mark in _MARK.finditer(source, quote.start, quote.end)]
    marks = marks or [quote]
    letters: set[str] = set()
    for mark in marks:
        if match["relation"] != "because" and not as_number(mark.of(source)):
            with suppress(formulas.Unreadable):  # the audit reports it
                letters.update(formulas.read(mark.of(source)).letters)
    return Tie(
        code=" ".join(match["code"].split()),
        relation=match["relation"],
        quote=quote,
        marks=tuple(marks),
        times=int(match["times"] or 1),
        letters=tuple(sorted(letters)),
    )
