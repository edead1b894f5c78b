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
    """Keep the student's answers and added cells, in their order. Every other cell comes from the source."""
    # What stands in each named place unless the student answered: a stub for an answer, the source otherwise.
    originals = {
        name: stub if is_solution(cell) else cell
        for cell, stub in zip(assignment.source.cells, blank.cells)
        if (name := grade_id(cell))
    }
    counts = Counter(cell.name for cell in cells if cell.name in originals)
    problems = []
    for name, original in originals.items():
        if counts[name] > 1 and is_solution(original):
            problems.append(f"{name}: duplicated cell; all {counts[name]} copies count, in order")
        elif counts[name] > 1 and original.cell_type == "code":
            problems.append(f"{name}: duplicated cell; it ran at its last place")
        elif counts[name] == 0 and is_solution(original):
            problems.append(f"{name}: the answer cell was deleted")
        elif counts[name] == 0 and original.cell_type == "code":
            problems.append(f"{name}: the cell was deleted, and has been put back")

    order = list(originals)
    missing = [name for name in order if not counts[name]]
    merged = []

    def restore(before: int) -> None:
        while missing and order.index(missing[0]) < before:
            original = originals[missing.pop(0)]
            merged.append(
                _answer(original, "") if is_solution(original) else copy.deepcopy(original)
            )

    for cell in cells:
        if cell.name not in originals:
            make = new_code_cell if cell.cell_type == "code" else new_markdown_cell
            merged.append(_with_pictures(make(cell.source), cell))
            continue
        restore(before=order.index(cell.name))
        original = originals[cell.name]
        counts[cell.name] -= 1
        if is_solution(original):
            merged.append(_with_pictures(_answer(original, cell.source), cell))
        elif counts[cell.name] == 0:
            merged.append(copy.deepcopy(original))
    restore(before=len(order))

    for number, cell in enumerate(merged):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook = new_notebook(cells=merged, metadata=copy.deepcopy(blank.metadata))
    return Work(notebook, _written_answers(merged, blank), problems)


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
