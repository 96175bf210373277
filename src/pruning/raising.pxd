# Declares the estimator of subtree raising, which raising.pyx describes.

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.model.tree cimport ClassWeight
from sklearn_c45._kernels.pruning.class_sums cimport ClassSums
from sklearn_c45._kernels.pruning.estimates cimport Confidence
from sklearn_c45._kernels.pruning.rerouting cimport ReroutedCase, Rerouter

# The cases that wait to enter a node, as two ranges of `RaisingEstimator.cases`: those
# whose value at the parent's test is known, and the unknown ones, which siblings share.
cdef struct PendingBatch:
    int32_t node
    int32_t n_known, n_unknown
    bint is_last  # of its siblings, so it may overwrite their cases
    size_t known_start, unknown_start
    size_t free  # from here on, no pending batch has cases
    double old_share, new_share  # of an unknown case, before and after raising

# A leaf as it is with the cases of earlier blocks.
cdef struct SavedLeaf:
    vector[ClassWeight] class_weights
    double estimate


cdef class RaisingEstimator:
    cdef Rerouter rerouter
    cdef Confidence confidence
    cdef Buffer[ReroutedCase] cases  # the caller fills it before each `send`
    cdef vector[PendingBatch] pending  # a stack
    cdef ClassSums sums
    cdef int32_t node  # the root of the subtree
    cdef double estimate  # of its errors, with the cases sent so far
    cdef vector[SavedLeaf] saved_leaves  # those saved since `begin`, then spare ones
    # Ids are never reused, so that `begin` need not clear those that nodes still hold.
    cdef int64_t first_saved_id, next_saved_id

    cdef void begin(self, int32_t node) noexcept nogil
    cdef double send(
        self, int32_t n_cases, bint more_follow, double limit
    ) except? -1 nogil
