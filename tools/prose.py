"""Tie every number in a chapter's text to a value that the chapter computes.

docs/contributing.md describes the ``given:`` and ``check:`` comments that this module reads.
"""

import ast
import io
import re
import tokenize
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

#: What an expression gave: its numbers (several for ``*values``), or the reason why it gave none.
Values = Mapping[str, list[float] | str]

_WHOLE = r"\d{1,3}(?:(?:,|\{,\}|\\,)\d{3})+(?!\d)|\d+"
_NUMBER = re.compile(
    rf"""
    (?P<sign>(?<![\w)\]}}|!'.%-])[-−])?
    (?: \\[dt]?frac\s*(?:\{{\s*(?P<top>{_WHOLE})\s*\}}|(?P<top1>\d))\s*(?:\{{\s*(?P<low>{_WHOLE})\s*\}}|(?P<low1>\d))
      | (?P<glyph>[¼-¾⅐-⅞])
      | (?<![\d.])(?<![\^_])(?P<over>{_WHOLE})[ ]?/[ ]?(?P<under>{_WHOLE})(?!\d|\.\d|\^)
      | (?<![\d.])(?P<digits>(?:{_WHOLE})(?:\.\d+)?|(?<![\w)\]])\.\d+)(?!\d|\.\d)
        (?:e(?P<e>[-+]?\d+)|\s*(?:\\times|\\cdot|×)\s*10\^\{{?(?P<power>-?\d+)\}}?)?
        (?P<percent>(?:\\,|\s|\$)?(?:\\?%|\s?per\s?cent\b))?
    )""",
    re.VERBOSE,
)
_COMMENT = {
    "markdown": re.compile(r"<!--\s*(given|check):(.*?)-->", re.DOTALL),
    "code": re.compile(r"#\s*(given|check):(.*)"),
}
# A link such as "Theorem 6.1" states no result. The tests of the site compare its number with that of the box.
BOX = "(?:Definition|Theorem|Lemma|Proposition|Corollary|Example|Exercise|Remark)"
_NOT_PROSE = re.compile(
    r"<!--.*?-->|https?://[^\s)>]+|\{(?:cite|ref|prf|doc|download)[:\w]*\}`[^`<]*`"
    rf"|ref\}}`{BOX} \d+\.\d+ <[\w-]+>`",
    re.DOTALL,
)


@dataclass(frozen=True)
class Number:
    """A number as the text states it. ``step`` is the unit of its last digit, or None for a fraction."""

    text: str
    start: int
    value: Fraction
    step: Decimal | None
    whole: bool = False

    def agrees_with(self, computed: float) -> bool:
        """A fraction or a whole number must be exact, and a decimal the computed value to the digits shown."""
        if self.step is None or self.whole:
            return abs(self.value - Fraction(computed)) <= 1e-11 * abs(self.value)
        steps = (
            (Decimal(f"{computed:.15g}") / self.step)
            .quantize(Decimal("1e-6"))
            .to_integral_value(ROUND_HALF_UP)
        )
        return Fraction(steps * self.step) == self.value


@dataclass(frozen=True)
class Passage:
    """The numbers that one ``check:`` comment answers for, and that comment's entries."""

    numbers: list[Number]
    whole_numbers: list[Number]
    entries: list[str]


def numbers(text: str) -> list[Number]:
    """Every number in ``text``, in order."""
    found = []
    for match in _NUMBER.finditer(text):
        part = {
            name: re.sub(r"[{},\\]", "", value)
            for name, value in match.groupdict().items()
            if value
        }
        step, whole = None, False
        if "glyph" in part:
            value = Fraction(unicodedata.numeric(part["glyph"])).limit_denominator(10)
        elif "digits" in part:
            shift = int(part.get("e") or part.get("power") or 0) - 2 * ("percent" in part)
            decimal = Decimal(part["digits"]).scaleb(shift)
            value, step = Fraction(decimal), Decimal(1).scaleb(int(decimal.as_tuple().exponent))
            whole = step >= 1 and "." not in part["digits"]
        else:
            top, low = (int(digits) for name, digits in part.items() if name != "sign")
            value = Fraction(top, low) if low else Fraction(10**100)  # x/0 agrees with nothing
        found.append(
            Number(match.group(), match.start(), -value if "sign" in part else value, step, whole)
        )
    return found


def _blank(match: re.Match[str]) -> str:
    return "_" * len(match.group())


