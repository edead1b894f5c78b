"""Part I: the stability of learners, computed exactly on a finite space."""

from stabkit.learners.randomized import Randomized, Seeded
from stabkit.learners.results import (
    GeneralizationGap,
    HypothesisStability,
    UniformStability,
    Witness,
)
from stabkit.learners.stability import generalization_gap, hypothesis_stability, uniform_stability

__all__ = [
    "Randomized",
    "Seeded",
    "uniform_stability",
    "UniformStability",
    "Witness",
    "hypothesis_stability",
    "HypothesisStability",
    "generalization_gap",
    "GeneralizationGap",
]
