"""The address of the repository, and everything on the site that needs it.

The address is the environment variable ``BOOK_REPOSITORY``, as ``owner/name`` or a GitHub URL. If that is not set, it
is the checkout's GitHub remote. If it is empty, or there is no such remote, the site has no link that would need it.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

NAME = r"([A-Za-z0-9][A-Za-z0-9_-]*/[\w.-]+?)(?:\.git)?/?"
GITHUB = r"(?:(?:https?|ssh|git)://)?(?:[^@/]+@)?(?:www\.)?github\.com[:/]"
PUBLISHED = re.compile(r"<!-- published: (.*?) -->")


def find_repository(checkout: Path) -> str:
    """Return ``owner/name`` on GitHub, or an empty string if the book has no address."""
    setting = os.environ.get("BOOK_REPOSITORY")
    if setting is None:
        return github_remote(checkout)
    if not setting.strip():
        return ""
    if match := re.fullmatch(f"(?:{GITHUB})?{NAME}", setting.strip()):
        return match[1]
    raise ConfigError(
        f"BOOK_REPOSITORY={setting!r} is not a repository on GitHub. "
        "Give owner/name or its URL, or leave it empty for a site without Binder links."
    )


def github_remote(checkout: Path) -> str:
    """Return ``owner/name`` of the remote ``origin`` if that is on GitHub, or else of the first remote that is."""
    if not (checkout / ".git").exists():  # git would answer for a repository further up
        return ""
    try:
        listing = subprocess.run(
            ["git", "remote", "-v"], cwd=checkout, capture_output=True, text=True
        ).stdout
    except FileNotFoundError:
        return ""
    found = dict(re.findall(rf"^(\S+)\t{GITHUB}{NAME} \(fetch\)", listing, re.MULTILINE))
    return found.get("origin") or next(iter(found.values()), "")


def binder_url(config: Config, path: str = "") -> str:
    branch = config.html_theme_options["repository_branch"]
    return f"https://mybinder.org/v2/gh/{config.book_repository}/{branch}?urlpath=lab/tree/{path}"


def set_repository(app: Sphinx, config: Config) -> None:
    config.book_repository = find_repository(app.srcdir)


def fill_in_published(app: Sphinx, docname: str, source: list[str]) -> None:
    """Turn ``<!-- published: TEXT -->`` into TEXT if there is an address, and into nothing otherwise.

    In TEXT, ``{repository}`` is the repository's URL, and ``{binder}`` followed by a path opens that file in Binder.
    """
    config = app.config

    def fill(match: re.Match[str]) -> str:
        text = match[1].replace("{repository}", f"https://github.com/{config.book_repository}")
        return text.replace("{binder}", binder_url(config)) if config.book_repository else ""

    source[0] = PUBLISHED.sub(fill, source[0])


def add_links(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Give templates/page-buttons.html the addresses that exist for this page."""
    if app.config.book_repository:
        context["github_url_of_book"] = f"https://github.com/{app.config.book_repository}"
        context["binder_url"] = binder_url(app.config, f"{page}.ipynb")


def setup(app: Sphinx) -> None:
    app.add_config_value("book_repository", "", "env")
    app.connect("config-inited", set_repository)
    app.connect("source-read", fill_in_published)
    app.connect("html-page-context", add_links)
