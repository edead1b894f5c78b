"""The exact stability of a clustering algorithm on a finite distribution, and symmetries of that distribution."""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy import spatial, special

from stabkit._checks.arguments import brief, function, whole_number
from stabkit._checks.data import as_points
from stabkit._checks.labels import checked
from stabkit._checks.returns import call, is_loss
from stabkit._display import Result, number, progress
from stabkit.clusterings.distances import hamming_distance, numbered
from stabkit.clusterings.lloyd import TIE, nearest, tolerance
from stabkit.clusterings.optima import RiskMinimizer, atoms, kmeans_risk, partitions, winners
from stabkit.distributions import Finite, count_vectors
from stabkit.learners.randomized import Randomized, Seeded

Law = dict[tuple[int, ...], float]
ESTIMATE = "sk.estimate_clustering_stability"
IF_RANDOM = f"Exact stab needs its outputs listed, as sk.optimal_kmeans and sk.Randomized do. Or use {ESTIMATE}."


class ClusteringStability(Result):
    """What :func:`clustering_stability` returns.

    Taught in :ref:`ch-clusterings`.

    Attributes
    ----------
    value : float
        stab(A, P, n). It measures instability: 0 is perfectly stable.
    law : dict
        ``{labels: probability}`` for the output clustering, likeliest first. The labels are those on the support of
        P, in order, numbered by first appearance.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.clustering_stability(sk.optimal_kmeans(2), sk.uniform([-1, 0, 1]), n=2)
    Clustering stability at n = 2, exact (0 is perfectly stable)
      stab              0.296296
      outputs           3 in all, likeliest first
      output (0, 0, 0)  probability 0.333333
      output (0, 0, 1)  probability 0.333333
      output (0, 1, 1)  probability 0.333333
    """

    value: float
    law: Law
    n: int


def clustering_stability(
    algorithm: Any, P: Finite, n: int, distance: Any = hamming_distance
) -> ClusteringStability:
    """stab(A, P, n): the expected distance between the algorithm's outputs on two independent samples of size n.

    The algorithm ignores the order of its sample, so it is run once for each way to share n observations among the
    atoms of P. That gives the law of its output, and stab is the expected distance between two draws from that law.
    Work that is too large is refused before it starts. On three atoms, :func:`optimal_kmeans` reaches n = 4000 and
    a plain function n = 800.

    Taught in :ref:`ch-clusterings`.

    Parameters
    ----------
    algorithm
        A deterministic function from an (n, d) array to a clustering, which is a function from an (m, d) array to m
        labels. A random algorithm must list its outputs: it is an :func:`optimal_kmeans`, a :func:`risk_minimizer`,
        a :class:`Randomized` or a :class:`Seeded`. One that is seen to be random in secret, or to depend on the order
        of the rows, is refused.
    P
        A :class:`Finite` whose outcomes are numbers or tuples of numbers.
    n
        The sample size.
    distance
        ``distance(a, b, weights)`` between two lists of labels, such as :func:`matching_distance`.

    Returns
    -------
    ClusteringStability

    Examples
    --------
    >>> import stabkit as sk
    >>> result = sk.clustering_stability(sk.optimal_kmeans(2), sk.uniform([-1, 0, 1]), n=100)
    >>> round(result.value, 6)
    0.222222
    >>> round(result.law[0, 0, 1], 6)
    0.5

    An algorithm of your own: cut the line at the sample's mean.

    >>> def cut_at_mean(sample):
    ...     return lambda points: points[:, 0] > sample.mean()
    >>> round(sk.clustering_stability(cut_at_mean, sk.bernoulli(0.5), n=2).value, 6)
    0.1875
    """
    (points, masses), n = atoms(P), whole_number("n", n)
    function("distance", distance, "a", "b", "weights")
    if not isinstance(algorithm, RiskMinimizer | Randomized | Seeded):
        if hasattr(algorithm, "fit") or (
            callable(algorithm) and "rng" in inspect.signature(algorithm).parameters
        ):
            raise TypeError(
                f"algorithm is {brief(algorithm)}, which may draw random numbers. {IF_RANDOM}"
            )
        function("algorithm", algorithm, "sample")
    add, batches = (
        _add_optima if isinstance(algorithm, RiskMinimizer) else _add_outputs,
        _samples(algorithm, n, points),
    )
    found: Law = defaultdict(float)
    for seen, counts in progress(batches, len(batches), "Clustering samples"):
        logs = (
            special.gammaln(n + 1)
            - special.gammaln(counts + 1).sum(axis=1)
            + counts @ np.log(masses[seen])
        )
        add(
            found, algorithm, points, seen, counts, np.exp(logs)
        )  # the chances of the counts are multinomial
    total = math.fsum(found.values())
    law = {
        c: float(found[c] / total)
        for c in sorted(found, key=lambda c: (-float(f"{found[c]:.9g}"), c))
        if found[c]
    }
    stab = _expected_distance(law, masses, distance)
    shown = {"stab": number(stab), "outputs": f"{len(law)} in all, likeliest first"}
    shown |= {f"output {brief(c)}": f"probability {number(p)}" for c, p in list(law.items())[:4]}
    return ClusteringStability(
        f"Clustering stability at n = {n}, exact (0 is perfectly stable)", shown, stab, law, n
    )


