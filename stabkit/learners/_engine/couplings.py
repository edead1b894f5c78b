"""The five ways to compare two runs of a learner, each at many pairs of samples and every test point at once."""

from typing import Any

import numpy as np

from stabkit._checks.arguments import one_of
from stabkit.learners._engine.tables import Table
from stabkit.learners.randomized import Learner, Randomized, Seeded

COMPARISONS = ("mean", "optimal", "shared", "independent", "pathwise")


def read_comparison(learner: Learner, comparison: Any, options: tuple[str, ...]) -> str | None:
    """Check ``comparison``. A deterministic learner needs none, because for it they all agree."""
    randomized = isinstance(learner, Randomized | Seeded)
    if randomized or comparison is not None:
        one_of(
            "For a randomized learner, say how the two runs are compared: comparison",
            comparison,
            options,
        )
    return comparison if randomized else None


def change(
    table: Table, s: np.ndarray, t: np.ndarray, comparison: str | None, power: int = 1
) -> np.ndarray:
    """How much the loss changes, raised to ``power``, between the samples numbered ``s`` and ``t``, at each point.

    The result is in units of ``1 / (table.unit**power * table.certain**2)``.
    """
    if comparison in (None, "mean"):
        return (
            abs(table.means.take(s, axis=0) - table.means.take(t, axis=0)) ** power * table.certain
        )
    if (
        comparison == "independent"
    ):  # output j of one run meets output k of the other with probability pⱼqₖ
        x, p, y, q = table.losses[s], table.masses[s], table.losses[t], table.masses[t]
        return np.asarray(
            sum(
                (p[..., [j]] * q * abs(x[..., [j]] - y) ** power).sum(-1)
                for j in range(table.width)
            )
        )
    mass, gap = on_one_seed(table, s, t, best=comparison == "optimal")
    if comparison == "pathwise":
        return gap.max(axis=-1) * table.certain**2
    return (mass * gap**power).sum(axis=-1) * table.certain


def on_one_seed(
    table: Table, s: np.ndarray, t: np.ndarray, best: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Cut the seeds into pieces on which neither run changes. Return each piece's mass and absolute loss change.

    With ``best``, each run first lines its outputs up by loss, which is the best coupling.
    """
    if isinstance(table.learner, Seeded) and not best:
        return table.masses[s], abs(table.losses[s] - table.losses[t])
    x, p, y, q = np.broadcast_arrays(
        table.losses[s], table.masses[s], table.losses[t], table.masses[t]
    )
    if best:
        p, q = np.take_along_axis(p, x.argsort(), -1), np.take_along_axis(q, y.argsort(), -1)
        x, y = np.sort(x), np.sort(y)
    cuts = np.concatenate([p.cumsum(axis=-1), q.cumsum(axis=-1)], axis=-1)
    mass = np.diff(np.sort(cuts), prepend=0)
    in_first = cuts.argsort() < table.width
    # On each piece, a run returns the output whose number is the count of its own cuts so far.
    j, k = (
        np.minimum(mine.cumsum(axis=-1) - mine, table.width - 1) for mine in (in_first, ~in_first)
    )
    gap = abs(np.take_along_axis(x, j, -1) - np.take_along_axis(y, k, -1))
    return mass, gap * (
        mass > (0 if table.exact else 1e-14)
    )  # in floats, a thinner piece is a rounding error
