"""Work past a limit of Part I is refused before it takes memory, and long fractions stay in it."""

import subprocess
import sys

import pytest

CAPPED = """
import itertools, math, resource
from fractions import Fraction
import stabkit as sk

resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
COIN = sk.bernoulli(0.5)
"""
REFUSED = """
for work in [
    lambda: COIN.sample(10**10),
    lambda: sk.Finite(itertools.repeat(0.0)),
    lambda: sk.uniform(itertools.count()),
    lambda: sk.uniform(range(10**10)),
    lambda: sk.uniform_stability(max, sk.zero_one, itertools.cycle([0, 1]), 2),
    lambda: sk.hypothesis_stability(max, sk.zero_one, COIN, 20, variant="remove"),
    lambda: sk.uniform_stability(
        sk.Randomized(lambda s: dict.fromkeys(range(64), 1 / 64)),
        sk.zero_one, [0, 1], 19, comparison="shared",
    ),
]:
    try:
        work()
    except ValueError:
        print("refused")
"""
#: The losses 1/1 to 1/2700 have a common denominator of 3,900 bits, 1 GB in a table of this size.
LONG_FRACTIONS = """
class Hashed(Fraction):  # a Fraction's own hash would take most of the time
    __hash__ = object.__hash__

losses = [Hashed(1, h) for h in range(1, 2701)]
learner = lambda s: (s[0] + 128 * s[1]) % 2700
print(sk.generalization_gap(learner, lambda h, z: losses[h], sk.uniform(range(127)), 2).true_risk)
"""


def run_capped(code):
    if sys.platform != "linux":
        pytest.skip("The cap on memory is Linux's.")
    done = subprocess.run([sys.executable, "-c", CAPPED + code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_work_past_a_limit_is_refused_under_a_memory_cap():
    assert run_capped(REFUSED) == ["refused"] * 7


def test_long_fractions_in_the_largest_table_stay_under_the_cap():
    (true_risk,) = run_capped(LONG_FRACTIONS)
    total = sum(1 / (1 + (a + 128 * b) % 2700) for a in range(127) for b in range(127))
    assert float(true_risk) == pytest.approx(total / 127**2, rel=1e-9)
