"""The two places where a reader opens a notebook. They differ in their boxes and their links."""

import re
import textwrap

from tools.address import site_url
from tools.reader.book import Box, Target

# jupyterlab-myst colours a box by its kind of admonition.
COLOURS = {"definition": "tip", "exercise": "seealso", "solution": "seealso", "warning": "warning"}


class Lab:
    """Binder and `make lab`: all the notebooks in one folder, drawn by jupyterlab-myst."""

    hides_folded_cells = False
    front_matter = "---\nnumbering:\n  equation: false\n---\n\n"  # or it numbers every formula

    def box(self, box: Box, body: str) -> str:
        inner_fences = re.findall(r"^:{3,}", body, re.MULTILINE)
        fence = max(inner_fences, default="::") + ":"
        classes = COLOURS.get(box.kind, "note") + (" dropdown" if box.folded else "")
        options = f":class: {classes}\n:icon: false"
        return f"{fence}{{admonition}} {box.title}\n{options}\n\n{body}\n{fence}"

    def address(self, target: Target, page: str) -> str:
        return f"{target.page}.ipynb#cell-id={target.cell}"

    def file_address(self, path: str) -> str:
        return path


class Download:
    """One notebook on its own, in any Jupyter: plain Markdown, with links to the site.

    A book that has no address cannot link to its site, and leaves the words unlinked.
    """

    hides_folded_cells = True
    front_matter = ""

    def __init__(self, repository: str) -> None:
        self.site = site_url(repository) if repository else ""

    def box(self, box: Box, body: str) -> str:
        if box.folded and box.nested:
            return f"<details><summary>{box.title}</summary>\n\n{body}\n\n</details>"
        if box.folded:  # its cell is hidden, and shows only its first line
            return f"{box.title}\n\n{body}"
        # Jupyter would take the quotation marks of a formula's later lines for part of it.
        body = re.sub(r"\$\$?[^$]+\$\$?", lambda formula: " ".join(formula[0].split()), body)
        return textwrap.indent(f"**{box.title}**\n\n{body}", "> ", lambda line: True)

    def address(self, target: Target, page: str) -> str:
        if target.page == page:
            return f"{page}.ipynb#cell-id={target.cell}"
        return self.site and f"{self.site}chapters/{target.page}.html#{target.anchor}".rstrip("#")

    def file_address(self, path: str) -> str:
        return ""


Edition = Lab | Download
