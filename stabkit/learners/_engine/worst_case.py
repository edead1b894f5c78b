"""β and its witness: the largest change over all neighbours and test points."""

import itertools
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from stabkit.definitions.randomized import Seed
from stabkit.learners._engine.comparisons import change, pairs, pathwise, shared_pieces
from stabkit.learners._engine.tables import LossTable
from stabkit.learners.randomized import Seeded
from stabkit.learners.results import Witness


@dataclass(frozen=True, kw_only=True)
class Place:
    """A witness by numbers: one rest, filled at ``index`` with the points a and b, tested at z."""

    index: int = 0
    rest: int = 0
    a: int = 0
    b: int = 0
    z: int = 0


def largest_change(table: LossTable) -> tuple[Fraction, Witness]:
    """β, and the first place at which it is reached."""
    largest = 0
    place = Place()
    for block in table.problem.samples.blocks(table.outputs):
        for a, others, s, t in pairs(table, block):
            changes = change(table, s, t)
            rest, b, z = map(int, np.unravel_index(changes.argmax(), changes.shape))
            if changes.item(rest, b, z) > largest:
                largest = changes.item(rest, b, z)
                place = Place(
                    index=block.index, rest=block.rests.start + rest, a=a, b=others.start + b, z=z
                )
    beta = Fraction(largest) / table.change_denominator()
    return beta, _witness(table, place)


def _witness(table: LossTable, place: Place) -> Witness:
    samples = table.problem.samples
    rest = next(itertools.islice(samples.of_size(samples.n - 1), place.rest, None))
    before = rest[: place.index]
    after = rest[place.index :]
    return Witness(
        sample=(*before, samples.points[place.a], *after),
        neighbor=(*before, samples.points[place.b], *after),
        index=place.index,
        point=samples.points[place.z],
        seed=_worst_seed(table, place) if table.problem.comparison.change is pathwise else None,
    )


def _worst_seed(table: LossTable, place: Place) -> Seed:
    """A seed from the piece on which the loss changes most. Only ``pathwise`` singles one out."""
    s, t = table.problem.samples.filled(place.index)[place.rest, [place.a, place.b]]
    pieces = shared_pieces(table, s, t)
    worst = pieces.changes[place.z].argmax()
    learner = table.problem.learner
    if isinstance(learner, Seeded):
        return learner.seeds.outcomes[worst]
    start = pieces.masses[place.z, :worst].sum()
    end = pieces.masses[place.z, : worst + 1].sum()
    return float((start + end) / (2 * table.mass_denominator))
