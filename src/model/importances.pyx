"""How much impurity the tests on each column remove."""

from libc.math cimport M_LN2, log2
from libc.stdint cimport int32_t, int64_t

import numpy as np

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.basics.impurity cimport weighted_impurity, impurity_term
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree


cdef double mass_at(Tree tree, const Node* node, bint gini) noexcept nogil:
    cdef int64_t tally
    cdef double terms = 0.0
    if node.weight == 0 or node.n_class_weights == 1:
        return 0.0
    for tally in range(node.first_class_weight, node.first_class_weight + node.n_class_weights):
        terms += impurity_term(tree.class_weights[tally].weight, gini)
    return larger(weighted_impurity(node.weight, terms, gini), 0.0)


cdef double gain_at(Tree tree, const Node* node, bint gini) noexcept nogil:
    """Return the mass that a test removes."""
    cdef double gain = mass_at(tree, node, gini)
    cdef int32_t child
    for child in range(node.first_child, node.first_child + node.n_children):
        gain -= mass_at(tree, &tree.nodes[child], gini)
    return gain


def weighted_impurities(Tree tree not None, bint gini):
    """Return each node's weight times its entropy in bits, or its Gini index."""
    cdef double[::1] masses = np.zeros(tree.nodes.size())
    cdef size_t index
    for index in range(tree.nodes.size()):
        masses[index] = mass_at(tree, &tree.nodes[index], gini)
    return masses.base


def feature_importances(Tree tree not None, bint gini):
    """Return each column's share of the weighted gain; all 0 if nothing is gained."""
    cdef double[::1] gains = np.zeros(tree.n_features)
    cdef Node node
    cdef double gain
    for node in tree.nodes:
        if node.kind != LEAF:
            gain = gain_at(tree, &node, gini)
            gains[node.feature] += gain if gain > 1e-12 * node.weight else 0.0
    return gains.base / (gains.base.sum() or 1.0)


def information_gained(Tree tree not None):
    """Return the bits that all the tests gain, and those left at the leaves."""
    cdef double left = 0.0
    cdef Node node
    for node in tree.nodes:
        if node.kind == LEAF:
            left += mass_at(tree, &node, False)
    return mass_at(tree, &tree.nodes[0], False) - left, left


def information_beyond_chance(Tree tree not None, double unit):
    """Return the bits that the tests gain beyond what the best on noise would.

    A test is charged for naming a column and a row, and twice its mean gain on noise.
    ``unit`` is the weight of an independent case.
    """
    cdef double naming = log2(tree.n_features * larger(tree.nodes[0].weight, 1.0))
    cdef double total = 0.0, freedom, cost
    cdef Node node
    for node in tree.nodes:
        freedom = (node.n_children - 1.0) * (node.n_class_weights - 1)
        cost = unit * (naming + freedom / M_LN2)
        # No test gains more than a bit a case for each class but one.
        if node.kind != LEAF and node.weight * (node.n_class_weights - 1) > cost:
            total += larger(gain_at(tree, &node, False) - cost, 0.0)
    return total
