"""Time and memory of exact stab, of optimal k-means on a line, and of the two distances."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.stats import multinomial

import stabkit as sk

from .measure import in_fresh_process, print_table, seconds

TILTED = {-1: 0.35, 0: 0.35, 1: 0.3}
LINES = [(1_000_000, 2), (10_000, 3), (15_000, 10)]


def floor(n: int) -> float:
    """Optimal 2-means on the three tilted atoms, in NumPy written for that one problem."""
    left, both = np.triu_indices(n + 1)
    middle = both - left
    right = n - both
    chances = multinomial.pmf(np.column_stack([left, middle, right]), n, list(TILTED.values()))
    q = chances @ (np.sign(left - right) + 1) / 2  # the heavier end is cut off
    return float(2 * q * (1 - q) * 2 * 0.35 * 0.65)


def three_atoms(n: int) -> float:
    return sk.clustering_stability(sk.optimal_kmeans(2), sk.Finite(TILTED), n).value


def square(n: int) -> float:
    return sk.clustering_stability(
        sk.optimal_kmeans(2), sk.uniform(itertools.product([0, 1], [0, 1])), n
    ).value


def plain_function(n: int) -> float:
    def cut_at_mean(sample: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        return lambda points: points[:, 0] > sample.mean()

    return sk.clustering_stability(cut_at_mean, sk.Finite(TILTED), n).value


def refused(n: int) -> None:
    with suppress(ValueError):
        raise SystemExit(f"n = {n} was accepted, and gave {three_atoms(n)}")


def too_many_outputs() -> None:
    P = sk.uniform(np.random.default_rng(0).random((40, 2)))
    with suppress(ValueError):
        sk.clustering_stability(sk.optimal_kmeans(3), P, 3, sk.matching_distance)
        raise SystemExit("40 atoms were accepted")


def polygon(corners: int, k: int) -> object:
    angles = 2 * np.pi * np.arange(corners) / corners
    return sk.minimizers(sk.uniform(np.column_stack([np.cos(angles), np.sin(angles)])), k)


def line(n: int, k: int) -> object:
    return sk.optimal_kmeans(k)(np.random.default_rng(0).random(n), rng=0)


def distance(name: str, n: int, parts: int) -> float:
    i = np.arange(n)
    return getattr(sk, name)(i % parts, i // 2 % parts)


def measured(cases: list[tuple[Any, ...]]) -> Iterator[tuple[str, str, str]]:
    for label, *work in cases:
        elapsed, megabytes = in_fresh_process(*work)
        yield label, f"{elapsed:.3f}", f"{megabytes:.0f}"


def main() -> None:
    np.testing.assert_allclose(three_atoms(1000), floor(1000), rtol=1e-9)
    ours = seconds(lambda: three_atoms(1000))
    ratio = ours / seconds(lambda: floor(1000))
    print(f"Three atoms at n = 1000: {ours:.2f} s, {ratio:.1f} times NumPy written for it alone.\n")
    cases: list[tuple[Any, ...]] = [
        ("stab, three atoms, n = 1000 (501,501 count vectors)", three_atoms, 1000),
        ("stab, three atoms, n = 4300 (about the largest accepted)", three_atoms, 4300),
        ("stab, a square's corners, n = 100", square, 100),
        ("stab, a square's corners, n = 360 (about the largest accepted)", square, 360),
        (
            "stab, three atoms, a plain function, n = 800 (about the largest accepted)",
            plain_function,
            800,
        ),
        ("stab, three atoms, n = 10⁹: refused", refused, 10**9),
        ("stab, 40 atoms, n = 3, matching distance: refused", too_many_outputs),
        *(
            (f"minimizers, {m}-gon, k = {k} (the largest accepted)", polygon, m, k)
            for m, k in [(20, 2), (14, 3)]
        ),
        *((f"optimal_kmeans on a line, n = {n:,}, k = {k}", line, n, k) for n, k in LINES),
    ]
    for name, n in itertools.product(
        ["hamming_distance", "matching_distance"], [300_000, 3_000_000]
    ):
        cases += [
            (f"{name}, {n:,} points in {parts:,} parts", distance, name, n, parts)
            for parts in (10, n // 10)
        ]
    print_table(["work", "CPU seconds", "peak MB, with the interpreter"], measured(cases))


if __name__ == "__main__":
    main()
