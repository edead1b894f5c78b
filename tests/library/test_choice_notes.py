"""What choose_k says about the values of k that it did not choose."""

import numpy as np
import pytest

import stabkit as sk
from stabkit.estimates.choice import notes


def evidence(labels=(0, 1), ratio=0.1, jaccard=1.0, valley=0.1, failed=(), clusters=2):
    return sk.Evidence(
        instability=ratio / 10,
        null=1 / 10,
        jaccard=(1.0,) * (clusters - 1) + (jaccard,),
        valley=valley,
        labels=np.array(labels),
        replicates=np.empty((0, 2)),
        failed=failed,
    )


@pytest.mark.parametrize(
    ("found", "figures"),
    [
        (evidence(jaccard=0.79, failed=("Jaccard",)), "a lowest Jaccard of 0.790."),
        (
            evidence(ratio=0.83, valley=0.81, failed=("null", "valley")),
            "0.830 of the null's instability and a valley of 0.810.",
        ),
        (evidence(jaccard=0.74, failed=("Jaccard",)), None),
        (evidence(jaccard=0.79, valley=1.2, failed=("Jaccard", "valley")), None),
        (evidence(clusters=1, failed=("count",)), None),
    ],
)
def test_a_near_miss_is_within_the_margin_on_every_test(found, figures):
    said = list(notes.on_larger_ks({2: found}, chosen=1))
    expected = f"A near miss: k = 2 only just fails, with {figures} Another seed may pass it."
    assert said == ([expected] if figures else [])


def test_a_narrow_pass_and_a_near_miss_reach_the_result():
    # The centres are 0 and 12, with 25 rows near each, so the valley is (midway + 3)/25.
    for midway, k, start in (16, 2, "A narrow pass"), (18, 1, "A near miss"):
        left = [*[0] * 25, *[-5, 5] * 3]
        right = [*[12] * 25, *[7, 17] * (midway - 3)]
        X = left + right
        choice = sk.choose_k(X, [2], cut_near_six, trials=5, rng=0)
        assert choice.k == k
        assert any(text.startswith(start) and "valley" in text for text in choice.notes)


def cut_near_six(k):
    return lambda sample: lambda points: points[:, 0] > 6


def test_nested_is_said_only_of_clusters_that_are():
    found = {2: evidence([0, 0, 0, 1, 1, 1]), 3: evidence([0, 0, 1, 1, 2, 2])}
    (said,) = notes.on_smaller_ks(found, chosen=3)
    assert "cuts across" in said and "nested" not in said

    found[3] = evidence([0, 0, 0, 1, 2, 2])
    (said,) = notes.on_smaller_ks(found, chosen=3)
    assert "nested" in said
