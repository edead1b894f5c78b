"""Where observations come from: a finite distribution, a data set, or a function that draws them.

A source hands out a *pool* of observations, and a sample is a list of row numbers in that pool.
So the estimates never need to know what an observation is.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pickle import PicklingError
from typing import Any, Protocol

import joblib
import numpy as np
import scipy

from stabkit._checks.arguments import brief, function
from stabkit._checks.data import Table, as_points
from stabkit._checks.promises import tied_sample
from stabkit._checks.returns import call
from stabkit.adapters.tables import Pool, Rows, distinct_rows, is_pair, size, take
from stabkit.distributions import Finite

#: A Finite, a function ``draw(size, rng)``, a SciPy distribution, a table or a pair (X, y).
SourceLike = Any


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

    @abstractmethod
    def draw(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        """For a learner: ``count`` rows drawn from P, and up to ``tests`` test points.

        The test points are drawn from P too, or else come with their masses as weights.
        """

    def draw_typical(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        """As :meth:`draw`, but rows are repeated if there are too few, as a search repeats them."""
        return self.draw(count, tests, rng)

    def tied_samples(self, n: int, rng: np.random.Generator) -> list[Rows]:
        """For a spot check: a few samples that are half one outcome and half another, if any is."""
        return []

    def check_two_samples(self, n: int, tests: int, k: int | None, replace: bool) -> None:
        """Refuse if two samples of size n, each with room for k clusters, cannot be drawn."""
        return

    def notes(self, count: int) -> list[str]:
        """What to know about drawing ``count`` observations, before relying on an estimate."""
        return []

    def distance_parameters(self) -> tuple[str, ...]:
        """What a distance between clusterings is called with: weights too, if a Draw has them."""
        return ("a", "b")

    def hamming_correction(self, tests: int) -> float:
        """The factor that makes the Hamming distance on the test points unbiased."""
        return 1


def draw_evenly(pool: Pool, count: int, tests: int, rng: np.random.Generator) -> Draw:
    """``count`` rows, and up to ``tests`` others. All are equally likely, and none comes twice."""
    available = size(pool)
    needed = count + min(tests, 1)
    if available < needed:
        raise ValueError(
            f"n is too large: a trial needs {needed} rows, but source has {available}. "
            "Take a smaller n."
        )
    rows = rng.choice(available, min(count + tests, available), replace=False)
    return Draw(pool=pool, rows=rows[:count], tests=rows[count:])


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

    def tied_samples(self, n: int, rng: np.random.Generator) -> list[Rows]:
        return [tied_sample(len(self.masses), n, rng) for _ in range(4)]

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

    def draw(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        return draw_evenly(self.data, count, tests, rng)

    def draw_typical(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        available = size(self.data)
        if count < available:
            return self.draw(count, tests, rng)
        return Draw(pool=self.data, rows=rng.choice(available, count), tests=np.arange(available))

    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        available = size(self.data)
        rows = rng.choice(available, 2 * n, replace=replace)
        return Draw(pool=self.data, rows=rows, tests=np.arange(available))

    def check_two_samples(self, n: int, tests: int, k: int | None, replace: bool) -> None:
        available = size(self.data)
        if 2 * n > available and not replace:
            raise ValueError(
                f"n={n} needs {2 * n} rows, but source has {available}. "
                f"Take n up to {available // 2}, or pass replace=True."
            )
        if not k:
            return
        distinct = distinct_rows(self.data, enough=k)
        if k > min(n, distinct):
            room = f"n={n}" if k > n else f"a source of {distinct} distinct rows"
            raise ValueError(f"k={k} is too many clusters for {room}. Take a smaller k.")


class Sampler(Source):
    """A function ``draw(size, rng)``. Every trial gets a fresh pool."""

    def __init__(self, draw: Callable[[int, np.random.Generator], Any], reader: Reader) -> None:
        function("source", draw, "size", "rng")
        self.function = draw
        self.reader = reader

    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        drawn = call("source", self.function, count, rng)
        if not isinstance(drawn, list | tuple):
            pool = self.reader.read_table(drawn)
        elif not is_pair(drawn):
            pool = self.reader.read_observations(drawn)
        elif count == 2:
            pool = self.reader.read_table(drawn)  # which may find it ambiguous
        else:
            X, y = (list(part) if isinstance(part, tuple) else part for part in drawn)
            pool = self.reader.read_table((X, y))
        if size(pool) != count:
            raise ValueError(
                f"source({count}, rng) must return {count} observations, but gave {brief(drawn)}."
            )
        return pool

    def draw(self, count: int, tests: int, rng: np.random.Generator) -> Draw:
        return draw_evenly(self.pool(count + tests, rng), count, tests, rng)

    def draw_two_samples(self, n: int, tests: int, replace: bool, rng: np.random.Generator) -> Draw:
        rows = np.arange(2 * n + tests)
        return Draw(pool=self.pool(len(rows), rng), rows=rows[: 2 * n], tests=rows[2 * n :])

    def check_two_samples(self, n: int, tests: int, k: int | None, replace: bool) -> None:
        """The samples are the first rows drawn, so those must be like the others."""
        if is_sorted_into_groups(self.pool(2 * n + tests, np.random.default_rng(0))):
            raise ValueError(
                "source returns its observations in some order, one group after another for "
                "example, but they must be independent. Return rng.permutation(points)."
            )

    def notes(self, count: int) -> list[str]:
        if not self._ignores_rng(count):
            return []
        return [
            "source returns the same observations whatever rng it is given, so the result "
            "describes those alone. Make it draw with its argument rng."
        ]

    def _ignores_rng(self, count: int) -> bool:
        """Whether ten seeds give the same observations, which are not all one value."""
        rows = np.arange(count)
        pools = (self.pool(count, np.random.default_rng(seed)) for seed in range(10))
        first = next(pools)
        try:
            fingerprint = joblib.hash(take(first, rows))
            if fingerprint == joblib.hash(take(first, np.roll(rows, 1))):
                return False
            return all(joblib.hash(take(pool, rows)) == fingerprint for pool in pools)
        except (PicklingError, TypeError):  # such observations cannot be compared
            return False

    def hamming_correction(self, tests: int) -> float:
        """Of the pairs of m drawn points, one in m is a point with itself and cannot disagree."""
        return tests / (tests - 1)


def is_sorted_into_groups(table: Table) -> bool:
    """Whether the mean of some column differs between tenths of the rows, beyond all chance."""
    try:
        points = as_points(table, "source")
    except ValueError:
        return False
    if len(points) < 20:
        return False
    with warnings.catch_warnings(action="ignore"):  # a column may be constant
        test = scipy.stats.f_oneway(*np.array_split(points, 10))
    return bool(np.any((test.pvalue < 1e-12) & (np.ptp(points, axis=0) > 0)))


def as_source(source: SourceLike, reader: Reader) -> Source:
    """The kind of :class:`Source` that suits what the user gave."""
    if isinstance(source, Finite):
        return FiniteSource(source, reader)
    if callable(getattr(source, "rvs", None)):  # such as scipy.stats.norm()
        return Sampler(lambda size, rng: source.rvs(size=size, random_state=rng), reader)
    if callable(getattr(source, "icdf", None)):  # such as scipy.stats.Normal()
        return Sampler(lambda size, rng: source.sample(size, rng=rng), reader)
    # The last two cases take whatever is left, so a new kind goes above them.
    if callable(source):
        return Sampler(source, reader)
    return DataSet(source, reader)
