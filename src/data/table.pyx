"""The caller's values, read where they lie.

A value is a number, a category's code, or NaN if it is unknown.
"""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport INT32_MAX

import numpy as np

# Kernels number rows in 32 bits, and leave some room for padding.
MAX_ROWS = INT32_MAX - 1024

# The types that are read without a copy.
STORAGE = {
    np.dtype(np.float64): FLOAT64,
    np.dtype(np.float32): FLOAT32,
    np.dtype(np.int64): INT64,
    np.dtype(np.uint8): UINT8,
}


@cython.final
cdef class Table:
    """Columns of values, from a matrix, a CSC matrix or a list of columns.

    In a list, None stands for a column that will not be read.
    """

    def __cinit__(self, values, Py_ssize_t n_rows):
        """Check each part of `values`, and point to its columns."""
        if n_rows > MAX_ROWS:
            raise ValueError(f"X has {n_rows:,} rows, but the limit is {MAX_ROWS:,}.")
        self.n_rows = n_rows
        self.owners = []
        for part in values if isinstance(values, list) else (values,):
            if part is None:
                # The column has no data, stride or stored rows, and is not float32.
                self.columns.push_back(ColumnData(NULL, 0, NULL, 0, UNREAD, False))
            elif part.shape[0] != n_rows:
                raise ValueError(f"Expected {n_rows} rows, got {part.shape[0]}.")
            elif isinstance(part, np.ndarray):
                self._add_dense(part if part.flags.aligned else part.copy())
            else:
                self._add_sparse(part)

    @property
    def n_features(self):
        return self.columns.size()

    cdef int _add_dense(self, array) except -1:
        """Add the column of a 1-D array, or those of a 2-D one, without copying."""
        cdef Py_buffer view
        cdef Py_ssize_t index
        cdef ColumnData column
        cdef Storage storage = STORAGE.get(array.dtype, UNREAD)
        PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
        try:
            if storage == UNREAD or view.ndim > 2:
                raise TypeError(f"Expected native floats, got {array.dtype}.")
            # NULL and 0 are `rows` and `n_stored`, which only sparse columns use.
            column = ColumnData(
                <const char*>view.buf, view.strides[0], NULL, 0,
                storage, storage == FLOAT32,
            )
            for index in range(view.shape[1] if view.ndim == 2 else 1):
                if index:
                    column.data += view.strides[1]
                self.columns.push_back(column)
        finally:
            PyBuffer_Release(&view)
        self.owners.append(array)
        return 0

    cdef int _add_sparse(self, matrix) except -1:
        """Add the columns of a CSC matrix, and check its indices."""
        if matrix.format != "csc":
            raise TypeError(f"Expected a CSC matrix, got {matrix.format}.")
        cdef const double[::1] data = np.ascontiguousarray(matrix.data, np.float64)
        cdef const int32_t[::1] rows = np.ascontiguousarray(matrix.indices, np.int32)
        cdef const int64_t[::1] starts = np.ascontiguousarray(matrix.indptr, np.int64)
        cdef bint float32 = matrix.dtype == np.float32
        cdef Py_ssize_t index, position
        cdef int32_t previous
        cdef ColumnData column
        self.owners += [data, rows]
        for index in range(starts.shape[0] - 1):
            # The column starts empty: `data` and `rows` are NULL, and `n_stored` is 0.
            column = ColumnData(NULL, sizeof(double), NULL, 0, SPARSE, float32)
            if starts[index] < starts[index + 1]:
                if starts[index] < 0 or starts[index + 1] > min(len(data), len(rows)):
                    raise ValueError("The sparse matrix has a damaged indptr.")
                column.data = <const char*>&data[starts[index]]
                column.rows = &rows[starts[index]]
                column.n_stored = starts[index + 1] - starts[index]
            # Rows must ascend from 0, because `value_at` finds them by binary search.
            previous = -1
            for position in range(column.n_stored):
                if not previous < column.rows[position] < self.n_rows:
                    raise ValueError("The sparse matrix has damaged indices.")
                previous = column.rows[position]
            self.columns.push_back(column)
        return 0
