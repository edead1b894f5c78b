"""The evidence for each k, from many splits of the rows into halves."""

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
from stabkit.estimates.trials import run_trials


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A value of k, the algorithm that makes k clusters, and its labels of the judged rows."""

    k: int
    clusterer: Clusterer
    labels: np.ndarray

    @property
    def clusters(self) -> int:
        """How many clusters the algorithm did make."""
        return int(self.labels.max()) + 1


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
    figures = run_trials(trial, trials, rng, n_jobs, "Choosing k")
    ends = np.cumsum([2 + candidate.clusters for candidate in candidates])
    return {
        candidate.k: weigh(candidate, its_figures, judged.points, labels_of_all[candidate.k])
        for candidate, its_figures in zip(candidates, np.split(figures, ends, axis=1))
    }


def split_once(
    table: Table, box: NullBox, candidates: list[Candidate], rng: np.random.Generator
) -> np.ndarray:
    """One trial. For each k in turn: the distance, that on null data, each cluster's Jaccard."""
    null_data = box.draw(rng)
    halves = np.array_split(rng.permutation(len(null_data)), 2)
    figures = []
    for candidate in candidates:
        fit = candidate.clusterer.fit
        first, second = (fit(take(table, half), rng)(table) for half in halves)
        null_first, null_second = (fit(null_data[half], rng)(null_data) for half in halves)
        figures.append(hamming_distance(first, second))
        figures.append(hamming_distance(null_first, null_second))
        matches = [best_jaccard(candidate.labels, labels) for labels in (first, second)]
        figures.extend(np.mean(matches, axis=0))
    return np.array(figures)


def weigh(
    candidate: Candidate, figures: np.ndarray, points: np.ndarray, labels_of_all: np.ndarray
) -> Evidence:
    """Average the ``figures`` of one k, which have a row for each trial, and apply the tests."""
    instability, null, *by_cluster = figures.mean(axis=0).tolist()
    jaccard = tuple(by_cluster)
    valley = valley_ratio(points, candidate.labels)
    failed = failed_tests(instability=instability, null=null, jaccard=jaccard, valley=valley)
    if candidate.clusters != candidate.k:
        failed += ("count",)
    return Evidence(
        instability=instability,
        null=null,
        jaccard=jaccard,
        valley=valley,
        labels=labels_of_all,
        replicates=figures[:, :2],
        failed=failed,
    )
