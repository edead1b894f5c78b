"""The two things that an instructor does: release the assignments, and grade a folder."""

import shutil
from collections import Counter
from pathlib import Path

from . import reports
from .collect import students
from .course import Assignment, Refusal, choose, grade_id, load_course
from .grade import Grade, add_marks, autograde
from .release import student_version, write_release
from .run import TIMEOUT, error_of, run, scores
from .sheets import MarkSheet, Row


def verify(assignment: Assignment) -> None:
    """Refuse an assignment whose own solution fails, or whose tests pass with no answer."""
    for cell in run(assignment.source).cells:
        if error := error_of(cell):
            raise Refusal(
                f"{assignment.name}: the solution fails in {grade_id(cell)}. {error.ename}: {error.evalue}"
            )
    blank = student_version(assignment)
    for place, cell in enumerate(assignment.source.cells):
        if "BEGIN HIDDEN TESTS" in cell.source:
            blank.cells[place].source = cell.source
    if free := [name for name, marks in scores(run(blank)).items() if marks]:
        raise Refusal(
            f"{assignment.name}: a blank passes {', '.join(free)}. Is the solution between its markers?"
        )


def release(course: Path) -> None:
    for assignment in load_course(course):
        student_version(assignment)  # a leak or a misplaced marker is reported before anything runs
        verify(assignment)
        write_release(assignment)
        out_of = sum(question.out_of for question in assignment.questions)
        print(
            f"{assignment.release_path}: {out_of:g} marks. The solution passes every test and a blank passes none."
        )


def grade(
    course: Path, name: str, submissions: Path, out: Path | None = None, timeout: int = TIMEOUT
) -> Path:
    """Grade every submission, and return the folder that holds the results."""
    assignments = load_course(course)
    assignment = choose(assignments, name)
    submissions = submissions.expanduser().resolve()
    out = _results_folder(submissions, out) / assignment.name
    _check_settings(submissions, out, timeout)
    MarkSheet(out / "marks.csv")  # if it cannot be read, say so before the whole class has run

    grades = _autograde_all(submissions, assignment, assignments, out / "notebooks", timeout)
    sheet = MarkSheet(out / "marks.csv")  # the instructor may have saved marks meanwhile
    used = set()
    for result in grades:
        for question in assignment.questions:
            used.update(add_marks(result, question, sheet.rows))
    sheet.extend(reports.rows_to_mark(grades, assignment.questions))
    _write_reports(out, grades, assignment)
    _print_warnings(out, grades, [row for row in sheet.rows if row.mark and row not in used])
    _print_summary(out, grades, assignment)
    return out


def _check_settings(submissions: Path, out: Path, timeout: int) -> None:
    if out.is_relative_to(submissions):
        raise Refusal(
            f"OUT={out.parent} is inside the submissions, which are never changed. "
            "Name another folder."
        )
    if timeout < 1:
        raise Refusal(f"TIMEOUT={timeout} must be at least 1 (second).")
    if not students(submissions):
        raise Refusal(
            f"SUBMISSIONS={submissions} is empty. "
            "It needs one notebook, or one folder, per student."
        )


def _autograde_all(
    submissions: Path,
    assignment: Assignment,
    course: list[Assignment],
    notebooks: Path,
    timeout: int,
) -> list[Grade]:
    found = students(submissions)
    blank = student_version(assignment)
    notebooks.mkdir(parents=True, exist_ok=True)
    grades = []
    for number, (student, entries) in enumerate(found.items(), 1):
        print(f"[{number}/{len(found)}] {_for_terminal(student)}", flush=True)
        grades.append(autograde(student, entries, assignment, course, blank, notebooks, timeout))
    return grades


def _write_reports(out: Path, grades: list[Grade], assignment: Assignment) -> None:
    reports.write_grades(out / "grades.csv", grades, assignment.questions)
    reports.write_answers(out / "answers.ipynb", grades, assignment)
    shutil.rmtree(out / "feedback", ignore_errors=True)
    (out / "feedback").mkdir(exist_ok=True)
    for result in grades:
        reports.write_feedback(out / "feedback" / f"{result.student[:200]}.txt", result, assignment)


def _print_warnings(out: Path, grades: list[Grade], unused: list[Row]) -> None:
    warnings = [f"{result.student}: {problem}" for result in grades for problem in result.problems]
    warnings += [
        f"marks.csv, row {row.number}: no submission matches {row.student!r}, {row.question!r}; "
        "the mark is not used"
        for row in unused
    ]
    warnings += [
        f"{path.name} is not read: save your marks as marks.csv"
        for path in out.glob("marks.*")
        if path.suffix in (".xlsx", ".xls", ".ods", ".numbers")
    ]
    if warnings:
        print("\nLook at these:")
    for warning in warnings:
        print(f"  {_for_terminal(warning)}")


def _print_summary(out: Path, grades: list[Grade], assignment: Assignment) -> None:
    counts = Counter(reports.status(result, assignment.questions) for result in grades)
    summary = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    print(f"\n{out / 'grades.csv'}: {summary}")
    waiting = sum(name not in result.marks for result in grades for name in result.written)
    if waiting:
        print(
            f"Written answers not yet marked: {waiting}. "
            "Read answers.ipynb, fill in marks.csv and run this again."
        )


def _results_folder(submissions: Path, out: Path | None) -> Path:
    if not submissions.is_dir():
        way_out = "Unzip it, or put it in a folder." if submissions.exists() else "Check the path."
        raise Refusal(f"SUBMISSIONS={submissions} is not a folder. {way_out}")
    return out.expanduser().resolve() if out else submissions.parent / f"{submissions.name}-grades"


def _for_terminal(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
