"""How much impurity the tests on each column remove."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

from sklearn_c45._kernels.comparing cimport larger
from sklearn_c45._kernels.information cimport mass_of, term_of
from sklearn_c45._kernels.tree cimport LEAF, Node, Tree


def impurity_masses(Tree tree not None, bint gini):
    """Return each node's weight times its entropy in bits, or its Gini index."""
    cdef double[::1] masses = np.zeros(tree.nodes.size())
    cdef const Node* node
    cdef size_t index
    cdef int64_t tally
    cdef double terms
    for index in range(tree.nodes.size()):
        node, terms = &tree.nodes[index], 0.0
        if node.weight > 0 and node.n_tallies > 1:
            for tally in range(node.first_tally, node.first_tally + node.n_tallies):
                terms += term_of(tree.tallies[tally].weight, gini)
            masses[index] = larger(mass_of(node.weight, terms, gini), 0.0)
    return masses.base


def feature_importances(Tree tree not None, bint gini):
    """Return each column's share of the weighted gain; all 0 if nothing is gained."""
    cdef const double[::1] masses = impurity_masses(tree, gini)
    cdef double[::1] gains = np.zeros(tree.n_features)
    cdef const Node* node
    cdef size_t index
    cdef int32_t child
    cdef double gain
    for index in range(tree.nodes.size()):
        node, gain = &tree.nodes[index], masses[index]
        for child in range(node.first_child, node.first_child + node.n_children):
            gain -= masses[child]
        if node.kind != LEAF and gain > 1e-12 * node.weight:
            gains[node.feature] += gain
    return gains.base / (gains.base.sum() or 1.0)
