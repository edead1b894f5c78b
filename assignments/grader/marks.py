"""Apply marks.csv. A mark belongs to one student, one question and one version of the work."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode

from .adopt import narrow_answer, narrow_id
from .answers import file_of
from .course import Question
from .grade import Grade
from .results import History
from .sheets import Row, as_text, number
from .students import identify
from .text import spelling


@dataclass(eq=False)
class Slot:
    """One student's one question, and the rows that speak of it."""

    grade: Grade
    question: Question
    id: str
    current: list[Row] = field(default_factory=list)  # about the work as it is
    outdated: list[Row] = field(default_factory=list)  # marks for another version
    faults: list[str] = field(default_factory=list)

    def excerpts(self) -> set[str]:
        """What the column ``answer`` may say of this slot."""
        name = self.question.name
        narrow = " ".join(cell.source for cell in narrow_answer(self.grade, name))
        return {spelling(_excerpt(self.grade.to_read.get(name, []))), spelling(narrow)}


class Marking:
    """The rows of the sheet, each given to its slot."""

    def __init__(
        self, grades: list[Grade], questions: list[Question], rows: list[Row], history: History
    ) -> None:
        self.history = history
        self.rows = rows
        self.questions = {question.name: question for question in questions}
        self.students = _by_name(grades)
        # One question after another, which is the fairer order to mark in.
        self.slots = {
            (grade, question.name): Slot(grade, question, grade.answer_id(question))
            for question in questions
            for grade in grades
        }
        self.by_id: dict[str, Slot] = {}
        self.by_narrow_id: dict[str, Slot] = {}
        self._index(grades)
        self.excerpts = {slot: slot.excerpts() for slot in self.slots.values()}
        self.all_excerpts = set[str]().union(*self.excerpts.values()) - {""}
        self.unused: list[Row] = []
        for row in rows:
            self._place(row)

    def _index(self, grades: list[Grade]) -> None:
        """An id is made from a name, and a platform renames a student's file at each upload."""
        spellings = {row.student.lstrip("'") for row in self.rows}
        for grade in grades:
            names = {grade.student.label, *grade.entry_names}
            if grade.student.platform_id:
                theirs = re.compile(rf"_{grade.student.platform_id}(_|$)")
                names |= set(filter(theirs.search, spellings))
            for question in self.questions.values():
                slot = self.slots[grade, question.name]
                narrow = narrow_answer(grade, question.name)
                for name in names:
                    self.by_id[grade.answer_id(question, name)] = slot
                    self.by_narrow_id[narrow_id(name, question.name, narrow)] = slot

    def _student(self, row: Row) -> Grade | None:
        name = spelling(row.student)
        return self.students.get(name) or self.students.get(identify(name).label)

    def _place(self, row: Row) -> None:
        student = self._student(row)
        named = self.slots.get((student, row.question.lstrip("'"))) if student else None
        owner = self.by_id.get(row.id) or self.by_narrow_id.get(row.id)
        if owner and self._contradicts(row, owner):
            for concerned in {owner, named or owner}:
                concerned.faults.append(
                    f"row {row.number} of marks.csv contradicts itself: its id is for another "
                    "student, question or answer. If only some columns were sorted, undo that; "
                    "or delete the row to get a fresh one"
                )
        elif owner and (row.id in self.by_id or not row.mark):
            owner.current.append(row)
        elif not row.mark:
            return
        elif student and not row.id and _names_another_file(row, student):
            student.sheet_problems.append(
                f"row {row.number} of marks.csv is for a file that is not the notebook, "
                "and is not used"
            )
        elif owner:
            self._place_by_history(row, owner)
        elif named and not row.id:
            self._place_by_history(row, named)
        elif named:
            named.outdated.append(row)
        elif student and not row.id:
            student.is_in_doubt = True
            student.sheet_problems.append(
                f"row {row.number} of marks.csv names the question {row.question!r}, "
                f"which is not one of {', '.join(self.questions)}"
            )
        else:
            self.unused.append(row)

    def _place_by_history(self, row: Row, slot: Slot) -> None:
        """For a row with no id, or with one that covers only a part of the answer."""
        if self._given_for(row, slot) == slot.id:
            slot.current.append(row)
        else:
            slot.outdated.append(row)

    def _contradicts(self, row: Row, owner: Slot) -> bool:
        """Whether a row's other columns belong elsewhere. A spreadsheet may merely garble them."""
        if row.question in self.questions and row.question != owner.question.name:
            return True
        if spelling(row.answer) in self.all_excerpts - self.excerpts[owner]:
            return True
        student = self._student(row)
        if student:
            return student is not owner.grade
        return any(
            other.id not in ("", row.id)
            and other.question == row.question
            and self._student(other) is owner.grade
            for other in self.rows
        )

    def _given_for(self, row: Row, slot: Slot) -> str:
        """The version that a mark was given for: the last that the instructor could have seen."""
        name = spelling(row.student)
        names_a_file = not row.id and identify(name).label != name
        seen = self.history.seen.get(name if names_a_file else spelling(slot.grade.student.label))
        if slot.grade.work is None:
            version = slot.id
        else:
            version = (seen or {}).get(slot.question.name, slot.id if row.id else "")
        return self.history.given_for.setdefault(_signature(row), version)

    def apply(self) -> None:
        for slot in self.slots.values():
            _apply(slot, self.history)

    def remember(self) -> None:
        """Bring the history up to date, once the instructor can see this run's results."""
        signatures = {_signature(row) for row in self.rows}
        given_for = self.history.given_for
        self.history.given_for = {key: given_for[key] for key in given_for if key in signatures}
        seen: dict[str, dict[str, str]] = defaultdict(dict)
        for slot in self.slots.values():
            seen[spelling(slot.grade.student.label)][slot.question.name] = slot.id
        self.history.seen |= seen

    def rows_to_add(self) -> list[dict[str, str]]:
        """A row for each answer that awaits a person and has none."""
        return [
            {
                "question": slot.question.name,
                "student": as_text(slot.grade.student.label),
                "out_of": f"{slot.question.out_of:g}",
                "id": slot.id,
                "answer": as_text(_excerpt(slot.grade.to_read.get(slot.question.name, []))),
            }
            for slot in self.slots.values()
            if slot.outdated or slot.question.name in slot.grade.to_read
            if not slot.current and not slot.faults
        ]


