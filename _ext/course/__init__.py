"""The Sphinx extension that turns the pages in chapters/ into a site and a printed book."""

import sys

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

PARTS = ("boxes", "notebooks", "playground", "printing", "repository", "search", "text")


def setup(app: Sphinx) -> ExtensionMetadata:
    sys.path.insert(0, str(app.srcdir))  # some parts share code with tools/
    for part in PARTS:
        app.setup_extension(f"{__name__}.{part}")
    return {"parallel_read_safe": True}
