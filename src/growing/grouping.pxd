from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.categories cimport CategorySummary
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.model.tree cimport CategoryBranch

cdef struct Group:
    double weight
    double impurity
    double* classes  # the weight of each of the node's classes
    int32_t first, last  # its categories, which `next_category` links

# What merging two groups would take from the gain and the split information.
cdef struct Merger:
    double lost_gain
    double lost_information

cdef struct Score:
    double gain
    double split_information
    double criterion  # the gain ratio or the gain, as the settings ask


cdef class Grouper:
    cdef Settings settings
    cdef const CategorySummary* column
    cdef Py_ssize_t n_classes
    cdef vector[Group] groups
    cdef vector[double] class_weights
    # By position in `column.categories`: the next category of the same group, or -1
    # after the last; and the category's branch, or -1 if it is in no group.
    cdef vector[int32_t] next_category, branch_of_category
    cdef Buffer[Merger] mergers  # the pair i < j is at i * stride + j
    cdef Py_ssize_t stride  # the number of groups when `mergers` was first filled
    cdef int64_t work

    cdef int find_split(
        self, const CategorySummary* column, Split* split,
        vector[CategoryBranch]& branches,
    ) except -1 nogil
