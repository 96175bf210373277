from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.buffer cimport Buffer
from sklearn_c45._kernels.table cimport Table
from sklearn_c45._kernels.tree cimport Tree

# What the inner loop needs of a node. The threshold is NaN at all other nodes.
cdef struct Step:
    double threshold
    int32_t slot  # the position of the column among those that are tested
    int32_t first_child

# A row of the block, or a share of one, on its way down.
cdef struct Walker:
    double weight
    int32_t row
    int32_t node

cdef struct Lane:
    const char* data  # of the block's first row
    Py_ssize_t stride


cdef class Walk:
    cdef Table table
    cdef const vector[int32_t]* features  # of the slots
    cdef vector[Lane] lanes
    cdef Buffer[double] tile
    cdef bint all_float32
    cdef Py_ssize_t first_row, n_rows
    cdef Buffer[Walker] waiting, moving, arrivals
    cdef Py_ssize_t n_waiting
    cdef int64_t work

    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil
    cdef int start(self) except -1 nogil
    cdef Py_ssize_t advance(self, Tree tree, const Step* steps) except -1 nogil


cdef Walk new_walk(Table table, const vector[int32_t]* features)
cdef double widened(double threshold) noexcept nogil
