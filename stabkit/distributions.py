"""Distributions on finitely many outcomes, with masses kept as fractions."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from stabkit._checks.arguments import Rng, brief, generator, is_number, whole_number


@lru_cache(maxsize=4096, typed=True)
def as_fraction(x: Any) -> Fraction:
    """The fraction that a typed number stands for, forgiving the rounding error of a little arithmetic.

    >>> print(as_fraction(0.2), as_fraction(1 / 3), as_fraction(1 - 0.7))
    1/5 1/3 3/10
    """
    if isinstance(x, Fraction | int | np.integer | np.bool_):
        return x if isinstance(x, Fraction) else Fraction(int(x))
    typed = Fraction(str(x))
    guesses = round(typed, 10), typed.limit_denominator(10**6)
    return next(
        (guess for guess in guesses if guess and abs(guess - typed) <= 5e-16 * max(1, x)), typed
    )


def is_simple(x: Any) -> bool:
    """Whether ``x`` is an int, a Fraction, or a float such as 0.2 or 1/3 that stands for a short fraction."""
    return isinstance(x, Fraction | int) or as_fraction(x).numerator <= 10**10


def read_masses(name: str, masses: Sequence[Any]) -> tuple[tuple[Fraction, ...], bool]:
    """Check that ``masses`` are probabilities. Return them as fractions, and whether all were simple."""
    if not all(is_number(mass) and -1e-15 < mass <= 1 + 1e-15 for mass in masses):
        raise ValueError(
            f"{name} must be numbers from 0 to 1 (write 20% as 0.2), but are {brief(masses)}."
        )
    fractions = [as_fraction(max(mass, 0)) for mass in masses]
    total = sum(fractions, Fraction(0))
    if abs(total - 1) > 2e-7:  # the rounding error of single precision
        raise ValueError(
            f"{name} must add up to 1, but {brief(masses)} add up to {float(total)}. Divide by the sum."
        )
    return tuple(mass / total for mass in fractions), all(
        is_simple(max(mass, 0)) for mass in masses
    )


def count_vectors(n: int, m: int) -> np.ndarray:
    """Every way to share n observations among m outcomes, one row each, from (n, 0, …) down to (…, 0, n).

    >>> count_vectors(2, 3).tolist()
    [[2, 0, 0], [1, 1, 0], [1, 0, 1], [0, 2, 0], [0, 1, 1], [0, 0, 2]]
    """
    bars = np.fromiter(
        itertools.chain.from_iterable(itertools.combinations(range(n + m - 1), m - 1)), np.int32
    )
    return (
        np.diff(bars.reshape(math.comb(n + m - 1, n), m - 1)[::-1], prepend=-1, append=n + m - 1)
        - 1
    )


class Finite:
    """A distribution P on finitely many outcomes.

    Taught in :ref:`ch-definitions`.

    Parameters
    ----------
    masses
        ``{outcome: mass}``, or a list of masses for the outcomes 0, 1, 2, … An outcome is any hashable value, and a
        tuple of numbers is a point. The masses add up to one. A typed ``0.2`` means 1/5.

    Attributes
    ----------
    outcomes : tuple
        The outcomes, in the order given.
    masses : tuple of Fraction
        Their masses.
    exact : bool
        Whether the masses were simple fractions, so that results can be given as fractions too.

    Examples
    --------
    >>> import stabkit as sk
    >>> P = sk.Finite({"rain": 0.2, "sun": 0.8})
    >>> P
    Finite({'rain': 1/5, 'sun': 4/5})
    >>> P["rain"]
    Fraction(1, 5)
    >>> P.sample(3, rng=0)
    ('sun', 'sun', 'rain')
    """

    __iter__ = None  # P[outcome] must not make P look like a sequence

    def __init__(self, masses: Mapping[Any, Any] | Sequence[Any]) -> None:
        if isinstance(masses, str | set) or not isinstance(masses, Iterable):
            raise TypeError(
                f"masses must be a dict such as {{0: 0.8, 1: 0.2}}, but is {brief(masses)}."
            )
        pairs = list(masses.items() if hasattr(masses, "items") else enumerate(masses))
        self.outcomes = read_outcomes("the keys of masses", [outcome for outcome, _ in pairs])
        if len(self.outcomes) < len(pairs):
            raise ValueError(
                f"masses lists an outcome twice: {brief(pairs)}. Add its masses together."
            )
        self.masses, self.exact = read_masses("masses", [mass for _, mass in pairs])

    def items(self) -> list[tuple[Any, Fraction]]:
        """The pairs (outcome, mass)."""
        return list(zip(self.outcomes, self.masses))

    @property
    def support(self) -> "Finite":
        """The same distribution without its outcomes of mass zero."""
        if all(self.masses):
            return self
        support = Finite({outcome: mass for outcome, mass in self.items() if mass})
        support.exact = self.exact
        return support

    def sample(self, size: int, rng: Rng = None) -> tuple[Any, ...]:
        """Draw a tuple of ``size`` independent observations."""
        size = whole_number("size", size, minimum=0)
        drawn = generator(rng).choice(len(self.masses), size, p=np.array(self.masses, dtype=float))
        return tuple(self.outcomes[j] for j in drawn.tolist())

    def __getitem__(self, outcome: Any) -> Fraction:
        return dict(self.items()).get(outcome, Fraction(0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finite) and dict(self.support.items()) == dict(
            other.support.items()
        )

    def __repr__(self) -> str:
        masses = (
            f"{outcome!r}: {mass if self.exact else float(mass)}" for outcome, mass in self.items()
        )
        return f"Finite({{{', '.join(masses)}}})"


def read_outcomes(name: str, values: Any) -> tuple[Any, ...]:
    """The distinct ``values`` as plain Python, in order. A row of a table becomes a tuple."""
    if hasattr(values, "__array__"):
        values = np.asarray(values, dtype=object)
        values = (values[:, 0] if values.shape[1:] == (1,) else values).tolist()
    try:
        outcomes = tuple(dict.fromkeys(map(_plain, itertools.islice(values, 10**5 + 1))))
        if 0 < len(outcomes) <= 10**5 and all(outcome == outcome for outcome in outcomes):
            return outcomes
    except TypeError:
        raise TypeError(
            f"{name} must be a list of hashable values such as [0, 1], but is {brief(values)}."
        ) from None
    raise ValueError(
        f"{name} must hold between one and 100,000 outcomes, none NaN, but is {brief(values)}."
    )


def _plain(value: Any) -> Any:
    if type(value) in (tuple, list, np.ndarray):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


def bernoulli(p: float | Fraction) -> Finite:
    """The distribution that gives 1 with probability ``p`` and 0 otherwise.

    Taught in :ref:`ch-definitions`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.bernoulli(0.2)
    Finite({0: 4/5, 1: 1/5})
    """
    if not is_number(p) or not 0 <= p <= 1:
        raise ValueError(f"p must be a number from 0 to 1 (write 20% as 0.2), but is {brief(p)}.")
    return Finite({0: 1 - as_fraction(p) if is_simple(p) else 1 - p, 1: p})


def uniform(outcomes: Iterable[Any]) -> Finite:
    """The distribution that gives each of the distinct ``outcomes`` the same mass.

    Taught in :ref:`ch-clusterings`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.uniform([-1, 0, 1])
    Finite({-1: 1/3, 0: 1/3, 1: 1/3})
    """
    distinct = read_outcomes("outcomes", outcomes)
    if isinstance(outcomes, Sized) and len(distinct) < len(outcomes):
        raise ValueError(
            f"outcomes lists a value twice: {brief(outcomes)}. For unequal masses, use sk.Finite."
        )
    return Finite(dict.fromkeys(distinct, Fraction(1, len(distinct))))
