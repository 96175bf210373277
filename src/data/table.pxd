from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

cdef enum Storage:
    UNREAD  # a column that is not needed, and has no data
    FLOAT64
    FLOAT32
    INT64
    UINT8
    SPARSE

# Where one column lies in the caller's memory.
cdef struct ColumnData:
    const char* data  # float64 if sparse
    Py_ssize_t stride  # in bytes
    const int32_t* rows  # of the stored values, ascending, if sparse
    int32_t n_stored
    unsigned char storage
    unsigned char float32  # the values are to be compared in single precision


cdef class Table:
    cdef readonly Py_ssize_t n_rows
    cdef vector[ColumnData] columns
    cdef list owners  # keeps alive the arrays that the columns point into

    cdef int _add_dense(self, array) except -1
    cdef int _add_sparse(self, matrix) except -1


cdef inline int64_t category_key(int32_t feature, int32_t category) noexcept nogil:
    """Return one number for a column and a category, which sorts by column first.

    The column is in the high 32 bits, and the category in the low 32.
    """
    return (<int64_t>feature << 32) + category


cdef inline double value_at(const ColumnData* column, Py_ssize_t row) noexcept nogil:
    """Return a row's value. In a sparse column, that takes a binary search."""
    if column.storage == FLOAT64:
        return (<const double*>(column.data + row * column.stride))[0]
    if column.storage == FLOAT32:
        return (<const float*>(column.data + row * column.stride))[0]
    if column.storage == INT64:
        return (<const int64_t*>(column.data + row * column.stride))[0]
    if column.storage == UINT8:
        return (<const uint8_t*>(column.data + row * column.stride))[0]
    cdef Py_ssize_t position = first_stored(column, row)
    if position < column.n_stored and column.rows[position] == row:
        return (<const double*>column.data)[position]
    return 0.0


cdef inline Py_ssize_t first_stored(
    const ColumnData* column, Py_ssize_t row
) noexcept nogil:
    """Return the position of a sparse column's first value at or after the row."""
    cdef int32_t* rows = <int32_t*>column.rows
    return lower_bound(rows, rows + column.n_stored, <int32_t>row) - rows
