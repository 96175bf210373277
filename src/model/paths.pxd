# The nodes that one row passes. There are several leaves if a value is unknown.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.tree cimport Tree

cdef struct PathNode:
    double weight  # the share of the row that reaches the node
    int32_t node

cdef int find_path(
    Tree tree, Table table, Py_ssize_t row, vector[PathNode]& path
) except -1 nogil
