from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.buffer cimport Buffer
from sklearn_c45._kernels.estimates cimport Confidence
from sklearn_c45._kernels.rerouting cimport Mover, Rerouter
from sklearn_c45._kernels.tallying cimport Tallier

# The movers bound for a node: a range with known values, and shares of another.
cdef struct Delivery:
    int32_t node
    int32_t n_known, n_unknown
    bint is_last  # of its siblings, so it may overwrite their movers
    size_t known, unknown  # where the ranges start
    size_t free  # from here on, no waiting delivery has movers
    double old_share, new_share


cdef class Trial:
    cdef Rerouter rerouter
    cdef Confidence confidence
    cdef Buffer[Mover] movers
    cdef vector[Delivery] deliveries
    cdef Tallier tallier

    cdef double estimate(
        self, int32_t node, int32_t n_movers, double give_up
    ) except? -1 nogil