def _strings_and_comments(code: str) -> str:
    """``code`` with all but its strings and comments blanked out, so that positions stay as they were."""
    starts = [0, 0, *(match.end() for match in re.finditer("\n", code))]
    kept = list(re.sub(r".", ";", code))
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if tokenize.tok_name[token.type] in ("STRING", "COMMENT", "FSTRING_MIDDLE"):
            start, end = (starts[row] + column for row, column in (token.start, token.end))
            text = code[start:end]
            if re.match(r"(?i)r?fr?['\"]", text):  # Python 3.11 makes one token of an f-string
                text = re.sub(
                    r"\{\{|\}\}|(\{(?:[^{}]|\{[^{}]*\})*\})",
                    lambda m: _blank(m) if m[1] else m[0],
                    text,
                )
            elif token.type != tokenize.COMMENT:  # a specification for format() or %
                text = re.sub(r"(?<=[:%'\"])[-+<>]?\d*\.\d+[efg%]", _blank, text)
            kept[start:end] = text
    return "".join(kept)


def passages(source: str, kind: str) -> Iterator[Passage]:
    """Split a cell at its ``check:`` comments, leaving out the numbers that it declares as given."""
    if kind == "code":
        source = _strings_and_comments(source)
    comments = list(_COMMENT[kind].finditer(source))
    given = {
        (abs(n.value), n.step)
        for comment in comments
        if comment[1] == "given"
        for n in numbers(comment[2])
    }
    stated = numbers(_NOT_PROSE.sub(_blank, _COMMENT[kind].sub(_blank, source)))
    checks = [(comment.start(), comment[2]) for comment in comments if comment[1] == "check"]
    begin = 0
    for end, entries in [*checks, (len(source), "")]:
        here = [n for n in stated if begin <= n.start < end]
        yield Passage(
            [n for n in here if not n.whole and (abs(n.value), n.step) not in given],
            [n for n in here if n.whole],
            [" ".join(entry.split()) for entry in entries.split(";") if entry.strip()],
        )
        begin = end


def split_entry(entry: str) -> tuple[int | None, str]:
    """``"32 = len(samples)"`` gives 32 and the expression. Any other entry is an expression alone."""
    match = re.fullmatch(r"(-?\d+) ?=(?!=) ?(.*)", entry)
    return (int(match[1]), match[2]) if match else (None, entry)


def expressions(source: str, kind: str) -> list[str]:
    """The expressions whose values the cell's text depends on."""
    return [
        split_entry(e)[1]
        for passage in passages(source, kind)
        for e in passage.entries
        if e != "given"
    ]


def evaluate(wanted: list[str], namespace: dict[str, object]) -> dict[str, list[float] | str]:
    """Evaluate expressions among a notebook's variables. This runs in the notebook's kernel."""
    values: dict[str, list[float] | str] = {}
    for expression in wanted:
        try:
            names = {
                node.id
                for node in ast.walk(ast.parse(f"[{expression}]"))
                if isinstance(node, ast.Name)
            }
            if not names.intersection(namespace) - {"Fraction", "F"}:
                raise NameError("it uses nothing that the notebook computes")
            values[expression] = result = [float(x) for x in eval(f"[{expression}]", namespace)]
            if not all(abs(x) < float("inf") for x in result):
                raise ValueError(f"it is {result}")
        except Exception as error:
            values[expression] = f"{type(error).__name__}: {error}"
    return values


def audit(source: str, kind: str, values: Values) -> tuple[list[Number], list[str]]:
    """Return the results that a cell states, and a sentence for each thing that is wrong with them."""
    results, problems = [], []
    for passage in passages(source, kind):
        ties: list[tuple[str, float | None]] = []
        for entry in passage.entries:
            whole, expression = split_entry(entry)
            computed = [None] if entry == "given" else values[expression]
            if isinstance(computed, str):
                problems.append(f"`{expression}` has no value ({computed})")
                ties += [(expression, None)] * (whole is None)
            elif whole is None:
                ties += [(expression, value) for value in computed]
            elif computed != [whole] and not (computed[0] and abs(computed[0] - whole) < 1e-9):
                problems.append(
                    f"the text states {whole}, but `{expression}` is {computed[0]:.10g}"
                )
            elif not (mentions := [n for n in passage.whole_numbers if n.value == whole]):
                problems.append(f"`{expression}` is {whole}, which the text does not state")
            elif len(mentions) == 1:  # otherwise we cannot know which mention is meant
                results += mentions
        for stated, (expression, value) in zip(passage.numbers, ties):
            if value is not None:
                results.append(stated)
                if not stated.agrees_with(value):
                    problems.append(
                        f"the text states {stated.text}, but `{expression}` is {value:.10g}"
                    )
        for stated in passage.numbers[len(ties) :]:
            problems.append(
                f"the text states {stated.text}, which is neither checked nor declared as given"
            )
        for expression, value in ties[len(passage.numbers) :]:
            problems.append(f"`{expression}` is {value}, but no number in the text is left for it")
    return results, problems
