"""Quinlan's pessimistic pruning of 1987, from the training errors alone."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree, errors_of


def within_standard_error(Tree tree not None):
    """Return a mask, by node, of the tests to cut.

    A test is cut if its errors as a leaf exceed those of its unpruned subtree by at
    most one standard error. Each leaf is charged half an error more, as a continuity
    correction.
    """
    cdef uint8_t[::1] cut = np.zeros(tree.nodes.size(), np.uint8)
    cdef vector[double] corrected  # a subtree's errors, and a half for each leaf
    cdef const Node* node
    cdef int32_t index, child
    cdef double as_leaf, below, variance
    with nogil:
        corrected.resize(tree.nodes.size())
        # Children come after their parent, so going backwards visits them first.
        for index in reversed(range(<int32_t>tree.nodes.size())):
            node, below = &tree.nodes[index], 0.0
            as_leaf = errors_of(tree, node) + 0.5
            if node.kind == LEAF:
                corrected[index] = as_leaf if node.weight > 0 else 0.0
                continue
            for child in range(node.first_child, node.first_child + node.n_children):
                below += corrected[child]
            corrected[index] = below
            variance = larger(0.0, below * (1 - below / node.weight))
            cut[index] = at_least(below + sqrt(variance), as_leaf, tree.tolerance)
    return cut.base.view(bool)
