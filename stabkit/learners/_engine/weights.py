"""The probabilities of the points and of the rests, as whole numbers over one total."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from stabkit.distributions import Finite
from stabkit.learners._engine.tables import INT64_ROOM, LossTable

EVERY = slice(None)


@dataclass(frozen=True, kw_only=True)
class Weights:
    """The probabilities ``parts / total``. Beside a table of floats, the total is 1."""

    parts: np.ndarray
    total: int

    def sum(self, values: np.ndarray, among: slice = EVERY) -> np.ndarray:
        """The weighted sums along the last axis. Over ``total``, they are expectations."""
        values = self._without_overflow(values)
        terms = (values[..., j] * part for j, part in enumerate(self.parts[among]))
        return np.asarray(sum(terms))

    def expectation(self, values: np.ndarray, among: slice = EVERY) -> Fraction:
        """The sum of one list of values, each times its probability."""
        row = self._without_overflow(values)[None]
        return Fraction((row @ self.parts[among]).item()) / self.total

    def _without_overflow(self, values: np.ndarray) -> np.ndarray:
        """``values`` in Python's whole numbers, if a weighted sum could overflow NumPy's."""
        if values.dtype == np.int64 and int(values.max(initial=1)) * self.total >= INT64_ROOM:
            return values.astype(object)
        return values


def weigh(table: LossTable, P: Finite) -> tuple[Weights, Weights]:
    """The probabilities under P of the points, and of the rests."""
    samples = table.problem.samples
    denominator = math.lcm(*(mass.denominator for mass in P.masses))
    numerators = [int(mass * denominator) for mass in P.masses]
    rest_total = denominator ** (samples.n - 1)

    point_parts: np.ndarray = np.array(numerators, _whole_numbers_for(denominator))
    rest_parts = samples.rest_weights(numerators, _whole_numbers_for(rest_total))
    points = Weights(parts=point_parts, total=denominator)
    rests = Weights(parts=rest_parts, total=rest_total)
    if table.exact:
        return points, rests
    return _in_floats(points), _in_floats(rests)


def _whole_numbers_for(total: int) -> type:
    return np.int64 if total < INT64_ROOM else object


def _in_floats(weights: Weights) -> Weights:
    return Weights(parts=(weights.parts / weights.total).astype(float), total=1)
