"""Pairing off the parts of two clusterings, without trying every pairing."""

import numpy as np
from scipy import sparse


def best_partners(a: np.ndarray, b: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """For each part of a, its partner in b. An unpaired part gets a number that b does not use.

    The least mass is misplaced when paired parts share the most: an assignment problem. SciPy's
    sparse solver insists on pairing everything along links, so each part is linked to a stand-in
    of its own, and two stand-ins are linked if their parts are. Every link is worth 1 more than
    the mass that it shares, which adds the same amount to every complete pairing.
    """
    shared = sparse.csr_matrix((masses, (a, b)))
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
