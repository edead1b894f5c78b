"""Tie what a chapter's text states to what the chapter computes. The manual is docs/checking.md.

``text`` finds the prose of a cell, and ``numerals``, ``words`` and ``formulas`` read what it
states. ``ties`` reads the comments, ``evaluation`` answers them in the notebook's kernel, and
``comparison`` sets the two side by side. ``untied`` looks for results that have no tie, and
``misprints`` tests each tie by falsifying its result.
"""

from .comparison import audit
from .evaluation import Values, evaluate
from .text import BOX
from .ties import expressions

__all__ = ["BOX", "Values", "audit", "evaluate", "expressions"]
