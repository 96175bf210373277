from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.cases cimport Histogram, SortedList
from sklearn_c45._kernels.growing.categories cimport CategorySummary

cdef struct LeftOut:
    vector[double] by_cell  # the weight that is left out for a case of each cell
    vector[double] by_bin  # sums for each class and bin; all 0 between calls

cdef double share_beyond_chance(
    LeftOut* left_out, WeightedDataset data, const CategorySummary* column,
    const Histogram* histogram, const SortedList* source,
) except? -1 nogil
cdef int is_identifier(WeightedDataset data, int32_t feature) except -1 nogil
