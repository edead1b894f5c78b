"""The three tests that a value of k must pass.

No theorem gives the thresholds. They were chosen on the tuning sets of benchmarks/choice_suites.py.
"""

#: The instability may be at most this share of the null reference.
MAX_RATIO = 0.8
#: Every cluster must have at least this Jaccard stability.
MIN_JACCARD = 0.8
#: The valley ratio may be at most this.
MAX_VALLEY = 0.8


def failed_tests(
    *, instability: float, null: float, jaccard: tuple[float, ...], valley: float
) -> tuple[str, ...]:
    """The names of the tests that these figures fail. A valley ratio of NaN is not judged."""
    fails = {
        "null": instability > MAX_RATIO * null,
        "Jaccard": min(jaccard) < MIN_JACCARD,
        "valley": valley > MAX_VALLEY,
    }
    return tuple(test for test in fails if fails[test])
