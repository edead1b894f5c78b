"""Start the history of a results folder, which may hold marks from a grader that kept none.

That grader (5f26d12) took each file's bare name for a student, and for an answer only its own cell
and those added next to it. Its ids, its zeros and the marks added by hand all keep their meaning.
"""

import re

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from .course import Assignment, grade_id, is_written
from .grade import Grade, saved_name
from .merge import found_in
from .results import Results
from .run import scores
from .sheets import decode
from .students import identify
from .text import digest, plain, spelling


def narrow_answer(grade: Grade, question: str) -> list[NotebookNode]:
    """A written answer's own cell, and those that the student added just before or after it."""
    if grade.work is None:
        return []
    answers: dict[str, list[NotebookNode]] = {}
    added: list[NotebookNode] = []
    for cell in grade.work.notebook.cells:
        name = grade_id(cell)
        is_own = cell in grade.work.own
        if name and is_written(cell):
            answer = answers.setdefault(name, [])
            if not any(added is other for other in answers.values()):
                answer.extend(added)
            added = answer
        elif name or found_in(cell) or (cell.source.strip() and not is_own):
            added = []
            continue
        if is_own:
            added.append(cell)
    return answers.get(question, [])


def narrow_id(student: str, question: str, cells: list[NotebookNode]) -> str:
    text = "\n\n".join(cell.source.strip() for cell in cells)
    pictures = [cell.attachments for cell in cells if "attachments" in cell]
    return "x" + digest([student, question, text, pictures])[:12]


def adopt(results: Results, grades: list[Grade], assignment: Assignment) -> None:
    """Record as seen the work that is the same as in the folder's saved notebooks."""
    saved = [path.stem for path in (results.folder / "notebooks").glob("*.ipynb")]
    has_run = (results.folder / "notebooks").is_dir()
    for grade in grades:
        label = grade.student.label
        ids = {question.name: grade.answer_id(question) for question in assignment.questions}
        if not has_run:
            results.history.seen |= {spelling(name): ids for name in [label, *grade.entry_names]}
        for name in saved:
            if name in grade.entry_names or identify(name).label == label:
                earlier = results.read_notebook(saved_name(name))
                if earlier and grade.work and _texts(earlier) == _texts(grade.work.notebook):
                    results.history.seen |= {spelling(name): ids, spelling(label): ids}
                    results.history.zeros += [ids[name] for name in _zeros(earlier, grade, ids)]
    _clear_plain_feedback(results, assignment)
    results.save_history()


def _texts(notebook: NotebookNode) -> list[str]:
    """The text of the answer cells and the added cells."""
    cells = [cell for cell in notebook.cells if is_solution(cell) or not grade_id(cell)]
    answers = {grade_id(cell) for cell in cells}
    texts = [plain(cell.source) for cell in cells if found_in(cell) in answers | {None}]
    return [text for text in texts if text]


def _zeros(earlier: NotebookNode, grade: Grade, ids: dict[str, str]) -> list[str]:
    """The questions that got 0 without a marker in that run."""
    if "history" in earlier.metadata.graded:
        return []
    failed = [name for name, mark in scores(earlier).items() if mark == 0]
    written = [str(grade_id(cell)) for cell in earlier.cells if is_written(cell)]
    unanswered = [name for name in written if not narrow_answer(grade, name)]
    return [name for name in failed + unanswered if name in ids]


def _clear_plain_feedback(results: Results, assignment: Assignment) -> None:
    """Make way for new feedback where a file says nothing that the two sheets do not."""
    sheets = [results.folder / "grades.csv", results.folder / "marks.csv"]
    texts = [decode(path.read_bytes())[0].replace('""', '"') for path in sheets if path.exists()]
    known = "\n".join([*texts, "no answer"])
    for path in sorted((results.folder / "feedback").glob("*.txt")):
        heading, _, body = decode(path.read_bytes())[0].partition("\n")
        words = re.sub(r"(?m)^[\w-]+ *[\d.?]+ / [\d.]+ *", "", body)  # less the marks
        is_plain = all(line in known for line in words.splitlines())
        if is_plain and plain(heading) == plain(f"{assignment.name}: {path.stem}"):
            results.keep(f"feedback/{path.name}")
