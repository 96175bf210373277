from libc.stdint cimport int32_t, int64_t, uint32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.tree cimport Tree

cdef extern from *:
    """
    struct Step {
        double pivot;
        uint32_t slot : 31, by_category : 1;
        int32_t first_child;
    };
    """
    # What the inner loops need of a node. A value above the pivot takes the second
    # branch, and so does one below it if the pivot is a category. The pivot is NaN at
    # leaves and at all other tests.
    struct Step:
        double pivot
        uint32_t slot  # the position of the column among those that are tested
        bint by_category
        int32_t first_child

# A row of the block, or a share of one, on its way down.
cdef struct RowCursor:
    double weight
    int32_t row
    int32_t node

# Rows that are all at one node, as a range of `Walk.rows`.
cdef struct RowRange:
    int32_t node, first, count

cdef struct ColumnView:
    const char* data  # of the block's first row
    Py_ssize_t stride


cdef class Traversal:
    cdef Table table
    cdef const vector[int32_t]* features  # of the slots
    cdef vector[ColumnView] lanes
    cdef Buffer[double] tile
    cdef bint all_float32, rereads
    cdef Py_ssize_t first_row, n_rows
    cdef Buffer[int32_t] active  # the rows that the next tree is to get
    cdef Py_ssize_t n_active
    cdef Py_ssize_t rows_ahead  # the next block is fetched while this one is at work
    cdef Buffer[RowCursor] waiting, moving, arrivals
    cdef Buffer[int32_t] rows  # two halves: a crowd is divided from one into the other
    cdef Buffer[RowRange] crowds  # a stack
    cdef Py_ssize_t n_crowds
    cdef Buffer[int32_t] branches, ends  # of a crowd's rows, and of its branches
    cdef Py_ssize_t n_waiting
    cdef int64_t work

    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil
    cdef int start(self, Tree tree, const Step* steps) except -1 nogil
    cdef Py_ssize_t advance(self, Tree tree, const Step* steps) except -1 nogil


cdef Traversal new_traversal(Table table, const vector[int32_t]* features, bint rereads)
cdef double widened(double threshold) noexcept nogil
