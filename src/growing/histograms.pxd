from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.growing.cases cimport Histogram, NodeCases

cdef struct BinnedColumn:
    int32_t position  # among a row's codes
    int32_t first_bin

# What cases of fractional weight add up to in one class and bin.
cdef struct FractionalSum:
    double weight
    # [0] counts the cases on this side only, and [1] those that are shared with the
    # other side.
    int32_t n_cases[2]


cdef class HistogramBuilder:
    cdef Dataset dataset
    cdef bint missing_branch
    # The tables, by slot. Both are all 0 between calls.
    cdef vector[int64_t] whole_sums
    cdef vector[FractionalSum] fractional_sums
    cdef vector[BinnedColumn] columns  # those that are being summed

    cdef int build_root(self, NodeCases* root) except -1 nogil
    cdef int divide(
        self, NodeCases* moved, bint moved_may_split, NodeCases* kept,
        bint kept_may_split,
    ) except -1 nogil
