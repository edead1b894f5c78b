"""The stability of a deterministic learner (chapter 1), and its generalization gap (chapter 9).

A learner is a function from a sample, which is a tuple of observations, to a hypothesis h.
``loss(h, z)`` is the loss of h at the observation z. Indices count from 0.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import sqrt
from typing import Any

from .probability import Distribution, Number, Observation, Sample, draws, support

Hypothesis = Any
Learner = Callable[[Sample], Hypothesis]
Loss = Callable[[Hypothesis, Observation], Number]
Space = Sequence[Observation]


def replace(sample: Sample, i: int, new: Observation) -> Sample:
    """S⁽ⁱ⁾: the sample with ``new`` in place of observation i."""
    return (*sample[:i], new, *sample[i + 1 :])


def remove(sample: Sample, i: int) -> Sample:
    """The sample without observation i."""
    return (*sample[:i], *sample[i + 1 :])


def neighbours(space: Space, n: int) -> Iterator[tuple[Sample, Sample]]:
    """Every pair of samples of size n that differ in at most one observation.

    A sample is its own neighbour, and comes with itself n times: once for each index.
    """
    for sample in product(space, repeat=n):
        for i in range(n):
            for new in space:
                yield sample, replace(sample, i, new)


def change(learner: Learner, loss: Loss, sample: Sample, other: Sample, z: Observation) -> Number:
    """How far the loss at z moves when the learner is given the other sample."""
    return abs(loss(learner(sample), z) - loss(learner(other), z))


def witness(
    learner: Learner, loss: Loss, space: Space, n: int
) -> tuple[Sample, Sample, Observation]:
    """Two neighbours and a test point at which the loss moves the most."""
    cases = [(sample, neighbour, z) for sample, neighbour in neighbours(space, n) for z in space]
    return max(cases, key=lambda case: change(learner, loss, *case))


def beta(learner: Learner, loss: Loss, space: Space, n: int) -> Number:
    """Uniform stability β: the largest change in loss, over all neighbours and test points."""
    sample, neighbour, z = witness(learner, loss, space, n)
    return change(learner, loss, sample, neighbour, z)


def expected_change(
    learner: Learner, loss: Loss, P: Distribution, n: int, i: int, power: int = 1
) -> Number:
    """E|D| at index i, or E[D²] if ``power`` is 2, where D = loss(A(S), Z) − loss(A(S⁽ⁱ⁾), Z).

    The sample S, the replacement Z′ and the test point Z are independent draws from P.
    """
    total = 0
    for sample, sample_chance in draws(P, n):
        for (new, z), pair_chance in draws(P, 2):
            abs_D = change(learner, loss, sample, replace(sample, i, new), z)
            total += sample_chance * pair_chance * abs_D**power
    return total


def eta1(learner: Learner, loss: Loss, P: Distribution, n: int) -> Number:
    """Hypothesis stability η₁: the largest E|D| over the replaced index."""
    return max(expected_change(learner, loss, P, n, i) for i in range(n))


def eta2(learner: Learner, loss: Loss, P: Distribution, n: int) -> float:
    """Squared-difference hypothesis stability η₂: the largest √E[D²] over the replaced index."""
    return sqrt(max(expected_change(learner, loss, P, n, i, power=2) for i in range(n)))


def pointwise_change(
    learner: Learner, loss: Loss, P: Distribution, n: int, i: int, power: int = 1
) -> Number:
    """As ``expected_change``, but tested at Zᵢ, the observation that is replaced.

    Its largest value over i is the pointwise hypothesis stability η_pt.
    """
    total = 0
    for sample, sample_chance in draws(P, n):
        for new, new_chance in support(P).items():
            abs_D = change(learner, loss, sample, replace(sample, i, new), sample[i])
            total += sample_chance * new_chance * abs_D**power
    return total


def removal_change(
    learner: Learner, loss: Loss, P: Distribution, n: int, i: int, power: int = 1
) -> Number:
    """As ``expected_change``, but observation i is removed and nothing takes its place.

    Its largest value over i is the remove-one hypothesis stability η_rm.
    """
    total = 0
    for sample, sample_chance in draws(P, n):
        for z, z_chance in support(P).items():
            abs_D = change(learner, loss, sample, remove(sample, i), z)
            total += sample_chance * z_chance * abs_D**power
    return total


def true_risk(loss: Loss, h: Hypothesis, P: Distribution) -> Number:
    """The expected loss of h at a fresh observation."""
    return sum(mass * loss(h, z) for z, mass in support(P).items())


def training_risk(loss: Loss, h: Hypothesis, sample: Sample) -> Number:
    """The mean loss of h on the sample."""
    return sum(loss(h, z) for z in sample) * Fraction(1, len(sample))


def gap(learner: Learner, loss: Loss, P: Distribution, n: int) -> Number:
    """The expected generalization gap: true risk minus training risk, averaged over samples."""
    total = 0
    for sample, chance in draws(P, n):
        h = learner(sample)
        total += chance * (true_risk(loss, h, P) - training_risk(loss, h, sample))
    return total
