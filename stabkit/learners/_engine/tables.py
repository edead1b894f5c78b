"""Fit a learner once on every sample of a finite space, and keep all its losses in one table."""

import math
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from stabkit._display import progress
from stabkit.definitions.learners import Hypothesis
from stabkit.definitions.probability import Sample
from stabkit.distributions import Finite
from stabkit.learners._engine.columns import Column, Scaled
from stabkit.learners._engine.problems import Problem
from stabkit.learners._engine.spot_checks import behaviour, spot_check
from stabkit.learners.randomized import Seeded
from stabkit.losses import zero_one

INT64_ROOM = 2**62  # NumPy's whole numbers are fast, but overflow at twice this


@dataclass(frozen=True, kw_only=True)
class Table:
    """All that a learner does. If ``exact``, the arrays hold whole numbers, and otherwise floats.

    ``losses[s, z, j] / unit`` is the loss at point z of the j-th output on sample s. That output
    has probability ``masses[s, 0, j] / certain``, and ``means[s, z] / (unit * certain)`` is the
    expected loss. A sample with fewer outputs than others is padded with outputs of mass zero.
    """

    problem: Problem
    losses: np.ndarray
    masses: np.ndarray
    means: np.ndarray
    unit: int
    certain: int
    exact: bool

    @property
    def outputs(self) -> int:
        """The largest number of outputs on one sample."""
        return self.losses.shape[-1]


class Fits:
    """The losses, the probabilities and the number of outputs of every fit, in the order made."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.losses = Column(problem.bound)
        self.masses = Column(1)
        self.sizes = array("i")

    def add_deterministic(
        self, learner: Callable[[Sample], Hypothesis], samples: Iterable[Sample]
    ) -> None:
        """Fit a plain function. The loop runs millions of times, so it calls nothing of ours."""
        loss = self.problem.loss
        points = self.problem.samples.points
        entries = self.losses.entries
        codes = self.losses.codes
        for sample in samples:
            try:
                h = learner(sample)
                for z in points:
                    entries.append(codes[loss(h, z)])
            except Exception:
                behaviour(self.problem, sample)  # fails again, and says why
                raise
        count = len(entries) // len(points)
        self.masses.append(1)
        self.masses.entries *= count
        self.sizes = array("i", [1]) * count

    def add_randomized(self, samples: Iterable[Sample]) -> None:
        """Fit a learner that may have several outputs on a sample."""
        problem = self.problem
        most_outputs = 0
        for sample in samples:
            try:
                outputs = list(problem.outputs(sample))
                for h, mass in outputs:
                    self.masses.append(mass)
                    for z in problem.samples.points:
                        self.losses.append(problem.loss(h, z))
            except Exception:
                behaviour(problem, sample)  # fails again, and says why
                raise
            self.sizes.append(len(outputs))
            if len(outputs) > most_outputs:
                most_outputs = len(outputs)
                problem.refuse_if_large(most_outputs)


def tabulate(problem: Problem, P: Finite | None = None) -> Table:
    """Make the table, unless it is too large, or too large to average over ``P``."""
    learner = problem.learner
    samples = problem.samples
    denominator = math.lcm(*(mass.denominator for mass in P.masses)) if P else 1
    outputs = len(learner.seeds.outcomes) if isinstance(learner, Seeded) else 1
    problem.refuse_if_large(outputs, mass_bits=math.log2(denominator))
    spot_check(problem)

    fits = Fits(problem)
    every_sample = progress(samples.of_size(samples.n), samples.count(samples.n), "Fitting samples")
    if callable(learner):
        fits.add_deterministic(learner, every_sample)
    else:
        fits.add_randomized(every_sample)

    h, _ = next(iter(problem.outputs(samples.points[:1] * samples.n)))
    if problem.loss is zero_one and 0 not in fits.losses.codes and isinstance(h, dict | None):
        raise ValueError(
            f"learner returned {h} and never a label. Return one, or wrap a law in sk.Randomized."
        )
    return _arrange(fits)


def _arrange(fits: Fits) -> Table:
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
    return Table(
        problem=fits.problem,
        losses=loss_table,
        masses=mass_table,
        means=(loss_table * mass_table).sum(axis=-1),
        unit=losses.unit,
        certain=masses.unit,
        exact=dtype is not float,
    )


def _choose_numbers(fits: Fits) -> tuple[Scaled, Scaled, type]:
    """The distinct losses and probabilities, and the type of number in which to hold them."""
    losses = fits.losses.as_whole_numbers()
    masses = fits.masses.as_whole_numbers()
    if losses is None or masses is None:
        return fits.losses.as_floats(), fits.masses.as_floats(), float
    largest_square = (max(losses.parts.max(), 1) * masses.unit) ** 2
    return losses, masses, np.int64 if largest_square < INT64_ROOM else object