def _samples(A: Any, n: int, points: np.ndarray) -> list[tuple[list[int], np.ndarray]]:
    """Every sample up to order, in batches: the atoms that were seen, and rows of how often each was."""
    m, sizes = len(points), range(1, min(n, len(points)) + 1)
    digits = sum(math.log10(n + j) - math.log10(j) for j in range(1, m))  # of the number of samples
    cost = (100 + points.size + min(n, 10**6) / 10) * (
        len(A.seeds.masses) if isinstance(A, Seeded) else 1
    )
    if (
        isinstance(A, RiskMinimizer) and digits < 7
    ):  # the cost is a guess at the microseconds that one sample takes
        tried = len(partitions(min(n, m), A.k, A.risk is kmeans_risk))
        cost = (
            6 + (tried * A.k + points.size) * m / 100 + (0 if A.risk is kmeans_risk else 30 * tried)
        )
    if (
        n > 10**6
        or m > 3000
        or digits > math.log10(6e7 / cost)
        or sum(math.comb(m, size) for size in sizes) > 10**5
    ):
        raise ValueError(
            f"n={n} on {m} atoms is too large: about 10^{digits:.0f} samples. Lower n, or use {ESTIMATE}."
        )
    rows = {size: count_vectors(n - size, size) + 1 for size in sizes}
    pieces = {
        size: np.array_split(rows[size], math.ceil(len(rows[size]) * min(1, cost / 2e4)))
        for size in sizes
    }
    return [
        (list(seen), piece)
        for size in sizes
        for seen in combinations(range(m), size)
        for piece in pieces[size]
    ]


def _add_outputs(
    found: Law, A: Any, points: np.ndarray, seen: list[int], counts: np.ndarray, chances: Any
) -> None:
    """Run any algorithm on a batch. Each sample is run again in other orders, a likely one many times, as a check."""
    rng = np.random.default_rng(0)
    for row, chance in zip(counts, chances):
        sample = np.repeat(points[seen], row, axis=0)
        law, *repeats = (
            _law(A, rng.permutation(sample), points) for _ in range(2 + int(50 * chance))
        )
        if any(
            abs(law[labels] - again[labels]) > 1e-9
            for again in repeats
            for labels in {*law, *again}
        ):
            why = f"If the order of the rows sways it, make it sort them. Otherwise it is random. {IF_RANDOM}"
            raise ValueError(
                f"algorithm gave two different clusterings for the sample {brief(sample.tolist())}. {why}"
            )
        found.update({labels: found[labels] + chance * p for labels, p in law.items()})


def _law(A: Any, sample: np.ndarray, points: np.ndarray) -> Law:
    """The law of the labels that the algorithm, run on one sample, gives to ``points``."""
    law: Law = defaultdict(float)
    for C, p in (
        A.outputs(sample)
        if isinstance(A, Randomized | Seeded)
        else [(call("algorithm", A, sample), 1)]
    ):
        law[numbered(checked(C)(points.copy()), "the output of algorithm's clustering")] += float(p)
    return law


