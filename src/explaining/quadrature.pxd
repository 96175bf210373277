# Declares quadrature.h, which describes these types.

from libc.stdint cimport int32_t

cdef extern from "quadrature.h" namespace "c45" nogil:
    const int N_LANES
    const int MAX_POINTS

    cdef struct Lanes:
        double* of

    cdef struct Branch:
        double share, cover
        size_t first_channel, n_channels, first_sum
        int32_t depth, previous, test, position, slot
        bint to_leaf

    cdef struct Channel:
        double probability
        int32_t label, in_parent
        bint starts

    cdef struct Frame:
        pass

    cdef struct Pass:
        const Branch* branches
        const Branch* stop
        const Channel* channels
        const int32_t* taken
        const double* points
        const double* weights
        int32_t n_points
        Frame* frames
        Lanes* products
        Lanes* inverses
        Lanes* sums
        Lanes* values
        size_t n_labels

    void run_pass(const Pass&, int level)
