"""CSV files that survive a spreadsheet, and the sheet in which the instructor enters marks."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from .course import Refusal

COLUMNS = ["question", "student", "mark", "out_of", "comment", "id", "answer"]
NEEDED = {"question", "student", "mark", "id"}
# What a spreadsheet would read as a formula, a number, a date or a truth value. A short whole number is safe.
MISREAD = re.compile(
    r"(?![1-9][0-9]{0,10}$)(?:[\W\d]|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?\d+$)",
    re.IGNORECASE,
)


def as_text(value: str) -> str:
    """``value`` on one line, behind an apostrophe if a spreadsheet would not keep it as text."""
    line = " ".join(value.split())
    return f"'{line}" if MISREAD.match(line) else line


def _csv(rows: list[list[str]], delimiter: str = ",") -> str:
    # All in quotes, so that a spreadsheet that splits at semicolons cannot find a formula inside a field.
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def write_csv(path: Path, rows: list[list[str]]) -> None:
    """Excel needs the byte-order mark to read accents."""
    path.write_text(_csv(rows), encoding="utf-8-sig", newline="")


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts, the header being row 1
    question: str
    student: str
    mark: str
    comment: str
    id: str

    def is_for(self, student: str, question: str) -> bool:
        return self.question == question and self.student.lstrip("'") == as_text(student).lstrip(
            "'"
        )

    def value(self, out_of: float) -> float:
        if (
            re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", self.mark)
            and (mark := float(self.mark.replace(",", "."))) <= out_of
        ):
            return mark
        raise ValueError(
            f"row {self.number} of marks.csv has the mark {self.mark!r}; enter 0 to {out_of:g}"
        )


class MarkSheet:
    """marks.csv. It is the instructor's file: we add rows at its end, in its own dialect, and change nothing else."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text, self.encoding = _decode(path.read_bytes() if path.exists() else b"")
        self.columns, self.delimiter, self.rows = COLUMNS, ",", list[Row]()
        if not self.text:
            return
        self.delimiter = max(",;\t", key=self.text.splitlines()[0].count)
        reader = csv.reader(
            io.StringIO(self.text, newline=""), delimiter=self.delimiter, strict=True
        )
        try:
            header, *records = reader
        except csv.Error as error:
            raise Refusal(
                f"{path}, line {reader.line_num}: {error}. Mend the quotes, or save it as CSV."
            ) from error
        self.columns = [name.strip().lower() for name in header]
        if absent := NEEDED - set(self.columns):
            raise Refusal(
                f"{path} has no column {', '.join(sorted(absent))}. "
                f"Save it as CSV, with a first row that names {', '.join(COLUMNS)}."
            )
        for number, record in enumerate(records, 2):
            if any(record[len(header) :]):
                raise Refusal(
                    f"{path}, row {number} has too many fields. Put quotes around any that holds a comma."
                )
            fields = dict(zip(self.columns, record))
            names = ["question", "student", "mark", "comment", "id"]
            self.rows.append(Row(number, *(fields.get(name, "").strip() for name in names)))

    def extend(self, wanted: list[dict[str, str]]) -> None:
        """Add the rows whose id is not there yet."""
        known = {row.id for row in self.rows}
        rows = [
            [row.get(column, "") for column in self.columns]
            for row in wanted
            if row["id"] not in known
        ]
        if not self.text:
            write_csv(self.path, [COLUMNS, *rows])
        elif rows:
            text = ("" if self.text.endswith(("\n", "\r")) else "\r\n") + _csv(rows, self.delimiter)
            with self.path.open("ab") as file:
                file.write(text.encode(self.encoding, "replace"))


def _decode(content: bytes) -> tuple[str, str]:
    for mark, encoding in (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"):
        if content.startswith(mark):
            return content[2:].decode(encoding, "replace"), encoding
    try:
        return content.decode("utf-8-sig"), "utf-8"
    except UnicodeDecodeError:  # Excel's plain "CSV"
        return content.decode("cp1252", "replace"), "cp1252"
