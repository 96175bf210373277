from libc.stdint cimport int32_t

from sklearn_c45._kernels.cases cimport Cases
from sklearn_c45._kernels.dataset cimport Dataset
from sklearn_c45._kernels.offer cimport Offer
from sklearn_c45._kernels.sample cimport Sample
from sklearn_c45._kernels.thresholds cimport Gap
from sklearn_c45._kernels.tree cimport Node, Route

cdef void take_test(Node* node, const Offer* offer, Sample sample) noexcept nogil
cdef void set_targets(
    Dataset dataset, Cases* cases, const Offer* offer, const Node* node,
    const Route* routes,
) noexcept nogil
cdef Gap gap_of(
    Dataset dataset, const Cases* cases, const Offer* offer, int32_t node
) noexcept nogil
