from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from sklearn_c45._kernels.buffer cimport Buffer
from sklearn_c45._kernels.dataset cimport Dataset, Feature
from sklearn_c45._kernels.table cimport Column

cdef enum:
    HASH_BITS = 12


cdef class Encoder:
    cdef Dataset dataset
    cdef Buffer[double] tile
    cdef object key_array
    cdef uint64_t* keys
    cdef vector[int32_t] id_of_row
    cdef vector[pair[double, int32_t]] pairs
    cdef uint8_t code_of_hash[1 << HASH_BITS]
    cdef int64_t work

    cdef Py_ssize_t _fill_tile(self, Py_ssize_t first, Py_ssize_t last) except -1 nogil
    cdef int _find_ids(self) except -1 nogil
    cdef int _try_bins(self, Feature* feature, const double* values) except -1 nogil
    cdef int _sort(self, Feature* feature, const double* values) except -1 nogil
    cdef int _rank_ties(
        self, Feature* feature, const double* values, int id_bits, bint exact
    ) except -1 nogil
    cdef int _sort_sparse(self, Feature* feature, const Column* column) except -1 nogil