def _by_name(grades: list[Grade]) -> dict[str, Grade]:
    """Each student by their label, and by their name or platform id where no other shares it."""
    short = defaultdict(list)
    for grade in grades:
        for name in {grade.student.name, grade.student.platform_id} - {""}:
            short[spelling(name)].append(grade)
    unique = {name: found[0] for name, found in short.items() if len(found) == 1}
    return unique | {spelling(grade.student.label): grade for grade in grades}


def _names_another_file(row: Row, grade: Grade) -> bool:
    """Whether the row is for one upload, such as a PDF, of a student who has a notebook."""
    name = spelling(row.student)
    if not grade.file or identify(name).label == name or spelling(grade.file).startswith(name):
        return False
    return any(spelling(file_of(cell)).startswith(name) for cell in grade.unread_files)


def _signature(row: Row) -> str:
    """What stays the same in a row, however the sheet is sorted or saved."""
    return f"{row.id or spelling(row.student)} {row.question} {number(row.mark)}"


def _excerpt(cells: list[NotebookNode]) -> str:
    words_first = sorted(cells, key=lambda cell: cell.cell_type != "markdown")
    return " ".join(cell.source for cell in words_first)[:3000]


def _apply(slot: Slot, history: History) -> None:
    grade = slot.grade
    name = slot.question.name
    marked = [row for row in slot.current if row.mark]
    # A row without an id was added by the instructor, and overrules the tests and the other rows.
    deciding = [row for row in marked if not row.id] or marked
    faults = list(slot.faults)
    if deciding:
        try:
            grade.marks[name] = _agreed_mark(deciding, slot.question.out_of)
            grade.comments[name] = deciding[-1].comment
            grade.sheet_problems += [
                f"{name}: row {deciding[-1].number} of marks.csv overrules row {row.number}"
                for row in marked
                if number(row.mark) != grade.marks[name]
            ]
        except ValueError as error:
            faults.append(str(error))
    elif slot.outdated:
        way_out = "mark the new row"
        if name in grade.marks:
            way_out += f", or clear the old mark to give {grade.marks[name]:g}"
        faults += [
            f"the work has changed since row {row.number} gave it {row.mark}; {way_out}"
            for row in slot.outdated
        ]
    elif name in grade.to_read and slot.id in history.zeros:
        grade.marks[name] = 0.0
        grade.sheet_problems.append(
            f"{name}: its earlier 0 stands, but a marker should read the work"
        )
    if faults:
        grade.marks.pop(name, None)
        grade.sheet_problems += [f"{name}: {fault}" for fault in faults]


def _agreed_mark(rows: list[Row], out_of: float) -> float:
    values = {row.value(out_of) for row in rows}
    if len(values) > 1:
        numbers = " and ".join(str(row.number) for row in rows)
        raise ValueError(f"rows {numbers} of marks.csv give different marks; clear all but one")
    return values.pop()
