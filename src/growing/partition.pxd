from libc.stdint cimport int32_t, int64_t

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool
from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.cases cimport NodeCases
from sklearn_c45._kernels.growing.histograms cimport HistogramBuilder

# Divides cases in two by their children: those below `middle`, and the others.
cdef struct Bisection:
    int32_t middle
    bint moves_low  # the moved side is that of the children below `middle`
    bint has_unknown  # some cases go to both sides, with these shares of their weight
    double moved_share
    double kept_share


cdef class Partitioner:
    cdef Dataset dataset
    cdef HistogramBuilder histogram_builder
    cdef WorkerPool workers
    cdef bint missing_branch
    cdef bint has_unknown  # in the last bisection
    cdef Buffer[int32_t] kept_positions, moved_positions  # the position maps
    cdef int64_t work

    cdef int make_root(self, WeightedDataset data, NodeCases* root) except -1 nogil
    cdef int divide_cases(
        self, Bisection bisection, NodeCases* moved, int32_t max_moved, NodeCases* kept
    ) except -1 nogil
    cdef int divide_columns(
        self, NodeCases* moved, bint moved_may_split, NodeCases* kept,
        bint kept_may_split,
    ) except -1 nogil
    cdef int _partition_lists(
        self, void* task, size_t n_lists, int64_t n_cases
    ) except -1 nogil
    cdef int _drop_constant_lists(self, NodeCases* cases) except -1 nogil
