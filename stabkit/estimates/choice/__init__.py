"""Choosing the number of clusters by stability (chapter 11).

Start at ``choose``. It selects the ``rows``, gathers the ``evidence`` by taking ``measurements``
and holding them to the ``rule``, writes the ``notes`` and returns the ``results``.
"""

from stabkit.estimates.choice.choose import choose_k
from stabkit.estimates.choice.results import Choice, Evidence
from stabkit.estimates.choice.rule import MAX_RATIO, MAX_VALLEY, MIN_JACCARD

__all__ = ["choose_k", "Choice", "Evidence", "MAX_RATIO", "MIN_JACCARD", "MAX_VALLEY"]
