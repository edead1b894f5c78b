"""Read numbers that are written in digits, and find the notations that cannot be read."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from .text import Span, mathematics

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
WHOLE = r"(?:[0-9]{1,3}(?:(?:,|\{,\}|\\,|[\u2009\u202f])[0-9]{3})+(?![0-9])|[0-9]+)"

_PLAIN = str.maketrans(SUPERSCRIPTS + "−–", "0123456789---", "{},^\\ \u2009\u202f")
_ARGUMENT = rf"\{{\s*[-−]?{WHOLE}\s*\}}|[0-9]"
_EXPONENT = rf"\^\{{\s*[-−+]?[0-9]+\s*\}}|\^-?[0-9]|[{SUPERSCRIPTS}]+"
_NUMBER = re.compile(
    rf"""
    (?P<minus> (?<![^\W_])(?<![)\]}}|!'.%-])[-−–] | (?<==\ )[-−]\  | (?<=\\approx)- )?
    (?: \\[cdt]?frac \s* (?P<top>{_ARGUMENT}) \s* (?P<bottom>{_ARGUMENT})
      | (?P<glyph>[¼-¾⅐-⅞])
      | (?<![\d.^]) (?<![^\W_]_) (?<!\}}_)  # not an exponent or a subscript
        (?P<over>{WHOLE}) \ ?[/⁄]\ ? (?P<under>{WHOLE}) (?!\d|\.\d|[\^{SUPERSCRIPTS}])
      | (?<![\d.]) 10 (?P<power>{_EXPONENT})
      | (?<![\d.]) (?P<digits> {WHOLE}(?:\.[0-9]+)? | (?<![^\W_])(?<![)\].])\.[0-9]+ ) (?!\d|\.\d)
        (?: [eE](?P<e>[-−+]?[0-9]+)
          | (?:\s|\\,)* (?:\\times|\\cdot|[×·x*]) (?:\s|\\,)* 10 (?P<scale>{_EXPONENT}) )?
        (?P<percent> (?:\\[,;:\ ]|[\s$~]|&nbsp;)* (?:\\?%|per\s?cent\b) )?
    )""",
    re.VERBOSE,
)
_PART_OF_A_NAME = re.compile(r"(?:[^\W_]_?|[}']_|\^|[_^]\{)$")
_UNREADABLE = re.compile(
    r"\\(?:over|nicefrac|sfrac|permil)\b|[‰÷⅟％]|&(?:minus|frac\d+|#\w+);"
    r"|\d\{,\}(?!\d{3}(?!\d))|\d·\d+(?![\d⁻])|\d\{\.\}\d|\d\.\d*\\(?:overline|bar|dot)\b"
    r"|\d\s?(?:[¼-¾⅐-⅞]|\\[dt]?frac\s*(?:\d\d|\{\d+\}\{\d+\}))"  # a mixed number, or a product?
    rf"|[{SUPERSCRIPTS}][/⁄][₀-₉]|\$[-−]\$\d|[‐‑‒]\d|(?<!\S)—\d|(?![0-9])\d"
)
_DECIMAL_COMMA = re.compile(r"(?<![\d(\[{,])\d+,(?!\d{3}(?!\d))\d+|(?<![\d(\[{,])0,\d+")


@dataclass(frozen=True)
class Number:
    """A number as the text states it."""

    span: Span
    value: Fraction
    #: What it would be rounded to: 1/100 for 0.32, 10 for 50, and 1/3 for 2/3.
    unit: Fraction
    #: "decimal", "fraction", "whole number" or "words". Only a decimal may be rounded unasked.
    kind: str


def numbers(text: str, within: Span | None = None) -> list[Number]:
    """Every number in ``text``, in order. The 1 of η_1 or of eta1 is none."""
    within = within or Span(0, len(text))
    found = []
    for match in _NUMBER.finditer(text, within.start, within.end):
        value, unit, kind = _meaning(tuple(match.groupdict().items()))
        number = Number(span=Span(*match.span()), value=value, unit=unit, kind=kind)
        before = text[max(match.start() - 2, 0) : match.start()]
        if number.kind != "whole number" or not _PART_OF_A_NAME.search(before):
            found.append(number)
    return found


def last_place(whole: int) -> Fraction:
    """The place of the last digit that is not 0."""
    zeros = len(str(whole)) - len(str(whole).rstrip("0"))
    return Fraction(10**zeros if whole else 1)


def unreadable(text: str) -> list[Span]:
    """Notations that state a number in a way that ``numbers`` would miss or misread."""
    found = [Span(*match.span()) for match in _UNREADABLE.finditer(text)]
    for match in _DECIMAL_COMMA.finditer(text):
        span = Span(*match.span())
        if match[0].startswith("0,") or not any(math.holds(span) for math in mathematics(text)):
            found.append(span)
    return found


@cache
def _meaning(groups: tuple[tuple[str, str], ...]) -> tuple[Fraction, Fraction, str]:
    """The value, unit and kind of a number, from the parts that ``_NUMBER`` found."""
    part = {name: text.translate(_PLAIN) for name, text in groups if text}
    if "digits" in part or "power" in part:
        digits = part.get("digits", "1")
        exponent = part.get("e") or part.get("scale") or part.get("power")
        scale = Fraction(10) ** int(exponent or 0) / (100 if "percent" in part else 1)
        value = Fraction(digits) * scale
        if exponent or "percent" in part or "." in digits:
            kind = "decimal"
            unit = scale / 10 ** len(digits.partition(".")[2])
        else:
            kind = "whole number"
            unit = last_place(int(digits))
    else:
        kind = "fraction"
        value = _fraction(part)
        unit = Fraction(1, value.denominator)
    sign = -1 if "minus" in part else 1
    return sign * value, unit, kind


def _fraction(part: dict[str, str]) -> Fraction:
    if "glyph" in part:
        return Fraction(unicodedata.numeric(part["glyph"])).limit_denominator(10)
    top = int(part.get("top") or part["over"])
    bottom = int(part.get("bottom") or part["under"])
    return Fraction(top, bottom) if bottom else Fraction(10**100)  # x/0 agrees with nothing
