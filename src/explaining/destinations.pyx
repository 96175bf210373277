"""The leaves that each row reaches, and the columns that made it take several."""

from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport sort, unique
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport ColumnData, Table, value_at
from sklearn_c45._kernels.model.paths cimport PathNode, find_path
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES, LEAF, Node, Tree, branch_of


cdef bint is_heavier(const PathNode& a, const PathNode& b) noexcept nogil:
    """Order by falling weight, and on a tie by node."""
    return a.weight > b.weight or a.weight == b.weight and a.node < b.node


def destinations(
    Tree tree not None, Table table not None, Py_ssize_t first, size_t max_leaves
):
    """Return the leaves that rows reach, and the unknown columns that they meet.

    The result is ``(leaf_starts, leaves, weights, column_starts, columns)``. As in a
    CSR matrix, a row's entries run from its start to the next row's; the heaviest leaf
    is first. Rows are taken from ``first`` on, until ``max_leaves`` is reached.
    """
    tree.check_table(table)
    # `starts[0]` holds each row's start in `ends`, which lists the leaves reached, and
    # `starts[1]` its start in `unknown`, which lists the columns.
    cdef int64_t[:, ::1] starts = np.zeros((2, table.n_rows - first + 1), np.int64)
    cdef vector[PathNode] path, ends
    cdef vector[int32_t] unknown
    cdef const Node* node
    cdef const ColumnData* column
    cdef PathNode reached
    cdef int64_t work = 0
    cdef Py_ssize_t row, count = 0
    cdef size_t index
    with nogil:
        for row in range(first, table.n_rows):
            if ends.size() >= max_leaves:
                break
            find_path(tree, table, row, path)
            for reached in path:
                node = &tree.nodes[reached.node]
                if node.kind == LEAF:
                    ends.push_back(reached)
                    continue
                column = &table.columns[node.feature]
                # False is `float32`: precision cannot make a value unknown.
                if branch_of(tree, node, value_at(column, row), False) == ALL_BRANCHES:
                    unknown.push_back(node.feature)
            sort(ends.begin() + starts[0, count], ends.end(), is_heavier)
            sort(unknown.begin() + starts[1, count], unknown.end())
            unknown.erase(
                unique(unknown.begin() + starts[1, count], unknown.end()), unknown.end()
            )
            count += 1
            starts[0, count], starts[1, count] = ends.size(), unknown.size()
            poll(&work, path.size())
    cdef int32_t[::1] leaves = np.empty(ends.size(), np.int32)
    cdef double[::1] weights = np.empty(ends.size())
    cdef int32_t[::1] columns = np.empty(unknown.size(), np.int32)
    with nogil:
        for index in range(ends.size()):
            leaves[index], weights[index] = ends[index].node, ends[index].weight
        for index in range(unknown.size()):
            columns[index] = unknown[index]
    bounds = starts.base[:, :count + 1]
    return bounds[0], leaves.base, weights.base, bounds[1], columns.base


def shares_reaching(Tree tree not None, Table table not None, int32_t node):
    """Return the share of each row that reaches a node."""
    tree.check_table(table)
    cdef double[::1] shares = np.zeros(table.n_rows)
    cdef vector[PathNode] path
    cdef PathNode reached
    cdef int64_t work = 0
    cdef Py_ssize_t row
    if node == 0:  # All of every row reaches the root.
        return np.ones(table.n_rows)
    with nogil:
        for row in range(table.n_rows):
            find_path(tree, table, row, path)
            for reached in path:
                if reached.node == node:
                    shares[row] = reached.weight
            poll(&work, path.size())
    return shares.base
