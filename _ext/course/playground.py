"""Puts the playground on its page."""

from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    pass
