"""Turn an assignment's source into the version that students get."""

import copy
import re

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import is_solution, is_task

from .course import Assignment, Refusal, grade_id, is_written

STEPS = [
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ComputeChecksums,
]
# What is left behind when a marker is misspelt or a guide is in the wrong cell.
LEAK = re.compile(
    r"(?:#|===)\s*(?:BEGIN|END)[\s_-]*(?:SOL|HID|TEST|MARK).*|(?:Model answer|Marking guide)[.:*].*",
    re.IGNORECASE,
)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def student_version(assignment: Assignment) -> NotebookNode:
    """The source without its solutions, hidden tests and marking guides. The same source gives the same bytes."""
    notebook = copy.deepcopy(assignment.source)
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    )
    try:
        MetadataValidator().validate_nb(notebook)
        for cell in notebook.cells:
            _tidy(cell, assignment.name)
        for step in STEPS:
            notebook, _ = step().preprocess(notebook, {})
    except (RuntimeError, nbformat.ValidationError) as error:
        raise Refusal(f"{assignment.name}: {str(error).strip().splitlines()[0]}") from error
    for number, cell in enumerate(notebook.cells, 1):
        if leak := LEAK.search(cell.source):
            raise Refusal(
                f"{assignment.name}, cell {number}: students would see {leak[0]!r}. "
                "Check the spelling of the marker, and that the cell is an answer or a test."
            )
    return notebook


def _tidy(cell: NotebookNode, name: str) -> None:
    if is_task(cell):
        raise Refusal(
            f"{name}: {grade_id(cell)} is a task, which has no answer cell. Make it a manually graded answer."
        )
    if is_written(cell) and "marking guide" not in cell.source.lower():
        raise Refusal(
            f"{name}: the written question {grade_id(cell)} has no paragraph 'Marking guide'. Add one."
        )
    cell.metadata = NotebookNode(
        {key: cell.metadata[key] for key in ("nbgrader", "tags") if key in cell.metadata}
    )
    if is_solution(cell):
        cell.pop("attachments", None)
    if cell.cell_type == "code":  # so that "Run All" goes on past an unanswered question
        cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})


def write_release(assignment: Assignment) -> None:
    text = nbformat.writes(student_version(assignment)) + "\n"
    assignment.release_path.parent.mkdir(parents=True, exist_ok=True)
    assignment.release_path.write_text(text, encoding="utf-8", newline="\n")
