from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.tree cimport Tree

# What pruning remembers of a node's latest cases.
cdef struct Account:
    double estimate  # of the errors of its subtree
    double known  # the weight that came to it with a known value
    int64_t since  # the clock when it was first pruned
    int64_t visit  # the number of its latest visit in a trial
    int32_t n_ordered  # its rows in the order that growing returned
    int32_t count  # 0 if it was never pruned
    int32_t n_spreading  # the most tests on one path below that share out a case
    bint fractional  # some of the cases may have been fractions of rows

# A case whose weight in a subtree would change if the subtree were raised.
cdef struct Mover:
    double old_weight
    double new_weight
    int32_t row
    int32_t label

ctypedef fused Item:
    int32_t  # a row
    Mover


cdef class Rerouter:
    cdef Tree tree
    cdef WeightedDataset data
    cdef Table table
    cdef vector[Account] accounts  # by node
    cdef vector[int32_t] bounds
    cdef Buffer[int32_t] branches, spare_rows
    cdef Buffer[double] values
    cdef Buffer[Mover] spare_movers
    cdef vector[int32_t] newcomers
    cdef int64_t work

cdef int sort_by_branch(
    Rerouter self, int32_t index, Item* items, int32_t count
) except -1 nogil
cdef int bound_placed(Rerouter self, int32_t index) except -1 nogil
cdef int finish_tree(Rerouter self, bint j48) except -1 nogil
