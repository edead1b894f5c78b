"""Independent trials: running them in parallel from one seed, and the interval for their mean."""

import math
import warnings
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from joblib import Parallel, delayed

from stabkit._checks.arguments import Rng, generator, whole_number
from stabkit._display import progress

#: The chance that an end of a 95 % interval is wrong. It is a little under 2.5 %, to pay for an approximation.
TAIL = 0.024


def run_trials(
    trial: Callable[..., Any], trials: int, rng: Rng, n_jobs: int | None, label: str
) -> np.ndarray:
    """Stack the results of ``trial(rng)``, a number or an array, along a first axis of length ``trials``.

    Trial t draws from a generator seeded by ``rng`` and t alone, so it does not matter which worker runs it. Of the
    warnings that the trials raise, one of each category is passed on.

    >>> run_trials(lambda rng: rng.random(3), 5, 0, None, "Trials").shape
    (5, 3)
    """
    trials, root = whole_number("trials", trials), int(generator(rng).integers(2**63))
    workers = Parallel(
        None if n_jobs is None else whole_number("n_jobs", n_jobs, minimum=-1),
        return_as="generator",
    )

    def run(t: int) -> tuple[Any, dict[type[Warning], str]]:
        with warnings.catch_warnings(record=True, action="always") as caught:
            return trial(np.random.default_rng([root, t])), {
                w.category: str(w.message) for w in caught
            }

    values, warned = array("d"), {}
    with warnings.catch_warnings():  # workers that are threads could leave the filters changed
        for result, messages in progress(workers(map(delayed(run), range(trials))), trials, label):
            values.frombytes(np.asarray(result, dtype=float).tobytes())
            warned.update(messages)
    for category, message in warned.items():
        warnings.warn(f"In at least one of {trials} trials: {message}", category, stacklevel=3)
    return np.asarray(values).reshape(trials, *np.shape(result))


def mean_interval(values: np.ndarray, low: float = 0.0, high: float = 1.0) -> tuple[float, float]:
    """A 95 % interval for the mean of a quantity in [low, high], from independent ``values`` of it.

    For the upper end, imagine that one more trial had given ``high``. Average all the values with weights drawn
    uniformly from the simplex, and take the 97.5 % quantile of that average. The lower end imagines ``low``. On zeros
    and ones this is the Clopper–Pearson interval, and with many trials it tends to the mean ± 1.96 standard errors.
    The imagined trial stands for whatever is too rare to have been seen, so the interval is never a point.

    If ``values`` has several columns, the interval is for the largest of their means. The lower ends then share one
    chance of being wrong. The upper ends need not, since only the one for the largest mean has to hold.

    If ``high`` is infinite no interval is safe. We then suppose that no value is thrice as large as the largest seen.

    >>> [round(end, 3) for end in mean_interval(np.zeros(100))]
    [0.0, 0.037]
    """
    high = high if high < math.inf else 3 * np.abs(values).max() or math.inf
    low, columns = max(low, -high), values.reshape(len(values), -1).T
    lows = [-_upper_end(-column, -low, TAIL / len(columns)) for column in columns]
    return float(max(low, *lows)), float(max(_upper_end(column, high, TAIL) for column in columns))


def _upper_end(values: np.ndarray, high: float, tail: float) -> float:
    """The quantile comes from the gamma law that has the mean, variance and skewness of the weighted average."""
    if high == math.inf or values.min() >= high:
        return high
    x = np.append(values, high)
    deviation = x.std() / math.sqrt(len(x) + 1)
    skewness = 2 * np.mean(((x - x.mean()) / deviation) ** 3) / ((len(x) + 1) * (len(x) + 2))
    return min(high, scipy.stats.pearson3.ppf(1 - tail, skewness, x.mean(), deviation))
