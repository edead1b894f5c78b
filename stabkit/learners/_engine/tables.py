"""Fit a learner once on every sample of a finite space, and keep all its losses in one table."""

import math
from array import array
from typing import Any

import numpy as np

from stabkit._checks.arguments import brief, function, is_number
from stabkit._checks.returns import call, is_loss, score
from stabkit._display import progress
from stabkit.definitions.learners import Loss, Sample
from stabkit.distributions import as_fraction, is_simple
from stabkit.learners._engine.samples import Samples
from stabkit.learners.randomized import Learner, Outputs, Randomized, Seeded
from stabkit.losses import zero_one

RANDOM = "learner (or loss) gave two different results on {}, so it is random. Use sk.Randomized or sk.Seeded."
ORDERED = "symmetric=True promises that order plays no part, but the losses on {} and {} differ. Leave symmetric out."


class Codes(dict[Any, int]):
    """Numbers each distinct value on first sight, so that each is checked and turned into a fraction only once."""

    def __init__(self, bound: float) -> None:
        self.bound = bound

    def __missing__(self, value: Any) -> int:
        if not is_loss(value, self.bound):
            raise ValueError(f"{brief(value)} is not a number from 0 to {self.bound}.")
        return self.setdefault(value, len(self))

    def scaled(self) -> tuple[np.ndarray, int | None]:
        """The values as whole numbers over one denominator. Failing that, as floats over None."""
        noise, denominator = 1e-15 * max(self), 1
        values = [0 if isinstance(value, float) and value < noise else value for value in self]
        for value in values:
            denominator = math.lcm(denominator, as_fraction(value).denominator)
            if not is_simple(value) or denominator.bit_length() > min(4096, 10**8 / len(self)):
                return np.array(list(self), dtype=float), None
        return np.array(
            [int(as_fraction(value) * denominator) for value in values], dtype=object
        ), denominator


class Table:
    """``losses[s, z, j] / unit`` is the loss at point z of the learner's j-th output on sample s.

    That output has probability ``masses[s, 0, j] / certain``. Both arrays hold whole numbers where they can, so that
    sums are exact, and floats otherwise. ``means[s, z] / (unit * certain)`` is the expected loss.
    """

    def __init__(
        self,
        learner: Learner,
        loss: Loss,
        samples: Samples,
        bound: float,
        independent: bool = False,
    ) -> None:
        self.learner, self.loss, self.samples, self.bound = learner, loss, samples, bound
        self.randomized, self.independent = isinstance(learner, Randomized | Seeded), independent
        function("loss", loss, "h", "z")
        if not self.randomized:
            function("learner", learner, "sample")
        if not is_number(bound) or bound <= 0:
            raise ValueError(
                f"bound must be a positive number, the largest possible loss, but is {brief(bound)}."
            )
        self._make_room(len(learner.seeds.outcomes) if isinstance(learner, Seeded) else 1)
        self._spot_check()

        losses, masses = Codes(bound), Codes(1)
        loss_codes, mass_codes, sizes = self._fit_all(losses, masses)
        h = self._outputs(samples.points[:1] * samples.n)[0][0]
        if loss is zero_one and 0 not in losses and isinstance(h, dict | None):
            raise ValueError(
                f"learner returned {h} and never a label. Return one, or wrap a law in sk.Randomized."
            )
        (loss_values, unit), (mass_values, certain) = losses.scaled(), masses.scaled()
        self.exact = bool(unit and certain)
        if not (unit and certain):
            loss_values, mass_values = np.array(list(losses), float), np.array(list(masses), float)
            unit = certain = 1
        elif (loss_values.max() * certain) ** 2 < 2**62 and certain < 2**31:
            loss_values, mass_values = loss_values.astype(np.int64), mass_values.astype(np.int64)
        self.unit, self.certain = unit, certain

        present = (
            np.arange(self.width) < np.asarray(sizes)[:, None]
        )  # short laws are padded with mass zero
        self.losses = np.zeros((samples.count, samples.m, self.width), loss_values.dtype)
        self.losses.swapaxes(1, 2)[present] = loss_values[np.asarray(loss_codes)].reshape(
            -1, samples.m
        )
        self.masses = np.zeros((samples.count, 1, self.width), mass_values.dtype)
        self.masses[:, 0][present] = mass_values[np.asarray(mass_codes)]
        self.means = (self.losses * self.masses).sum(axis=-1)

    def _outputs(self, sample: Sample) -> Outputs:
        """The pairs (hypothesis, probability). A deterministic learner has a single pair."""
        return (
            [(call("learner", self.learner, sample), 1)]
            if callable(self.learner)
            else self.learner.outputs(sample)
        )

    def _make_room(self, width: int) -> None:
        self.width = width
        self.samples.refuse_if_large(width, width**2 if self.independent else width)

    def _behaviour(self, sample: Sample) -> list[float]:
        """Every probability and loss on one sample, computed slowly so that an error can name its cause."""
        points, fitted = self.samples.points, self._outputs(sample)
        self._make_room(max(self.width, len(fitted)))
        return [
            float(x)
            for h, mass in fitted
            for x in (mass, *(score(self.loss, h, z, self.bound) for z in points))
        ]

    def _spot_check(self) -> None:
        """Refuse a learner that is seen to use hidden randomness, or to break the promise of ``symmetric``."""
        points, rng = self.samples.points, np.random.default_rng(0)
        for _ in range(16 if self.randomized else 64):
            drawn = rng.choice(
                len(points), self.samples.n, p=rng.dirichlet(np.ones(len(points)))
            ).tolist()
            orders = [drawn, drawn, sorted(drawn), sorted(drawn)[::-1]][
                : 4 if self.samples.symmetric else 2
            ]
            sample, *others = (tuple(points[j] for j in order) for order in orders)
            expected = self._behaviour(sample)
            for other, found in zip(others, map(self._behaviour, others)):
                if len(found) != len(expected) or not np.allclose(
                    found, expected, rtol=1e-9, atol=1e-12
                ):
                    raise ValueError(
                        (RANDOM if other == sample else ORDERED).format(brief(sample), brief(other))
                    )

    def _fit_all(self, losses: Codes, masses: Codes) -> tuple[Any, Any, Any]:
        """The codes of every loss and every probability, and the number of outputs on each sample."""
        learner, loss, points, count = (
            self.learner,
            self.loss,
            self.samples.points,
            self.samples.count,
        )
        loss_codes, mass_codes, sizes = array("i"), array("i"), array("i")
        for sample in progress(self.samples.of_size(self.samples.n), count, "Fitting samples"):
            try:
                if callable(
                    learner
                ):  # the deterministic case, kept bare because it is run millions of times
                    h = learner(sample)
                    for z in points:
                        loss_codes.append(losses[loss(h, z)])
                    continue
                fitted = learner.outputs(sample)
                loss_codes.extend(losses[loss(h, z)] for h, _ in fitted for z in points)
                mass_codes.extend(masses[mass] for _, mass in fitted)
                sizes.append(len(fitted))
                if len(fitted) > self.width:
                    self._make_room(len(fitted))
            except Exception:
                self._behaviour(sample)
                raise
        return (
            (loss_codes, mass_codes, sizes)
            if sizes
            else (loss_codes, np.full(count, masses[1]), np.ones(count))
        )
