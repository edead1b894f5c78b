"""Find closed forms in the text, and work out their values.

latex2sympy reads the TeX. It has its own ideas about some letters and digits (γ is Euler's
constant, "dn" is one name, 2(3) is 5), so it is shown placeholders in their place.
"""

import keyword
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import sympy

from .numerals import SUPERSCRIPTS, WHOLE
from .text import Span, mathematics

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|chi|psi"
    "|omega|Delta|ell|pi"
)
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi}
_FUNCTIONS = "ln|exp|sin|cos|tanh|tan|min|max|sum|prod|lfloor|rfloor|lceil|rceil|cdot|times"
_SPACE = r"\s|&|\{\}|\\\\|\\[,;:! ]|~|\\(?:q?quad|left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])"
_TOKEN = re.compile(
    rf"""(?P<space>{_SPACE})
      | (?P<number>{WHOLE}(?:\.[0-9]+)?)
      | (?P<letter>[a-zA-Z]|\\(?:var)?(?:{_GREEK})(?![a-zA-Z]))
        (?:_(?P<index>\w|\{{(?:\w+|\\(?:text|mathrm)\{{\w+\}})\}}))? (?P<prime>')?
      | (?P<sign>\\(?:[dt]?frac|[dt]?binom|sqrt|[lr]vert|{_FUNCTIONS})(?![a-zA-Z])
          | [-+/^_=!|,(){{}}\[\]])""",
    re.VERBOSE,
)
_RELATION = r"[=<>]|\\(?:leq?|geq?|neq?|approx|to|sim|in|equiv|mapsto|ll|gg)(?![a-zA-Z])"
_BOUNDARY = re.compile(
    rf"""(?P<open>[(\[]|\\?\{{) | (?P<close>[)\]]|\\?\}})
      | (?P<relation>{_RELATION})
      | \\\\[\s&]*(?:\\q?quad\s*)?(?=[-+]|\\cdot|\\times)  # a formula goes on in the next line
      | (?P<end>\\\\|\\q?quad|\\(?:begin|end)\{{\w+\}}|\\text\{{[^{{}}]*\}}|[;:]|,(?!\d{{3}}))
      | \\.""",
    re.VERBOSE,
)
_PADDED = re.compile(r"(?:\s|&|\{\}|\\[,;! ])*(.*?)(?:[\s&.]|\\[,;! ])*", re.DOTALL)


class Unreadable(ValueError):
    """The text is not a closed form that can be read."""


@dataclass(frozen=True)
class Side:
    """One side of an equation or inequality, and the relation on its left, if there is one."""

    span: Span
    relation: str


@dataclass(frozen=True)
class Formula:
    """A closed form: its TeX with placeholders x_{0}, x_{1}, …, and what each stands for."""

    skeleton: str
    atoms: tuple[str, ...]

    @property
    def letters(self) -> list[str]:
        """The Python names of its letters, less the index of a sum."""
        bound = re.findall(r"\\(?:sum|prod) _ \{ x_\{(\d+)\}", self.skeleton)
        names = {atom for atom in self.atoms if atom.isidentifier() and atom not in _CONSTANTS}
        return sorted(names - {self.atoms[int(place)] for place in bound})

    def at(self, values: Mapping[str, float]) -> float:
        """Its value when its letters have these values, or NaN if it has no real one."""
        known = {}
        for place, atom in enumerate(self.atoms):
            if atom in _CONSTANTS:
                known[f"x_{place}"] = _CONSTANTS[atom]
            elif atom in values or not atom.isidentifier():
                known[f"x_{place}"] = sympy.Rational(str(values.get(atom, atom)))
        expression = parse(self.skeleton)
        numbers = {x: known.get(re.sub("[{}]", "", str(x)), x) for x in expression.free_symbols}
        try:
            return float(expression.xreplace(numbers).doit())
        except (TypeError, ValueError, OverflowError):
            return float("nan")


