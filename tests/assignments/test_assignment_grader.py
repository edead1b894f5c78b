"""The grader, on a course of two tiny assignments and a class that hands in every kind of bad file."""

import copy
import csv
import json
import shutil
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from assignments.grader import grade as grading
from assignments.grader.__main__ import main
from assignments.grader.course import grade_id
from assignments.grader.sheets import as_text

DOUBLE = "def double(x):\n    return 2 * x"
SQUARE = "def square(x):\n    return x * x"


def cell(make, name, source, points=None, solution=False):
    settings = {
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
    }
    settings |= {"schema_version": 3, "task": False} | (
        {} if points is None else {"points": points}
    )
    return make(source, id=name, metadata={"nbgrader": settings})


def question(name, body, visible, hidden, points):
    answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
    test = f"assert {name}{visible}\n### BEGIN HIDDEN TESTS\nassert {name}{hidden}\n### END HIDDEN TESTS"
    return [
        cell(new_code_cell, f"{name}-answer", answer, solution=True),
        cell(new_code_cell, name, test, points),
    ]


def source(title="Sums"):
    """Doubling is worth 1, squaring 2 and the written answer 4, so a total says which were earned."""
    return new_notebook(
        cells=[
            cell(new_markdown_cell, "title", f"# {title}"),
            *question("double", "2 * x", "(1) == 2", "(5) == 10", 1),
            *question("square", "x * x", "(3) == 9", "(4) == 16", 2),
            cell(new_markdown_cell, "why-question", "Why is a square never negative?"),
            cell(
                new_markdown_cell,
                "why",
                "The signs cancel.\n\n**Marking guide.** 4 for that.",
                4,
                solution=True,
            ),
        ]
    )


