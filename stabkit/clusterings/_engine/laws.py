"""The law of a clustering algorithm's output, written as labels on the atoms of P."""

import inspect
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from stabkit._checks.arguments import brief, function
from stabkit._checks.labels import Labeller, Labels, checked, numbered
from stabkit._checks.returns import call
from stabkit._display import progress
from stabkit.clusterings._engine.samples import ESTIMATE, MAX_N, Batch, batches
from stabkit.clusterings._engine.searches import Search
from stabkit.clusterings._engine.ties import nearest
from stabkit.clusterings.optima import RiskMinimizer
from stabkit.learners.randomized import Randomized, Seeded

Law = dict[Labels, float]
Outputs = Iterator[tuple[Labels, float]]
Algorithm = Callable[[np.ndarray], Labeller] | RiskMinimizer | Randomized | Seeded

#: The most ways in which the midway atoms may choose, for one optimum.
MAX_CHOICES = 2**12
IF_RANDOM = (
    "Exact stab needs its outputs listed, as sk.optimal_kmeans and sk.Randomized do. "
    f"Or use {ESTIMATE}."
)


@dataclass(kw_only=True)
class Runner(ABC):
    """Runs one kind of algorithm on samples of the atoms ``points``."""

    points: np.ndarray

    @abstractmethod
    def microseconds(self, n: int) -> float:
        """A guess at the time that one sample takes."""

    @abstractmethod
    def outputs(self, batch: Batch, chances: np.ndarray) -> Outputs:
        """The outputs on samples with these chances, each with the probability that it gains."""

    def law(self, masses: np.ndarray, n: int) -> Law:
        """The law of the output on a sample of size n, likeliest first."""
        work = batches(len(self.points), n, lambda: self.microseconds(n))
        found: Law = defaultdict(float)
        for batch in progress(work, len(work), "Clustering samples"):
            for labels, chance in self.outputs(batch, batch.chances(masses)):
                found[labels] += chance
        return _likeliest_first(found)


def _likeliest_first(found: Law) -> Law:
    """Outputs that are equally likely, but for rounding, come in the order of their labels."""
    total = math.fsum(found.values())
    rounded = {labels: float(f"{chance:.9g}") for labels, chance in found.items() if chance}
    order = sorted(rounded, key=lambda labels: (-rounded[labels], labels))
    return {labels: float(found[labels] / total) for labels in order}


@dataclass(kw_only=True)
class OptimumRunner(Runner):
    """A risk minimizer, run on a whole batch at once. Every tie is split evenly."""

    search: Search

    def microseconds(self, n: int) -> float:
        m = len(self.points)
        most_seen = min(m, n)
        parts_tried = len(self.search.candidates(most_seen)) * self.search.k
        arithmetic = (parts_tried + self.points.size) * m / 100
        return 6 + arithmetic + self.search.microseconds(most_seen)

    def outputs(self, batch: Batch, chances: np.ndarray) -> Outputs:
        optima, wins = self.search.winners(self.points[batch.seen], batch.counts.T / batch.n)
        shares = chances / wins.sum(axis=0)
        for labels, won in zip(optima, wins):
            if len(batch.seen) == len(self.points):
                yield numbered(labels), shares[won].sum()
            else:
                won_samples = Batch(seen=batch.seen, counts=batch.counts[won])
                yield from self.extended(labels, won_samples, shares[won])

    def extended(self, labels: np.ndarray, batch: Batch, shares: np.ndarray) -> Outputs:
        """Let every atom join a nearest centre. The centres move from sample to sample."""
        members, parts = self.search.centres(labels)
        weights = batch.counts[:, None] * members  # by sample, centre and seen atom
        offsets = self.points - self.points[0]
        centres = weights @ offsets[batch.seen] / weights.sum(axis=2, keepdims=True)
        squares = ((offsets[:, None] - centres[:, None]) ** 2).sum(axis=3)
        is_nearest = nearest(squares, self.points)  # by sample, atom and centre

        # Samples that give every atom the same nearest centres have the same outputs.
        patterns, pattern_of_sample = np.unique(is_nearest, axis=0, return_inverse=True)
        for pattern, share in zip(patterns, np.bincount(pattern_of_sample.ravel(), shares)):
            choices = [set(parts[marked].tolist()) for marked in pattern]
            yield from _every_choice(choices, share)


def _every_choice(choices: list[set[int]], share: float) -> Outputs:
    """Each atom picks evenly among its choices of part."""
    ways = math.prod(len(choice) for choice in choices)
    if ways > MAX_CHOICES:
        raise ValueError(
            f"P has too many atoms midway between centres to list every tie. Use {ESTIMATE}."
        )
    for labels in product(*choices):
        yield numbered(labels), share / ways


@dataclass(kw_only=True)
class SampleRunner(Runner):
    """Any other algorithm, run on one sample at a time.

    Each sample is run again in other orders, a likely one many times. That catches an algorithm
    that heeds the order, or is random without saying so.
    """

    #: ``clusterings(sample)`` gives the algorithm's outputs, with their probabilities.
    clusterings: Callable[[np.ndarray], Iterable[tuple[object, Fraction | float]]]
    fits_per_sample: int = 1

    def microseconds(self, n: int) -> float:
        return (100 + self.points.size + min(n, MAX_N) / 10) * self.fits_per_sample

    def outputs(self, batch: Batch, chances: np.ndarray) -> Outputs:
        rng = np.random.default_rng(0)
        for counts, chance in zip(batch.counts, chances):
            sample = np.repeat(self.points[batch.seen], counts, axis=0)
            law = self.run(rng.permutation(sample))
            for _ in range(1 + int(50 * chance)):
                _refuse_if_different(law, self.run(rng.permutation(sample)), sample)
            for labels, probability in law.items():
                yield labels, chance * probability

    def run(self, sample: np.ndarray) -> Law:
        """The law of the output on one sample."""
        law: Law = defaultdict(float)
        for clustering, probability in self.clusterings(sample):
            labels = checked(clustering)(self.points.copy())
            law[numbered(labels, "the output of algorithm's clustering")] += float(probability)
        return law


def _refuse_if_different(law: Law, again: Law, sample: np.ndarray) -> None:
    if any(abs(law.get(labels, 0) - again.get(labels, 0)) > 1e-9 for labels in law | again):
        raise ValueError(
            f"algorithm gave two different clusterings for the sample {brief(sample.tolist())}. "
            "If the order of the rows sways it, make it sort them. Otherwise it is random. "
            + IF_RANDOM
        )


def runner_for(algorithm: Algorithm, points: np.ndarray) -> Runner:
    """The runner for this kind of algorithm. One whose outputs cannot be listed is refused."""
    if isinstance(algorithm, RiskMinimizer):
        return OptimumRunner(points=points, search=algorithm.search)
    if isinstance(algorithm, Randomized):
        return SampleRunner(points=points, clusterings=algorithm.outputs)
    if isinstance(algorithm, Seeded):
        seeds = len(algorithm.seeds.outcomes)
        return SampleRunner(points=points, clusterings=algorithm.outputs, fits_per_sample=seeds)
    takes_rng = callable(algorithm) and "rng" in inspect.signature(algorithm).parameters
    if takes_rng or hasattr(algorithm, "fit"):
        raise TypeError(
            f"algorithm is {brief(algorithm)}, which may draw random numbers. {IF_RANDOM}"
        )
    function("algorithm", algorithm, "sample")
    return SampleRunner(
        points=points, clusterings=lambda sample: [(call("algorithm", algorithm, sample), 1)]
    )
