"""The evidence for each k, from many splits of the rows into halves."""

from dataclasses import dataclass

import numpy as np

from stabkit.adapters.clusterers import Clusterer
from stabkit.clusterings.distances import hamming_distance
from stabkit.estimates.choice.measurements import NullBox, best_jaccard, valley_ratio
from stabkit.estimates.choice.results import Evidence
from stabkit.estimates.choice.rule import failed_tests


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A value of k, the algorithm that makes k clusters, and its labels from a fit to all rows."""

    k: int
    clusterer: Clusterer
    labels: np.ndarray

    @property
    def clusters(self) -> int:
        """How many clusters the algorithm did make."""
        return int(self.labels.max()) + 1


def split_once(
    points: np.ndarray, box: NullBox, candidates: list[Candidate], rng: np.random.Generator
) -> np.ndarray:
    """One trial. For each k in turn: the distance, that on null data, each cluster's Jaccard."""
    null_points = box.draw(rng)
    halves = np.array_split(rng.permutation(len(points)), 2)
    figures = []
    for candidate in candidates:
        fit = candidate.clusterer.fit
        first, second = (fit(points[half], rng)(points) for half in halves)
        null_first, null_second = (fit(null_points[half], rng)(null_points) for half in halves)
        figures.append(hamming_distance(first, second))
        figures.append(hamming_distance(null_first, null_second))
        matches = [best_jaccard(candidate.labels, labels) for labels in (first, second)]
        figures.extend(np.mean(matches, axis=0))
    return np.array(figures)


def weigh(
    points: np.ndarray, candidates: list[Candidate], figures: np.ndarray
) -> dict[int, Evidence]:
    """Average the ``figures``, which have a row for each trial, and apply the tests to each k."""
    ends = np.cumsum([2 + candidate.clusters for candidate in candidates])
    evidence = {}
    for candidate, columns in zip(candidates, np.split(figures, ends, axis=1)):
        instability, null, *by_cluster = columns.mean(axis=0).tolist()
        jaccard = tuple(by_cluster)
        valley = valley_ratio(points, candidate.labels)
        failed = failed_tests(instability=instability, null=null, jaccard=jaccard, valley=valley)
        if candidate.clusters != candidate.k:
            failed += ("count",)
        evidence[candidate.k] = Evidence(
            instability=instability,
            null=null,
            jaccard=jaccard,
            valley=valley,
            labels=candidate.labels,
            replicates=columns[:, :2],
            failed=failed,
        )
    return evidence
