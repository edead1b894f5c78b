"""Put a student's cells together with the instructor's tests, and lose nothing that they wrote."""

import copy
from collections import Counter
from dataclasses import replace

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.utils import is_solution

from .collect import Cell
from .course import Assignment, grade_id, is_test
from .text import functions, plain

NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}


def found_in(cell: NotebookNode) -> str | None:
    """The name of the instructor's cell that this writing was taken out of, if it was."""
    return cell.metadata.get("found_in")


def merge(
    cells: list[Cell], assignment: Assignment, blank: NotebookNode
) -> tuple[NotebookNode, list[str]]:
    """A notebook ready to run, and what had to be repaired.

    The student's answers and added cells keep their order. Every other cell comes from the source,
    and what the student wrote into it stands just before it, in a cell of its own.
    """
    originals = _originals(assignment, blank)
    cells = _with_sole_attempts_as_code(cells, originals)
    copies = Counter(cell.name for cell in cells if not _is_set_aside(cell, originals))
    present = {cell.name for cell in cells}
    problems = [
        f"{name}: {repair}"
        for name, original in originals.items()
        if (repair := _repair(original, copies[name], name in present))
    ]
    complete = _with_deleted_cells(cells, list(originals))
    last_copy = {cell.name: cell for cell in complete}
    merged = []
    for cell in complete:
        original = originals.get(cell.name or "")
        if original is None:
            merged.append(_with_pictures(NEW_CELL[cell.kind](cell.source), cell))
        elif _is_set_aside(cell, originals):
            merged.append(new_raw_cell(cell.source, metadata={"found_in": cell.name}))
            problems.append(f"{cell.name}: a copy that is not a code cell was not run")
        elif is_solution(original):
            merged.append(_answer(cell, original))
        else:
            additions = _additions(cell, original)
            if additions:
                merged.append(_rescued(cell, original, additions))
                problems.append(_edit_report(merged[-1], additions))
            if cell is last_copy[cell.name]:
                merged.append(copy.deepcopy(original))
    return _notebook(merged, blank), problems


def _originals(assignment: Assignment, blank: NotebookNode) -> dict[str, NotebookNode]:
    """What stands in each named place: a stub for an answer, and the source otherwise."""
    return {
        name: stub if is_solution(cell) else cell
        for cell, stub in zip(assignment.source.cells, blank.cells)
        if (name := grade_id(cell))
    }


def _is_set_aside(cell: Cell, originals: dict[str, NotebookNode]) -> bool:
    """Whether this is a coding answer that the student made a raw or Markdown cell."""
    original = originals.get(cell.name or "")
    if original is None or not is_solution(original):
        return False
    return original.cell_type == "code" and cell.kind != "code"


def _with_sole_attempts_as_code(
    cells: list[Cell], originals: dict[str, NotebookNode]
) -> list[Cell]:
    """An answer that is not a code cell, and has no other attempt, changed its type by a slip."""
    copies = Counter(cell.name for cell in cells)
    mended = []
    for place, cell in enumerate(cells):
        if _is_set_aside(cell, originals) and copies[cell.name] == 1:
            beside = cells[max(place - 1, 0) : place + 2]
            attempts = [other for other in beside if other.name not in originals]
            attempts += [
                other for other in cells if functions(other.source) & functions(cell.source)
            ]
            if not any(other.kind == "code" and other.source.strip() for other in attempts):
                cell = replace(cell, kind="code")
        mended.append(cell)
    return mended


def _repair(original: NotebookNode, copies: int, is_present: bool) -> str:
    """What to report when a student hands in this many copies of a cell."""
    if copies == 1 or (copies == 0 and is_present):
        return ""
    if is_solution(original):
        if copies == 0:
            return "the answer cell was deleted"
        return f"duplicated cell; all {copies} copies count, in order"
    if original.cell_type != "code":
        return ""
    if copies == 0:
        return "the cell was deleted, and has been put back"
    return "duplicated cell; it ran at its last place"


def _with_deleted_cells(cells: list[Cell], order: list[str]) -> list[Cell]:
    """``cells``, with an empty cell in the place of each that was deleted."""
    complete = list(cells)
    present = {cell.name for cell in cells}
    for position, name in enumerate(order):
        if name not in present:
            later = order[position + 1 :]
            places = (place for place, cell in enumerate(complete) if cell.name in later)
            complete.insert(next(places, len(complete)), Cell(name=name, kind="code", source=""))
    return complete


def _answer(submitted: Cell, stub: NotebookNode) -> NotebookNode:
    cell = copy.deepcopy(stub)
    if submitted.untouched:
        return cell
    cell.source = submitted.source
    return _with_pictures(cell, submitted)


def _additions(submitted: Cell, original: NotebookNode) -> str:
    """The lines that the student wrote into one of the instructor's cells."""
    if submitted.untouched:
        return ""
    # A cell that has lost its checksum may come from a handout with an earlier wording.
    ours = [*plain(original.source).splitlines(), *original.metadata.get("earlier_lines", [])]
    our_lines = {line.strip() for line in ours}
    lines = plain(submitted.source).splitlines()
    return "\n".join(line for line in lines if line.strip() not in our_lines).strip("\n")


def _rescued(submitted: Cell, original: NotebookNode, additions: str) -> NotebookNode:
    """Given code runs in the student's version too, for its imports. A test runs only in ours."""
    if original.cell_type != "code":
        cell = _with_pictures(new_markdown_cell(additions), submitted)
    elif is_test(original) or submitted.kind != "code":
        cell = new_raw_cell(additions)
    else:
        cell = new_code_cell(submitted.source)
    cell.metadata.found_in = submitted.name
    return cell


def _edit_report(rescued: NotebookNode, additions: str) -> str:
    outcome = "it ran, and then ours" if rescued.cell_type == "code" else "ours was put back"
    excerpt = " ".join(additions.split())[:80]
    return f"{found_in(rescued)}: the cell was edited ({excerpt}); {outcome}"


def _with_pictures(cell: NotebookNode, submitted: Cell) -> NotebookNode:
    if cell.cell_type == "markdown" and submitted.pictures:
        cell.attachments = from_dict(submitted.pictures)
    return cell


def _notebook(cells: list[NotebookNode], blank: NotebookNode) -> NotebookNode:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return new_notebook(cells=cells, metadata=copy.deepcopy(blank.metadata))
