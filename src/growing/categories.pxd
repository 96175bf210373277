from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.cases cimport Cases, Cell, Histogram
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.model.tree cimport CategoryBranch

cdef struct Category:
    const Cell* cells
    int32_t n_cells
    double weight
    double mass

# A categorical column as the cases at one node see it.
cdef struct Breakdown:
    const Cases* cases
    vector[Category] categories  # those that have cases
    vector[double] known  # the weight of each class, by label
    double known_weight, known_terms, unknown_weight
    double mass_apart  # a test gains this less the masses of its known branches
    bint has_missing

cdef int break_down(
    Breakdown* column, const Cases* cases, const Histogram* histogram,
    bint gini, bint missing_branch,
) except -1 nogil
cdef double multiway_gain(const Breakdown* column) noexcept nogil
cdef double errors_saved(const Breakdown* column) noexcept nogil
cdef double split_information(const Breakdown* column, double terms) noexcept nogil
cdef int offer_multiway(
    const Breakdown* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& routes,
) except -1 nogil
cdef int offer_binary(
    const Breakdown* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& routes, vector[Split]& candidates,
) except -1 nogil
