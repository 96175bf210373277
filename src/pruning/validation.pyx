"""Pruning by rows that the tree was not grown on.

The rows go down the tree once. All that follows needs only each node's errors as a
leaf, which no cut elsewhere in the tree changes.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.paths cimport PathNode, find_path
from sklearn_c45._kernels.model.tree cimport LEAF, Node, Tree


def labels_of(Dataset dataset not None):
    """Return each row's label: the position of its class in ``classes_``."""
    return np.asarray(dataset.labels)


def count_errors(
    Tree tree not None,
    const int32_t[::1] predicted_classes not None,
    Table table not None,
    const int32_t[::1] labels not None,
    const double[::1] weights not None,
):
    """Return the weight that reaches each node and is not of its predicted class.

    Return too whether any row was shared among branches.

    ``predicted_classes`` has a label for each node. ``labels`` and ``weights`` have an
    entry for each row of ``table``.
    """
    tree.check_table(table)
    if <size_t>predicted_classes.shape[0] != tree.nodes.size():
        raise ValueError("There must be one class for each node.")
    if not table.n_rows == labels.shape[0] == weights.shape[0]:
        raise ValueError("There must be one label and one weight for each row.")
    cdef double[::1] errors = np.zeros(tree.nodes.size())
    cdef vector[PathNode] path
    cdef PathNode reached
    cdef Py_ssize_t row
    cdef int64_t work = 0
    cdef bint is_wrong, shared = False
    with nogil:
        for row in range(table.n_rows):
            if weights[row] == 0:
                continue
            find_path(tree, table, row, path)
            for reached in path:
                is_wrong = predicted_classes[reached.node] != labels[row]
                errors[reached.node] += weights[row] * reached.weight * is_wrong
            # The path ends at a leaf, which gets all of a row that was not shared.
            shared |= path.back().weight != 1
            poll(&work, path.size())
    return errors.base, shared


def no_better_than_leaf(
    Tree tree not None, const double[::1] errors not None, bint whole_subtree
):
    """Return a mask, by node, of the tests that do not lower the errors.

    ``errors`` has each node's errors as a leaf. With ``whole_subtree``, a test is
    judged with its subtree, already pruned in this way (reduced-error pruning).
    Otherwise it is judged with its children as leaves (early stopping).
    """
    if <size_t>errors.shape[0] != tree.nodes.size():
        raise ValueError("There must be one count of errors for each node.")
    cdef uint8_t[::1] cut = np.zeros(tree.nodes.size(), np.uint8)
    cdef double[::1] best_errors = np.array(errors)
    cdef const Node* node
    cdef int32_t index, child
    cdef double below
    with nogil:
        # Children come after their parent, so going backwards visits them first.
        for index in reversed(range(<int32_t>tree.nodes.size())):
            node, below = &tree.nodes[index], 0.0
            if node.kind == LEAF:
                continue
            for child in range(node.first_child, node.first_child + node.n_children):
                below += best_errors[child]
            cut[index] = at_least(below, errors[index], tree.tolerance)
            if whole_subtree and not cut[index]:
                best_errors[index] = below
    return cut.base.view(bool)
