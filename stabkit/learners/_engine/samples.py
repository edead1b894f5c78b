"""List the samples of a finite space, their neighbours and their probabilities."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from stabkit._checks.arguments import whole_number
from stabkit._display import progress
from stabkit.definitions.learners import Sample
from stabkit.distributions import Finite, count_vectors

MAX_LOSSES = 2**21  # keeps the largest table, and the work of building it, under 1 GB
MAX_STEPS = (
    2 * 10**9
)  # observations handed to the learner, or pairs of losses compared: a few minutes' work


class Samples:
    """All samples of n observations from ``points``: in every order, or if ``symmetric``, in one order each.

    A *rest* is a sample with one observation taken out. Neighbours are two ways of filling the same rest.
    """

    def __init__(self, points: tuple[Any, ...], n: int, symmetric: bool) -> None:
        self.points, self.m, self.n, self.symmetric = (
            points,
            len(points),
            whole_number("n", n),
            symmetric,
        )
        if self.symmetric not in (True, False):
            raise TypeError(f"symmetric must be True or False, but is {self.symmetric!r}.")
        self.indices = range(1 if self.symmetric else min(self.n, 10**18))
        self.refuse_if_large()
        self.count = math.comb(self.n + self.m - 1, self.n) if self.symmetric else self.m**self.n

    def refuse_if_large(self, per_loss: int = 1, per_pair: int = 1, mass_bits: float = 0) -> None:
        """Refuse, by counting digits, work that has this many hypotheses per sample and per pair of samples."""
        n, m = min(self.n, 10**18), self.m
        digits = (
            float(np.log10(1 + float(n) / np.arange(1, m)).sum())
            if self.symmetric
            else n * math.log10(m)
        )
        steps = max(n, len(self.indices) * m * m * per_pair, n * mass_bits)
        if n > 10**5 or digits > math.log10(min(MAX_LOSSES / (m * per_loss), MAX_STEPS / steps)):
            size = f"{10**digits:,.0f}" if digits < 12 else f"about 10^{digits:.0f}"
            raise ValueError(
                f"n={self.n} on {m} points is too large to compute exactly: {size} samples, with {m * per_loss} losses "
                f"each. {'' if self.symmetric else 'If the learner ignores order, pass symmetric=True. '}Try a smaller "
                "n, or sample with estimate_hypothesis_stability, estimate_generalization_gap or search_worst_pair."
            )

    def of_size(self, size: int) -> Iterator[Sample]:
        if self.symmetric:
            return itertools.combinations_with_replacement(self.points, size)
        return itertools.product(self.points, repeat=size)

    def filled(self, i: int) -> np.ndarray:
        """``filled(i)[r, a]`` is the number of the sample made by putting point a at index i of rest r."""
        if (
            self.symmetric
        ):  # taking one a out of each sample that holds one leaves all the rests, in their order
            return np.column_stack(
                [np.flatnonzero(column) for column in count_vectors(self.n, self.m).T]
            )
        return (
            np.arange(self.count).reshape(self.m**i, self.m, -1).swapaxes(1, 2).reshape(-1, self.m)
        )

    def neighbours(
        self, width: int, itself: bool
    ) -> Iterator[tuple[int, slice, int, slice, np.ndarray, np.ndarray]]:
        """Every pair of neighbours once, in blocks of a size that suits ``width`` outputs per sample.

        A block is (i, rests, a, others, s, t). Sample ``s[r, 0]`` has point a at index i of the r-th of these rests,
        and ``t[r, b]`` has the b-th of the other points there. With ``itself``, the others include a.
        """
        step = max(1, 2**17 // (self.m**2 * width))
        starts = range(0, len(self.filled(0)), step)
        blocks = list(itertools.product(self.indices, starts))
        for i, start in progress(blocks, len(blocks), "Comparing neighbours"):
            if start == 0:
                filled = self.filled(i)
            for a in range(self.m - (not itself)):
                rests, others = slice(start, start + step), slice(a + (not itself), None)
                yield i, rests, a, others, filled[rests, a : a + 1], filled[rests, others]


class Weights:
    """The probabilities of the samples of a given size: ``parts / total`` in whole numbers if ``exact``."""

    def __init__(self, P: Finite, size: int, symmetric: bool, exact: bool) -> None:
        denominator = math.lcm(*(mass.denominator for mass in P.masses))
        one, self.total = [int(mass * denominator) for mass in P.masses], denominator**size
        dtype = np.int64 if denominator * self.total < 2**62 else object
        ordered = [np.ones(1, dtype)] + [np.array(one, dtype)] * size
        self.parts = (
            np.array(_multinomial(size, one), dtype) if symmetric else reduce(np.kron, ordered)
        )
        if not exact:
            self.parts, self.total = (self.parts / self.total).astype(float), 1

    def sum(self, values: np.ndarray, among: slice = slice(None)) -> Any:
        """The weighted sum along the last axis, in Python's integers if NumPy's could overflow."""
        if values.dtype == np.int64 and int(values.max(initial=1)) * self.total >= 2**62:
            values = values.astype(object)
        if values.ndim == 1:
            return Fraction((values[None] @ self.parts[among]).item())
        return sum(values[..., j] * part for j, part in enumerate(self.parts[among]))


def _multinomial(n: int, weights: list[int]) -> list[int]:
    """The terms of (w₁ + … + wₘ)ⁿ, in the order of ``count_vectors``."""
    first, *others = weights
    if n == 0 or not others:
        return [first**n]
    terms, factor = [], first**n
    for count in range(n, -1, -1):
        terms += [factor * term for term in _multinomial(n - count, others)]
        factor = factor * count // (first * (n - count + 1))
    return terms
