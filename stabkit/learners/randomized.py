"""Learners: a plain function of the sample, or one of the two ways to describe a randomized one."""

from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate
from typing import Any

from stabkit._checks.arguments import brief, function, is_number
from stabkit._checks.returns import call
from stabkit.definitions.learners import Sample
from stabkit.distributions import Finite, read_masses

Outputs = list[tuple[Any, Fraction | float]]


class Randomized:
    """A randomized learner, given by the law of its output on each sample.

    Its seed is one uniform number U in [0, 1], read through the law in the order in which the law lists its
    hypotheses: the first is returned if U is at most its probability, and so on. Two runs that share a seed share U.

    Taught in :ref:`ch-randomized`.

    Parameters
    ----------
    law
        ``law(sample)`` returns ``{hypothesis: probability}``, or a list of such pairs if hypotheses are not hashable.

    Examples
    --------
    >>> import stabkit as sk
    >>> def law(sample):
    ...     q = 0.7 if sample[0] == 1 else 0.2
    ...     return {1: q, 0: 1 - q}
    >>> learner = sk.Randomized(law)
    >>> learner.fit((0, 0), 0.5), learner.fit((1, 0), 0.5)
    (0, 1)
    >>> sk.uniform_stability(learner, sk.zero_one, [0, 1], n=2, comparison="shared").beta
    0.5
    """

    def __init__(self, law: Callable[[Any], Any]) -> None:
        function("law", law, "sample")
        self.law = law

    def outputs(self, sample: Any) -> Outputs:
        """The pairs (hypothesis, probability) of positive probability on ``sample``, in the law's order."""
        law = call("law", self.law, sample)
        pairs = list(law.items()) if hasattr(law, "items") else law
        if not isinstance(pairs, list | tuple) or not all(
            isinstance(p, tuple | list) and len(p) == 2 for p in pairs
        ):
            raise TypeError(
                f"law must return {{hypothesis: probability}}, but on {brief(sample)} gave {brief(law)}."
            )
        masses, exact = read_masses(
            f"On the sample {brief(sample)}, law's probabilities", [mass for _, mass in pairs]
        )
        return [(h, mass if exact else float(mass)) for (h, _), mass in zip(pairs, masses) if mass]

    def fit(self, sample: Any, seed: float) -> Any:
        """The hypothesis returned on ``sample`` when U equals ``seed``."""
        if not is_number(seed) or not 0 <= seed <= 1:
            raise ValueError(f"seed must be a number from 0 to 1, but is {brief(seed)}.")
        hypotheses, masses = zip(*self.outputs(sample))
        return next(
            (h for h, end in zip(hypotheses, accumulate(masses)) if float(seed) <= float(end)),
            hypotheses[-1],
        )


class Seeded:
    """A randomized learner A(s; R), given by a function of the sample and the seed, and the law of the seed R.

    Taught in :ref:`ch-randomized`.

    Parameters
    ----------
    fit
        ``fit(sample, seed)`` returns a hypothesis, and always the same one for the same sample and seed.
    seeds
        The distribution of the seed, a :class:`Finite`.

    Examples
    --------
    Predict the label of one of four observations, picked at random.

    >>> import stabkit as sk
    >>> pick = sk.Seeded(lambda sample, seed: sample[seed], sk.uniform(range(4)))
    >>> sk.uniform_stability(pick, sk.zero_one, [0, 1], n=4, comparison="shared").beta
    0.25
    """

    def __init__(self, fit: Callable[[Any, Any], Any], seeds: Finite) -> None:
        function("fit", fit, "sample", "seed")
        if not isinstance(seeds, Finite):
            raise TypeError(
                f"seeds must be a Finite, such as sk.uniform(range(10)), but is {brief(seeds)}."
            )
        self.fit, self.seeds = fit, seeds.support

    def outputs(self, sample: Any) -> Outputs:
        """One pair (hypothesis, probability) for each seed, on ``sample``."""
        exact = self.seeds.exact
        return [
            (call("fit", self.fit, sample, r), mass if exact else float(mass))
            for r, mass in self.seeds.items()
        ]


Learner = Callable[[Sample], Any] | Randomized | Seeded
