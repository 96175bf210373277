"""Every node that a row passes, with the share of the row that gets there."""

from libc.stdint cimport int64_t

import numpy as np
from scipy.sparse import csr_matrix

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.model.tree cimport LEAF, ALL_BRANCHES, Node, branch_of


cdef int follow(
    Tree tree, Table table, Py_ssize_t row, vector[Visit]& visits
) except -1 nogil:
    """Replace the visits by those of a row, in order of node."""
    cdef size_t done = 0
    cdef Visit visit
    cdef const Node* node
    cdef const ColumnData* column
    cdef int32_t branch, child
    cdef double weight
    visits.clear()
    visits.push_back(Visit(1.0, 0))
    while done < visits.size():
        visit = visits[done]
        done += 1
        node = &tree.nodes[visit.node]
        if node.kind == LEAF:
            continue
        column = &table.columns[node.feature]
        branch = branch_of(tree, node, value_at(column, row), column.float32)
        if branch != ALL_BRANCHES:
            visits.push_back(Visit(visit.weight, node.first_child + branch))
            continue
        for child in range(node.first_child, node.first_child + node.n_children):
            weight = tree.nodes[child].weight
            if weight > 0:
                visits.push_back(Visit(visit.weight * (weight / node.weight), child))
    return 0


def decision_path(Tree tree not None, Table table not None):
    """Return a CSR matrix of the share of each row that reaches each node."""
    tree.check_table(table)
    cdef vector[Visit] visits, all_visits
    cdef int64_t[::1] starts = np.zeros(table.n_rows + 1, np.int64)
    cdef int64_t work = 0
    cdef Py_ssize_t row
    cdef size_t index
    with nogil:
        for row in range(table.n_rows):
            follow(tree, table, row, visits)
            all_visits.insert(all_visits.end(), visits.begin(), visits.end())
            starts[row + 1] = all_visits.size()
            poll(&work, visits.size())
    cdef double[::1] weights = np.empty(all_visits.size())
    cdef int32_t[::1] nodes = np.empty(all_visits.size(), np.int32)
    with nogil:
        for index in range(all_visits.size()):
            weights[index] = all_visits[index].weight
            nodes[index] = all_visits[index].node
    return csr_matrix(
        (weights.base, nodes.base, starts.base), (table.n_rows, tree.nodes.size())
    )
