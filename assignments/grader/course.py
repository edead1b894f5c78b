"""The assignments of the course, read from their sources."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

COURSE = Path(__file__).resolve().parent.parent


class Refusal(Exception):
    """Something that the instructor must put right. The message says what and how."""


def grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def is_written(cell: NotebookNode) -> bool:
    """Whether a person marks this cell."""
    return is_grade(cell) and is_solution(cell)


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell)


@dataclass(frozen=True)
class Question:
    """A cell that carries marks."""

    name: str
    out_of: float
    written: bool


@dataclass(frozen=True)
class Assignment:
    name: str
    course: Path
    source: NotebookNode

    @property
    def release_path(self) -> Path:
        return self.course / "release" / self.name / f"{self.name}.ipynb"

    @property
    def questions(self) -> list[Question]:
        return [
            Question(
                cell.metadata.nbgrader.grade_id,
                float(cell.metadata.nbgrader.points),
                is_written(cell),
            )
            for cell in self.source.cells
            if is_grade(cell)
        ]


def load_course(course: Path = COURSE) -> list[Assignment]:
    """Every ``source/<name>/<name>.ipynb``, in order of name."""
    assignments = []
    for folder in sorted(course.glob("source/[!.]*/")):
        path = folder / f"{folder.name}.ipynb"
        if not path.is_file():
            raise Refusal(
                f"{path} is missing: an assignment's notebook has the name of its folder."
            )
        try:
            assignments.append(Assignment(folder.name, course, nbformat.read(path, as_version=4)))
        except (ValueError, nbformat.ValidationError) as error:
            raise Refusal(f"{path} is not a valid notebook: {error}") from error
    if not assignments:
        raise Refusal(
            f"COURSE={course} holds no assignment. It needs source/NAME/NAME.ipynb for each."
        )
    return assignments


def choose(assignments: list[Assignment], name: str) -> Assignment:
    """The assignment called ``name``. For ``1-learners``, both ``1`` and ``learners`` will do."""
    found = [a for a in assignments if a.name == name] or [
        a for a in assignments if name in a.name.split("-", 1)
    ]
    if len(found) != 1:
        raise Refusal(
            f"ASSIGNMENT={name!r} is not one of {', '.join(a.name for a in assignments)}."
        )
    return found[0]
