from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.worker_pool cimport WorkerPool
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.growing.cases cimport HistogramCell, NodeCases
from sklearn_c45._kernels.growing.categories cimport CategorySummary
from sklearn_c45._kernels.growing.chance cimport LeftOut
from sklearn_c45._kernels.growing.cuts cimport CutFinder
from sklearn_c45._kernels.growing.grouping cimport Grouper
from sklearn_c45._kernels.growing.settings cimport Settings, min_split_information
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.two_groups cimport Ordering
from sklearn_c45._kernels.model.tree cimport CategoryBranch


cdef class Splitter:
    cdef WeightedDataset data
    cdef Settings settings
    cdef bint keep_all  # also keep the splits that are not valid, to explain them
    cdef WorkerPool workers
    cdef list thread_splitters  # by part of a parallel search; made when needed
    cdef bint used_threads
    cdef const NodeCases* cases
    # Working space for each kind of search:
    cdef CutFinder cuts
    cdef Grouper grouper
    cdef CategorySummary summary
    cdef Ordering ordering
    cdef LeftOut left_out
    # By feature:
    cdef vector[int32_t] n_categories  # see `counted_categories`; -1 if numeric
    # It has so many categories that its gain is normally left out of `mean_gain`.
    cdef vector[uint8_t] many_valued
    cdef vector[uint8_t] corrected  # it gets the cardinality correction (chance.pyx)
    cdef vector[uint8_t] identifier  # its gain is all chance, so it is never tested
    cdef bint any_corrected
    # At the current node:
    cdef vector[Split] column_splits  # the best of each column
    cdef vector[Split] candidates  # the binary splits of one column
    cdef vector[CategoryBranch] branches  # the categories that the splits list
    cdef vector[uint64_t] draws  # 32 random bits, then the number of a column
    cdef Buffer[HistogramCell] cells  # of a list that was turned into a histogram
    cdef vector[HistogramCell] class_totals  # of that list, by label; then zeroed
    cdef double mean_gain
    cdef double least_gain  # that makes a split eligible
    cdef int64_t work

    cdef int choose(
        self, const NodeCases* cases, uint64_t seed, Split* winner
    ) except -1 nogil


cdef inline uint64_t mix_seed(uint64_t seed, uint64_t number) noexcept nogil:
    """Return a random number that depends on these two alone (SplitMix64).

    The constants and shifts are that generator's own. `number` picks one output of the
    sequence that `seed` starts, counting from 0.
    """
    seed += (number + 1) * 0x9E3779B97F4A7C15ULL
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9ULL
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EBULL
    return seed ^ seed >> 31


cdef inline bint is_eligible(Splitter splitter, const Split* split) noexcept nogil:
    """Tell whether a split may win.

    It must be valid. Gain ratio also requires about the mean gain of the node's splits,
    and enough split information to divide by.
    """
    if not split.is_valid or not splitter.settings.gain_ratio:
        return split.is_valid
    return split.gain >= splitter.least_gain and (
        split.split_information > min_split_information(&splitter.settings)
    )
