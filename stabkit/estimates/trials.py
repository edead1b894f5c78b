"""Independent trials, run in parallel from one seed."""

import warnings
from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from stabkit._checks.arguments import Rng, generator, whole_number
from stabkit._display import progress

#: A function from a generator to a number, or to an array that always has the same shape.
Trial = Callable[[np.random.Generator], ArrayLike]

#: One message for each category of warning.
Warned = dict[type[Warning], str]


class Trials:
    """A number of independent trials.

    Trial t draws from a generator seeded by ``rng`` and t alone. So it does not matter which worker
    runs it, and it can be run again later.
    """

    def __init__(self, count: int, rng: Rng, n_jobs: int | None) -> None:
        self.count = whole_number("trials", count)
        self.root = int(generator(rng).integers(2**63))
        self.n_jobs = None if n_jobs is None else whole_number("n_jobs", n_jobs, minimum=-1)

    def generator(self, t: int) -> np.random.Generator:
        """The generator of trial t."""
        return np.random.default_rng([self.root, t])

    def run(self, trial: Trial, label: str = "Trials") -> np.ndarray:
        """Stack the results of the trials. Of their warnings, pass on one of each category."""
        workers = Parallel(self.n_jobs, return_as="generator")
        jobs = (delayed(self._run_one)(trial, t) for t in range(self.count))
        warned: Warned = {}
        with warnings.catch_warnings():  # workers that are threads could leave the filters changed
            for t, (result, messages) in enumerate(progress(workers(jobs), self.count, label)):
                if t == 0:
                    results = np.empty((self.count, *np.shape(result)))
                results[t] = result
                warned.update(messages)
        for category, message in warned.items():
            text = f"In at least one of {self.count} trials: {message}"
            warnings.warn(text, category, stacklevel=3)
        return results

    def _run_one(self, trial: Trial, t: int) -> tuple[ArrayLike, Warned]:
        with warnings.catch_warnings(record=True, action="always") as caught:
            result = trial(self.generator(t))
        return result, {warning.category: str(warning.message) for warning in caught}


def run_trials(trial: Trial, trials: int, rng: Rng, n_jobs: int | None, label: str) -> np.ndarray:
    """Stack the results of ``trial(rng)`` along a first axis of length ``trials``.

    >>> run_trials(lambda rng: rng.random(3), 5, 0, None, "Trials").shape
    (5, 3)
    """
    return Trials(trials, rng, n_jobs).run(trial, label)
