"""Exact stability of learners against its floor, and the memory of the largest work accepted."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction

import stabkit as sk
from benchmarks.measure import in_fresh_process, print_table, seconds

N = 17


def majority(sample: tuple[int, ...]) -> int:
    return int(2 * sum(sample) > len(sample))


def loss(h: int, z: int) -> int:
    return int(h != z)


def floor() -> None:
    """Fit every sample once and score it at every test point, keeping nothing."""
    for sample in itertools.product((0, 1), repeat=N):
        h = majority(sample)
        for z in (0, 1):
            loss(h, z)


def as_digits(sample: tuple[int, ...]) -> Fraction:
    """A different hypothesis for every sample, which is the hardest case for memory."""
    return Fraction(sum(z * 8**i for i, z in enumerate(sample)), 8 ** len(sample))


def distinct_laws(sample: tuple[int, ...]) -> dict[float, float]:
    q = math.sqrt(as_digits(sample))
    return {q: q, q / 3: 1 - q}


LARGEST: dict[str, Callable[[], object]] = {
    "2 points, n = 20, irrational masses": lambda: sk.hypothesis_stability(
        majority, loss, sk.bernoulli(1 / math.pi), 20
    ),
    "8 points, n = 6, every loss a different fraction": lambda: sk.hypothesis_stability(
        as_digits, lambda h, z: (h + z) / 9, sk.uniform(range(8)), 6
    ),
    "2 points, n = 20, losses 1/1 to 1/2700": lambda: sk.generalization_gap(
        lambda sample: 1 + hash(sample) % 2700, lambda h, z: Fraction(1, h), sk.bernoulli(0.2), 20
    ),
    "3 points, n = 1000, symmetric": lambda: sk.hypothesis_stability(
        majority, loss, sk.Finite([0.5, 0.3, 0.2]), 1000, symmetric=True
    ),
    "2 points, n = 19, a different law for every sample": lambda: sk.uniform_stability(
        sk.Randomized(distinct_laws), sk.absolute, [0, 1], 19, comparison="optimal"
    ),
}


def run_largest(name: str) -> None:
    LARGEST[name]()


def main() -> None:
    P = sk.bernoulli(0.2)
    base = seconds(floor, 7)
    times = {
        f"the floor, n = {N}": base,
        f"`hypothesis_stability`, n = {N}": seconds(
            lambda: sk.hypothesis_stability(majority, loss, P, N), 7
        ),
        f"`definitions.eta1`, n = {N}": seconds(
            lambda: sk.definitions.eta1(majority, loss, {0: 0.8, 1: 0.2}, N), 1
        ),
        "`symmetric=True`, n = 2001": seconds(
            lambda: sk.hypothesis_stability(majority, loss, P, 2001, symmetric=True)
        ),
    }
    print_table(
        ["majority vote", "CPU s", "× floor"],
        ([k, f"{t:.2f}", f"{t / base:.1f}"] for k, t in times.items()),
    )
    rows = ([name, *(f"{x:.0f}" for x in in_fresh_process(run_largest, name))] for name in LARGEST)
    print_table(["largest work accepted", "CPU s", "peak MB"], rows)


if __name__ == "__main__":
    main()
