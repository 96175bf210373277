"""Every node that a row passes, with the share of the row that gets there."""

from libc.stdint cimport int64_t

import numpy as np
from scipy.sparse import csr_matrix

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES, LEAF, Node, branch_of


cdef int find_path(
    Tree tree, Table table, Py_ssize_t row, vector[PathNode]& path
) except -1 nogil:
    """Fill `path` with the nodes that a row reaches, in breadth-first order."""
    cdef size_t done = 0
    cdef PathNode reached
    cdef const Node* node
    cdef const ColumnData* column
    cdef int32_t branch, child
    cdef double weight
    path.clear()
    path.push_back(PathNode(1.0, 0))  # The whole row starts at the root.
    while done < path.size():
        reached = path[done]
        done += 1
        node = &tree.nodes[reached.node]
        if node.kind == LEAF:
            continue
        column = &table.columns[node.feature]
        branch = branch_of(tree, node, value_at(column, row), column.float32)
        if branch != ALL_BRANCHES:
            path.push_back(PathNode(reached.weight, node.first_child + branch))
            continue
        for child in range(node.first_child, node.first_child + node.n_children):
            weight = tree.nodes[child].weight
            if weight > 0:
                path.push_back(PathNode(reached.weight * (weight / node.weight), child))
    return 0


def decision_path(Tree tree not None, Table table not None):
    """Return a CSR matrix of the share of each row that reaches each node."""
    tree.check_table(table)
    cdef vector[PathNode] path, all_paths
    cdef int64_t[::1] starts = np.zeros(table.n_rows + 1, np.int64)
    cdef int64_t work = 0
    cdef Py_ssize_t row
    cdef size_t index
    with nogil:
        for row in range(table.n_rows):
            find_path(tree, table, row, path)
            all_paths.insert(all_paths.end(), path.begin(), path.end())
            starts[row + 1] = all_paths.size()
            poll(&work, path.size())
    cdef double[::1] weights = np.empty(all_paths.size())
    cdef int32_t[::1] nodes = np.empty(all_paths.size(), np.int32)
    with nogil:
        for index in range(all_paths.size()):
            weights[index] = all_paths[index].weight
            nodes[index] = all_paths[index].node
    return csr_matrix(
        (weights.base, nodes.base, starts.base), (table.n_rows, tree.nodes.size())
    )
