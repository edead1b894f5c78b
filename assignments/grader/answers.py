"""Which of a student's writing may answer which question, and which version of it this is."""

import ast
import re
import textwrap
import warnings
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell
from nbgrader.utils import is_solution

from .collect import Submission, is_source
from .course import Assignment, Question, grade_id, is_test, is_written
from .merge import found_in, merge
from .text import binds, digest, functions, plain

SENTENCE = re.compile(r"([^\W\d]+,? ){5}")


@dataclass
class Work:
    """Everything that a student wrote, as cells."""

    notebook: NotebookNode  # ready to run
    own: list[NotebookNode]  # those of its cells that the student wrote
    parts: dict[str, list[NotebookNode]]  # what they wrote in the part of each question
    loose: list[NotebookNode]  # words and files that belong to no written question
    problems: list[str] = field(default_factory=list)

    def answer(self, question: Question) -> list[NotebookNode]:
        """What a person must read before giving this question a mark, even a 0."""
        part = self.parts[question.name]
        if question.written:
            if any(is_written(cell) or cell.cell_type == "markdown" for cell in part):
                return part
            others = [cell for cell in self.own if cell not in part + self.loose]
            return part + self.loose + [cell for cell in others if _may_answer(cell, question)]
        elsewhere = [cell for cell in self.own if cell not in part and _defines(cell, question)]
        return part + elsewhere + list(filter(_is_program, self.loose))

    def out_of_reach(self, test: Question, missing: set[str]) -> list[NotebookNode]:
        """Writing that did not run before the test, and may hold its answer or a missing name."""
        ran = [cell for cell in self.before(test) if cell.cell_type == "code"]
        attempts = [cell for cell in self.answer(test) if _may_be_attempt(cell, test)]
        helpers = [cell for cell in self.own if any(binds(cell.source, name) for name in missing)]
        return [cell for cell in attempts + helpers if cell not in ran]

    def version(self, question: Question) -> list[NotebookNode]:
        """The cells on which a mark for this question rests."""
        answer = self.answer(question)
        if question.written:
            return answer + [cell for cell in self.loose if cell not in answer]
        before = self.before(question)
        code = [cell for cell in self.own if cell.cell_type == "code" and cell in before]
        return code + answer

    def before(self, question: Question) -> list[NotebookNode]:
        names = [grade_id(cell) for cell in self.notebook.cells]
        return self.notebook.cells[: names.index(question.name)]


def file_of(cell: NotebookNode) -> str:
    """The file that this writing comes from, if that is not the notebook that is graded."""
    return cell.metadata.get("file", "")


def _is_program(cell: NotebookNode) -> bool:
    """Whether the cell comes from a file of code that the grader did not run."""
    return file_of(cell).endswith((".py", ".ipynb"))


def fingerprint(student: str, question: str, cells: list[NotebookNode]) -> str:
    """The id in marks.csv, which ties a mark to one student, one question and one version."""
    words = [plain(cell.source) for cell in cells if "digest" not in cell.metadata]
    files = {cell.metadata.digest for cell in cells if "digest" in cell.metadata}
    text = "\n\n".join(words + sorted(files))  # a file counts once, whatever its name
    pictures = [cell.attachments for cell in cells if "attachments" in cell]
    return "x" + digest([student, question, text, pictures])[:12]


def file_cells(submission: Submission) -> list[NotebookNode]:
    """A cell that stands for each file that the grader cannot read."""
    return [
        new_raw_cell(f"Open the file {name}", metadata={"file": name, "digest": content})
        for name, content in submission.other_files.items()
    ]


def gather(submission: Submission, assignment: Assignment, blank: NotebookNode) -> Work:
    """The notebook to grade, with whatever the student's other files add to it."""
    notebook, repairs = merge(submission.notebooks[submission.file], assignment, blank)
    work = _sort_cells(notebook, assignment, blank)
    work.problems += repairs
    if work.loose:
        work.problems.append("has writing outside the answers, which is shown to the marker")
    for file, cells in submission.notebooks.items():
        if file != submission.file and not is_source(cells):
            other, _ = merge(cells, assignment, blank)
            _add_differences(work, _sort_cells(other, assignment, blank), file)
    work.loose += file_cells(submission)
    return work


