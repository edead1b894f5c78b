"""The address of the repository, and the addresses that follow from it.

It is the environment variable ``BOOK_REPOSITORY``, as ``owner/name`` or a GitHub URL. If that is
not set, it is the checkout's GitHub remote. If it is empty, or there is no such remote, the book
has no link that would need it.
"""

import os
import re
import subprocess
from pathlib import Path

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
    raise ValueError(
        f"BOOK_REPOSITORY={setting!r} is not a repository on GitHub. "
        "Give owner/name or its URL, or leave it empty for a site without Binder links."
    )


def github_remote(checkout: Path) -> str:
    """Return ``owner/name`` of ``origin`` if that is on GitHub, or of the first remote that is."""
    if not (checkout / ".git").exists():  # git would answer for a repository further up
        return ""
    try:
        git = subprocess.run(["git", "remote", "-v"], cwd=checkout, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    found = dict(re.findall(rf"^(\S+)\t{GITHUB}{NAME} \(fetch\)", git.stdout, re.MULTILINE))
    return found.get("origin") or next(iter(found.values()), "")


def site_url(repository: str) -> str:
    """Where the site is: ``BOOK_SITE``, or else where GitHub Pages serves the repository."""
    if os.environ.get("BOOK_SITE"):
        return os.environ["BOOK_SITE"].rstrip("/") + "/"
    owner, name = repository.split("/")
    host = f"{owner}.github.io".lower()
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def binder_url(repository: str, branch: str, path: str = "") -> str:
    return f"https://mybinder.org/v2/gh/{repository}/{branch}?urlpath=lab/tree/{path}"


def fill_in_published(
    source: str, repository: str, branch: str = "HEAD", only_with: str = ""
) -> str:
    """Turn ``<!-- published: TEXT -->`` into TEXT if there is an address, or else into nothing.

    In TEXT, ``{repository}`` is the repository's URL. ``{site}`` or ``{binder}``, followed by a
    path, is that page of the site or that file in Binder. A TEXT without ``only_with`` is dropped.
    """

    def fill(comment: re.Match[str]) -> str:
        text = comment[1]
        if not repository or only_with not in text:
            return ""
        text = text.replace("{repository}", f"https://github.com/{repository}")
        text = text.replace("{site}", site_url(repository))
        return text.replace("{binder}", binder_url(repository, branch))

    return PUBLISHED.sub(fill, source)
