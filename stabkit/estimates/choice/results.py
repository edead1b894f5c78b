"""What :func:`choose_k` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stabkit._display import Shown
from stabkit.estimates.choice.rule import MAX_RATIO, MAX_VALLEY, MIN_JACCARD

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Evidence:
    """What :func:`choose_k` measured at one value of k. Every number is an estimate.

    Taught in :ref:`ch-choosing-k`.

    Attributes
    ----------
    instability : float
        The mean Hamming distance between the clusterings fitted to two halves of the rows.
    null : float
        The same for null data sets: uniform noise with the size, mean and covariance of the data.
    jaccard : tuple of float
        The stability of each cluster: its mean Jaccard similarity to its best match in the
        clustering of a half.
    valley : float
        How crowded the most crowded cut between two clusters is, relative to their centres: near 0
        in empty space, near 1 or above inside one cloud. NaN if all the clusters wrap around one
        another, so that none can be judged.
    labels : ndarray
        The cluster of each row. Cluster ``j`` has stability ``jaccard[j]``.
    replicates : ndarray
        One row for each trial: the distance on the data, and that on the trial's null data set.
    failed : tuple of str
        The tests that this k fails, among ``"null"``, ``"Jaccard"`` and ``"valley"``; ``"count"``
        if the algorithm made some other number of clusters. Empty if k is supported.

    Examples
    --------
    >>> import stabkit as sk
    >>> X = [*range(20), *range(100, 110)]
    >>> two = sk.choose_k(X, ks=[2], rng=0).evidence[2]
    >>> two.instability, two.jaccard, two.failed
    (0.0, (1.0, 1.0), ())
    """

    instability: float
    null: float
    jaccard: tuple[float, ...]
    valley: float
    labels: np.ndarray
    replicates: np.ndarray
    failed: tuple[str, ...]

    def __repr__(self) -> str:
        verdict = f"fails {', '.join(self.failed)}" if self.failed else "supported"
        return (
            f"instability {self.instability:.3f} (null {self.null:.3f}), "
            f"lowest Jaccard {min(self.jaccard):.2f}, valley {self.valley:.2f}: {verdict}"
        )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Choice(Shown):
    """The number of clusters that :func:`choose_k` chose, with the evidence for every k.

    Taught in :ref:`ch-choosing-k`.

    Attributes
    ----------
    k : int
        The largest supported k, or 1 if the data show no clusters.
    supported : tuple of int
        Every k that passes all three tests. Nested clusters give more than one.
    labels : ndarray
        The cluster of each row of X, at the chosen k.
    evidence : dict
        The :class:`Evidence` for each k that was tried.
    notes : tuple of str
        Whatever should be known before the choice is relied on: stray rows, near misses, a column
        with few values that makes the clusters, columns in different units.

    Examples
    --------
    >>> import stabkit as sk
    >>> X = [start + step for start in (0, 100, 1000, 1100) for step in range(20)]
    >>> choice = sk.choose_k(X, ks=range(2, 6), rng=0)
    >>> choice.k, choice.supported
    (4, (2, 4))
    >>> choice.notes
    ('Also well supported: k = 2. There is structure at several scales, as with nested clusters.',)
    """

    k: int
    supported: tuple[int, ...]
    labels: np.ndarray
    evidence: dict[int, Evidence]
    notes: tuple[str, ...]

    def title(self) -> str:
        remark = " (no clusters found)" if self.k == 1 else ""
        return f"Estimated number of clusters: {self.k}{remark}"

    def rows(self) -> dict[str, str]:
        evidence = {f"k = {k}": repr(found) for k, found in self.evidence.items()}
        notes = {f"note {i}": note for i, note in enumerate(self.notes, start=1)}
        return evidence | notes

    def plot(self) -> "Figure":
        """A matplotlib Figure of the three tests at every k. It needs the ``notebooks`` extra."""
        from stabkit.notebook import GREEN, GREY, ORANGE, figure

        ks = np.array(list(self.evidence))
        evidence = self.evidence.values()
        nulls = np.array([found.null for found in evidence])
        k_of_cluster = ks.repeat([len(found.jaccard) for found in evidence])

        fig, (top, middle, bottom) = figure(nrows=3, height=6.0, sharex=True)
        top.plot(ks, nulls, "s-", color=GREY, label="null")
        top.plot(ks, [found.instability for found in evidence], "o-", label="data")
        middle.plot(k_of_cluster, np.concatenate([found.jaccard for found in evidence]), "o")
        bottom.plot(ks, [found.valley for found in evidence], "o-")
        tests = [
            (top, MAX_RATIO * nulls, "pass below"),
            (middle, MIN_JACCARD, "pass above"),
            (bottom, MAX_VALLEY, "pass below"),
        ]
        for ax, threshold, label in tests:
            ax.hlines(np.full(len(ks), threshold), ks - 0.5, ks + 0.5, ORANGE, "--", label=label)
            full_height = ax.get_xaxis_transform()
            ax.vlines(self.supported, 0, 1, GREEN, linewidth=18, alpha=0.2, transform=full_height)
            ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        top.set(ylabel="instability", title=self.title())
        middle.set(ylabel="Jaccard, by cluster")
        bottom.set(ylabel="valley", xlabel="k (shaded if supported)", xticks=ks)
        return fig
