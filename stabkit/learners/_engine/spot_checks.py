"""Try the learner on a few samples, to refuse one that the table would misrepresent."""

import numpy as np

from stabkit._checks.arguments import brief
from stabkit._checks.returns import score
from stabkit.definitions.probability import Sample
from stabkit.learners._engine.problems import Problem
from stabkit.learners._engine.samples import Multisets


def behaviour(problem: Problem, sample: Sample) -> list[float]:
    """Every probability and loss on one sample, found slowly so that an error names its cause."""
    outputs = list(problem.outputs(sample))
    problem.refuse_if_large(len(outputs))
    found = []
    for h, mass in outputs:
        found.append(float(mass))
        found += [float(score(problem.loss, h, z, problem.bound)) for z in problem.samples.points]
    return found


def agree(first: list[float], second: list[float]) -> bool:
    return len(first) == len(second) and np.allclose(second, first, rtol=1e-9, atol=1e-12)


def spot_check(problem: Problem) -> None:
    """Refuse a learner that is seen to be random, or to break the promise of ``symmetric``."""
    samples = problem.samples
    rng = np.random.default_rng(0)
    for _ in range(64 if callable(problem.learner) else 16):
        rows = rng.choice(samples.m, samples.n, p=rng.dirichlet(np.ones(samples.m))).tolist()
        sample = tuple(samples.points[row] for row in rows)
        expected = behaviour(problem, sample)
        if not agree(expected, behaviour(problem, sample)):
            raise ValueError(
                f"learner (or loss) gave two different results on {brief(sample)}, so it is "
                "random. Use sk.Randomized or sk.Seeded."
            )
        if isinstance(samples, Multisets):
            in_order = tuple(samples.points[row] for row in sorted(rows))
            for other in (in_order, in_order[::-1]):
                if not agree(expected, behaviour(problem, other)):
                    raise ValueError(
                        "symmetric=True promises that order plays no part, but the losses on "
                        f"{brief(sample)} and {brief(other)} differ. Leave symmetric out."
                    )
