from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.growing.categories cimport Breakdown
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.model.tree cimport CategoryBranch

cdef struct Group:
    double weight
    double mass
    double* classes  # the weight of each of the node's classes
    int32_t first, last  # of the linked categories

# What merging two groups would add.
cdef struct Merger:
    double mass
    double split_terms

cdef struct Score:
    double gain
    double split_information
    double merit


cdef class Grouper:
    cdef Settings settings
    cdef const Breakdown* column
    cdef Py_ssize_t n_classes
    cdef vector[Group] groups
    cdef vector[double] class_weights
    cdef vector[int32_t] next_category, branches
    cdef Buffer[Merger] mergers  # the pair i < j is at i * stride + j
    cdef Py_ssize_t stride
    cdef int64_t work

    cdef int make_offer(
        self, const Breakdown* column, Split* split, vector[CategoryBranch]& routes
    ) except -1 nogil
