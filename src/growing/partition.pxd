from libc.stdint cimport int32_t, int64_t

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.cases cimport Cases
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool
from sklearn_c45._kernels.data.dataset cimport Dataset
from sklearn_c45._kernels.growing.histograms cimport Counter
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset

# Divides the targets of some cases in two: those below `middle`, and the others.
cdef struct Halving:
    int32_t middle
    bint light_is_low
    bint keeps_targets  # they will be read again
    bint spreads  # some cases go both ways, in these shares
    double light_share
    double heavy_share


cdef class Partitioner:
    cdef Dataset dataset
    cdef Counter counter
    cdef WorkerPool workers
    cdef bint missing_branch
    cdef bint spreads
    cdef Buffer[int32_t] heavy_route, light_route
    cdef int64_t work

    cdef int start(self, WeightedDataset data, Cases* root) except -1 nogil
    cdef int divide_cases(
        self, Halving halving, Cases* light, int32_t most_light, Cases* heavy
    ) except -1 nogil
    cdef int divide_columns(
        self, Cases* light, bint keep_light, Cases* heavy, bint keep_heavy
    ) except -1 nogil
    cdef int _transfer(
        self, void* transfer, size_t n_lists, int64_t n_cases
    ) except -1 nogil
    cdef int _drop_constant_lists(self, Cases* cases) except -1 nogil
