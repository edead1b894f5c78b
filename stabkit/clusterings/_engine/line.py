"""Optimal k-means on a line. Its clusters are runs of neighbouring points, so dynamic programming finds them."""

from itertools import product

import numpy as np

from stabkit.clusterings.lloyd import tolerance


def first_runs(x: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """The risk of making one cluster of the first point, of the first two, and so on."""
    offsets = (
        x - x[0]
    )  # measured from within the run, so that a tight cluster is not lost to rounding
    return (
        (masses * offsets**2).cumsum() - (masses * offsets).cumsum() ** 2 / masses.cumsum()
    ).clip(min=0)


def optimal_runs(
    x: np.ndarray, masses: np.ndarray, k: int, rng: np.random.Generator | None
) -> np.ndarray:
    """Every optimal partition of the sorted ``x`` into k runs, as rows of labels. With ``rng``, one drawn evenly."""
    if (k - 2) * (len(x) + 4000) * (len(x) - k) > 3 * 10**9:
        raise ValueError(
            f"k={k} on {len(x)} distinct points is too large to solve exactly. Lower k, or use sk.kmeans."
        )
    # best[j, i] is the least risk of j + 1 runs that end at point j + i, and ways[j, i] the log of how many reach it.
    best, ways = np.zeros((2, k, width := len(x) - k + 1))
    best[0], tie = first_runs(x, masses)[:width], 1 + tolerance(x[:, None])

    def cuts(j: int, i: int) -> np.ndarray:
        """Fill in that entry, and return every entry of the row before from which it can be reached."""
        totals = (
            best[j - 1, : i + 1]
            + first_runs(x[j + i : j - 1 : -1], masses[j + i : j - 1 : -1])[::-1]
        )
        tied = np.flatnonzero(totals <= (least := totals.min()) * tie)
        best[j, i], ways[j, i] = least, np.logaddexp.reduce(ways[j - 1, tied])
        return tied

    for j, i in [*product(range(1, k - 1), range(width)), (k - 1, width - 1)]:
        cuts(j, i)
    if rng is None and ways[-1, -1] > np.log(min(10**4, 10**7 / len(x))):
        raise ValueError(
            f"k={k} leaves too many tied optima to list. sk.optimal_kmeans(k)(sample, rng=0) draws one."
        )
    paths = [[width - 1]]
    for j in range(k - 1, 0, -1):  # walk back from the last run, along every tied cut
        paths = [[i, *path] for path in paths for i in cuts(j, path[0])]
        if (
            rng is not None
        ):  # keep one: adding Gumbel noise to the logs picks each in proportion to its ways
            paths = [
                paths[
                    np.argmax(
                        ways[j - 1, [path[0] for path in paths]] + rng.gumbel(size=len(paths))
                    )
                ]
            ]
    return np.array([np.repeat(np.arange(k), np.diff(path, prepend=0) + 1) for path in paths])
