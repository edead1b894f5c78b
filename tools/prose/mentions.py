"""Find the place in the text that a quote means."""

import re

from . import formulas, numerals, ties, words
from .text import Cell, Span, mathematics

# In plain text, a formula is whole if no more of it stands to its left or to its right.
_MORE_BEFORE = re.compile(r"(?:[\w)√]|[-−+/·×^]\s*)$")
_MORE_AFTER = re.compile(r"[\w(√!]|\.\d|\s*[-−+/·×^]")


def find(cell: Cell, passage: Span, tie: ties.Tie) -> list[list[Span]]:
    """For each mention of the tie's quote in the passage, where its marked results are.

    A result counts only at its full length: "1" is not mentioned in 12, nor 2p in 1 - 2p.
    """
    assert tie.quote
    pattern = ties.pattern(tie.quote.of(cell.source))
    found = []
    match = pattern.search(cell.text, passage.start, passage.end)
    while match:
        spans = [Span(*match.span(group)) for group in range(1, pattern.groups + 1)]
        if tie.relation == "because" or all(_is_whole(cell.text, passage, s) for s in spans):
            found.append(spans)
        match = pattern.search(cell.text, match.start() + 1, passage.end)
    return found


def given(cell: Cell) -> dict[str, list[Span]]:
    """Every mention of each quote that the cell declares as given."""
    return {
        quote: [Span(*match.span()) for match in ties.pattern(quote).finditer(cell.text)]
        for quote in ties.given_quotes(cell)
    }


def _is_whole(text: str, passage: Span, span: Span) -> bool:
    if ties.as_number(span.of(text)):
        start = max(span.start - 40, passage.start)
        near = text[start : span.end + 40]
        in_words = [*words.numbers(near), *words.ratios(near)]
        here = Span(span.start - start, span.end - start)
        return any(number.span == here for number in numerals.numbers(near) + in_words)
    if any(math.holds(span) for math in mathematics(text)):
        return any(side.span == span for side in formulas.sides(text))
    more_before = _MORE_BEFORE.search(text, max(span.start - 9, 0), span.start)
    return not more_before and not _MORE_AFTER.match(text, span.end)
