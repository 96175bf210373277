from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.model.tree cimport Tree

# The values on either side of a node's cut.
cdef struct Gap:
    double low
    double high
    int32_t node

cdef int place_thresholds(
    Tree tree, vector[Gap]& gaps, WeightedDataset data, const Settings* settings
) except -1 nogil
