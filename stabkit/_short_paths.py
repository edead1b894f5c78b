"""Lets ``from stabkit.lloyd import kmeans`` stand for ``stabkit.clusterings.lloyd``, and so on.

Assignments are written against these five paths, so they stay.
"""

import sys
from importlib import import_module

FULL_PATHS = {
    "stability": "stabkit.learners.stability",
    "distances": "stabkit.clusterings.distances",
    "lloyd": "stabkit.clusterings.lloyd",
    "optima": "stabkit.clusterings.optima",
    "choice": "stabkit.estimates.choice",
}


def install() -> None:
    """Make each short path an import path, and an attribute of the package."""
    for short, full in FULL_PATHS.items():
        module = import_module(full)
        sys.modules[f"stabkit.{short}"] = module
        setattr(sys.modules["stabkit"], short, module)
