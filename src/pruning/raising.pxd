from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.pruning.estimates cimport Confidence
from sklearn_c45._kernels.pruning.rerouting cimport Mover, Rerouter
from sklearn_c45._kernels.pruning.class_sums cimport Tallier
from sklearn_c45._kernels.model.tree cimport ClassWeight

# The movers bound for a node: a range with known values, and shares of another.
cdef struct Delivery:
    int32_t node
    int32_t n_known, n_unknown
    bint is_last  # of its siblings, so it may overwrite their movers
    size_t known, unknown  # where the ranges start
    size_t free  # from here on, no waiting delivery has movers
    double old_share, new_share

# A leaf, with the movers that earlier blocks brought it.
cdef struct Visit:
    vector[ClassWeight] tallies
    double charge


cdef class Trial:
    cdef Rerouter rerouter
    cdef Confidence confidence
    cdef Buffer[Mover] movers
    cdef vector[Delivery] deliveries
    cdef Tallier tallier
    cdef int32_t node
    cdef double estimate
    cdef vector[Visit] visits  # those of this trial, then spare ones
    cdef int64_t first_visit, next_visit  # numbers run on from trial to trial

    cdef void begin(self, int32_t node) noexcept nogil
    cdef double send(
        self, int32_t n_movers, bint more_follow, double give_up
    ) except? -1 nogil
