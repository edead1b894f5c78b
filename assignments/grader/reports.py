"""What a grading run writes: the table of grades, the answers to read, and each student's feedback."""

import copy
import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from .course import Assignment, Question, grade_id
from .grade import Grade
from .sheets import as_text, write_csv


def status(grade: Grade, questions: list[Question]) -> str:
    if len(grade.marks) == len(questions):
        return "done"
    return "to mark" if grade.ran else "not graded"


def problems(grade: Grade) -> list[str]:
    unmarked = [name for name in grade.written if name not in grade.marks]
    return grade.problems + ([f"not yet marked: {', '.join(unmarked)}"] if unmarked else [])


def total(grade: Grade, questions: list[Question]) -> str:
    """Empty until every one of these questions has a mark."""
    if all(question.name in grade.marks for question in questions):
        return f"{sum(grade.marks[question.name] for question in questions):g}"
    return ""


def write_grades(path: Path, grades: list[Grade], questions: list[Question]) -> None:
    tests = [question for question in questions if not question.written]
    written = [question for question in questions if question.written]
    header = [
        "student",
        "status",
        "total",
        "out_of",
        "tests",
        "written",
        "problems",
        "failed_tests",
        "file",
    ]
    rows = [header + [question.name for question in questions]]
    for grade in grades:
        failed = [
            f"{q.name}: {grade.comments.get(q.name, '')}"
            for q in tests
            if grade.marks.get(q.name) == 0
        ]
        rows.append(
            [
                as_text(grade.student),
                status(grade, questions),
                total(grade, questions),
                f"{sum(question.out_of for question in questions):g}",
                total(grade, tests),
                total(grade, written),
                as_text(" | ".join(problems(grade))),
                as_text(" | ".join(failed)),
                as_text(grade.file),
                *(total(grade, [question]) for question in questions),
            ]
        )
    write_csv(path, rows)


def rows_to_mark(grades: list[Grade], questions: list[Question]) -> list[dict[str, str]]:
    """A row of marks.csv for each written answer, one question after another, which is the fairer order to mark in."""
    return [
        {
            "question": question.name,
            "student": as_text(grade.student),
            "out_of": f"{question.out_of:g}",
            "id": grade.answer_id(question.name),
            "answer": as_text(grade.answer_text(question.name)[:3000]),
        }
        for question in questions
        for grade in grades
        if question.name in grade.written
    ]


def write_answers(path: Path, grades: list[Grade], assignment: Assignment) -> None:
    """Each written question, its marking guide and everyone's answers, as a notebook that holds no code."""
    source = assignment.source.cells
    cells = []
    for question in assignment.questions:
        if not question.written:
            continue
        place = [grade_id(cell) for cell in source].index(question.name)
        cells.append(new_markdown_cell(f"# {question.name}, out of {question.out_of:g}"))
        cells += [_readable(cell) for cell in source[max(place - 1, 0) : place + 1]]
        for grade in grades:
            if question.name in grade.written:
                name = re.sub(r"([^\w\s])", r"\\\1", grade.student)
                cells.append(new_markdown_cell(f"## {question.name}: {name}"))
                cells += [_readable(cell) for cell in grade.written[question.name]]
    path.write_text(nbformat.writes(new_notebook(cells=cells)), encoding="utf-8")


def _readable(cell: nbformat.NotebookNode) -> nbformat.NotebookNode:
    shown = new_markdown_cell(
        f"````python\n{cell.source}\n````" if cell.cell_type == "code" else cell.source
    )
    if "attachments" in cell:
        shown.attachments = copy.deepcopy(cell.attachments)
    return shown


def write_feedback(path: Path, grade: Grade, assignment: Assignment) -> None:
    questions = assignment.questions
    lines = [f"{assignment.name}: {grade.student}", ""]
    for question in questions:
        mark = total(grade, [question]) or "?"
        lines.append(
            f"{question.name:<12}{mark:>4} / {question.out_of:<4g}{grade.comments.get(question.name, '')}"
        )
    lines += [
        "",
        f"{'total':<12}{total(grade, questions) or '?':>4} / {sum(q.out_of for q in questions):g}",
        "",
    ]
    lines += problems(grade)
    path.write_text("\n".join(line.rstrip() for line in lines).strip() + "\n", encoding="utf-8")
