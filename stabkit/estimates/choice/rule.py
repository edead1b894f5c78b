"""The three tests that a value of k must pass, and the check that it gave k clusters.

No theorem gives the thresholds. They were chosen on the tuning sets of benchmarks/choice_suites.py.
"""

#: The instability may be at most this share of the null reference.
MAX_RATIO = 0.8
#: Every cluster must have at least this Jaccard stability.
MIN_JACCARD = 0.8
#: The valley ratio may be at most this.
MAX_VALLEY = 0.8
#: A measurement this near to its threshold is a near miss or a narrow pass, and gets a note.
MARGIN = 0.05


def failed_tests(
    k: int,
    *,
    instability: float,
    null: float,
    jaccard: tuple[float, ...],
    valley: float,
    slack: float = 0,
) -> tuple[str, ...]:
    """The names of the tests that k fails, if each threshold is eased by ``slack``.

    ``jaccard`` has an entry for each cluster that was made. A valley ratio of NaN is not judged.
    """
    fails = {
        "null": instability > (MAX_RATIO + slack) * null,
        "Jaccard": min(jaccard) < MIN_JACCARD - slack,
        "valley": valley > MAX_VALLEY + slack,
        "count": len(jaccard) != k,
    }
    return tuple(test for test in fails if fails[test])
