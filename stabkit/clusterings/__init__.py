"""Part II: clustering algorithms, the distances between their outputs, and exact stability."""

from stabkit.clusterings.clustering import Clustering
from stabkit.clusterings.distances import hamming_distance, matching_distance
from stabkit.clusterings.lloyd import kmeans
from stabkit.clusterings.optima import kmeans_risk, minimizers, optimal_kmeans, risk_minimizer
from stabkit.clusterings.stability import ClusteringStability, clustering_stability
from stabkit.clusterings.symmetry import is_symmetry

__all__ = [
    "Clustering",
    "kmeans",
    "hamming_distance",
    "matching_distance",
    "kmeans_risk",
    "minimizers",
    "optimal_kmeans",
    "risk_minimizer",
    "clustering_stability",
    "ClusteringStability",
    "is_symmetry",
]
