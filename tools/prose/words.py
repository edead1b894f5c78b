"""Read numbers that are written in words: "twelve", "twice", "two thirds", "nine times in ten"."""

import re
from collections.abc import Iterable
from fractions import Fraction

from .numerals import WHOLE, Number, last_place
from .text import Span

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PARTS = "half third quarter fifth sixth seventh eighth ninth tenth"

SMALL = {word: value for value, word in enumerate(_SMALL.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
PARTS = {word: value for value, word in enumerate(_PARTS.split(), start=2)}
PARTS |= {"twentieth": 20, "hundredth": 100, "thousandth": 1000}
#: Words that are a number by themselves.
ALONE: dict[str, Fraction | int] = {"no": 0, "none": 0, "once": 1, "twice": 2, "both": 2}
ALONE |= dict.fromkeys(["half", "halve", "halves", "halved"], Fraction(1, 2))
ALONE |= dict.fromkeys(["double", "doubles", "doubled"], 2)
ALONE |= dict.fromkeys(["triple", "triples", "tripled"], 3)


def _any(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


_BELOW_100 = rf"(?:{_any(TENS)}(?:-{_any(list(SMALL)[1:10])})?|{_any(SMALL)})"
_SCALED = rf"(?:(?:{_BELOW_100}|a)\s+)?{_any(SCALES)}(?:\s+{_any(SCALES)})*"
_CARDINAL = rf"(?:{_SCALED}(?:\s+(?:and\s+)?(?:{_SCALED}|{_BELOW_100}))*|{_BELOW_100})"
_COUNT = rf"(?:{_CARDINAL}|{WHOLE})"
_NUMBER = re.compile(
    rf"""\b(?:
        (?:(?P<whole>{_CARDINAL})\s+and\s+(?=an?\s))?
        (?P<top>{_CARDINAL}|an?)[\s-]+(?P<part>{_any(PARTS)})s?
      | (?P<count>{_CARDINAL})(?:-?fold|(?P<percent>\s+per\s?cent))?
      | (?P<digits>[\d.]+)\s+(?P<scale>{_any(SCALES)})
      | (?P<alone>{_any(ALONE)})
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_RATIO = re.compile(
    rf"\b(?P<top>{_COUNT}|once|twice)\s+(?:[a-z]+\s+)?(?:in|out\s+of)\s+(?P<bottom>{_COUNT})\b",
    re.IGNORECASE,
)


def numbers(text: str) -> list[Number]:
    """Every number in words, each at its full length."""
    return [_number(match) for match in _NUMBER.finditer(text)]


def ratios(text: str) -> list[Number]:
    """Every phrase such as "nine times in ten" or "19 out of 20"."""
    found = []
    for match in _RATIO.finditer(text):
        bottom = _count(match["bottom"])
        if bottom:
            value = _count(match["top"]) / bottom
            found.append(Number(Span(*match.span()), value=value, unit=1 / bottom, kind="words"))
    return found


def _number(match: re.Match[str]) -> Number:
    if match["part"]:
        unit = Fraction(1, PARTS[match["part"].lower()])
        value = _count(match["whole"] or "zero") + _count(match["top"]) * unit
    elif match["digits"]:
        scale = SCALES[match["scale"].lower()]
        unit = Fraction(scale, 10 ** len(match["digits"].partition(".")[2]))
        value = Fraction(match["digits"]) * scale
    else:
        value = _count(match["count"] or match["alone"])
        unit = last_place(int(value)) if value >= 1 else Fraction(1, value.denominator)
    percent = 100 if match["percent"] else 1
    return Number(Span(*match.span()), value=value / percent, unit=unit / percent, kind="words")


def _count(phrase: str) -> Fraction:
    """The value of "a", "twice", "1,000" or "two hundred and fifty-six"."""
    phrase = phrase.lower()
    if phrase[0].isdigit():
        return Fraction(re.sub(r"\D", "", phrase))
    if phrase in ALONE:
        return Fraction(ALONE[phrase])
    terms: list[int] = []
    for word in re.findall(r"\w+", phrase):
        if word in SCALES:
            smaller = [term for term in terms if term < SCALES[word]]
            larger = [term for term in terms if term >= SCALES[word]]
            terms = [*larger, (sum(smaller) or 1) * SCALES[word]]
        elif word != "and":
            terms.append((SMALL | TENS | {"a": 1, "an": 1})[word])
    return Fraction(sum(terms))
