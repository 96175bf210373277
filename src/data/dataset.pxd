from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.simd cimport Entries
from sklearn_c45._kernels.data.table cimport Table

cdef enum Layout:
    BINS  # few values: a byte for each row, with the last code for unknown
    LIST  # the rows with known values, in order of value
    SPARSE_LIST  # as LIST, without the zeros; a rank has the sign of its value

cdef enum:
    MAX_CODES = 256  # of a binned column; unknown needs one only if it occurs

# One encoded column.
cdef struct Feature:
    Layout layout
    int32_t n_categories  # -1 if it is numeric
    bint declared  # its categories count even if no row has them
    bint float32  # its values are compared in single precision
    bint has_unknown
    Entries entries  # a category's rank is its code
    int32_t length  # of the entries
    uint8_t* codes  # by row
    vector[double] values  # of the known bins, ascending
    int32_t position  # among the binned features
    int32_t first_bin  # among the bins of all features


cdef class Dataset:
    cdef readonly Table table
    cdef readonly int32_t n_rows
    cdef readonly int32_t n_classes
    cdef const int32_t[::1] labels  # by row
    # `rows` maps an id to its row, and `id_of_row` maps it back.
    cdef vector[int32_t] rows  # by id
    cdef vector[int32_t] id_of_row
    cdef vector[int32_t] class_starts  # the first id of each class, then n_rows
    cdef vector[Feature] features
    cdef Buffer[int32_t] ids, ranks  # the storage of all lists
    cdef Buffer[uint8_t] codes  # the storage of all codes, column by column
    cdef Buffer[uint8_t] code_rows  # the same codes, row by row: n_rows × n_binned
    cdef vector[double] bin_values  # of all features, with NaN for each unknown bin
    cdef int32_t n_binned, n_bins

    cdef int _order_rows(self) except -1
    cdef int _reserve(self) except -1
    cdef int _transpose_codes(self) except -1 nogil
