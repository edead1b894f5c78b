"""Find each student's notebook in a folder of submissions. Files are only read."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from nbformat import NotebookNode, from_dict
from nbgrader.utils import is_solution

from .course import Assignment, grade_id

LARGEST_FILE = 100 * 2**20
# Only these are dropped from a file's name, since the dot in "j.smith" belongs to the student.
SUFFIXES = re.compile(r"(?<=.)(\.(ipynb|json|txt|zip|py|pdf|html?|docx?|md))+$", re.IGNORECASE)
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass
class Submission:
    """The cells that a student handed in, or None if there are none to grade, and what was irregular."""

    cells: list[NotebookNode] | None
    file: str = ""
    problems: list[str] = field(default_factory=list)


def printable(text: str) -> str:
    """``text`` without the lone surrogates that broken files and file names can hold."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", "")


def students(folder: Path) -> dict[str, list[Path]]:
    """Each file or folder in ``folder`` belongs to the student whose name it has."""
    found: dict[str, list[Path]] = {}
    for entry in sorted(folder.iterdir()):
        if not _is_clutter(PurePath(entry.name)):
            name = entry.name if entry.is_dir() else SUFFIXES.sub("", entry.name)
            found.setdefault(printable(name), []).append(entry)
    return dict(sorted(found.items(), key=lambda item: item[0].casefold()))


def collect(
    entries: list[Path], assignment: Assignment, course: list[Assignment], blank: NotebookNode
) -> Submission:
    """Among one student's files, the notebook that answers ``assignment``, known by its cells."""
    notebooks, rejected = _read_all(entries, assignment, course)
    if not notebooks:
        names = sorted(rejected, key=lambda name: ".ipynb" not in name)
        causes = [f"{name} {rejected[name]}" for name in names]
        return Submission(None, problems=causes[:5] or ["the folder is empty"])

    def preference(name: str) -> tuple[bool, int, bool]:
        has_our_name = PurePath(name).name == f"{assignment.name}.ipynb"
        return not _is_source(notebooks[name]), _answered(notebooks[name], blank), has_our_name

    chosen = max(notebooks, key=preference)
    problems = [
        f"{name} {cause}"
        for name, cause in rejected.items()
        if ".ipynb" in name and "corrupt" in cause
    ][:5]
    others = [name for name in notebooks if name != chosen]
    if others:
        problems.append(f"several notebooks: graded {chosen} and not {', '.join(others[:5])}")
    if _is_renamed(PurePath(chosen), assignment):
        problems.append(f"renamed file: graded {chosen}, which has this assignment's cells")
    if _is_source(notebooks[chosen]):
        problems.append(
            "holds markers that only the instructor's version has, such as BEGIN SOLUTION"
        )
    return Submission(notebooks[chosen], chosen, problems)


def _read_all(
    entries: list[Path], assignment: Assignment, course: list[Assignment]
) -> tuple[dict[str, list[NotebookNode]], dict[str, str]]:
    """The cells of each notebook for this assignment, and why each other file is not one."""
    notebooks = {}
    rejected = {}
    for name, content in _files(entries):
        if isinstance(content, str):
            rejected[name] = content
            continue
        try:
            cells = read_cells(content, assignment)
            _check_belongs(cells, assignment, course)
            notebooks[name] = cells
        except ValueError as error:
            rejected[name] = str(error)
    return notebooks, rejected


def _is_source(cells: list[NotebookNode]) -> bool:
    markers = ("BEGIN HIDDEN TESTS", "BEGIN SOLUTION")
    return any(marker in cell.source for cell in cells for marker in markers)


def _answered(cells: list[NotebookNode], blank: NotebookNode) -> int:
    """How many answer cells the student has changed."""
    untouched = {cell.source for cell in blank.cells}
    answers = {grade_id(cell) for cell in blank.cells if is_solution(cell)}
    return len(answers & {cell.name for cell in cells if cell.source not in untouched})


def _is_renamed(path: PurePath, assignment: Assignment) -> bool:
    in_own_folder = len(path.parts) > 1
    return path.suffix != ".ipynb" or (in_own_folder and path.stem != assignment.name)


def read_cells(content: bytes, assignment: Assignment) -> list[NotebookNode]:
    """The type, text and name of each cell. Outputs and all other metadata are the student's word, and are dropped."""
    if not content.strip():
        raise ValueError("is empty, or corrupt")
    by_id = {cell.id: grade_id(cell) for cell in assignment.source.cells if "id" in cell}
    try:
        cells = []
        for raw in json.loads(content)["cells"]:
            # Some editors drop a cell's metadata and keep its id.
            name = ((raw.get("metadata") or {}).get("nbgrader") or {}).get("grade_id") or by_id.get(
                raw.get("id")
            )
            cell = {
                "cell_type": "code" if raw["cell_type"] == "code" else "markdown",
                "source": printable("".join(raw["source"])),
                "name": name and str(name),
                "attachments": _pictures(raw.get("attachments") or {}),
            }
            cells.append(from_dict(cell))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            raise ValueError(f"is corrupt ({type(error).__name__}: {error})") from error
        raise ValueError("is not a Jupyter notebook, or is corrupt") from error
    return cells


def _pictures(attachments: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {
        printable(name): {
            kind: printable("".join(data))
            for kind, data in bundle.items()
            if kind.startswith("image/")
        }
        for name, bundle in attachments.items()
    }


def _check_belongs(
    cells: list[NotebookNode], assignment: Assignment, course: list[Assignment]
) -> None:
    texts = {cell.source for cell in cells}

    def likeness(other: Assignment) -> int:
        return len(texts & {cell.source for cell in other.source.cells})

    closest = max([assignment, *course], key=likeness)
    if closest is not assignment:
        raise ValueError(f"is the assignment {closest.name}, not {assignment.name}")
    if not {cell.name for cell in cells} & {grade_id(cell) for cell in assignment.source.cells} - {
        None
    }:
        raise ValueError(
            f"has none of the cells of {assignment.name}; answers must go in the notebook handed out"
        )


def _is_clutter(path: PurePath) -> bool:
    return any(part.startswith(".") or part in CLUTTER for part in path.parts)


def _files(entries: list[Path]) -> Iterator[tuple[str, bytes | str]]:
    """The name of each file, zipped ones too, with its content or else the reason why it could not be read."""
    for entry in entries:
        for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            relative = path.relative_to(entry.parent)
            name = printable(relative.as_posix())
            if path.is_dir() or _is_clutter(relative):
                continue
            try:
                if not path.is_file():
                    yield name, "is a broken link, or not a regular file"
                elif path.stat().st_size > LARGEST_FILE:
                    yield name, "is larger than 100 MB"
                elif path.suffix.lower() == ".zip":
                    yield from _zipped(path, name)
                else:
                    yield name, path.read_bytes()
            except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
                yield name, f"cannot be read ({error})"


def _zipped(path: Path, name: str) -> Iterator[tuple[str, bytes | str]]:
    with zipfile.ZipFile(path) as archive:
        members = [
            m
            for m in archive.infolist()
            if not m.is_dir() and not _is_clutter(PurePath(m.filename))
        ]
        if not members:
            yield name, "is empty"
        for member in members:
            too_large = member.file_size > LARGEST_FILE
            yield (
                f"{name}/{member.filename}",
                "is larger than 100 MB" if too_large else archive.read(member),
            )
