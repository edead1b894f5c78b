"""Pairing off the parts of two clusterings, without trying every pairing."""

import numpy as np
import scipy
from scipy import sparse

#: Up to this many pairs of parts, a full table of them is the quicker way.
FEW_PAIRS = 10**4


def best_partners(a: np.ndarray, b: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """For each part of a, its partner in b. An unpaired part gets a number that b does not use.

    The least mass is misplaced when paired parts share the most, which is an assignment problem.
    """
    parts_of_a = a.max() + 1
    parts_of_b = b.max() + 1
    if parts_of_a * parts_of_b > FEW_PAIRS:
        return _sparse_partners(sparse.csr_matrix((masses, (a, b))))
    shared = np.bincount(a * parts_of_b + b, masses, minlength=parts_of_a * parts_of_b)
    table = shared.reshape(parts_of_a, parts_of_b)
    paired, their_partners = scipy.optimize.linear_sum_assignment(table, maximize=True)
    partners = np.full(parts_of_a, -1)
    partners[paired] = their_partners
    return partners


def _sparse_partners(shared: sparse.csr_matrix) -> np.ndarray:
    """SciPy's sparse solver insists on pairing everything, along links.

    So each part is linked to a stand-in of its own, and two stand-ins are linked if their parts
    are. A link is worth 1 more than the mass that it shares, which adds the same to every pairing.
    """
    links = shared > 0
    parts_of_a, parts_of_b = shared.shape
    graph = sparse.bmat(
        [
            [shared + links, sparse.identity(parts_of_a)],
            [sparse.identity(parts_of_b), links.T],
        ],
        format="csr",
    )
    _, partners = sparse.csgraph.min_weight_full_bipartite_matching(graph, maximize=True)
    return partners[:parts_of_a]
