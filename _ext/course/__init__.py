"""The Sphinx extension that turns the chapters, which are written for JupyterLab, into a site and a printed book."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in ("boxes", "notebooks", "playground", "printing", "repository", "text"):
        app.setup_extension(f"{__name__}.{part}")
    return {"parallel_read_safe": True}
