from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.cases cimport Cases, Cell
from sklearn_c45._kernels.growing.categories cimport Breakdown
from sklearn_c45._kernels.growing.chance cimport LeftOut
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool
from sklearn_c45._kernels.growing.cuts cimport CutFinder
from sklearn_c45._kernels.growing.grouping cimport Grouper
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.model.tree cimport CategoryBranch
from sklearn_c45._kernels.growing.two_groups cimport Ordering


cdef class Splitter:
    cdef WeightedDataset data
    cdef Settings settings
    cdef bint keep_all  # also keep the offers that do not stand
    cdef WorkerPool workers
    cdef list assistants  # the choosers of other threads
    cdef bint was_assisted
    cdef const Cases* cases
    cdef CutFinder cuts
    cdef Grouper grouper
    cdef Breakdown breakdown
    cdef Ordering ordering
    cdef LeftOut left_out
    # By feature:
    cdef vector[int32_t] n_categories  # those that count; -1 if it is numeric
    cdef vector[uint8_t] many_valued  # its gain is as a rule left out of the mean
    cdef vector[uint8_t] corrected  # it loses the gain that it has by chance
    cdef vector[uint8_t] identifier  # it has no other gain
    cdef bint any_corrected
    cdef vector[Split] column_splits, candidates
    cdef vector[CategoryBranch] routes
    cdef vector[uint64_t] draws  # each ends in the number of its column
    cdef Buffer[Cell] cells
    cdef vector[Cell] listed  # by label
    cdef double mean_gain
    cdef double least_gain  # that makes an offer eligible
    cdef int64_t work

    cdef int choose(
        self, const Cases* cases, uint64_t seed, Split* winner
    ) except -1 nogil


cdef inline uint64_t mix(uint64_t seed, uint64_t number) noexcept nogil:
    """Return a random number that depends on these two alone (SplitMix64)."""
    seed += (number + 1) * 0x9E3779B97F4A7C15ULL
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9ULL
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EBULL
    return seed ^ seed >> 31


cdef inline bint is_eligible(Splitter splitter, const Split* split) noexcept nogil:
    if not split.is_valid or not splitter.settings.gain_ratio:
        return split.is_valid
    return split.gain >= splitter.least_gain and split.split_information > (
        splitter.settings.tolerance if splitter.settings.j48 else 0.001
    )
