"""Exact stability of learners against values derived by hand."""

import math
import statistics
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import linprog

import stabkit as sk

COMPARISONS = ["mean", "optimal", "shared", "independent", "pathwise"]
THREE = sk.Finite({0: 0.5, 0.5: 0.3, 1: 0.2})


def first(sample):
    return sample[0]


def majority(sample):
    return int(2 * sum(sample) > len(sample))


def mean(sample):
    return sum(sample) / len(sample)


def leaning(sample):
    q = 0.7 if sample[0] else 0.2
    return {1: q, 0: 1 - q}


@pytest.mark.parametrize(
    ("learner", "loss", "P", "expected"),
    [
        (first, sk.zero_one, sk.bernoulli(0.2), "1 8/25 8/25 8/125"),
        (majority, sk.zero_one, sk.bernoulli(0.2), "1 768/15625 768/15625 768/15625"),
        (majority, sk.zero_one, sk.bernoulli(0.5), "1 3/16 3/16 3/16"),
        (max, sk.zero_one, sk.bernoulli(0.2), "1 2048/15625 2048/15625 2048/15625"),
        (mean, sk.absolute, sk.bernoulli(0.2), "1/5 8/125 8/625 8/125"),
        (mean, sk.squared, sk.bernoulli(0.2), "9/25 712/15625 3784/390625 8/125"),
        (statistics.median, sk.absolute, THREE, "1 57363/500000 61563/1000000 59163/500000"),
    ],
)
def test_known_values(learner, loss, P, expected):
    beta, eta1, second_moment, gap = map(F, expected.split())
    for symmetric in {False, learner is not first}:
        u = sk.uniform_stability(learner, loss, P.outcomes, n=5, symmetric=symmetric)
        h = sk.hypothesis_stability(learner, loss, P, n=5, symmetric=symmetric)
        g = sk.generalization_gap(learner, loss, P, n=5, symmetric=symmetric)
        assert (u.beta_exact, h.eta1_exact, h.eta2_squared_exact, g.value_exact) == (
            beta,
            eta1,
            second_moment,
            gap,
        )
        assert (u.beta, h.eta1, g.value) == (float(beta), float(eta1), float(gap))
        assert h.eta2 == math.sqrt(second_moment)


def test_the_level_is_the_largest_index_and_not_the_mean():
    h = sk.hypothesis_stability(lambda s: s[3], sk.zero_one, sk.bernoulli(0.2), n=5)
    assert (h.eta1, h.eta1_by_index) == (0.32, (0, 0, 0, 0.32, 0))


