"""Uniform stability, hypothesis stability and the generalization gap, computed exactly on a finite space."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._display import Result, number
from stabkit.definitions.learners import Loss, Sample
from stabkit.distributions import Finite, read_outcomes
from stabkit.learners._engine.couplings import COMPARISONS, change, on_one_seed, read_comparison
from stabkit.learners._engine.samples import Samples, Weights
from stabkit.learners._engine.tables import Table
from stabkit.learners.randomized import Learner, Seeded


@dataclass(frozen=True)
class Witness:
    """Where a worst case is reached: two neighbouring samples and a test point.

    Taught in :ref:`ch-definitions`.

    Attributes
    ----------
    sample, neighbor : tuple
        The two samples. They agree except perhaps at ``index``, which counts from 0.
    point
        The test point.
    seed
        For the pathwise comparison, a seed on which the change occurs. Otherwise None.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.uniform_stability(max, sk.zero_one, [0, 1], n=2).witness
    Witness(sample=(0, 0), neighbor=(1, 0), index=0, point=0, seed=None)
    """

    sample: Sample
    neighbor: Sample
    index: int
    point: Any
    seed: Any = None


class UniformStability(Result):
    """The result of :func:`uniform_stability`. Taught in :ref:`ch-definitions`.

    Attributes
    ----------
    beta : float
        β, the largest change in loss.
    beta_exact : Fraction or None
        β as a fraction, if the losses and probabilities were simple fractions.
    witness : Witness
        Where β is reached.
    n, comparison
        As asked for. The comparison is None for a deterministic learner.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.uniform_stability(lambda s: sum(s) / len(s), sk.squared, [0, 1], n=5).beta_exact
    Fraction(9, 25)
    """

    beta: float
    beta_exact: Fraction | None
    witness: Witness
    n: int
    comparison: str | None


class HypothesisStability(Result):
    """The result of :func:`hypothesis_stability`. Taught in :ref:`ch-definitions`.

    Attributes
    ----------
    eta1, eta2 : float
        η₁ and η₂, each the largest over the replaced index.
    eta1_by_index, eta2_by_index : tuple of float
        Their values for each replaced index.
    eta1_exact, eta2_squared_exact : Fraction or None
        η₁ and η₂² as fractions, if the masses and losses were simple fractions.
    n, comparison
        As asked for. The comparison is None for a deterministic learner.

    Examples
    --------
    >>> import stabkit as sk
    >>> h = sk.hypothesis_stability(lambda s: s[-1], sk.zero_one, sk.bernoulli(0.2), n=3)
    >>> h.eta1_exact, h.eta1_by_index
    (Fraction(8, 25), (0.0, 0.0, 0.32))
    """

    eta1: float
    eta2: float
    eta1_by_index: tuple[float, ...]
    eta2_by_index: tuple[float, ...]
    eta1_exact: Fraction | None
    eta2_squared_exact: Fraction | None
    n: int
    comparison: str | None


class GeneralizationGap(Result):
    """The result of :func:`generalization_gap`. Taught in :ref:`ch-generalization`.

    Attributes
    ----------
    value : float
        ``true_risk`` minus ``training_risk``.
    value_exact : Fraction or None
        The gap as a fraction, if the masses and losses were simple fractions.
    true_risk, training_risk : float
        The expected loss at a fresh observation, and the expected mean loss on the sample.
    n : int
        The sample size.

    Examples
    --------
    >>> import stabkit as sk
    >>> g = sk.generalization_gap(lambda s: s[0], sk.zero_one, sk.bernoulli(0.2), n=5)
    >>> g.true_risk, g.training_risk, g.value_exact
    (0.32, 0.256, Fraction(8, 125))
    """

    value: float
    value_exact: Fraction | None
    true_risk: float
    training_risk: float
    n: int


def uniform_stability(
    learner: Learner, loss: Loss, space: Iterable[Any] | Finite, n: int, *,
    bound: float = 1, symmetric: bool = False, comparison: str | None = None,
) -> UniformStability:  # fmt: skip
    """Replace-one uniform stability: the largest ``|loss(A(s), z) − loss(A(s′), z)|``, for neighbours s, s′, any z.

    Neighbouring samples differ in at most one observation, so a sample is its own neighbour. Nothing is averaged over
    the data. Taught in :ref:`ch-definitions`, and for randomized learners in :ref:`ch-randomized`.

    Parameters
    ----------
    learner
        ``learner(sample)`` takes a tuple of observations and returns any hypothesis. Or a :class:`Randomized`, or a
        :class:`Seeded`. A spot check refuses a plain function that is seen to be random.
    loss
        ``loss(h, z)`` returns a number from 0 to ``bound``.
    space
        Every possible observation. Of a :class:`Finite`, every outcome counts, even one of mass zero.
    n
        The sample size. Samples × points × outputs per sample may be 2²¹, which on two points is n = 20.
    bound
        M, the largest value that the loss may take.
    symmetric
        A promise that the learner ignores the order of its sample, so that n can be in the thousands. A spot check
        refuses a learner that is seen to break it.
    comparison
        Required for a randomized learner. At each pair of neighbours and each test point, it takes:

        - ``"mean"``: the difference of the two expected losses;
        - ``"optimal"``: the expected absolute change under the best coupling;
        - ``"shared"``: the expected absolute change with one seed for both runs;
        - ``"independent"``: the same with independent seeds;
        - ``"pathwise"``: the largest change over shared seeds of positive probability.

    Examples
    --------
    >>> import stabkit as sk
    >>> def mean(sample):
    ...     return sum(sample) / len(sample)
    >>> sk.uniform_stability(mean, sk.absolute, [0, 1], n=5)
    Uniform stability, n = 5
      β           1/5 = 0.2
      sample      (0, 0, 0, 0, 0)
      neighbour   (1, 0, 0, 0, 0)
      test point  0
    """
    comparison = read_comparison(learner, comparison, COMPARISONS)
    samples = Samples(
        space.outcomes if isinstance(space, Finite) else read_outcomes("space", space), n, symmetric
    )
    table = Table(learner, loss, samples, bound, comparison == "independent")
    largest, place = 0, (0, 0, 0, 0, 0)
    for i, rests, a, others, s, t in table.samples.neighbours(
        table.width, itself=table.independent
    ):
        changes = change(table, s, t, comparison)
        r, b, z = map(int, np.unravel_index(changes.argmax(), changes.shape))
        if changes.item(r, b, z) > largest:
            largest, place = changes.item(r, b, z), (i, rests.start + r, a, others.start + b, z)
    beta = Fraction(largest) / (table.unit * table.certain**2)
    w, exact = _witness(table, comparison, *place), beta if table.exact else None
    title = f"Uniform stability, n = {samples.n}" + (
        f", {comparison} comparison" if comparison else ""
    )
    shown = {
        "β": number(float(beta), exact),
        "sample": brief(w.sample),
        "neighbour": brief(w.neighbor),
    }
    shown |= {"test point": brief(w.point)} | (
        {"seed": brief(w.seed)} if comparison == "pathwise" else {}
    )
    return UniformStability(title, shown, float(beta), exact, w, samples.n, comparison)


def hypothesis_stability(
    learner: Learner, loss: Loss, P: Finite, n: int, *,
    bound: float = 1, symmetric: bool = False, comparison: str | None = None,
) -> HypothesisStability:  # fmt: skip
    """Hypothesis stability: the average change in loss at a fresh point when one observation is drawn again.

    Let S be n independent draws from P, S⁽ⁱ⁾ the same with the i-th drawn again, Z one more draw, and
    D = ℓ(A(S), Z) − ℓ(A(S⁽ⁱ⁾), Z). Then η₁ is the largest ``E|D|`` over i, and η₂ the largest ``√E[D²]``.
    Taught in :ref:`ch-definitions`.

    Parameters
    ----------
    learner, loss, n, bound, symmetric
        As in :func:`uniform_stability`.
    P
        The distribution of one observation, a :class:`Finite`. Outcomes of mass zero play no part.
    comparison
        Required for a randomized learner: ``"shared"`` or ``"independent"`` seeds for the two runs.

    Examples
    --------
    >>> import stabkit as sk
    >>> def first(sample):
    ...     return sample[0]
    >>> sk.hypothesis_stability(first, sk.zero_one, sk.bernoulli(0.2), n=5)
    Hypothesis stability, n = 5
      η₁           8/25 = 0.32
      η₂²          8/25 = 0.32
      η₂           0.565685
      η₁ by index  0.32, 0, 0, 0, 0
    """
    comparison = read_comparison(learner, comparison, ("shared", "independent"))
    table, point, rest = _weighted_table(
        learner, loss, P, n, bound, symmetric, comparison == "independent"
    )
    sums = {power: [Fraction(0) for _ in table.samples.indices] for power in (1, 2)}
    for i, rests, a, others, s, t in table.samples.neighbours(
        table.width, itself=table.independent
    ):
        for power in (1, 2):
            by_pair = point.sum(change(table, s, t, comparison, power))
            both_ways = 1 + (
                np.arange(table.samples.m)[others] != a
            )  # the pair (a, b) stands for (b, a) too
            sums[power][i] += rest.sum(point.sum(by_pair * both_ways, others), rests) * Fraction(
                point.parts.item(a)
            )
    scale = rest.total * point.total**3 * table.certain**2
    first, second = (
        [total / (scale * table.unit**power) for total in sums[power]] for power in (1, 2)
    )
    n, copies = table.samples.n, table.samples.n // len(first)
    eta1, eta2 = tuple(map(float, first)) * copies, tuple(map(math.sqrt, second)) * copies
    exact1, exact2 = (max(first), max(second)) if table.exact and P.exact else (None, None)
    title = f"Hypothesis stability, n = {n}" + (f", {comparison} seeds" if comparison else "")
    listed = (
        ", ".join(map(number, eta1[:8])) + ", …" * (n > 8)
        if len(set(eta1)) > 1
        else "the same at each"
    )
    shown = {"η₁": number(max(eta1), exact1), "η₂²": number(max(eta2) ** 2, exact2)}
    shown |= {"η₂": number(max(eta2)), "η₁ by index": listed}
    return HypothesisStability(
        title, shown, max(eta1), max(eta2), eta1, eta2, exact1, exact2, n, comparison
    )


def generalization_gap(
    learner: Learner, loss: Loss, P: Finite, n: int, *, bound: float = 1, symmetric: bool = False
) -> GeneralizationGap:
    """The expected generalization gap: the learner's true risk minus its mean loss on its own sample.

    The expectation is over the sample, and over the seed if there is one. Taught in :ref:`ch-generalization`.

    Parameters
    ----------
    learner, loss, P, n, bound, symmetric
        As in :func:`hypothesis_stability`.

    Examples
    --------
    >>> import stabkit as sk
    >>> sk.generalization_gap(lambda sample: sample[0], sk.zero_one, sk.bernoulli(0.2), n=5)
    Expected generalization gap, n = 5
      gap            8/125 = 0.064
      true risk      0.32
      training risk  0.256
    """
    table, point, rest = _weighted_table(learner, loss, P, n, bound, symmetric)
    samples, scale = table.samples, rest.total * point.total * table.unit * table.certain
    true = rest.sum(point.sum(point.sum(table.means)[samples.filled(0)])) / (scale * point.total)
    at_own_point = (table.means[samples.filled(i), np.arange(samples.m)] for i in samples.indices)
    training = sum(rest.sum(point.sum(losses)) / scale for losses in at_own_point) / len(
        samples.indices
    )
    gap, exact = float(true - training), true - training if table.exact and P.exact else None
    title = f"Expected generalization gap, n = {samples.n}"
    shown = {
        "gap": number(gap, exact),
        "true risk": number(true),
        "training risk": number(training),
    }
    return GeneralizationGap(title, shown, gap, exact, float(true), float(training), samples.n)


def _weighted_table(
    learner: Learner,
    loss: Loss,
    P: Finite,
    n: int,
    bound: float,
    symmetric: bool,
    independent: bool = False,
) -> tuple[Table, Weights, Weights]:
    """The table of losses on P's support, with the probabilities of the points and of the rests."""
    if not isinstance(P, Finite):
        way_out = "The order is learner, loss, P, n. For data or a continuous P, use estimate_hypothesis_stability."
        raise TypeError(
            f"P must be a Finite such as sk.bernoulli(0.2), but is {brief(P)}. {way_out}"
        )
    samples = Samples((P := P.support).outcomes, n, symmetric)
    samples.refuse_if_large(mass_bits=math.log2(math.lcm(*(mass.denominator for mass in P.masses))))
    table = Table(learner, loss, samples, bound, independent)
    return (
        table,
        Weights(P, 1, False, table.exact),
        Weights(P, samples.n - 1, symmetric, table.exact),
    )


def _witness(
    table: Table, comparison: str | None, i: int, rest: int, a: int, b: int, z: int
) -> Witness:
    """Spell out the place that has points a and b at index i of the given rest, and test point z."""
    samples, seed = table.samples, None
    others = next(itertools.islice(samples.of_size(samples.n - 1), rest, None))
    sample, neighbor = ((*others[:i], samples.points[j], *others[i:]) for j in (a, b))
    if comparison == "pathwise":
        mass, gap = on_one_seed(table, *samples.filled(i)[rest, [a, b]])
        j = gap[z].argmax()
        if isinstance(table.learner, Seeded):
            seed = table.learner.seeds.outcomes[j]
        else:  # the middle of the j-th piece of [0, 1]
            seed = float((mass[z, :j].sum() + mass[z, : j + 1].sum()) / (2 * table.certain))
    return Witness(sample, neighbor, i, samples.points[z], seed)
