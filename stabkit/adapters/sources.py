"""Where observations come from: reading a table, and drawing rows from a distribution or a data set."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, function, whole_number
from stabkit._checks.data import as_table
from stabkit._checks.returns import call
from stabkit.distributions import Finite

#: Observations that can be picked by number: a list, an array, a DataFrame, or a pair (X, y).
Pool = Any


def is_pair(data: Any) -> bool:
    """Whether ``data`` is ``(X, y)``. If so, check that there is one label for each row."""
    pair = isinstance(data, tuple | list) and len(data) == 2 and not any(map(np.isscalar, data))
    if pair and (rows := len(as_table(data[0], "X"))) != (labels := len(as_table(data[1], "y"))):
        raise ValueError(
            f"source is (X, y) with {rows} rows in X and {labels} in y. Give one label for each row."
        )
    return pair


def take(pool: Pool, rows: np.ndarray) -> Any:
    """A copy of these rows of ``pool``. Those of a list come as a tuple, which is what a learner expects."""
    if isinstance(pool, list):
        return tuple(pool[row] for row in rows.tolist())
    return (
        tuple(take(part, rows) for part in pool)
        if isinstance(pool, tuple)
        else pool.take(rows, axis=0)
    )


def size(pool: Pool) -> int:
    """The number of observations in ``pool``."""
    return len(pool[0] if isinstance(pool, tuple) else pool)


def sample_size(n: int) -> int:
    """Return ``n`` as an int, provided that a sample of that size fits in memory."""
    if whole_number("n", n) > 10**7:
        raise ValueError(
            f"n is {n}, and samples that large would fill the memory. Take n up to ten million."
        )
    return int(n)


class Source:
    """A Finite, a function ``draw(size, rng)``, a frozen SciPy distribution or a data set, behind one interface.

    ``read(data, listed)`` makes a pool in the form that the learner or algorithm needs. ``listed`` tells it that
    ``data`` is a sequence of single observations, as a Finite gives them, and not a table.
    """

    def __init__(self, source: Any, read: Callable[[Any, bool], Pool]) -> None:
        self.source, self.read, self.fixed, self.masses = source, read, None, None
        self.is_data = not (
            isinstance(source, Finite) or hasattr(source, "rvs") or callable(source)
        )
        if self.is_data:
            self.fixed = read(source, False)
        elif isinstance(source, Finite):
            self.fixed, self.masses = (
                read(source.support.outcomes, True),
                np.array(source.support.masses, dtype=float),
            )
        elif hasattr(source, "rvs"):
            self.source = lambda size, rng: source.rvs(size=size, random_state=rng)
        else:
            function("source", source, "size", "rng")

    def pool(self, count: int, rng: np.random.Generator) -> Pool:
        """The support, the data set, or else ``count`` fresh observations."""
        if self.fixed is not None:
            return self.fixed
        drawn = call("source", self.source, count, rng)
        pool = self.read(drawn, isinstance(drawn, list | tuple) and not is_pair(drawn))
        if size(pool) != count:
            raise ValueError(
                f"source({count}, rng) must return {count} observations, but gave {brief(drawn)}."
            )
        return pool

    def draw(
        self, count: int, tests: int, rng: np.random.Generator
    ) -> tuple[Pool, np.ndarray, np.ndarray, Any]:
        """A pool, the numbers of ``count`` observations in it, and the numbers and weights of the test points.

        A data set gives each row at most once. A support of at most ``tests`` outcomes is tested whole, with its masses
        as weights. Otherwise the weights are None, that is, equal.
        """
        m, finite = size(pool := self.pool(count + tests, rng)), self.masses is not None
        if finite and m <= tests:
            return pool, rng.choice(m, count, p=self.masses), np.arange(m), self.masses
        if not finite and m <= count:
            raise ValueError(
                f"n is too large: a trial needs {count + 1} rows, but source has {m}. Take a smaller n."
            )
        rows = rng.choice(
            m, count + tests if finite else min(count + tests, m), replace=finite, p=self.masses
        )
        return pool, rows[:count], rows[count:], None
