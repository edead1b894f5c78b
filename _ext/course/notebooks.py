"""How the chapters are executed, and what of a notebook stays off the page."""

import os
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

GUARD = re.compile(r"<!--\s*(?:check|given):.*?-->", re.DOTALL)


class DropGuards(SphinxTransform):
    """Remove the ``check:`` and ``given:`` comments, which only the test of the numbers reads."""

    default_priority = 400

    def apply(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(nodes.raw)):
            if GUARD.search(node.astext()):
                rest = GUARD.sub("", node.astext())
                node.parent.replace(
                    node, [nodes.raw("", rest, format="html")] if rest.strip() else []
                )


def depend_on_library(app: Sphinx, doctree: nodes.document) -> None:
    """Have a notebook executed again when the library changes."""
    if app.env.doc2path(app.env.docname).endswith(".ipynb"):
        for pattern in ("stabkit/**/*.py", "stabkit/**/*.js"):
            for file in app.srcdir.glob(pattern):
                app.env.note_dependency(str(file))


def drop_widget_state(app: Sphinx, doctree: nodes.document) -> None:
    """Keep the state of the live widgets, which only a kernel can use, out of the page."""
    getattr(app.env, "nb_metadata", {}).get(app.env.docname, {}).pop("js_files", None)


def setup(app: Sphinx) -> None:
    os.environ["TQDM_DISABLE"] = "1"  # the kernels inherit it, and so draw no progress bars
    app.add_transform(DropGuards)
    app.connect("doctree-read", depend_on_library)
    app.connect("doctree-read", drop_widget_state)
