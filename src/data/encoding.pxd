from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.data.dataset cimport Dataset, Feature
from sklearn_c45._kernels.data.table cimport ColumnData

ctypedef pair[uint64_t, int32_t] KeyedItem  # a key, with an id or a code


cdef class Encoder:
    cdef Dataset dataset
    cdef Buffer[uint64_t] tile  # the keys of a few columns, one column after another
    cdef object packed_array
    cdef uint64_t* packed  # the data of that array, which NumPy sorts
    cdef vector[KeyedItem] pairs
    cdef int64_t work

    cdef Py_ssize_t _fill_tile(self, Py_ssize_t first, Py_ssize_t last) except -1 nogil
    cdef int _try_bins(self, Feature* feature, const uint64_t* keys) except -1 nogil
    cdef int _sort(self, Feature* feature, const uint64_t* keys) except -1 nogil
    cdef int _order_exactly(
        self, int32_t* ids, Py_ssize_t length, const uint64_t* keys, uint64_t* ends_run
    ) except -1 nogil
    cdef int _rank_ties(
        self, Feature* feature, const uint64_t* keys, int id_bits, bint exact
    ) except -1 nogil
    cdef int _sort_sparse(
        self, Feature* feature, const ColumnData* column
    ) except -1 nogil
