from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.dataset cimport Dataset, Feature


cdef class WeightedDataset:
    cdef readonly Dataset dataset
    cdef readonly object weights  # by row, or None if all are 1
    cdef const double* row_weights
    cdef readonly int32_t n_cases  # the rows of positive weight
    cdef readonly int32_t n_classes  # that have weight
    cdef readonly double weight
    cdef readonly object units  # by row, or None if all are 1
    cdef const double* row_units
    cdef readonly double least_unit, greatest_unit
    cdef readonly double n_independent  # the sum of weight / unit over the rows
    cdef vector[uint8_t] takes_part  # by id: the row has positive weight
    cdef vector[uint8_t] has_bin  # by bin: a row of positive weight is in it
    cdef vector[int32_t] n_present  # for each feature: the categories that have cases
    cdef vector[int32_t] n_categories  # those, or all that were declared; -1 if numeric
    cdef vector[int64_t] absent_keys  # of the undeclared categories without cases

    cdef int _weigh_rows(self) except -1 nogil
    cdef void _measure_units(self) noexcept nogil
    cdef void _find_bins(self, const Feature* feature) noexcept nogil
    cdef int _find_categories(self, int32_t index) except -1 nogil


cdef inline double weight_of(WeightedDataset data, int32_t row) noexcept nogil:
    return 1.0 if data.row_weights == NULL else data.row_weights[row]


cdef inline double unit_of(WeightedDataset data, int32_t row) noexcept nogil:
    return 1.0 if data.row_units == NULL else data.row_units[row]


cdef inline int32_t counted_categories(
    WeightedDataset data, size_t feature, bint present_only
) noexcept nogil:
    """Return a feature's number of categories, or -1 if it is numeric.

    With `present_only`, declared categories that have no cases are left out.
    """
    if present_only and data.n_categories[feature] >= 0:
        return data.n_present[feature]
    return data.n_categories[feature]