def write(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")  # nbformat would mend a duplicated id


def named(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def run_grader(course, folder, *options):
    main(["--course", str(course), "grade", "1", str(folder), "--timeout", "4", *map(str, options)])


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in read_csv(out / "grades.csv")}


def snapshot(folder):
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    write(source(), course / "source/1-sums/1-sums.ipynb")
    main(["--course", str(course), "release"])
    write(source("Other sums"), course / "source/2-other/2-other.ipynb")
    return course


def work(course, double=DOUBLE, square=SQUARE, why=None):
    notebook = nbformat.read(course / "release/1-sums/1-sums.ipynb", 4)
    named(notebook, "double-answer").source, named(notebook, "square-answer").source = (
        double,
        square,
    )
    named(notebook, "why").source = why or "YOUR ANSWER HERE"
    return notebook


@pytest.fixture(scope="module")
def graded_class(course, tmp_path_factory):
    """The folder of submissions, its state before grading, and the rows of grades.csv."""
    folder = tmp_path_factory.mktemp("class") / "week 1"
    good = work(course)
    duplicated, deleted, edited, stripped, added = (copy.deepcopy(good) for _ in range(5))
    duplicated.cells.insert(1, copy.deepcopy(named(duplicated, "double-answer")))
    deleted.cells.remove(named(deleted, "square"))
    named(edited, "double-answer").source = "def double(x):\n    return 2"
    named(edited, "double").source, named(edited, "double").metadata.nbgrader.points = "pass", 100
    for each in stripped.cells:
        each.metadata = {}
    named(
        added, "double-answer"
    ).source = "import sys\ndef double(x):\n    print(x, file=sys.stderr)\n    return two * x"
    added.cells.insert(1, new_code_cell("two = 2\nopen('scratch.txt', 'w').close()"))
    added.cells.append(new_markdown_cell("Minus times minus is plus."))
    for name, notebook in {
        "good.ipynb": good,
        "=1+1.ipynb": work(course, why="=2+2"),
        "loop.ipynb": work(course, double="def double(x):\n    while True:\n        pass"),
        "crash.ipynb": work(course, double="import os\ndef double(x):\n    os._exit(1)"),
        "syntax.ipynb": work(course, double="def double(x)\n    return 2 * x"),
        "input.ipynb": work(course, double="name = input()\n" + DOUBLE),
        "duplicated.ipynb": duplicated,
        "deleted.ipynb": deleted,
        "edited.ipynb": edited,
        "stripped.ipynb": stripped,
        "added.ipynb": added,
        "renamed/Untitled.ipynb": good,
        "two/1-sums.ipynb": nbformat.read(course / "release/1-sums/1-sums.ipynb", 4),
        "two/1-sums (1).ipynb": good,
        "other.ipynb": source("Other sums"),
        "own.ipynb": new_notebook(cells=[new_code_cell(DOUBLE)]),
    }.items():
        write(notebook, folder / name)
    (folder / "corrupt.ipynb").write_text(json.dumps(good)[:500])
    (folder / "empty.ipynb").touch()
    (folder / "printed.pdf").write_bytes(b"%PDF-1.7\n\xff\xfe")
    (folder / "nothing").mkdir()
    (folder / ".DS_Store").touch()
    (folder / "torn.zip").write_bytes(b"PK\x03\x04")
    with zipfile.ZipFile(folder / "zipped.zip", "w") as archive:
        archive.writestr("1-sums.ipynb", json.dumps(good))
    before = snapshot(folder)
    run_grader(course, folder)
    return folder, before, grades(folder.with_name("week 1-grades") / "1-sums")


# The status, the marks from tests, and the cause that is reported.
CLASS = {
    "good": ("done", "3", ""),
    "zipped": ("done", "3", ""),
    "stripped": ("done", "3", ""),
    "edited": ("done", "2", ""),
    "added": ("to mark", "3", "not yet marked: why"),
    "'=1+1": ("to mark", "3", "not yet marked: why"),
    "loop": ("done", "2", "double: stopped after 4 s (an endless loop?)"),
    "crash": ("done", "2", "double: the kernel died"),
    "syntax": ("done", "2", "double-answer: SyntaxError"),
    "input": ("done", "2", "double-answer: StdinNotImplementedError"),
    "duplicated": ("done", "3", "double-answer: duplicated cell"),
    "deleted": ("done", "3", "square: the cell was deleted"),
    "renamed": ("done", "3", "renamed file: graded renamed/Untitled.ipynb"),
    "two": ("done", "3", "several notebooks: graded two/1-sums (1).ipynb"),
    "corrupt": ("not graded", "", "corrupt.ipynb is corrupt"),
    "empty": ("not graded", "", "empty.ipynb is empty"),
    "printed": ("not graded", "", "printed.pdf is not a Jupyter notebook"),
    "torn": ("not graded", "", "torn.zip cannot be read"),
    "nothing": ("not graded", "", "the folder is empty"),
    "other": ("not graded", "", "is the assignment 2-other, not 1-sums"),
    "own": ("not graded", "", "has none of the cells of 1-sums"),
}


@pytest.mark.parametrize("student", CLASS)
def test_each_submission_is_graded_or_reported_with_its_cause(graded_class, student):
    row, (status, tests, cause) = graded_class[2][student], CLASS[student]
    assert (row["status"], row["tests"]) == (status, tests)
    assert cause in row["problems"] if cause else not row["problems"]
    assert row["total"] == (
        tests if status == "done" else ""
    )  # never a 0 in place of a missing mark


def test_every_student_has_one_row_and_no_submission_is_changed(graded_class):
    folder, before, rows = graded_class
    assert sorted(rows) == sorted(CLASS)
    assert snapshot(folder) == before


def test_no_field_of_either_sheet_is_a_formula(graded_class):
    out = graded_class[0].with_name("week 1-grades") / "1-sums"
    fields = [
        field
        for name in ("grades.csv", "marks.csv")
        for row in read_csv(out / name)
        for field in row.values()
    ]
    assert {"'=1+1", "'=2+2", "'=1+1.ipynb"} <= set(fields)
    assert [field for field in fields if field.startswith(tuple("=+-@\t\r"))] == []


@pytest.mark.parametrize(
    "name", ["=SUM(A1)", "+1", "-x", "@x", "007", "1e5", "3-4", "TRUE", "May 5", "123456789012"]
)
def test_a_name_that_a_spreadsheet_would_misread_stays_text(name):
    assert as_text(name) == as_text(f"\t {name}") == f"'{name}"


@pytest.mark.parametrize("name", ["student-a", "Élève", "学生", "May", "20481234"])
def test_an_ordinary_name_is_left_alone(name):
    assert as_text(name) == name


@pytest.fixture(scope="module")
def first_run(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("marking")
    write(work(course, why="Two minus signs cancel."), root / "in/élève.ipynb")
    run_grader(course, root / "in")
    return root


@pytest.fixture
def marking(course, first_run, tmp_path):
    """A graded folder with one written answer: its results, and a function that saves a mark and grades again."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    out = tmp_path / "in-grades/1-sums"
    [waiting] = read_csv(out / "marks.csv")

    def mark(value, *more, delimiter=",", encoding="utf-8"):
        with (out / "marks.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, waiting, delimiter=delimiter)
            writer.writeheader()
            writer.writerows([waiting | {"mark": value, "comment": "Say why."}, *more])
        run_grader(course, tmp_path / "in")
        return grades(out)["élève"]

    return out, mark


@pytest.mark.parametrize(
    ("value", "delimiter", "encoding"),
    [("2.5", ",", "utf-8-sig"), ("2,5", ";", "cp1252"), ("2.5", "\t", "utf-16")],
)
def test_a_mark_counts_however_it_was_saved_and_nothing_runs_again(
    marking, monkeypatch, value, delimiter, encoding
):
    out, mark = marking
    monkeypatch.delattr(grading, "run")
    row = mark(value, delimiter=delimiter, encoding=encoding)
    assert (row["status"], row["total"], row["problems"]) == ("done", "5.5", "")
    assert "Say why." in (out / "feedback/élève.txt").read_text(encoding="utf-8")


def test_the_marker_reads_the_question_the_guide_and_the_answer(marking):
    text = "\n".join(cell.source for cell in nbformat.read(marking[0] / "answers.ipynb", 4).cells)
    assert (
        text.index("never negative?")
        < text.index("Marking guide")
        < text.index("Two minus signs cancel.")
    )


@pytest.mark.parametrize("value", ["5", "-1", "good", "nan"])
def test_an_impossible_mark_is_reported_and_not_counted(marking, value):
    row = marking[1](value)
    assert (row["status"], row["total"]) == ("to mark", "")
    assert f"row 2 of marks.csv has the mark {value!r}; enter 0 to 4" in row["problems"]


def test_a_row_of_the_instructors_overrules_a_test_and_a_misspelt_one_is_reported(marking, capsys):
    rows = [{"question": "square", "student": name, "mark": "0.5"} for name in ("élève", "eleve")]
    assert marking[1]("4", *rows)["total"] == "5.5"
    assert "row 4: no submission matches 'eleve'" in capsys.readouterr().out


def test_a_student_who_could_not_be_graded_can_be_marked_by_hand(marking, tmp_path):
    (tmp_path / "in/élève.ipynb").write_text("{")
    row = marking[1](
        "",
        *(
            {"question": name, "student": "élève", "mark": "1"}
            for name in ("double", "square", "why")
        ),
    )
    assert (row["status"], row["total"]) == ("done", "3")


def test_a_changed_submission_is_run_again_and_its_new_answer_awaits_a_mark(
    course, marking, tmp_path
):
    out, mark = marking
    write(work(course, square="", why="It is an area."), tmp_path / "in/élève.ipynb")
    row = mark("4")
    assert (row["status"], row["tests"], row["total"]) == ("to mark", "1", "")
    assert "the answer has changed since row 2 gave it 4" in row["problems"]
    assert [row["mark"] for row in read_csv(out / "marks.csv")] == ["4", ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["", ""], "make grade ASSIGNMENT=1 SUBMISSIONS="),
        (["9", "in"], "ASSIGNMENT='9' is not one of 1-sums, 2-other"),
        (["1", "absent"], "is not a folder. Check the path"),
        (["1", "in/a.ipynb"], "is not a folder. Unzip it"),
        (["1", "in/empty"], "is empty"),
        (["1", "in", "--out", "in/out"], "inside the submissions"),
        (["1", "in", "--timeout", "0"], "TIMEOUT=0 must be at least 1"),
        (["1", "in", "--out", "old"], "marks.csv has no column id"),
    ],
)
def test_a_mistaken_command_is_refused_with_the_way_out(
    course, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/empty").mkdir(parents=True)
    (tmp_path / "in/a.ipynb").touch()
    (tmp_path / "old/1-sums").mkdir(parents=True)
    (tmp_path / "old/1-sums/marks.csv").write_text("question,student,mark\n")
    with pytest.raises(SystemExit, match=message):
        main(["--course", str(course), "grade", *arguments])


def test_a_task_cell_is_refused(tmp_path):
    notebook = source()
    named(notebook, "why-question").metadata.nbgrader.update(task=True, points=1)
    write(notebook, tmp_path / "source/1-sums/1-sums.ipynb")
    with pytest.raises(SystemExit, match="why-question is a task"):
        main(["--course", str(tmp_path), "release"])


def test_a_course_without_sources_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="holds no assignment"):
        main(["--course", str(tmp_path), "release"])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("double-answer", "2 * x", "3 * x", "the solution fails in double"),
        ("double-answer", "### END SOLUTION", "", "no end solution"),
        ("double", "HIDDEN TESTS", "HIDEN TESTS", "students would see"),
        ("double", "assert ", "pass  # ", "a blank passes double"),
        ("why", "Marking guide", "Marks", "has no paragraph 'Marking guide'"),
        (
            "why-question",
            "negative?",
            "negative? Marking guide: 4 for signs.",
            "students would see",
        ),
    ],
)
def test_a_faulty_source_is_refused_and_not_released(tmp_path, name, old, new, message):
    notebook = source()
    named(notebook, name).source = named(notebook, name).source.replace(old, new)
    write(notebook, tmp_path / "source/1-sums/1-sums.ipynb")
    with pytest.raises(SystemExit, match=message):
        main(["--course", str(tmp_path), "release"])
    assert not (tmp_path / "release").exists()
