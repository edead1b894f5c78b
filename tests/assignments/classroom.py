"""A tiny assignment, and a folder in which a class hands it in and an instructor marks it."""

import contextlib
import copy
import csv
import json
import zipfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from assignments.grader import grade as grading
from assignments.grader.__main__ import main
from assignments.grader.course import grade_id, load_course
from assignments.grader.release import student_version

DOUBLE = "def double(x):\n    return 2 * x"
SQUARE = "def square(x):\n    return x * x"
# Made by the grader of commit 5f26d12, and never to be made again: a course, a class and its marked
# results, and in handed-out/ the student versions of the book's three assignments.
STORED = Path(__file__).with_name("stored-5f26d12.zip")


def cell(make, name, source, points=None, solution=False):
    settings = {
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "schema_version": 3,
        "task": False,
    }
    if points is not None:
        settings["points"] = points
    return make(source, id=name, metadata={"nbgrader": settings})


def question(name, body, visible, hidden, points):
    answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
    secret = f"### BEGIN HIDDEN TESTS\nassert {name}{hidden}\n### END HIDDEN TESTS"
    return [
        cell(new_code_cell, f"{name}-answer", answer, solution=True),
        cell(new_code_cell, name, f"assert {name}{visible}\n{secret}", points),
    ]


def source(title="Sums"):
    """Doubling is worth 1, squaring 2 and the written answer 4: a total says which were earned."""
    model = "The signs cancel.\n\n**Marking guide.** 4 for that."
    return new_notebook(
        cells=[
            cell(new_markdown_cell, "title", f"# {title}\nThree questions."),
            cell(new_code_cell, "setup", "import math"),
            *question("double", "2 * x", "(1) == 2", "(5) == 10", 1),
            *question("square", "x * x", "(3) == 9", "(4) == 16", 2),
            cell(new_markdown_cell, "why-question", "Why is a square never negative?\nTry some."),
            cell(new_code_cell, "why-experiments", "square(-3)", solution=True),
            cell(new_markdown_cell, "why", model, 4, solution=True),
            cell(new_markdown_cell, "hand-in", "Hand in this file."),
        ]
    )


def write(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")  # nbformat would mend a duplicated id


def named(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def insert(notebook, before, added):
    notebook.cells.insert(notebook.cells.index(named(notebook, before)), added)
    return notebook


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def stored_handout(name):
    with zipfile.ZipFile(STORED) as archive:
        return nbformat.reads(archive.read(f"handed-out/{name}.ipynb").decode(), 4)


def run_here(notebook, timeout=None, files=None):
    """What a kernel does with plain Python, in this process and a thousand times sooner."""
    executed = copy.deepcopy(notebook)
    namespace = {}
    for each in executed.cells:
        if each.cell_type == "code":
            try:
                with contextlib.redirect_stdout(None):
                    exec(each.source, namespace)
            except Exception as error:
                kind = type(error).__name__
                each.outputs = [new_output("error", ename=kind, evalue=str(error), traceback=[])]
    return executed


class Classroom:
    """Given ``monkeypatch``, it grades without kernels."""

    def __init__(self, root, monkeypatch=None, notebook=None):
        self.course = root / "course"
        self.folder = root / "class"
        self.out = root / "results/1-sums"
        if not self.course.exists():
            self.set_source(notebook or source())
        self.blank = student_version(load_course(self.course)[0])
        if monkeypatch:
            monkeypatch.setattr(grading, "run", run_here)

    def set_source(self, notebook):
        write(notebook, self.course / "source/1-sums/1-sums.ipynb")

    def work(self, why=None, double=DOUBLE, square=SQUARE, **others):
        """The handout with these cells filled in. None leaves a cell as it is."""
        notebook = copy.deepcopy(self.blank)
        texts = {"why": why, "double_answer": double, "square_answer": square} | others
        for name, text in texts.items():
            if text is not None:
                named(notebook, name.replace("_", "-")).source = text
        return notebook

    def hand_in(self, file, content):
        path = self.folder / file
        if isinstance(content, bytes):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        else:
            write(content, path)

    @property
    def command(self):
        options = ["--out", str(self.out.parent), "--timeout", "4"]
        return ["--course", str(self.course), "grade", "1", str(self.folder), *options]

    def grade(self):
        main(self.command)
        return {row["student"]: row for row in read_csv(self.out / "grades.csv")}

    def totals(self):
        return {student: row["total"] for student, row in self.grade().items()}

    def rows(self):
        return read_csv(self.out / "marks.csv")

    def save(self, rows, delimiter=",", encoding="utf-8", above=""):
        columns = ["question", "student", "mark", "out_of", "comment", "id", "answer"]
        path = self.out / "marks.csv"
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            file.write(above)
            writer = csv.DictWriter(file, columns, delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)

    def mark(self, *marks):
        """Fill in the rows that have no mark, from the top."""
        rows = self.rows()
        for row, mark in zip([row for row in rows if not row["mark"]], marks, strict=True):
            row["mark"] = mark
        self.save(rows)

    def overrule(self, student, **marks):
        added = [{"question": name, "student": student, "mark": marks[name]} for name in marks]
        self.save(self.rows() + added)

    def shown(self):
        """What the marker reads."""
        cells = nbformat.read(self.out / "answers.ipynb", 4).cells
        return "\n".join(cell.source for cell in cells)
