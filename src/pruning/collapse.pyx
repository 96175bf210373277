"""Discards the tests that do not lower the errors on the training cases."""

from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree, errors_of

# As in C4.5, a subtree stays only if it saves more errors than this.
cdef double MIN_ERRORS_SAVED = 0.001


def collapse(Tree tree not None):
    """Return a copy in which each test that saves no training errors is a leaf."""
    cdef vector[double] subtree_errors  # of each node's leaves, as first grown
    cdef vector[uint8_t] cut
    cdef const Node* node
    cdef int32_t index, child
    cdef double errors
    with nogil:
        subtree_errors.resize(tree.nodes.size())
        cut.resize(tree.nodes.size())
        # Children come after their parent, so going backwards visits them first.
        for index in reversed(range(<int32_t>tree.nodes.size())):
            node = &tree.nodes[index]
            errors = errors_of(tree, node)
            if node.kind == LEAF:
                subtree_errors[index] = errors
            for child in range(node.first_child, node.first_child + node.n_children):
                subtree_errors[index] += subtree_errors[child]
            cut[index] = at_least(
                subtree_errors[index], errors - MIN_ERRORS_SAVED, tree.tolerance
            )
    return tree.ordered(cut.data())
