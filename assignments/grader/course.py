"""The assignments of the course, read from their sources."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

COURSE = Path(__file__).resolve().parent.parent
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


class Refusal(Exception):
    """Something that the instructor must put right. The message says what and how."""


def grade_id(cell: NotebookNode) -> str | None:
    """The cell's name. One that was set back to an ordinary cell may keep a name, but has none."""
    if is_solution(cell) or is_locked(cell) or is_task(cell):
        return cell.metadata.nbgrader.get("grade_id")
    return None


def is_written(cell: NotebookNode) -> bool:
    """Whether a person marks this cell."""
    return is_grade(cell) and is_solution(cell)


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell)


def is_clutter(path: PurePath) -> bool:
    return any(part.startswith(".") or part in CLUTTER for part in path.parts)


@dataclass(frozen=True)
class Question:
    """A cell that carries marks. Its ``part`` is that cell and those that lead up to it."""

    name: str
    out_of: float
    written: bool
    part: list[NotebookNode]


@dataclass(frozen=True)
class Assignment:
    name: str
    course: Path
    source: NotebookNode

    @property
    def release_path(self) -> Path:
        return self.course / "release" / self.name / f"{self.name}.ipynb"

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The files beside the source, by their paths from its folder."""
        folder = self.course / "source" / self.name
        paths = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
        return {
            path.as_posix(): (folder / path).read_bytes()
            for path in paths
            if not is_clutter(path) and path != Path(f"{self.name}.ipynb")
        }

    @cached_property
    def questions(self) -> list[Question]:
        questions = []
        lead: list[NotebookNode] = []  # the cells since the last one that carries marks
        previous_lead: list[NotebookNode] = []
        for cell in self.source.cells:
            if not is_grade(cell):
                lead.append(cell)
                continue
            if is_test(cell) and not lead:  # several tests of one answer
                lead = previous_lead
            question = Question(
                name=cell.metadata.nbgrader.grade_id,
                out_of=float(cell.metadata.nbgrader.points),
                written=is_written(cell),
                part=[*lead, cell],
            )
            questions.append(question)
            previous_lead = lead
            lead = []
        return questions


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
