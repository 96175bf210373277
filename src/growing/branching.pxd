from libc.stdint cimport int32_t

from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.cases cimport NodeCases
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.thresholds cimport Gap
from sklearn_c45._kernels.model.tree cimport CategoryBranch, Node

cdef void set_test(Node* node, const Split* split, WeightedDataset data) noexcept nogil
cdef void assign_children(
    Dataset dataset, NodeCases* cases, const Split* split, const Node* node,
    const CategoryBranch* branches,
) noexcept nogil
cdef Gap gap_of(
    Dataset dataset, const NodeCases* cases, const Split* split, int32_t node
) noexcept nogil
