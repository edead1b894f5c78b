"""List what has no tie, for an author to read through: ``python -m tools.prose NOTEBOOK``."""

import sys

import nbformat

from . import untied

for path in sys.argv[1:]:
    for position, cell in enumerate(nbformat.read(path, as_version=4).cells, start=1):
        required = untied.results(cell.source, cell.cell_type)
        for span in sorted({*required, *untied.candidates(cell.source, cell.cell_type)}):
            flag = "!" if span in required else " "
            print(f"{flag} cell {position}: {untied.in_context(cell.source, span)}")
