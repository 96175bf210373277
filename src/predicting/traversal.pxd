# Declares the sending of a block of rows down a tree, which traversal.pyx describes.

from libc.stdint cimport int32_t, int64_t, uint32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.tree cimport Tree

cdef extern from *:
    """
    struct PackedNode {
        double pivot;
        uint32_t slot : 31, by_category : 1;
        int32_t first_child;
    };
    """
    # What the inner loops need of a node. A value above the pivot takes the second
    # branch, and so does one below it if the pivot is a category. The pivot is NaN at
    # leaves and at all other tests.
    struct PackedNode:
        double pivot
        uint32_t slot  # the position of the column among those that are tested
        bint by_category
        int32_t first_child  # 0 at a leaf

# A row of the block, or a share of one, on its way down.
cdef struct RowCursor:
    double weight
    int32_t row
    int32_t node

# Rows that are all at one node, as a range of `Traversal.rows`.
cdef struct RowRange:
    int32_t node, first, count

# One column of the block.
cdef struct ColumnView:
    const char* data  # of the block's first row
    Py_ssize_t stride


cdef class Traversal:
    cdef Table table
    cdef const vector[int32_t]* features  # by slot
    cdef vector[ColumnView] columns  # by slot
    cdef Buffer[double] copied_values  # of the columns that cannot be read in place
    cdef bint all_float32, many_trees
    cdef Py_ssize_t first_row, n_rows
    cdef Buffer[int32_t] active  # the rows to send down the next tree
    cdef Py_ssize_t n_active
    cdef Py_ssize_t prefetch_rows  # how far ahead to prefetch, or 0
    cdef Buffer[RowCursor] waiting  # a stack of the cursors that have yet to move
    cdef Buffer[RowCursor] arrivals  # those that reached leaves in the last `advance`
    cdef Buffer[RowCursor] at_tests  # those that stopped short of a leaf in it
    cdef Buffer[int32_t] rows  # two halves: a range is divided from one into the other
    cdef Buffer[RowRange] ranges  # a stack
    cdef Py_ssize_t n_ranges
    cdef Buffer[int32_t] branches, ends  # for the counting sort of `divide_by_branch`
    cdef Py_ssize_t n_waiting
    cdef int64_t work

    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil
    cdef int start(self, Tree tree, const PackedNode* nodes) except -1 nogil
    cdef Py_ssize_t advance(self, Tree tree, const PackedNode* nodes) except -1 nogil


cdef Traversal new_traversal(
    Table table, const vector[int32_t]* features, bint many_trees
)
cdef double float32_threshold(double threshold) noexcept nogil
