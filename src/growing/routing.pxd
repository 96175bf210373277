from libc.stdint cimport int32_t

from sklearn_c45._kernels.growing.cases cimport Cases
from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.thresholds cimport Gap
from sklearn_c45._kernels.model.tree cimport Node, CategoryBranch

cdef void take_test(Node* node, const Split* split, WeightedDataset data) noexcept nogil
cdef void set_targets(
    Dataset dataset, Cases* cases, const Split* split, const Node* node,
    const CategoryBranch* routes,
) noexcept nogil
cdef Gap gap_of(
    Dataset dataset, const Cases* cases, const Split* split, int32_t node
) noexcept nogil
