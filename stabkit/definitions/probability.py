"""Independent draws from a distribution on finitely many outcomes."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import Any, Protocol

Observation = Any
Sample = tuple[Observation, ...]
#: A float, a Fraction or a SymPy expression: anything that can be added and multiplied.
Number = Any


class Distribution(Protocol):
    """Anything that lists its outcomes and their masses, such as ``{0: 0.8, 1: 0.2}``."""

    def items(self) -> Iterable[tuple[Observation, Number]]: ...


def support(P: Distribution) -> dict[Observation, Number]:
    """The outcomes that can occur, with their masses."""
    return {z: mass for z, mass in P.items() if mass != 0}


def draws(P: Distribution, size: int) -> Iterator[tuple[Sample, Number]]:
    """Every sequence of ``size`` independent draws from P, with its probability."""
    mass = support(P)
    for sample in product(mass, repeat=size):
        yield sample, prod(mass[z] for z in sample)
