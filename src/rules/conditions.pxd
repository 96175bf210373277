# Declares the conditions of rules, which conditions.pyx describes.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.model.tree cimport Tree

# The bins of one feature: one for each point, then all other values, then unknown.
cdef struct FeatureBins:
    vector[double] points  # thresholds or categories, ascending
    vector[double] points32  # the same, rounded to single precision
    double other  # stands for the bin of all other values
    int32_t feature
    bint categorical
    bint float32

cdef struct Condition:
    vector[int32_t] bounds  # the first bin and the stop of each range of bins
    int32_t slot  # of its feature, in ConditionSet.features


cdef class ConditionSet:
    cdef Tree tree
    cdef vector[int32_t] n_categories  # by feature; -1 if numeric or not given
    cdef vector[FeatureBins] features  # those tested, by slot
    cdef vector[Condition] distinct  # no two are alike
    cdef vector[int32_t] of_node  # in `distinct`; -1 if it was not asked for

    cdef int _add_points(self, int32_t index, vector[double]& points) except -1 nogil
    cdef int _make_bins(
        self, vector[int32_t]& tests, vector[int32_t]& slot_of
    ) except -1 nogil
    cdef int _find_ranges(
        self, int32_t index, FeatureBins* bins, vector[vector[int32_t]]& bounds
    ) except -1 nogil

cdef void find_bins(
    FeatureBins* bins, bint float32, const double* values, int32_t count,
    int32_t* found,
) noexcept nogil


cdef inline int32_t count_bins(FeatureBins* bins) noexcept nogil:
    """Count a bin for each point, one for all other values, and one for unknown."""
    return bins.points.size() + 2
