from libc.stdint cimport int32_t, uint8_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.categories cimport CategorySummary
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.model.tree cimport CategoryBranch

# Working space for putting categories in order.
cdef struct Ordering:
    vector[pair[double, int32_t]] ranked  # the score and position of each category
    vector[uint8_t] marked  # by label: the classes whose share is a category's score
    vector[double] sums  # by label
    vector[double] impurities  # of the cut after each category in that order
    vector[uint8_t] listed  # by category: it is in the group that the test lists

cdef int find_two_group_split(
    Ordering* ordering, const CategorySummary* column, const Settings* settings,
    Split* split, vector[CategoryBranch]& branches,
) except -1 nogil