@lru_cache(maxsize=8)
def sides(text: str) -> list[Side]:
    """Split all the mathematics in ``text`` at its relations and its punctuation."""
    found = []
    for math in mathematics(text):
        start = math.start
        relation = ""
        depth = 0
        for match in _BOUNDARY.finditer(text, math.start, math.end):
            depth += bool(match["open"]) - bool(match["close"])
            if depth == 0 and (match["relation"] or match["end"]):
                side = _trimmed(text, start, match.start())
                if side.of(text):
                    found.append(Side(side, relation))
                relation = match["relation"] or ""
                start = match.end()
        side = _trimmed(text, start, math.end)
        if side.of(text):
            found.append(Side(side, relation))
    return found


def _trimmed(text: str, start: int, end: int) -> Span:
    match = _PADDED.fullmatch(text, start, end)
    assert match
    return Span(*match.span(1))


@cache
def read(written: str) -> Formula:
    """Read TeX, or plain text such as "2p(1 − p)/√n"."""
    tex = _as_tex(written)
    atoms: list[str] = []
    pieces: list[str] = []
    position = 0
    while position < len(tex):
        token = _TOKEN.match(tex, position)
        if not token:
            raise Unreadable(f"`{tex[position:].split()[0]}` is not part of a closed form")
        position = token.end()
        if token["sign"]:
            pieces.append(re.sub(r"^\\[dt](?=frac|binom)", r"\\", token[0]))
        elif not token["space"]:
            atom = _name(token) if token["letter"] else re.sub(r"[^\d.]", "", token[0])
            if atom not in atoms or token["number"]:
                atoms.append(atom)
            place = len(atoms) - 1 if token["number"] else atoms.index(atom)
            is_argument = re.search(r"(?:[\^_}]|sqrt|frac|binom)$", "".join(pieces[-1:]))
            pieces.append(f"{{x_{{{place}}}}}" if is_argument else f"(x_{{{place}}})")
    skeleton = " ".join(pieces).replace(r"\lvert", "|").replace(r"\rvert", "|")
    skeleton = re.sub(r"\((x_\{\d+\})\) =", r"\1 =", skeleton)  # the index of a sum stands bare
    return Formula(skeleton=skeleton, atoms=tuple(atoms))


def _as_tex(written: str) -> str:
    """Spell out Unicode signs, and put braces where TeX takes one digit as an argument."""
    tex = re.sub(f"[{SUPERSCRIPTS}ⁿ]+", r"^{\g<0>}", written)
    tex = re.sub("[₀-₉]+", r"_{\g<0>}", tex)
    tex = re.sub(r"\\([{}])", lambda match: "(" if match[1] == "{" else ")", tex)
    tex = unicodedata.normalize("NFKC", tex)
    tex = re.sub(r"√(\([^()]*\)|[\d.]+|\w)", r"\\sqrt{\1}", tex)
    tex = re.sub("[α-ω]", lambda match: _greek(match[0]), tex).replace(" _", "_")
    tex = tex.translate({ord("−"): "-", ord("·"): r"\cdot ", ord("×"): r"\times "})
    tex = re.sub(r"(\^|\\sqrt|\\[dt]?(?:frac|binom))\s*(\d)", r"\1{\2}", tex)
    return re.sub(r"(\\[dt]?(?:frac|binom)\s*(?:\{\w+\}|[a-z]))\s*(\d)", r"\1{\2}", tex)


def _greek(letter: str) -> str:
    return "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + " "


def _name(token: re.Match[str]) -> str:
    r"""A letter's name in Python: \varepsilon is epsilon, \lambda is lam, \eta_1 is eta_1."""
    name = token["letter"].removeprefix("\\").removeprefix("var")
    if token["index"]:
        name += "_" + re.sub(r"\\text|\\mathrm|[{}]", "", token["index"])
    if token["prime"]:
        name += "_prime"
    return "lam" if keyword.iskeyword(name) else name


@cache
def parse(skeleton: str) -> sympy.Expr:
    """The SymPy expression for a formula's skeleton."""
    from latex2sympy2_extended import latex2sympy  # slow to import, and many pages need none

    try:
        expression = latex2sympy(skeleton, normalization_config=None)
    except Exception as error:  # it raises nothing more particular
        raise Unreadable("latex2sympy does not understand it") from error
    if not isinstance(expression, sympy.Expr):
        raise Unreadable("it is not one expression")
    return expression
