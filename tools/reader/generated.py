"""What Sphinx generates, written out as MyST: the glossary, listings and docstrings."""

import inspect
import pkgutil
import re
import textwrap
from pathlib import Path

from tools.reader import myst
from tools.reader.myst import Directive

RST_DIRECTIVE = re.compile(r"\.\. (?P<name>[\w:]+):: *(?P<argument>.*)")
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)  # of a docstring


def entries(text: str) -> list[tuple[str, list[str]]]:
    """Each unindented line of ``text``, with the indented lines under it."""
    found = re.findall(r"^(\S.*)\n?((?:(?: .*)?(?:\n|$))*)", text, re.MULTILINE)
    return [(head, textwrap.dedent(rest).strip().splitlines()) for head, rest in found]


def glossary(body: str) -> str:
    terms = sorted(entries(body), key=lambda entry: entry[0].lower())
    return "\n\n".join(
        f"(term-{term})=\n**{term}.** " + "\n".join(meaning) for term, meaning in terms
    )


def listing(include: Directive, folder: Path) -> str:
    """The code that a ``literalinclude`` of a page in ``folder`` shows."""
    code = (folder / include.argument).read_text(encoding="utf-8")
    if unknown := include.options.keys() - {"start-at", "end-before", "language"}:
        raise ValueError(f"tools/reader/generated.py knows no literalinclude option {unknown}.")
    if "start-at" in include.options:
        code = code[_start_of_line(code, include.options["start-at"]) :]
    if "end-before" in include.options:
        code = code[: _start_of_line(code, include.options["end-before"])]
    return myst.code_block(code)


def _start_of_line(code: str, words: str) -> int:
    if words not in code:
        raise ValueError(f"A literalinclude looks for {words!r}, which its file lacks.")
    return code.rfind("\n", 0, code.index(words)) + 1


class Docstrings:
    """Writes out the ``eval-rst`` blocks of one page, which share a current module."""

    def __init__(self) -> None:
        self.module = "stabkit"

    def write(self, rst: str) -> str:
        parts = []
        for head, lines in entries(rst):
            opening = RST_DIRECTIVE.fullmatch(head)
            if opening is None:
                parts.append(_item(head, lines))
            else:
                parts.append(self._run(myst.directive(opening["name"], opening["argument"], lines)))
        return "\n\n".join(parts)

    def _run(self, directive: Directive) -> str:
        if directive.name == "currentmodule":
            self.module = directive.argument
            return ""
        if directive.name in ("py:function", "py:class"):  # names for the listing that follows
            names = re.findall(r"stabkit[\w.]+", f"{directive.argument} {directive.body}")
            return "\n".join(f"({name})=" for name in names)
        if directive.name not in ("autofunction", "autoclass"):
            raise ValueError(f"tools/reader/generated.py cannot write out `.. {directive.name}::`.")
        name, bracket, parameters = directive.argument.partition("(")
        path = f"{self.module}.{name}"
        members = re.findall(r"\w+", directive.options.get("members", ""))
        parts = [_describe(path, level=3, signature=bracket + parameters)]
        parts += [_describe(f"{path}.{member}", level=4) for member in members]
        return "\n\n".join(parts)


def _describe(path: str, level: int, signature: str = "") -> str:
    """The entry of the reference for the function, class or member at ``path``."""
    thing = pkgutil.resolve_name(path)
    name = path.rpartition(".")[2]
    if callable(thing) and not signature:
        signature = _signature(inspect.signature(thing))
    parts = [f"({path})=\n{'#' * level} {name}"]
    if signature not in ("", "()"):
        parts.append(myst.code_block(textwrap.fill(name + signature, 88, subsequent_indent="    ")))

    summary, *sections = SECTION.split(inspect.getdoc(thing) or "")
    parts.append(_markdown(summary))
    for title, body in zip(sections[::2], sections[1::2]):
        parts.append(f"**{title}**")
        if title in ("Parameters", "Attributes"):
            parts += [_item(f"``{head}``", lines) for head, lines in entries(body)]
        else:
            parts.append(_markdown(body))
    return "\n\n".join(parts)


def _signature(signature: inspect.Signature) -> str:
    """A signature without ``self`` or types, in which a function goes by its name."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))


def _item(head: str, lines: list[str]) -> str:
    return "- " + _markdown("\\\n  ".join(filter(None, [head, "\n  ".join(lines)])))


def _markdown(rst: str) -> str:
    """Paragraphs and examples of reStructuredText, as MyST."""
    paragraphs = []
    for paragraph in rst.strip().split("\n\n"):
        prose, prompt, example = paragraph.partition(">>> ")
        prose = re.sub(r":([a-z:]+):`", r"{\1}`", prose).replace("``", "`")
        paragraphs += [prose, myst.code_block(prompt + example) if example else ""]
    return "\n\n".join(filter(None, paragraphs))