@pytest.mark.parametrize(
    ("n", "p", "symmetric"), [(15, F(1, 97), False), (1001, F(1, 2), True), (301, F(1, 5), True)]
)
def test_majority_vote_follows_its_closed_form(n, p, symmetric):
    h = sk.hypothesis_stability(
        majority, sk.zero_one, sk.bernoulli(float(p)), n, symmetric=symmetric
    )
    assert h.eta1_exact == 2 * math.comb(n - 1, n // 2) * (p * (1 - p)) ** (n // 2 + 1)
    assert len(h.eta1_by_index) == n
    assert len(repr(h)) < 250
    assert sk.uniform_stability(majority, sk.zero_one, [0, 1], n, symmetric=symmetric).beta == 1


def test_a_memoriser_has_small_eta1_and_a_large_gap():
    arguments = (
        set,
        lambda seen, z: z not in seen,
        sk.uniform(range(10)),
        2,
    )  # its hypotheses are not hashable
    assert sk.hypothesis_stability(*arguments).eta1_exact == F(81, 500)
    assert sk.generalization_gap(*arguments).value_exact == F(81, 100)


@pytest.mark.parametrize(
    ("law", "loss", "space", "expected"),
    [
        (leaning, sk.zero_one, [0, 1], "1/2 1/2 1/2 31/50 1"),
        (lambda s: {0: 0.5, 1: 0.5}, sk.zero_one, [0, 1], "0 0 0 1/2 0"),
        (
            lambda s: {1: 0.5, 2: 0.5} if s[0] else {0: 0.5, 1: 0.5},
            sk.zero_one,
            [0, 1, 2],
            "1/2 1/2 1 1/2 1",
        ),
        (
            lambda s: {0: 0.5, 1: 0.5} if s[0] else {0.5: 1},
            sk.absolute,
            [0, 1],
            "0 1/2 1/2 1/2 1/2",
        ),
    ],
)
def test_known_values_of_the_five_comparisons(law, loss, space, expected):
    found = [
        sk.uniform_stability(sk.Randomized(law), loss, space, 2, comparison=c).beta_exact
        for c in COMPARISONS
    ]
    assert found == [F(value) for value in expected.split()]


def test_known_hypothesis_stability_of_a_randomized_learner():
    arguments = (sk.Randomized(leaning), sk.zero_one, sk.bernoulli(0.2), 2)
    shared = sk.hypothesis_stability(*arguments, comparison="shared")
    assert (shared.eta1, shared.eta2) == (0.16, 0.4)
    assert sk.hypothesis_stability(*arguments, comparison="independent").eta1 == 0.42


def test_irrational_inputs_give_floats_and_no_fraction():
    p, size = 1 / math.pi, math.sqrt(0.5)
    h = sk.hypothesis_stability(first, sk.zero_one, sk.bernoulli(p), n=4)
    assert (h.eta1, h.eta1_exact) == (pytest.approx(2 * p * (1 - p), rel=1e-14), None)
    h = sk.hypothesis_stability(
        majority, lambda h, z: size * (h != z), sk.bernoulli(0.5), n=1001, symmetric=True
    )
    assert (h.eta1, h.eta1_exact) == (pytest.approx(size * 0.0126125090891804), None)


def test_pathwise_sees_a_tiny_probability_but_not_a_rounding_error():
    def pathwise(law):
        return sk.uniform_stability(
            sk.Randomized(law), sk.zero_one, [0, 1], 1, comparison="pathwise"
        ).beta

    p, q = 1 / math.pi, 1 / math.e
    assert pathwise(lambda s: {0: 1.0, 1: 1e-20 * s[0]}) == 1
    assert pathwise(lambda s: {1: p, 2: q, 3: 1 - p - q} if s[0] else {1: p, 2: 1 - p}) == 0


def test_rounding_noise_in_a_loss_does_not_cost_the_fraction():
    assert sk.uniform_stability(mean, sk.absolute, [0, 0.1, 0.2], n=3).beta_exact == F(1, 15)


def test_an_outcome_of_mass_zero_counts_in_the_worst_case_only():
    P = sk.Finite({1: 0.5, 2: 0.5, 0: 0})
    assert sk.hypothesis_stability(lambda s: 1 / s[0], sk.absolute, P, 1, bound=2).eta1 == 0.25
    assert sk.uniform_stability(first, sk.absolute, P, 1, bound=2).beta == 2


def test_a_probability_with_a_long_fraction_does_not_overflow():
    """At the second index every change is 0, and the masses need more than 64 bits."""
    p = 0.0016694537424649103
    result = sk.hypothesis_stability(lambda s: 0.3 * s[0], sk.absolute, sk.bernoulli(p), n=2)
    assert result.eta1_by_index == pytest.approx((0.3 * 2 * p * (1 - p), 0))


def test_one_point_is_perfectly_stable():
    u = sk.uniform_stability(first, sk.zero_one, [7], n=100)
    assert (u.beta, u.witness.sample) == (0, (7,) * 100)
    assert sk.hypothesis_stability(first, sk.zero_one, sk.bernoulli(0), n=100).eta1 == 0


def test_results_show_their_fraction_and_escape_html():
    u = sk.uniform_stability(first, lambda h, z: (h != z) / 3, ["<a>", "b"], n=1)
    assert "1/3 ≈ 0.333333" in repr(u)
    assert "1/3 ≈ 0.333333" in u._repr_html_()
    assert "&lt;a&gt;" in u._repr_html_()


@pytest.mark.parametrize("seed", range(5))
def test_the_best_coupling_of_arbitrary_laws_solves_the_transport_problem(seed):
    rng = np.random.default_rng(seed)
    losses, laws = rng.random(4), rng.dirichlet(np.ones(4), size=2)
    margins = np.vstack([np.kron(np.eye(4), np.ones(4)), np.kron(np.ones(4), np.eye(4))])
    best = linprog(abs(losses[:, None] - losses).ravel(), A_eq=margins, b_eq=laws.ravel()).fun
    learner = sk.Randomized(lambda s: dict(enumerate(laws[s[0]])))
    u = sk.uniform_stability(learner, lambda h, z: losses[h], [0, 1], 1, comparison="optimal")
    assert (u.beta, u.beta_exact) == (pytest.approx(best), None)
