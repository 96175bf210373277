"""Discards the tests that do not lower the errors on the training cases."""

from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree, errors_of


def collapse(Tree tree not None):
    """Return the collapsed tree."""
    cdef vector[double] below  # the errors of each node's leaves, as first grown
    cdef vector[uint8_t] cut
    cdef const Node* node
    cdef int32_t index, child
    cdef double errors
    with nogil:
        below.resize(tree.nodes.size())
        cut.resize(tree.nodes.size())
        for index in reversed(range(<int32_t>tree.nodes.size())):
            node = &tree.nodes[index]
            errors = errors_of(tree, node)
            if node.kind == LEAF:
                below[index] = errors
            for child in range(node.first_child, node.first_child + node.n_children):
                below[index] += below[child]
            cut[index] = at_least(below[index], errors - 0.001, tree.tolerance)
    return tree.ordered(cut.data())
