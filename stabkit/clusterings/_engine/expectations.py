"""The expected distance between two independent draws from a law of clusterings."""

import math
from itertools import combinations

import numpy as np

from stabkit._checks.labels import Distance, measure
from stabkit._display import progress
from stabkit.clusterings._engine.laws import Law
from stabkit.clusterings.distances import hamming_distance


def expected_distance(law: Law, masses: np.ndarray, distance: Distance) -> float:
    if distance is hamming_distance:
        return _by_pairs_of_atoms(law, masses)
    return _by_pairs_of_outputs(law, masses, distance)


def _by_pairs_of_atoms(law: Law, masses: np.ndarray) -> float:
    """Two atoms are together in exactly one of two draws with chance 2 Pr(together) Pr(apart)."""
    together = sum(chance * np.equal.outer(labels, labels) for labels, chance in law.items())
    apart = sum(chance * np.not_equal.outer(labels, labels) for labels, chance in law.items())
    return float(2 * masses @ (together * apart) @ masses)


def _by_pairs_of_outputs(law: Law, masses: np.ndarray, distance: Distance) -> float:
    """A distance is symmetric and is 0 between equal outputs, so each pair is measured once."""
    total = 0.0
    for a, b in progress(combinations(law, 2), math.comb(len(law), 2), "Comparing outputs"):
        total += 2 * law[a] * law[b] * measure(distance, np.array(a), np.array(b), masses)
    return total
