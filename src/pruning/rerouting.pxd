# What error-based pruning keeps for each node, and the sorting of cases by branch.

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.model.tree cimport Tree

cdef enum:
    CASES_CHANGED = -1  # in place of a node's count: it must be pruned again

# What pruning remembers of a node, from the last time that it was pruned.
cdef struct NodePruneState:
    double estimate  # of the errors of its subtree
    double known_weight  # of its cases whose value at the parent's test is known
    int64_t first_epoch  # the pruner's epoch when the node was first entered
    int64_t saved_id  # of its latest SavedLeaf; see raising.pxd
    int32_t n_ordered  # its rows in the order that growing returned
    int32_t count  # of its cases; 0 if it was never pruned
    int32_t n_sharing_tests  # the most tests on one path below that share a case
    bint fractional  # some of the cases may have been fractions of rows

# A case whose weight in a subtree would change if the subtree were raised.
cdef struct ReroutedCase:
    double old_weight
    double new_weight
    int32_t row
    int32_t label

ctypedef fused Item:
    int32_t  # a row
    ReroutedCase


cdef class Rerouter:
    cdef Tree tree
    cdef WeightedDataset data
    cdef Table table
    cdef vector[NodePruneState] states  # by node
    cdef vector[int32_t] bounds  # of the branches, after the latest sort
    # Scratch space:
    cdef Buffer[int32_t] branches, spare_rows
    cdef Buffer[double] values
    cdef Buffer[ReroutedCase] spare_cases
    cdef vector[int32_t] new_categories
    cdef int64_t work

cdef int sort_by_branch(
    Rerouter self, int32_t index, Item* items, int32_t count
) except -1 nogil
cdef int find_presorted_bounds(Rerouter self, int32_t index) except -1 nogil
cdef int finish_tree(Rerouter self, bint j48) except -1 nogil
