"""Where observations come from: a finite distribution, a data set, or a function that draws them.

A source hands out a *pool* of observations, and a sample is a list of row numbers in that pool.
So the estimates never need to know what an observation is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from stabkit._checks.arguments import brief, function
from stabkit._checks.data import Table, as_table
from stabkit._checks.returns import call
from stabkit.adapters.tables import Pool, Rows, is_pair, size
from stabkit.distributions import Finite


class Reader(Protocol):
    """A learner or a clusterer, which puts observations into the form that it needs."""

    def read_table(self, data: Table) -> Pool:
        """A pool from a table, or from (X, y)."""

    def read_observations(self, observations: Sequence[Any]) -> Pool:
        """A pool from single observations, as a Finite lists them."""


@dataclass(frozen=True, kw_only=True)
class Draw:
    """What one trial draws: rows to fit on, and rows to test on, with their weights if unequal."""

    pool: Pool
    rows: Rows
    tests: Rows
    weights: np.ndarray | None = None


class Source(ABC):
    """A distribution P, as far as the estimates need it."""

    @abstractmethod
    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        """All the observations that there are, or else ``count`` fresh ones."""

    @abstractmethod
    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        """For a clusterer: 2n rows, and the points on which to compare two clusterings."""

    def draw(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        """For a learner: ``count`` rows, and up to ``tests`` others. No row comes twice."""
        pool = self.pool(count + tests, rng)
        available = size(pool)
        if available <= count:
            raise ValueError(
                f"n is too large: a trial needs {count + 1} rows, but source has {available}. "
                "Take a smaller n."
            )
        rows = rng.choice(available, min(count + tests, available), replace=False)
        return Draw(pool=pool, rows=rows[:count], tests=rows[count:])

    def check_two_samples(self, n: int, k: int | None, replace: bool) -> None:  # noqa: B027
        """Refuse if two samples of size n, each with room for k clusters, cannot be drawn."""

    def distance_parameters(self) -> tuple[str, ...]:
        """What a distance between clusterings is called with."""
        return ("a", "b")

    def hamming_correction(self, tests: int) -> float:
        """The factor that makes the Hamming distance on the test points unbiased."""
        return 1


class FiniteSource(Source):
    """A :class:`Finite`. The pool is its support, from which rows are drawn with replacement."""

    def __init__(self, P: Finite, reader: Reader) -> None:
        self.support = reader.read_observations(P.support.outcomes)
        self.masses = np.array(P.support.masses, dtype=float)

    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        return self.support

    def draw(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        if len(self.masses) <= tests:
            return self._tested_everywhere(count, rng)
        rows = rng.choice(len(self.masses), count + tests, p=self.masses)
        return Draw(pool=self.support, rows=rows[:count], tests=rows[count:])

    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        return self._tested_everywhere(2 * n, rng)

    def distance_parameters(self) -> tuple[str, ...]:
        return ("a", "b", "weights")

    def _tested_everywhere(self, count: int, rng: np.random.Generator) -> Draw:
        """Every outcome is a test point, weighted by its mass, so the mean over them is exact."""
        outcomes = len(self.masses)
        return Draw(
            pool=self.support,
            rows=rng.choice(outcomes, count, p=self.masses),
            tests=np.arange(outcomes),
            weights=self.masses,
        )


class DataSet(Source):
    """A table, or (X, y). The pool is all its rows."""

    def __init__(self, data: Table, reader: Reader) -> None:
        self.data = reader.read_table(data)

    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        return self.data

    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        available = size(self.data)
        rows = rng.choice(available, 2 * n, replace=replace)
        return Draw(pool=self.data, rows=rows, tests=np.arange(available))

    def check_two_samples(self, n: int, k: int | None, replace: bool) -> None:
        available = size(self.data)
        if 2 * n > available and not replace:
            raise ValueError(
                f"n={n} needs {2 * n} rows, but source has {available}. "
                f"Take n up to {available // 2}, or pass replace=True."
            )
        if not k:
            return
        distinct = len({tuple(row) for row in as_table(self.data, "source")})
        if k > min(n, distinct):
            raise ValueError(
                f"k={k} is too many clusters for n={n} and a source of {distinct} distinct rows. "
                "Take a smaller k."
            )


class Sampler(Source):
    """A function ``draw(size, rng)``. Every trial gets a fresh pool."""

    def __init__(self, draw: Callable[[int, np.random.Generator], Any], reader: Reader) -> None:
        function("source", draw, "size", "rng")
        self.function = draw
        self.reader = reader

    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        drawn = call("source", self.function, count, rng)
        if isinstance(drawn, list | tuple) and not is_pair(drawn):
            pool = self.reader.read_observations(drawn)
        else:
            pool = self.reader.read_table(drawn)
        if size(pool) != count:
            raise ValueError(
                f"source({count}, rng) must return {count} observations, but gave {brief(drawn)}."
            )
        return pool

    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        rows = np.arange(2 * n + tests)
        return Draw(pool=self.pool(len(rows), rng), rows=rows[: 2 * n], tests=rows[2 * n :])

    def hamming_correction(self, tests: int) -> float:
        """Of the pairs of m drawn points, one in m is a point with itself and cannot disagree."""
        return tests / (tests - 1)


def as_source(source: Any, reader: Reader) -> Source:
    """The kind of :class:`Source` that suits what the user gave."""
    if isinstance(source, Finite):
        return FiniteSource(source, reader)
    if hasattr(source, "rvs"):  # a frozen SciPy distribution
        return Sampler(lambda size, rng: source.rvs(size=size, random_state=rng), reader)
    if callable(source):
        return Sampler(source, reader)
    return DataSet(source, reader)
