"""What should be known before a choice of k is relied on."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from stabkit.estimates.choice.results import Evidence

#: Columns whose standard deviations differ by more than this factor may be in different units.
SCALES_APART = 10


def on_evidence(evidence: dict[int, Evidence], chosen: int) -> Iterator[str]:
    """Notes on the other values of k, and on the tests."""
    others = [k for k in evidence if k < chosen and not evidence[k].failed]
    if others:
        yield (
            f"Also well supported: k = {_listed(others)}. "
            "There is structure at several scales, as with nested clusters."
        )
    unseparated = [k for k in evidence if k > chosen and evidence[k].failed == ("valley",)]
    if unseparated:
        yield (
            f"Stable but not separated: k = {_listed(unseparated)}. "
            "These may be groups that overlap, or slices of one group."
        )
    if chosen == max(evidence):
        yield f"{chosen} is the largest k that was tried. Try larger ks too."
    if chosen > 1 and math.isnan(evidence[chosen].valley):
        yield (
            "The clusters wrap around one another, so the valley test does not apply. Look at them."
        )


def on_scales(points: np.ndarray, columns: list[object]) -> Iterator[str]:
    """A note if one column drowns out another."""
    spreads = (points - points[0]).std(axis=0)
    widest = spreads.argmax()
    narrowest = np.where(spreads > 0, spreads, np.inf).argmin()
    if spreads[widest] > SCALES_APART * spreads[narrowest]:
        yield (
            f"Column {columns[widest]} has {spreads[widest] / spreads[narrowest]:,.0f} times the "
            f"scale of column {columns[narrowest]}. If their units differ, standardize."
        )


def _listed(things: Iterable[object]) -> str:
    return ", ".join(str(thing) for thing in things)
