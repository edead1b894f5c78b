"""`choose_k` against four other ways to choose k, on data sets whose k is known, and its false alarms.

    python -m benchmarks.choice            the report suite, draw 2
    python -m benchmarks.choice seen       the report suite, draw 1
    python -m benchmarks.choice tuning     other thresholds, on the suite on which they were chosen
    python -m benchmarks.choice noise      false alarms on many small sets of noise

Every method uses the same k-means, with 10 restarts, and may answer any k up to 12. The rivals have their published
thresholds. Silhouette and raw instability cannot answer 1, so the sets with clusters are also scored on their own.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from sklearn.metrics import silhouette_score

import stabkit as sk
from benchmarks.choice_suites import NOISES, Case, noise, report_suite, tuning_suite
from benchmarks.measure import print_table

KS = range(2, 13)
RESAMPLES = 50
Method = Callable[[np.ndarray, np.random.Generator], int]


def choose_k(X: np.ndarray, rng: np.random.Generator) -> int:
    return sk.choose_k(X, KS, rng=rng).k


def silhouette(X: np.ndarray, rng: np.random.Generator) -> int:
    """Rousseeuw (1987): the k with the largest mean silhouette width."""
    return max(KS, key=lambda k: silhouette_score(X, sk.kmeans(k)(X, rng=rng)(X)))


def gap_statistic(X: np.ndarray, rng: np.random.Generator) -> int:
    """Tibshirani, Walther and Hastie (2001): the smallest k with gap(k) ≥ gap(k + 1) − s(k + 1).

    The reference is uniform over the ranges of the principal components, and W is the sum of squares.
    """

    def log_w(data: np.ndarray, k: int) -> float:
        clustering = sk.kmeans(k)(data, rng=rng)
        return np.log(np.sum((data - clustering.centres[clustering(data)]) ** 2))

    def gap(k: int) -> tuple[float, float]:
        logs = [log_w(reference, k) for reference in references]
        return float(np.mean(logs)) - log_w(X, k), np.std(logs) * np.sqrt(1 + 1 / RESAMPLES)

    centred = X - X.mean(axis=0)
    rotated = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    references = rng.uniform(rotated.min(axis=0), rotated.max(axis=0), (RESAMPLES, *rotated.shape))
    previous, _ = gap(1)
    for k in KS:
        current, error = gap(k)
        if previous >= current - error:
            return k - 1
        previous = current
    return KS[-1]


def strength(X: np.ndarray, k: int, rng: np.random.Generator) -> float:
    """The share of pairs in the worst test cluster that the training centres keep together, over both folds."""
    halves = np.array_split(rng.permutation(X), 2)
    fits = [sk.kmeans(k)(half, rng=rng) for half in halves]
    worst = []
    for test, own, other in zip(halves, fits, fits[::-1]):
        table = np.bincount(k * own(test) + other(test), minlength=k * k).reshape(k, k)
        sizes = table.sum(axis=1)
        worst.append(
            np.min((table * (table - 1)).sum(axis=1)[sizes > 1] / (sizes * (sizes - 1))[sizes > 1])
        )
    return float(np.mean(worst))


def prediction_strength(X: np.ndarray, rng: np.random.Generator) -> int:
    """Tibshirani and Walther (2005): the largest k whose prediction strength is above 0.8."""
    return next(
        (k for k in KS[::-1] if np.mean([strength(X, k, rng) for _ in range(RESAMPLES)]) > 0.8), 1
    )


def raw_instability(X: np.ndarray, rng: np.random.Generator) -> int:
    """Fang and Wang (2012): the k whose fits to two bootstrap samples are closest. A tie goes to the larger k."""

    def instability(k: int) -> float:
        return sk.estimate_clustering_stability(
            sk.kmeans(k), X, len(X), replace=True, trials=RESAMPLES, rng=rng
        ).value

    return min(KS[::-1], key=instability)


METHODS: dict[str, Method] = {
    "`choose_k`": choose_k,
    "silhouette": silhouette,
    "gap statistic": gap_statistic,
    "prediction strength": prediction_strength,
    "raw instability": raw_instability,
}


def compare(suite: Iterable[Case]) -> None:
    """Print every method's answer on every set, wrong ones in bold, and then the scores."""
    cases, answers = list(suite), []

    def rows() -> Iterator[list[object]]:
        for seed, case in enumerate(cases):
            answers.append(
                [method(case.X, np.random.default_rng(seed)) for method in METHODS.values()]
            )
            yield [case.name, case.k, *(k if k == case.k else f"**{k}**" for k in answers[-1])]

    print_table(["data set", "k", *METHODS], rows())
    right = np.array(answers) == [[case.k] for case in cases]
    kinds = np.array([case.kind for case in cases])
    groups = {kind: kinds == kind for kind in ("public", "generated", "noise")}
    groups |= {"with clusters": kinds != "noise", "all": np.full(len(cases), True)}
    print_table(
        ["right answers", "of", *METHODS],
        ([name, g.sum(), *right[g].sum(0)] for name, g in groups.items()),
    )


def thresholds() -> None:
    """Print the right answers on the tuning suite as each threshold of `choose_k` is moved or its test dropped."""
    cases, kinds = list(tuning_suite()), ("public", "generated", "noise", "hard noise")
    # Only these k can decide whether an answer is right: a much larger one is all but never supported.
    tried = [range(case.k, case.k + 3) if case.k > 1 else range(2, 7) for case in cases]
    evidence = [
        sk.choose_k(case.X, ks, rng=seed).evidence
        for seed, (case, ks) in enumerate(zip(cases, tried))
    ]

    def row(ratio: float, jaccard: float, valley: float) -> list[object]:
        def passes(e: sk.Evidence) -> bool:
            return (
                e.instability <= ratio * e.null
                and min(e.jaccard) >= jaccard
                and not e.valley > valley
            )

        answers = [max((k for k in found if passes(found[k])), default=1) for found in evidence]
        right = Counter(case.kind for case, k in zip(cases, answers) if k == case.k)
        return [ratio, jaccard, valley, *(right[kind] for kind in kinds)]

    settings = [(ratio, 0.8, 0.8) for ratio in (0.8, 0.5, np.inf)] + [
        (0.8, jaccard, 0.8) for jaccard in (0.9, 0)
    ]
    settings += [(0.8, 0.8, valley) for valley in (0.67, 0.9, np.inf)]
    header = [f"{kind}, of {sum(case.kind == kind for case in cases)}" for kind in kinds]
    print_table(
        ["instability / null", "Jaccard", "valley", *header],
        (row(*setting) for setting in settings),
    )


def false_alarms(repeats: int = 40, sizes: Iterable[int] = (30, 100, 500)) -> None:
    """Print how often `choose_k` with its defaults claims clusters in fresh noise of 1 to 4 columns."""

    def alarms(kind: str, rows: int) -> str:
        seeds = (np.random.default_rng([5, NOISES.index(kind), rows, i]) for i in range(repeats))
        found = [
            sk.choose_k(noise(rng, kind, rows, 1 + i % 4), rng=rng).k > 1
            for i, rng in enumerate(seeds)
        ]
        return f"{sum(found)} of {repeats}"

    print_table(
        ["rows", *NOISES], ([rows, *(alarms(kind, rows) for kind in NOISES)] for rows in sizes)
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            compare(report_suite(draw=2))
        case ["seen"]:
            compare(report_suite(draw=1))
        case ["tuning"]:
            thresholds()
        case ["noise"]:
            false_alarms()
        case _:
            sys.exit(__doc__)
