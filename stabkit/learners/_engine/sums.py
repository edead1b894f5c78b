"""The averages: E|D|, E[D²] and the two risks.

A sample is a rest and one more observation, drawn independently. So the definitions' sum over
samples is a sum over the rests and the points, each with its own probability.
"""

from fractions import Fraction

import numpy as np

from stabkit.distributions import Finite
from stabkit.learners._engine.comparisons import change, pairs
from stabkit.learners._engine.samples import Block
from stabkit.learners._engine.tables import LossTable
from stabkit.learners._engine.weights import Weights, weigh


def expected_changes(table: LossTable, P: Finite) -> tuple[list[Fraction], list[Fraction]]:
    """E|D| and E[D²], at each index that has to be tried."""
    samples = table.problem.samples
    points, rests = weigh(table, P)
    variant = VARIANTS[table.problem.variant]
    totals = {power: [Fraction(0) for _ in samples.indices] for power in (1, 2)}
    for block in samples.blocks(table.outputs):
        for power in (1, 2):
            share = variant(table, block, points, rests, power)
            totals[power][block.index] += share / table.change_denominator(power)
    return totals[1], totals[2]


def _replace(
    table: LossTable, block: Block, points: Weights, rests: Weights, power: int
) -> Fraction:
    """The block's share of the expectation over the rest, Zᵢ = a, Z′ = b and the test point Z."""
    total = Fraction(0)
    for a, others, s, t in pairs(table, block):
        over_z = points.sum(change(table, s, t, power))
        b = np.arange(table.problem.samples.m)[others]
        orders = np.where(b == a, 1, 2)  # the pair (a, b) stands for (b, a) too
        over_b = points.sum(over_z * orders, others)
        total += Fraction(points.parts.item(a)) * rests.expectation(over_b, block.rests)
    return total / points.total**3


def _pointwise(
    table: LossTable, block: Block, points: Weights, rests: Weights, power: int
) -> Fraction:
    """The same with the test at Zᵢ. That is a for the pair (a, b), and b for the pair (b, a)."""
    total = Fraction(0)
    for a, others, s, t in pairs(table, block):
        changes = change(table, s, t, power)
        b = np.arange(table.problem.samples.m)[others]
        at_a = changes[:, :, a]
        at_b = changes[:, np.arange(len(b)), b]
        over_b = points.sum(at_a + at_b * (b != a), others)
        total += Fraction(points.parts.item(a)) * rests.expectation(over_b, block.rests)
    return total / points.total**2


def _remove(
    table: LossTable, block: Block, points: Weights, rests: Weights, power: int
) -> Fraction:
    """The block's share when the sample, with Zᵢ = a, is compared with its rest alone."""
    samples = table.problem.samples
    first_rest = samples.count(samples.n) + block.rests.start
    rest_alone = first_rest + np.arange(len(block.filled))[:, None]
    over_z = points.sum(change(table, block.filled, rest_alone, power))
    over_a = points.sum(over_z)
    return rests.expectation(over_a, block.rests) / points.total**2


VARIANTS = {"replace": _replace, "pointwise": _pointwise, "remove": _remove}


def expected_risks(table: LossTable, P: Finite) -> tuple[Fraction, Fraction]:
    """The expected true risk and the expected training risk."""
    samples = table.problem.samples
    points, rests = weigh(table, P)
    denominator = table.loss_denominator * table.mass_denominator

    true_risks = points.sum(table.means)
    true_risk = rests.expectation(points.sum(true_risks[samples.filled(0)])) / points.total**2

    training_risk = Fraction(0)
    for i in samples.indices:
        at_own_point = table.means[samples.filled(i), np.arange(samples.m)]
        training_risk += rests.expectation(points.sum(at_own_point)) / points.total
    return true_risk / denominator, training_risk / (denominator * len(samples.indices))
