"""Refuse a source that would not be graded as its author means."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.utils import is_grade, is_solution

from .course import Assignment, Refusal, grade_id, is_test, is_written
from .release import student_version
from .run import error_of, run, scores
from .sheets import number

SUMMARY_COLUMNS = {"student", "name", "platform_id", "status", "total", "out_of", "tests"}
SUMMARY_COLUMNS |= {"written", "problems", "failed_tests", "file"}
# What is left behind when a marker is misspelt or a guide is in the wrong cell.
LEAK = re.compile(
    r"(?:#|===)\s*(?:BEGIN|END)[\s_-]*(?:SOL|HID|TEST|MARK).*"
    r"|(?:Model answer|Marking guide)[.:*].*"
    r"|^[#*_]+ *(?:Model answer|Marking guide)\b.*",
    re.IGNORECASE | re.MULTILINE,
)
SECRET = re.compile(rb"BEGIN SOLUTION|BEGIN HIDDEN TESTS|Marking guide")


def unsupported(assignment: Assignment) -> Iterator[str]:
    """Whatever nbgrader lets an author write, and this grader would not honour."""
    language = assignment.source.metadata.get("kernelspec", {}).get("language", "python")
    if language != "python":
        yield f"the notebook is in {language}, and only Python is run."
    for place, cell in enumerate(assignment.source.cells, 1):
        for fault in _cell_faults(cell):
            yield f"{grade_id(cell) or f'cell {place}'} {fault}"
    for name, content in assignment.files.items():
        if name.endswith(".ipynb"):
            yield f"{name} is a second notebook. Give it a folder of its own, or move it away."
        elif SECRET.search(content):
            yield f"{name} would be handed out, and holds a solution or a guide. Move it away."
    config = assignment.course / "nbgrader_config.py"
    if config.exists():
        for setting in re.findall(rb"(?m)^\s*c\.(\w+)\.", config.read_bytes()):
            if hasattr(preprocessors, setting.decode()):
                yield f"{config.name} sets {setting.decode()}, but is not read. Remove that line."


def _cell_faults(cell: NotebookNode) -> Iterator[str]:
    if cell.cell_type == "code" and re.search(r"(?m)^\s*#.*AUTOTEST", cell.source):
        yield "has an AUTOTEST line, which is not expanded. Write the assertions out."
    if is_test(cell) and re.search(r"file *= *(sys\.)?stderr|stderr\.write", cell.source):
        yield "writes to stderr, but a test fails only by raising an error. Use assert."
    for region in "SOLUTION", "HIDDEN TESTS":
        if cell.source.count(f"END {region}") > cell.source.count(f"BEGIN {region}"):
            yield f"has END {region} without BEGIN {region}."
    if is_written(cell) and "BEGIN HIDDEN TESTS" in cell.source:
        yield "is marked by a person, so its hidden tests would never run. Move them to a test."
    if cell.cell_type == "raw" and is_grade(cell) != is_solution(cell):
        yield "is a raw cell, which never runs. Make it a code cell."
    if is_grade(cell) and grade_id(cell) in SUMMARY_COLUMNS:
        yield "has the name of a column of grades.csv. Give the cell another id."


def verify(assignment: Assignment) -> None:
    """Refuse an assignment whose own solution fails, or whose tests pass with no answer."""
    blank = student_version(assignment)
    _check_for_leaks(blank, assignment.name)
    for fault in unsupported(assignment):
        raise Refusal(f"{assignment.name}: {fault}")
    for place, cell in enumerate(run(assignment.source, files=assignment.files).cells, 1):
        name = grade_id(cell) or f"cell {place}"
        if error := error_of(cell):
            raise Refusal(
                f"{assignment.name}: the solution fails in {name}. {error.ename}: {error.evalue}"
            )
        if is_test(cell) and _ends_in_its_marks(cell):
            raise Refusal(
                f"{assignment.name}: {name} ends in the number of its marks, as for partial "
                "credit, but a test gives all of its marks or none. Make a test of each part, "
                "or end the line with a semicolon if the number is no mark."
            )
    for stub, cell in zip(blank.cells, assignment.source.cells):
        if is_test(cell):
            stub.source = cell.source
    free = [name for name, marks in scores(run(blank, files=assignment.files)).items() if marks]
    if free:
        raise Refusal(
            f"{assignment.name}: a blank passes {', '.join(free)}. "
            "Is the solution between its markers?"
        )


def _check_for_leaks(blank: NotebookNode, name: str) -> None:
    for place, cell in enumerate(blank.cells, 1):
        if leak := LEAK.search(cell.source):
            raise Refusal(
                f"{name}, cell {place}: students would see {leak[0]!r}. "
                "Check the spelling of the marker, and that the cell is an answer or a test."
            )


def _ends_in_its_marks(test: NotebookNode) -> bool:
    values = [output.data for output in test.outputs if output.output_type == "execute_result"]
    points = test.metadata.nbgrader.points
    return any(number(value.get("text/plain", "")) == points for value in values)