def _add_optima(
    found: Law, A: Any, points: np.ndarray, seen: list[int], counts: np.ndarray, chances: Any
) -> None:
    """Run a risk minimizer on a whole batch at once, splitting every tie evenly."""
    optimal, tied = winners(points[seen], counts.T / counts[0].sum(), A.k, A.risk)
    shares, x = chances / tied.sum(axis=0), points - points[0]
    for labels, won in zip(optimal, tied):
        if len(seen) == len(points):
            found[numbered(labels)] += shares[won].sum()
            continue
        # The other atoms go with the nearest centre: the mean of a part or, for other risks, an atom that was seen.
        parts = np.unique(labels) if A.risk is kmeans_risk else labels
        w = counts[won, None] * (
            labels == parts[:, None] if A.risk is kmeans_risk else np.eye(len(seen))
        )
        centres = w @ x[seen] / w.sum(axis=2, keepdims=True)
        near = nearest(
            ((x[:, None] - centres[:, None]) ** 2).sum(axis=3), points
        )  # by sample, atom and centre
        patterns, which = np.unique(near, axis=0, return_inverse=True)
        for pattern, share in zip(patterns, np.bincount(which.ravel(), shares[won])):
            choices = [set(parts[row].tolist()) for row in pattern]
            if (ways := math.prod(map(len, choices))) > 2**12:
                raise ValueError(
                    f"P has too many atoms midway between centres to list every tie. Use {ESTIMATE}."
                )
            for choice in product(*choices):
                found[numbered(choice)] += share / ways


def _expected_distance(law: Law, masses: np.ndarray, distance: Any) -> float:
    """The expected distance between two independent draws from ``law``."""
    if (
        distance is hamming_distance
    ):  # two points are together in just one draw with chance 2 Pr(together) Pr(apart)
        together, apart = (
            sum(p * test.outer(c, c) for c, p in law.items()) for test in (np.equal, np.not_equal)
        )
        return float(2 * masses @ (together * apart) @ masses)
    total = 0.0
    for a, b in progress(combinations(law, 2), math.comb(len(law), 2), "Comparing outputs"):
        if not is_loss(d := call("distance", distance, np.array(a), np.array(b), masses), 1):
            raise ValueError(
                f"distance gave {brief(d)} for {a} and {b}, but must return a number from 0 to 1."
            )
        total += 2 * law[a] * law[b] * d
    return float(total)


def is_symmetry(g: Callable[[Any], Any], P: Finite) -> bool:
    """Whether g is a P-symmetry: it permutes the support of P, and preserves masses and distances.

    Only the support is looked at, and rounding error is forgiven. The identity is a symmetry of every P.

    Taught in :ref:`ch-symmetry`.

    Parameters
    ----------
    g
        Takes one outcome, a number or a tuple as P lists it, and returns its image.
    P
        A :class:`Finite` whose outcomes are numbers or tuples of numbers.

    Examples
    --------
    >>> import stabkit as sk
    >>> def quarter_turn(point):
    ...     return -point[1], point[0]
    >>> sk.is_symmetry(quarter_turn, sk.uniform([(1, 1), (-1, 1), (-1, -1), (1, -1)]))
    True
    >>> sk.is_symmetry(lambda x: -x, sk.Finite({-1: 0.35, 0: 0.35, 1: 0.3}))
    False
    """
    points, masses = atoms(P)
    function("g", g, "point")
    images = as_points([call("g", g, x) for x in P.support.outcomes], "the output of g")
    if images.shape != points.shape:
        raise ValueError(
            f"g must return a point with {points.shape[1]} coordinates, not {brief(images[0].tolist())}."
        )
    slack = tolerance(points) * (np.ptp(points, axis=0).max() or 1 + np.abs(points).max())
    misses, to = spatial.KDTree(points).query(images)
    permutes = (
        misses.max() <= slack
        and len(set(to)) == len(points)
        and np.allclose(masses[to], masses, TIE, 0)
    )
    distances = (np.linalg.norm([points - x, images - y], axis=2) for x, y in zip(points, images))
    return bool(permutes) and all(
        np.allclose(before, after, 0, slack) for before, after in distances
    )
