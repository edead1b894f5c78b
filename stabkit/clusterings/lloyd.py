"""Lloyd's algorithm for k-means."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from stabkit._checks.arguments import Rng, generator, whole_number
from stabkit._checks.data import as_points
from stabkit.clusterings._engine.runs import best_of_runs
from stabkit.clusterings.clustering import Clustering

__all__ = ["Clustering", "Lloyd", "kmeans"]


@dataclass
class Lloyd:
    """The algorithm that :func:`kmeans` returns."""

    k: int
    restarts: int

    def __call__(self, sample: ArrayLike, rng: Rng = None) -> Clustering:
        points = as_points(sample, "sample")
        k = min(self.k, len(points))
        centres = best_of_runs(points, k, self.restarts, generator(rng))
        return Clustering(centres[centres[:, 0].argsort()])


def kmeans(k: int, restarts: int = 10) -> Lloyd:
    """Lloyd's algorithm for k-means, from k-means++ starts: quick, random, and not always optimal.

    Each run puts every point with its nearest centre, moves every centre to the mean of its points,
    and repeats until the risk has all but stopped falling. The run of least risk wins. Unlike
    :func:`optimal_kmeans`, it can be caught in a local optimum, so it is not risk-minimizing. It
    cannot tell apart clusters that are closer than a ten-millionth of the spread of the sample.

    Taught in :ref:`ch-unique`. Plain form: :func:`stabkit.definitions.clusterings.lloyd_step`.

    Parameters
    ----------
    k
        The number of clusters. A sample with fewer distinct points gets one cluster for each.
    restarts
        The number of runs, each from its own start.

    Returns
    -------
    algorithm
        ``algorithm(sample, rng=None)`` takes an (n, d) table and a seed, and returns a
        :class:`Clustering` whose centres are in order of their first coordinate.

    Examples
    --------
    >>> import stabkit as sk
    >>> C = sk.kmeans(2)([0, 1, 2, 10, 11, 12], rng=0)
    >>> C.centres.tolist()
    [[1.0], [11.0]]
    >>> C([-5, 5, 7]).tolist()
    [0, 0, 1]
    """
    return Lloyd(k=whole_number("k", k), restarts=whole_number("restarts", restarts))
