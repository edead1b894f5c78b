"""Turn an assignment's source into the version that students get."""

import copy
import re

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.nbgraderformat.common import SchemaMismatchError
from nbgrader.utils import is_solution, is_task

from .collect import matches_checksum
from .course import Assignment, Refusal, grade_id, is_written
from .run import write_files

STEPS = [
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ComputeChecksums,
]
# What is left behind when a marker is misspelt or a guide is in the wrong cell.
LEAK = re.compile(
    r"(?:#|===)\s*(?:BEGIN|END)[\s_-]*(?:SOL|HID|TEST|MARK).*"
    r"|(?:Model answer|Marking guide)[.:*].*",
    re.IGNORECASE,
)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def student_version(assignment: Assignment) -> NotebookNode:
    """The source without its solutions, hidden tests and marking guides."""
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
    except SchemaMismatchError as error:
        raise Refusal(
            f"{assignment.name} is in another version of nbgrader's format. "
            "Run: .venv/bin/nbgrader update PATH-TO-THE-SOURCE"
        ) from error
    for number, cell in enumerate(notebook.cells, 1):
        if is_solution(cell):
            _drop_unused_pictures(cell)
        if leak := LEAK.search(cell.source):
            raise Refusal(
                f"{assignment.name}, cell {number}: students would see {leak[0]!r}. "
                "Check the spelling of the marker, and that the cell is an answer or a test."
            )
    return notebook


def _tidy(cell: NotebookNode, name: str) -> None:
    if is_task(cell):
        raise Refusal(
            f"{name}: {grade_id(cell)} is a task, which has no answer cell. "
            "Make it a manually graded answer."
        )
    if is_written(cell) and "marking guide" not in cell.source.lower():
        raise Refusal(
            f"{name}: the written question {grade_id(cell)} has no paragraph 'Marking guide'. "
            "Add one."
        )
    cell.metadata = NotebookNode(
        {key: cell.metadata[key] for key in ("nbgrader", "tags") if key in cell.metadata}
    )
    if cell.cell_type == "code":  # so that "Run All" goes on past an unanswered question
        cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})


def _drop_unused_pictures(cell: NotebookNode) -> None:
    """A picture that only the model answer shows must not reach students."""
    pictures = cell.pop("attachments", {})
    shown = {name: pictures[name] for name in pictures if f"attachment:{name}" in cell.source}
    if shown:
        cell.attachments = nbformat.from_dict(shown)


def check_release_is_ours(assignment: Assignment) -> None:
    """Refuse to overwrite a released file that someone has worked on."""
    source = assignment.course / "source" / assignment.name
    release = assignment.release_path.parent
    edited = [
        release / name
        for name, content in assignment.files.items()
        if (release / name).is_file()
        and (release / name).read_bytes() != content
        and (release / name).stat().st_mtime > (source / name).stat().st_mtime
    ]
    if assignment.release_path.exists() and _is_edited(assignment):
        edited.append(assignment.release_path)
    if edited:
        raise Refusal(
            f"{edited[0]} has been edited, and would be overwritten. "
            "Put any change that you want into source/, then move or delete this file."
        )


def _is_edited(assignment: Assignment) -> bool:
    try:
        cells = nbformat.read(assignment.release_path, as_version=4).cells
    except (ValueError, nbformat.ValidationError):
        return True
    # An ordinary cell has no checksum, so a change to one may as well be the source's.
    return not all(matches_checksum(cell) for cell in cells if grade_id(cell))


def write_release(assignment: Assignment) -> None:
    """The same source always gives the same bytes."""
    notebook = (nbformat.writes(student_version(assignment)) + "\n").encode()
    files = assignment.files | {assignment.release_path.name: notebook}
    write_files(files, assignment.release_path.parent)
