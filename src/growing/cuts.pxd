from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.blocks cimport Blocks, Counting
from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.cases cimport Cases, Histogram, SortedList
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.sweep cimport GiniSides, RealSides, WholeSides

# The cases whose value is known in the column at hand.
cdef struct Known:
    vector[double] classes  # the weight of each of the node's classes
    vector[double] terms
    double weight, mass, total_terms
    double counted, allowed  # the least weight on either side of a cut
    bint complete  # these are all the node's cases
    double unknown, unknown_mass


cdef class CutFinder:
    cdef Settings settings
    cdef int32_t n_classes  # in the sample
    cdef bint keep_all  # find the best cut even if it does not pay its cost
    cdef const Cases* cases
    cdef Known everything, part
    cdef Blocks blocks, fine_blocks
    cdef Counting counting
    cdef Buffer[double] masses
    cdef vector[WholeSides] whole_sides  # by label
    cdef vector[RealSides] real_sides
    cdef vector[GiniSides] gini_sides
    cdef bint uses_table
    cdef int32_t block_size, fine_size

    cdef int enter(self, const Cases* cases) except -1 nogil
    cdef int offer_list(self, const SortedList* column, Split* split) except -1 nogil
    cdef int offer_cells(self, const Histogram* column, Split* split) except -1 nogil
