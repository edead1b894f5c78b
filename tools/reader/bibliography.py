"""Citations by author and year, and the list that they lead to."""

from dataclasses import dataclass
from pathlib import Path

from pybtex.backends.markdown import Backend
from pybtex.database import Person, parse_file
from pybtex.style.formatting.plain import Style


@dataclass(frozen=True, kw_only=True)
class Work:
    authors: str  # as a citation names them
    year: str
    entry: str  # in Markdown, for the bibliography


def read_works(path: Path) -> dict[str, Work]:
    """The works of a BibTeX file by their keys, in the order of the site's bibliography."""
    database = parse_file(path, encoding="utf-8")
    works = {}
    for formatted in Style().format_bibliography(database):
        entry = database.entries[formatted.key]
        works[formatted.key] = Work(
            authors=_authors(entry.persons.get("author") or entry.persons["editor"]),
            year=entry.fields["year"],
            entry=" ".join(formatted.text.render(Backend()).split()),
        )
    return works


def _authors(people: list[Person]) -> str:
    names = [_surname(person) for person in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def _surname(person: Person) -> str:
    words = person.rich_prelast_names + person.rich_last_names
    return " ".join(map(str, words))
