"""Put a student's answers together with the instructor's tests."""

import copy
from collections import Counter
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.utils import is_solution

from .course import Assignment, grade_id, is_written


@dataclass
class Work:
    """A notebook ready to run, the cells that answer each written question, and what had to be repaired."""

    notebook: NotebookNode
    written: dict[str, list[NotebookNode]]
    problems: list[str]


def merge(cells: list[NotebookNode], assignment: Assignment, blank: NotebookNode) -> Work:
    """Keep the student's answers and added cells, in order. Other cells come from the source."""
    originals = _originals(assignment, blank)
    copies = Counter(cell.name for cell in cells)
    problems = [
        f"{name}: {repair}"
        for name, original in originals.items()
        if (repair := _repair(original, copies[name]))
    ]
    complete = _with_deleted_cells(cells, list(originals))
    last_copy = {cell.name: cell for cell in complete}
    merged = []
    for cell in complete:
        if cell.name not in originals:
            make = new_code_cell if cell.cell_type == "code" else new_markdown_cell
            merged.append(_with_pictures(make(cell.source), cell))
        elif is_solution(originals[cell.name]):
            merged.append(_with_pictures(_answer(originals[cell.name], cell.source), cell))
        elif cell is last_copy[cell.name]:
            merged.append(copy.deepcopy(originals[cell.name]))
    return Work(_notebook(merged, blank), _written_answers(merged, blank), problems)


def _originals(assignment: Assignment, blank: NotebookNode) -> dict[str, NotebookNode]:
    """What stands in each named place: a stub for an answer, and the source otherwise."""
    return {
        name: stub if is_solution(cell) else cell
        for cell, stub in zip(assignment.source.cells, blank.cells)
        if (name := grade_id(cell))
    }


def _repair(original: NotebookNode, copies: int) -> str:
    """What to report when a student hands in this many copies of a cell."""
    if copies == 1:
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


def _with_deleted_cells(cells: list[NotebookNode], order: list[str]) -> list[NotebookNode]:
    """``cells``, with an empty cell in the place of each that was deleted."""
    complete = list(cells)
    present = {cell.name for cell in cells}
    for position, name in enumerate(order):
        if name not in present:
            later = order[position + 1 :]
            places = (place for place, cell in enumerate(complete) if cell.name in later)
            empty = NotebookNode(name=name, cell_type="code", source="", attachments={})
            complete.insert(next(places, len(complete)), empty)
    return complete


def _notebook(cells: list[NotebookNode], blank: NotebookNode) -> NotebookNode:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return new_notebook(cells=cells, metadata=copy.deepcopy(blank.metadata))


def _answer(stub: NotebookNode, text: str) -> NotebookNode:
    cell = copy.deepcopy(stub)
    cell.source = text
    return cell


def _with_pictures(cell: NotebookNode, submitted: NotebookNode) -> NotebookNode:
    if cell.cell_type == "markdown" and submitted.attachments:
        cell.attachments = from_dict(submitted.attachments)
    return cell


def _written_answers(
    cells: list[NotebookNode], blank: NotebookNode
) -> dict[str, list[NotebookNode]]:
    """An answer is its own cell and any that the student added just before or after it, less what we handed out."""
    handed_out = {cell.source.strip() for cell in blank.cells}
    answers: dict[str, list[NotebookNode]] = {}
    added: list[NotebookNode] = []
    for cell in cells:
        name, text = grade_id(cell), cell.source.strip()
        is_new = bool(text) and text not in handed_out
        if name and is_written(cell):
            answer = answers.setdefault(name, [])
            if not any(added is other for other in answers.values()):
                answer.extend(added)
            added = answer
            if is_new:
                answer.append(cell)
        elif name or (text and not is_new):
            added = []
        elif is_new:
            added.append(cell)
    return answers
