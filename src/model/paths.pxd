from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.tree cimport Tree

cdef struct Visit:
    double weight  # the share of the row that reaches the node
    int32_t node

cdef int follow(
    Tree tree, Table table, Py_ssize_t row, vector[Visit]& visits
) except -1 nogil
