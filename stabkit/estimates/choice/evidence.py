"""The evidence for each k, from many splits of the rows into halves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from stabkit._checks.data import Table
from stabkit.adapters.clusterers import Clusterer, with_k
from stabkit.adapters.tables import take
from stabkit.clusterings.distances import hamming_distance
from stabkit.estimates.choice.measurements import NullBox, best_jaccard, valley_ratio
from stabkit.estimates.choice.results import Evidence
from stabkit.estimates.choice.rows import Selection
from stabkit.estimates.choice.rule import failed_tests
from stabkit.estimates.trials import Trials


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A value of k, the algorithm that makes k clusters, and its labels of the judged rows."""

    k: int
    clusterer: Clusterer
    labels: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """What one split into halves shows about one candidate."""

    #: The Hamming distance between the halves' clusterings, on the data and on null data.
    distance: float
    null_distance: float
    #: For each of the candidate's clusters, its best Jaccard similarity, averaged over the halves.
    jaccard: np.ndarray


def gather(
    selection: Selection, ks: list[int], trials: int, rng: np.random.Generator, n_jobs: int | None
) -> dict[int, Evidence]:
    """Cluster the judged rows at each k, and see how those clusters fare in the trials."""
    clusterers = {k: with_k(selection.algorithm, k) for k in ks}
    judged = selection.judged
    table = clusterers[ks[0]].read_table(judged.table)
    candidates = []
    labels_of_all = {}
    for k, clusterer in clusterers.items():
        labels_of_all[k] = selection.label_every_row(clusterer, rng)
        candidates.append(Candidate(k=k, clusterer=clusterer, labels=labels_of_all[k][judged.rows]))

    trial = partial(split_once, table, NullBox(judged.points), candidates)
    by_trial = Trials(trials, rng, n_jobs).run(trial, "Choosing k", stacklevel=4, dtype=object)
    return {
        candidate.k: weigh(candidate, measurements, judged.points, labels_of_all[candidate.k])
        for candidate, measurements in zip(candidates, by_trial.T)
    }


def split_once(
    table: Table, box: NullBox, candidates: list[Candidate], rng: np.random.Generator
) -> list[Measurements]:
    """One trial, in which every candidate gets the same halves and the same null data."""
    null_data = box.draw(rng)
    halves = np.array_split(rng.permutation(len(null_data)), 2)
    measurements = []
    for candidate in candidates:
        fit = candidate.clusterer.fit
        first, second = (fit(take(table, half), rng)(table) for half in halves)
        null_first, null_second = (fit(null_data[half], rng)(null_data) for half in halves)
        distance = hamming_distance(first, second)
        null_distance = hamming_distance(null_first, null_second)
        matches = [best_jaccard(candidate.labels, labels) for labels in (first, second)]
        jaccard = np.mean(matches, axis=0)
        measurements.append(
            Measurements(distance=distance, null_distance=null_distance, jaccard=jaccard)
        )
    return measurements


def weigh(
    candidate: Candidate,
    measurements: Sequence[Measurements],
    points: np.ndarray,
    labels_of_all: np.ndarray,
) -> Evidence:
    """Average the measurements of one k over the trials, and apply the tests."""
    replicates = np.array([(trial.distance, trial.null_distance) for trial in measurements])
    instability, null = replicates.mean(axis=0).tolist()
    totals = np.asarray(sum(trial.jaccard for trial in measurements))
    jaccard = tuple((totals / len(measurements)).tolist())
    valley = valley_ratio(points, candidate.labels)
    return Evidence(
        instability=instability,
        null=null,
        jaccard=jaccard,
        valley=valley,
        labels=labels_of_all,
        replicates=replicates,
        failed=failed_tests(
            candidate.k, instability=instability, null=null, jaccard=jaccard, valley=valley
        ),
    )
