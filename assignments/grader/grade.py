"""Grade each student on their own: run the tests, then add the instructor's marks."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from .collect import collect, printable
from .course import Assignment, Question, grade_id, is_test
from .merge import merge
from .run import CRASHED, TIMED_OUT, error_of, run, scores
from .sheets import Row


@dataclass
class Grade:
    """One student's result. A question that is absent from ``marks`` has no mark yet, which is not a 0."""

    student: str
    file: str = ""
    marks: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    written: dict[str, list[NotebookNode]] = field(
        default_factory=dict
    )  # the answers that await a person
    problems: list[str] = field(default_factory=list)
    ran: bool = False

    def answer_text(self, question: str) -> str:
        return "\n\n".join(cell.source.strip() for cell in self.written[question])

    def answer_id(self, question: str) -> str:
        """Ties a mark to the very answer that earned it, even if a spreadsheet rewrites the student's name."""
        pictures = [cell.attachments for cell in self.written[question] if "attachments" in cell]
        return "x" + _digest([self.student, question, self.answer_text(question), pictures])[:12]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def autograde(
    student: str,
    entries: list[Path],
    assignment: Assignment,
    course: list[Assignment],
    blank: NotebookNode,
    notebooks: Path,
    timeout: int,
) -> Grade:
    """Find, repair and run one submission. Whatever goes wrong is recorded in the grade, and not raised."""
    grade = Grade(student)
    try:
        submission = collect(entries, assignment, course, blank)
        grade.file, grade.problems = submission.file, submission.problems
        if submission.cells is None:
            return grade
        work = merge(submission.cells, assignment, blank)
        grade.problems += work.problems
        for question, cells in work.written.items():
            if cells:
                grade.written[question] = cells
            else:
                grade.marks[question], grade.comments[question] = 0.0, "no answer"
        executed = _run_once(work.notebook, notebooks / f"{student}.ipynb", timeout)
        grade.marks |= scores(executed)
        _record_errors(grade, executed)
        grade.ran = True
    except Exception as error:  # one student's file must never stop the others
        grade.problems.append(printable(f"could not be graded ({type(error).__name__}: {error})"))
    return grade


def _run_once(notebook: NotebookNode, saved: Path, timeout: int) -> NotebookNode:
    """Run the notebook, unless ``saved`` holds a run of the same cells that another run would not improve."""
    digest = _digest([notebook.cells])
    try:
        earlier = nbformat.read(saved, as_version=4)
        errors = [(cell, error) for cell in earlier.cells if (error := error_of(cell))]
        more_time = timeout > earlier.metadata.graded.timeout and any(
            e.ename == TIMED_OUT for _, e in errors
        )
        if (
            earlier.metadata.graded.digest == digest
            and not more_time
            and not any(_is_setup(c) for c, _ in errors)
        ):
            return earlier
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        pass
    executed = run(notebook, timeout)
    executed.metadata.graded = {"digest": digest, "timeout": timeout}
    saved.write_text(nbformat.writes(executed), encoding="utf-8", errors="replace")
    return executed


def _is_setup(cell: NotebookNode) -> bool:
    return is_locked(cell) and not is_test(cell)


def _record_errors(grade: Grade, executed: NotebookNode) -> None:
    for number, cell in enumerate(executed.cells, 1):
        if not (error := error_of(cell)):
            continue
        where = grade_id(cell) or f"added cell {number}"
        cause = (
            error.evalue
            if error.ename in (TIMED_OUT, CRASHED)
            else f"{error.ename}: {error.evalue}"
        )
        cause = printable(" ".join(cause.split()).removesuffix(":")[:200])
        unanswered = error.ename == "NotImplementedError"
        if is_test(cell):
            grade.comments[where] = "no answer" if unanswered else cause
        # A test that fails is the grader at work. These are the errors that may hide correct work.
        crashed = error.ename in (TIMED_OUT, CRASHED, "MemoryError")
        if crashed or not (is_test(cell) or (unanswered and is_solution(cell))):
            grade.problems.append(f"{where}: {cause}")


def add_marks(grade: Grade, question: Question, rows: list[Row]) -> list[Row]:
    """Apply the instructor's mark for one question, if any. Returns the rows that concern it."""
    name = question.name
    answer = grade.answer_id(name) if name in grade.written else None
    mine = [row for row in rows if row.id == answer or row.is_for(grade.student, name)]
    marked = [row for row in mine if row.mark]
    overruling = [row for row in marked if not row.id]
    current = [row for row in marked if row.id == answer]
    if overruling or current:
        _apply(grade, question, overruling or current)
    elif marked:
        earlier = marked[-1]
        grade.problems.append(
            f"{name}: the answer has changed since row {earlier.number} gave it {earlier.mark}"
        )
    return mine


def _apply(grade: Grade, question: Question, rows: list[Row]) -> None:
    try:
        grade.marks[question.name] = _agreed_mark(rows, question.out_of)
        grade.comments[question.name] = rows[-1].comment
    except ValueError as error:
        grade.marks.pop(question.name, None)
        grade.problems.append(f"{question.name}: {error}")


def _agreed_mark(rows: list[Row], out_of: float) -> float:
    values = {row.value(out_of) for row in rows}
    if len(values) > 1:
        numbers = " and ".join(str(row.number) for row in rows)
        raise ValueError(f"rows {numbers} of marks.csv give different marks; clear all but one")
    return values.pop()
