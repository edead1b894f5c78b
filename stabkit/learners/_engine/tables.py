"""Fit a learner once on every sample of a finite space, and keep all its losses in one table."""

import math
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import numpy as np

from stabkit._checks.returns import score
from stabkit._display import progress
from stabkit.definitions.learners import Hypothesis
from stabkit.definitions.probability import Sample
from stabkit.distributions import Finite
from stabkit.learners._engine.columns import Column, Scaled
from stabkit.learners._engine.problems import Problem
from stabkit.learners._engine.spot_checks import check_after_fitting, check_before_fitting
from stabkit.learners.randomized import Seeded

INT64_ROOM = 2**62  # NumPy's whole numbers are fast, but overflow at twice this


@dataclass(frozen=True, kw_only=True)
class LossTable:
    """All that a learner does. If ``exact``, the arrays hold whole numbers, and otherwise floats.

    ``losses[s, z, j] / loss_denominator`` is the loss at point z of the j-th output on sample s.
    That output has probability ``masses[s, 0, j] / mass_denominator``, and ``means[s, z]`` over
    both denominators is the expected loss. A sample with fewer outputs than others is padded with
    outputs of mass zero. If the problem removes observations, the rests follow the samples, in
    their own order.
    """

    problem: Problem
    losses: np.ndarray
    masses: np.ndarray
    means: np.ndarray
    loss_denominator: Fraction
    mass_denominator: int
    exact: bool

    @property
    def outputs(self) -> int:
        """The largest number of outputs on one sample."""
        return self.losses.shape[-1]

    def change_denominator(self, power: int = 1) -> Fraction:
        """What a comparison's result is over: the losses' to that power, and each run's masses'."""
        return self.loss_denominator**power * self.mass_denominator**2


class Fits:
    """The losses, the probabilities and the number of outputs of every fit, in the order made."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.losses = Column(problem.bound)
        self.masses = Column(1)
        self.sizes = array("i")

    def add(self, sample: Sample) -> None:
        """Fit one sample, in the way that says why if it fails."""
        problem = self.problem
        size = 0
        for h, mass in problem.outputs(sample):
            size += 1
            self.masses.append(mass)
            for z in problem.samples.points:
                self.losses.append(score(problem.loss, h, z, problem.bound))
        self.sizes.append(size)

    def add_deterministic(
        self, learner: Callable[[Sample], Hypothesis], samples: Iterable[Sample]
    ) -> None:
        """As ``add`` on each sample. The loop runs millions of times, so it calls no more."""
        loss = self.problem.loss
        points = self.problem.samples.points
        entries = self.losses.entries
        codes = self.losses.codes
        for sample in samples:
            try:
                h = learner(sample)
                for z in points:
                    entries.append(codes[loss(h, z)])
            except Exception:  # a mistake to explain, or a loss to take out of an array
                del entries[len(entries) - len(entries) % len(points) :]
                self.add(sample)
        count = len(entries) // len(points)
        self.masses.entries = array("i", [self.masses.codes[1]]) * count
        self.sizes = array("i", [1]) * count


def tabulate(problem: Problem, P: Finite | None = None) -> LossTable:
    """Make the table, unless it is too large, or too large to average over ``P``."""
    learner = problem.learner
    denominator = math.lcm(*(mass.denominator for mass in P.masses)) if P else 1
    outputs = len(learner.seeds.outcomes) if isinstance(learner, Seeded) else 1
    problem.refuse_if_large(outputs, mass_bits=math.log2(denominator))
    check_before_fitting(problem)

    table = _arrange(_fit_every_sample(problem))
    check_after_fitting(problem, table.means[: problem.samples.count(problem.samples.n)])
    return table


def _fit_every_sample(problem: Problem) -> Fits:
    count = sum(problem.samples.count(size) for size in problem.sizes)
    samples = chain.from_iterable(problem.samples.of_size(size) for size in problem.sizes)
    with_progress = progress(samples, count, "Fitting samples")
    fits = Fits(problem)
    if callable(problem.learner):
        fits.add_deterministic(problem.learner, with_progress)
    else:
        for sample in with_progress:
            fits.add(sample)
    return fits


def _arrange(fits: Fits) -> LossTable:
    """Lay the fits out as arrays, in the fastest kind of number that rounds nothing."""
    losses, masses, dtype = _choose_numbers(fits)
    m = fits.problem.samples.m
    sizes = np.asarray(fits.sizes)
    width = int(sizes.max())
    is_output = np.arange(width) < sizes[:, None]  # the other places are padding

    loss_table: np.ndarray = np.zeros((len(sizes), m, width), dtype)
    loss_table.swapaxes(1, 2)[is_output] = fits.losses.spelled_out(losses, dtype).reshape(-1, m)
    mass_table: np.ndarray = np.zeros((len(sizes), 1, width), dtype)
    mass_table[:, 0][is_output] = fits.masses.spelled_out(masses, dtype)
    return LossTable(
        problem=fits.problem,
        losses=loss_table,
        masses=mass_table,
        means=(loss_table * mass_table).sum(axis=-1),
        loss_denominator=losses.denominator,
        mass_denominator=int(masses.denominator),
        exact=dtype is not float,
    )


def _choose_numbers(fits: Fits) -> tuple[Scaled, Scaled, type]:
    """The distinct losses and probabilities, and the type of number in which to hold them."""
    table_size = len(fits.sizes) * fits.problem.samples.m * max(fits.sizes)
    losses = fits.losses.as_whole_numbers(table_size)
    masses = fits.masses.as_whole_numbers(table_size)
    if losses is None or masses is None:
        probabilities = np.array(list(fits.masses.codes), float)
        return fits.losses.as_floats(), Scaled(parts=probabilities, denominator=Fraction(1)), float
    largest_loss = max(1, int(np.abs(losses.parts).max()))
    largest_square = (largest_loss * masses.denominator) ** 2
    return losses, masses, np.int64 if largest_square < INT64_ROOM else object
