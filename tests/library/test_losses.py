"""The losses on probabilities, against values worked by hand and against scikit-learn's."""

import math
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import stabkit as sk


@pytest.mark.parametrize(
    ("h", "z", "brier", "of_truth"),
    [
        ({"a": F(1, 2), "b": F(1, 4), "c": F(1, 4)}, "b", F(7, 16), 1 / 4),
        ([0.5, 0.25, 0.25], 0, 3 / 16, 1 / 2),
        (F(1, 5), 1, F(16, 25), 1 / 5),
        (0.25, False, 1 / 16, 3 / 4),
        (pd.Series({"a": 0.25, "b": 0.75}), "a", 9 / 16, 1 / 4),
        ({"a": 1}, "a", 0, 1),
        ({"a": 1}, "b", 1, 2**-52),
        ({(0, 1): 0.5, (1, 1): 0.5}, (0, 0), 3 / 4, 2**-52),
    ],
)
def test_one_prediction(h, z, brier, of_truth):
    assert sk.brier(h, z) == brier
    assert sk.log_loss(h, z) == pytest.approx(-math.log(of_truth))


def test_many_rows_in_each_form_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    table = rng.dirichlet(np.ones(3), size=50)
    y = rng.integers(3, size=50)
    names = np.array(["a", "b", "c"])
    brier = ((table - np.eye(3)[y]) ** 2).sum(axis=1) / 2
    for h, z in [
        (table, y),
        (dict(zip(names, table.T)), list(names[y])),
        (pd.DataFrame(table, columns=names), pd.Series(names[y], index=range(50, 100))),
    ]:
        assert sk.brier(h, z) == pytest.approx(brier)
        assert sk.log_loss(h, z).mean() == pytest.approx(metrics.log_loss(y, table))
    p = pd.Series(table[:, 0])
    assert sk.brier(p, y == 0).mean() == pytest.approx(metrics.brier_score_loss(y == 0, p))


@pytest.mark.parametrize("loss", [sk.brier, sk.log_loss])
@pytest.mark.parametrize(
    ("h", "z", "message"),
    [
        ({0: 30, 1: 70}, 1, "add up to 1"),
        (1.5, 1, "add up to 1"),
        (math.nan, 1, "add up to 1"),
        (0.5, -1, r"classes \[0, 1\], but z is -1"),
        (0.5, "yes", "z is 'yes'"),
        (0.5, (3, 1), r"z is \(3, 1\)"),
        ({"0": 0.5, "1": 0.5}, 1, "not like the classes"),
        ({0: 0.5, 1: 0.5}, (3, 1), r"h\(z\[0\]\), z\[1\]"),
        (np.full((3, 2), 0.5), np.zeros(4), "each row of z"),
        (None, 1, "class: probability"),
        ("yes", "yes", "class: probability"),
    ],
)
def test_what_is_not_a_probability_of_a_class_is_refused(loss, h, z, message):
    with pytest.raises((TypeError, ValueError), match=message):
        loss(h, z)


def test_the_brier_score_of_the_frequency_is_the_squared_loss_of_the_mean():
    def frequencies(sample):
        return {label: F(sample.count(label), len(sample)) for label in set(sample)}

    h = sk.hypothesis_stability(frequencies, sk.brier, sk.bernoulli(0.2), 5)
    assert h.eta1_exact == F(712, 15625)


def test_an_exact_function_says_how_to_allow_for_the_log_loss():
    def smoothed(sample):
        return F(1 + 2 * sample[0], 4)

    with pytest.raises(ValueError, match=r"bound=1\. .*math\.inf"):
        sk.uniform_stability(smoothed, sk.log_loss, [0, 1], 1)
    result = sk.uniform_stability(smoothed, sk.log_loss, [0, 1], 1, bound=math.inf)
    assert result.beta == pytest.approx(math.log(3))  # the probability moves from 1/4 to 3/4
