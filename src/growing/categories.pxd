from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.cases cimport Histogram, HistogramCell, NodeCases
from sklearn_c45._kernels.growing.settings cimport Settings
from sklearn_c45._kernels.growing.split cimport Split
from sklearn_c45._kernels.model.tree cimport CategoryBranch

# The cases of one category at a node, with a cell for each class that it has.
cdef struct Category:
    const HistogramCell* cells
    int32_t n_cells  # the `rank` of any of these cells is the category's code
    double weight
    double impurity

# A categorical column as the cases at one node see it.
cdef struct CategorySummary:
    const NodeCases* cases
    vector[Category] categories  # those that have cases
    vector[double] known  # the weight of each class, by label
    # `known_terms` is the sum of the impurity terms of the weights in `known`.
    double known_weight, known_terms, unknown_weight
    # A test's gain is this less the impurities of its branches of known value, divided
    # by the node's weight.
    double base_impurity
    bint has_missing  # the unknown cases get a branch of their own

cdef int summarize_categories(
    CategorySummary* column, const NodeCases* cases, const Histogram* histogram,
    bint gini, bint missing_branch,
) except -1 nogil
cdef double multiway_gain(const CategorySummary* column) noexcept nogil
cdef double errors_saved(const CategorySummary* column) noexcept nogil
cdef double split_information(
    const CategorySummary* column, double terms
) noexcept nogil
cdef int find_multiway_split(
    const CategorySummary* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& branches,
) except -1 nogil
cdef int find_binary_split(
    const CategorySummary* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& branches, vector[Split]& candidates,
) except -1 nogil
