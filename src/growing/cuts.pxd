from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.blocks cimport Blocks, CountingSpace
from sklearn_c45._kernels.growing.cases cimport Histogram, NodeCases, SortedList
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.sweep cimport GiniSides, RealSides, WholeSides

# The cases whose value is known in the column at hand.
cdef struct KnownCases:
    vector[double] classes  # the weight of each of the node's classes
    vector[double] terms  # the impurity term of each of those weights
    double weight, impurity, total_terms
    double min_to_count, min_to_choose  # as in Sweep
    bint complete  # these are all the node's cases
    double unknown, unknown_impurity  # the weight and impurity of the other cases


cdef class CutFinder:
    cdef Settings settings
    cdef int32_t n_classes  # that have weight at the root
    cdef bint keep_all  # find the best cut even if it does not pay its cost
    cdef const NodeCases* cases
    cdef KnownCases all_known, partly_known  # for columns without and with unknowns
    cdef Blocks blocks, fine_blocks  # of the whole list, and within one of its blocks
    cdef CountingSpace counting
    cdef Buffer[double] impurities  # as in Sweep
    cdef vector[WholeSides] whole_sides  # by label
    cdef vector[RealSides] real_sides
    cdef vector[GiniSides] gini_sides
    cdef bint use_table  # the node's weights are indices of XLOGX_TABLE
    cdef int32_t block_size, fine_size  # entries in a block, and in a fine block

    cdef int start_node(self, const NodeCases* cases) except -1 nogil
    cdef int split_list(self, const SortedList* column, Split* split) except -1 nogil
    cdef int split_histogram(
        self, const Histogram* column, Split* split
    ) except -1 nogil
