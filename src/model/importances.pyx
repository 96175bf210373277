"""How much impurity the tests on each column remove.

An impurity here is always multiplied by the weight of its node.
"""

from libc.math cimport M_LN2, log2
from libc.stdint cimport int32_t, int64_t

import numpy as np

from sklearn_c45._kernels.basics.impurity cimport impurity_term, weighted_impurity
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree

cdef double MIN_GAIN = 1e-12  # for each unit of weight; less is rounding error


cdef double impurity_at(Tree tree, const Node* node, bint gini) noexcept nogil:
    """Return a node's weight times its entropy in bits, or its Gini index."""
    cdef int64_t index, first = node.first_class_weight
    cdef double terms = 0.0
    if node.weight == 0 or node.n_class_weights == 1:
        return 0.0
    for index in range(first, first + node.n_class_weights):
        terms += impurity_term(tree.class_weights[index].weight, gini)
    return larger(weighted_impurity(node.weight, terms, gini), 0.0)


cdef double gain_at(Tree tree, const Node* node, bint gini) noexcept nogil:
    """Return the impurity that a test removes."""
    cdef double gain = impurity_at(tree, node, gini)
    cdef int32_t child
    for child in range(node.first_child, node.first_child + node.n_children):
        gain -= impurity_at(tree, &tree.nodes[child], gini)
    return gain


def weighted_impurities(Tree tree not None, bint gini):
    """Return each node's weight times its entropy in bits, or its Gini index."""
    cdef double[::1] impurities = np.zeros(tree.nodes.size())
    cdef size_t index
    for index in range(tree.nodes.size()):
        impurities[index] = impurity_at(tree, &tree.nodes[index], gini)
    return impurities.base


def feature_importances(Tree tree not None, bint gini):
    """Return each column's share of the weighted gain; all 0 if nothing is gained."""
    cdef double[::1] gains = np.zeros(tree.n_features)
    cdef Node node
    cdef double gain
    for node in tree.nodes:
        if node.kind != LEAF:
            gain = gain_at(tree, &node, gini)
            gains[node.feature] += gain if gain > MIN_GAIN * node.weight else 0.0
    return gains.base / (gains.base.sum() or 1.0)


def information_gained(Tree tree not None):
    """Return the bits that all the tests gain, and those left at the leaves."""
    # Each False below is the argument `gini`, so impurity is entropy.
    cdef double at_leaves = 0.0
    cdef Node node
    for node in tree.nodes:
        if node.kind == LEAF:
            at_leaves += impurity_at(tree, &node, False)
    return impurity_at(tree, &tree.nodes[0], False) - at_leaves, at_leaves


def information_beyond_chance(Tree tree not None, double unit):
    """Return the bits that the tests gain beyond what they would on pure noise.

    Each test's gain is reduced, though not below 0, by a cost in two parts. One is the
    bits needed to name a column and a row, which allows for choosing the best of many
    tests. The other is twice the mean gain of one test on noise, a mean that the
    chi-squared approximation puts at degrees of freedom / (2 ln 2). ``unit`` is the
    weight of an independent case.
    """
    cdef double naming_bits = log2(tree.n_features * larger(tree.nodes[0].weight, 1.0))
    cdef double total = 0.0, degrees_of_freedom, cost
    cdef Node node
    for node in tree.nodes:
        degrees_of_freedom = (node.n_children - 1.0) * (node.n_class_weights - 1)
        cost = unit * (naming_bits + degrees_of_freedom / M_LN2)
        # With k classes, a test gains at most k - 1 bits for each unit of weight. If
        # even that is within the cost, the gain need not be computed.
        if node.kind != LEAF and node.weight * (node.n_class_weights - 1) > cost:
            total += larger(gain_at(tree, &node, False) - cost, 0.0)  # not Gini
    return total
