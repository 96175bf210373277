from libc.stdint cimport int32_t, uint8_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.categories cimport Breakdown
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.model.tree cimport CategoryBranch

cdef struct Ordering:
    vector[pair[double, int32_t]] ranked  # the score and position of each category
    vector[uint8_t] marked  # by label: the classes whose share is a category's score
    vector[double] sums  # by label
    vector[double] masses  # that each cut leaves
    vector[uint8_t] listed  # by category

cdef int offer_two_groups(
    Ordering* ordering, const Breakdown* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& routes,
) except -1 nogil
