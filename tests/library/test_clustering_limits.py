"""Work that is too large is refused, in little memory."""

import subprocess
import sys

import pytest

PROLOGUE = """
import resource, numpy as np, stabkit as sk

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
plane = np.random.default_rng(0).random((100_000, 2))

def never(*arguments):
    raise SystemExit("the work was started")

def attempt(work, *arguments):
    try:
        work(*arguments)
        print("accepted")
    except ValueError as error:
        print(error)
"""
SAMPLES = """
sizes = [(1, 10**9), (2, 10**9), (3, 10**9), (3, 10**4)]
sizes += [(30, 10**9), (30, 30), (2000, 2), (2000, 10**400)]
for A in sk.optimal_kmeans(2), sk.risk_minimizer(2, never), never, sk.Randomized(never):
    for m, n in sizes:
        attempt(sk.clustering_stability, A, sk.uniform(range(m)), n)
"""
OTHERS = {
    "sk.clustering_stability, sk.optimal_kmeans(3), sk.uniform(plane[:40]), 3, "
    "sk.matching_distance": "over 1,000 different outputs",
    "sk.minimizers, sk.uniform(plane[:21]), 2": "too large to try every partition",
    "sk.minimizers, sk.uniform(plane[:300]), 299": "too large to try every partition",
    "sk.minimizers, sk.uniform(plane[:4000]), 3999": "too large to try every partition",
    "sk.minimizers, sk.uniform(plane[:17]), 2, never": "too large to try every partition",
    "sk.optimal_kmeans(2), plane": "too large to try every partition",
    "sk.optimal_kmeans(3), plane[:, 0]": "too large to solve exactly",
    "sk.kmeans, 2, 10**9": "restarts",
    "sk.kmeans(50_000), plane": "k times the rows",
    "sk.Clustering(plane[:2000]), plane": "accepted",  # 1.6 GB, if all at once
}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@pytest.fixture(scope="module")
def lines():
    script = PROLOGUE + SAMPLES + "\n".join(f"attempt({call})" for call in OTHERS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
        return subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()


def test_too_many_samples(lines):
    for line in lines[:32]:
        assert "too large" in line and "estimate_clustering_stability" in line
    assert "n=10000 on 3 atoms" in lines[3] and "10^8 samples" in lines[3]


def test_too_many_outputs_partitions_restarts_or_distances(lines):
    for line, message in zip(lines[32:], OTHERS.values(), strict=True):
        assert message in line
