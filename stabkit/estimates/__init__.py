"""Part III: stability estimated by sampling, and the choice of the number of clusters."""

from stabkit.estimates.choice import Choice, Evidence, choose_k
from stabkit.estimates.learners import (
    ClusteringEstimate,
    GapEstimate,
    HypothesisEstimate,
    WorstPair,
    estimate_clustering_stability,
    estimate_generalization_gap,
    estimate_hypothesis_stability,
    search_worst_pair,
)

__all__ = [
    "estimate_hypothesis_stability",
    "HypothesisEstimate",
    "search_worst_pair",
    "WorstPair",
    "estimate_generalization_gap",
    "GapEstimate",
    "estimate_clustering_stability",
    "ClusteringEstimate",
    "choose_k",
    "Choice",
    "Evidence",
]
