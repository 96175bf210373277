from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.cases cimport Cases, Histogram
from sklearn_c45._kernels.data.dataset cimport Dataset

cdef struct Counted:
    int32_t position  # among a row's codes
    int32_t first_bin


cdef class Counter:
    cdef Dataset dataset
    cdef bint missing_branch
    # By slot, and all 0 between calls. Whole weights go to `counts` alone. Otherwise
    # it counts the cases, and in its high half those that leave the heavy side.
    cdef vector[int64_t] counts
    cdef vector[double] weights
    cdef vector[Counted] columns

    cdef int start(self, Cases* root) except -1 nogil
    cdef int divide(
        self, Cases* light, bint keep_light, Cases* heavy, bint keep_heavy
    ) except -1 nogil
    cdef int _recount(self, Cases* cases) except -1 nogil
    cdef int _count(
        self, const Cases* cases, const Cases* columns, bint counts
    ) except -1 nogil
    cdef bint _varies(self, Histogram* histogram) noexcept nogil
