"""The 95 % interval for the mean of independent trials."""

import math

import numpy as np
import scipy

Interval = tuple[float, float]

#: The chance that one end is wrong. It is a little under 2.5 %, to pay for an approximation.
TAIL = 0.024


def mean_interval(values: np.ndarray, low: float = 0.0, high: float = 1.0) -> Interval:
    """A 95 % interval for the mean of a quantity in [low, high], from independent ``values`` of it.

    For the upper end, imagine that one more trial had given ``high``. Average all the values with
    weights drawn uniformly from the simplex, and take the 97.6 % quantile of that average (see
    ``TAIL``). The lower end imagines ``low``. On zeros and ones this is all but the Clopper–Pearson
    interval, and with many trials it tends to the mean ± 1.98 standard errors. The imagined trial
    stands for whatever is too rare to have been seen, so the interval is never a point.

    If ``values`` has several columns, the interval is for the largest of their means. The lower
    ends then share one chance of being wrong. The upper ends need not, since only the one for the
    largest mean has to hold.

    If ``high`` is infinite no interval is safe. We then suppose that no value is thrice as large as
    the largest seen.

    >>> [round(end, 3) for end in mean_interval(np.zeros(100))]
    [0.0, 0.037]
    """
    if high == math.inf and values.any():
        high = 3 * np.abs(values).max()
    low = max(low, -high)
    columns = values.reshape(len(values), -1).T
    # A lower end is the upper end of the mirror image.
    lower_ends = [-_upper_end(-column, -low, TAIL / len(columns)) for column in columns]
    upper_ends = [_upper_end(column, high, TAIL) for column in columns]
    return float(max(low, *lower_ends)), float(max(upper_ends))


def _upper_end(values: np.ndarray, high: float, tail: float) -> float:
    """The quantile of the gamma law with the weighted average's mean, variance and skewness."""
    if high == math.inf or values.min() >= high:
        return high
    x = np.append(values, high)
    unit = np.abs(x).max()  # squares of very small or large values would leave the floats' range
    x = x / unit
    m = len(x)
    deviation = x.std() / math.sqrt(m + 1)
    third_moment = np.mean(((x - x.mean()) / deviation) ** 3)
    skewness = 2 * third_moment / ((m + 1) * (m + 2))
    quantile = scipy.stats.pearson3.ppf(1 - tail, skewness, loc=x.mean(), scale=deviation)
    return min(high, unit * quantile)