def _add_differences(work: Work, other: Work, file: str) -> None:
    for cell in other.own:
        cell.metadata.file = file
    pairs = [(work.parts[name], other.parts[name]) for name in work.parts]
    for kept, offered in [*pairs, (work.loose, other.loose)]:
        known = {plain(cell.source) for cell in kept}
        kept += [cell for cell in offered if plain(cell.source) not in known]


def _sort_cells(notebook: NotebookNode, assignment: Assignment, blank: NotebookNode) -> Work:
    """A cell is in the part of our cell above it, and of a written answer just below it."""
    handed_out = {plain(cell.source) for cell in blank.cells} | {""}
    leads_to = defaultdict(list)
    for question in assignment.questions:
        for name in filter(None, map(grade_id, question.part)):
            leads_to[name].append(question)

    parts: dict[str, list[NotebookNode]] = {question.name: [] for question in assignment.questions}
    work = Work(notebook=notebook, own=[], parts=parts, loose=[])
    above = ""
    for place, cell in enumerate(notebook.cells):
        rest = notebook.cells[place:]
        below = next(filter(grade_id, rest), cell)  # the cell itself, if it has a name
        is_ours = plain(cell.source) in handed_out or (grade_id(cell) and not is_solution(cell))
        if grade_id(cell) or (is_ours and cell.source.strip()):
            above = grade_id(below) or ""
        if is_ours:
            continue
        questions = leads_to[found_in(cell) or above]
        if is_written(below) and not found_in(cell):
            questions = questions + leads_to[below.metadata.nbgrader.grade_id]
        work.own.append(cell)
        for name in {question.name for question in questions}:
            work.parts[name].append(cell)
        is_tested = any(is_test(later) for later in rest)
        is_read = any(question.written for question in questions)
        if not is_read and (not is_tested or _has_words(cell, assignment)):
            work.loose.append(cell)
    return work


def _has_words(cell: NotebookNode, assignment: Assignment) -> bool:
    """Whether a cell among the coding answers may hold a written one."""
    if cell.cell_type == "markdown":
        return True
    if not is_code(cell.source):
        return not is_solution(cell) or bool(SENTENCE.search(cell.source))
    comments = " ".join(re.findall(r"#.*", cell.source))
    return any(_names(comments, question) for question in assignment.questions if question.written)


def _may_answer(cell: NotebookNode, question: Question) -> bool:
    """Whether writing under another question may be meant for this one."""
    if is_solution(cell):
        is_named = cell.cell_type == "markdown" and _names(cell.source, question)
        return is_named or _defines(cell, question)
    asks_for_code = question.part[-1].cell_type == "code"
    return asks_for_code or cell.cell_type == "markdown" or not is_code(cell.source)


def _names(text: str, question: Question) -> bool:
    """Whether ``text`` names the question: q1b as q1b or 1b, but q5 only as q5."""
    name = re.escape(question.name)
    pattern = re.sub(r"^q(?=\d+[a-z])", "q?", name)
    return bool(re.search(rf"\b{pattern}\b", text, re.IGNORECASE))


def is_code(text: str) -> bool:
    """Whether ``text`` is Python that does something. A comment or a lone word does not."""
    python = re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", textwrap.dedent(text))
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(python).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(
        not isinstance(statement, ast.Expr) or isinstance(statement.value, ast.Call)
        for statement in statements
    )


def _may_be_attempt(cell: NotebookNode, test: Question) -> bool:
    is_unread_code = "digest" in cell.metadata and _is_program(cell)
    return is_unread_code or _defines(cell, test)


def _defines(cell: NotebookNode, question: Question) -> bool:
    """Whether the cell defines a function that this question asks for."""
    solutions = "\n".join(asked.source for asked in question.part if is_solution(asked))
    wanted = re.findall(r"(?m)^def (\w+)", solutions)
    return not functions(cell.source).isdisjoint(wanted)
