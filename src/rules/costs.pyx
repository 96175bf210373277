"""The bits that it takes to state the outcome of a test on each feature."""

from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.dataset cimport BINS, Feature
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.data.weighted_dataset cimport (
    WeightedDataset, counted_categories, weight_of,
)
from sklearn_c45._kernels.rules.covers cimport OrderedCases
from sklearn_c45._kernels.rules.pool cimport Pool


cdef int32_t count_values(WeightedDataset data, const Feature* feature) noexcept nogil:
    """Return the number of distinct values of the cases, counting unknown as one."""
    cdef int32_t n_values = 0, n_listed = 0, index, previous = 0
    # In a binned column, the code for unknown follows those of the known values.
    cdef int32_t unknown = feature.values.size()
    if feature.layout == BINS:
        for index in range(unknown):
            n_values += data.has_bin[feature.first_bin + index]
        for index in range(data.dataset.n_rows):
            if feature.codes[index] == unknown and weight_of(data, index) > 0:
                return n_values + 1
        return n_values
    # The list is in order of value, so each change of rank is a new value.
    for index in range(feature.length):
        if data.takes_part[feature.entries.ids[index]]:
            n_values += not n_listed or feature.entries.ranks[index] != previous
            n_listed += 1
            previous = feature.entries.ranks[index]
    # The cases that a list leaves out are all unknown, or all 0.
    return n_values + (n_listed < data.n_cases)


cdef double category_entropy(
    OrderedCases cases, ColumnData column, int32_t n_categories
) except -1 nogil:
    """Return the bits that state a case's category, on average over all cases."""
    cdef vector[double] weights
    cdef double value, weight, entropy = 0.0
    cdef int32_t index
    weights.resize(n_categories)
    for index in range(cases.count):
        value = value_at(&column, cases.rows[index])
        # Unknown values, which are NaN, add nothing.
        if value == value:
            weights[<int32_t>value] += cases.weights[index]
    for weight in weights:
        if weight > 0:
            entropy += weight / cases.weight * log2(cases.weight / weight)
    return entropy


def outcome_costs(Pool pool not None, bint present_only):
    """Return each feature's cost in bits, and its number of categories (-1 if numeric).

    A categorical feature costs the entropy of its categories. As in C4.5rules, a
    threshold costs one bit for its side, plus half the bits that name one of the
    column's values. With ``present_only``, only categories that have cases are counted.
    """
    cdef OrderedCases cases = pool.cases
    cdef WeightedDataset data = cases.data
    cdef double[::1] costs = np.zeros(data.dataset.features.size())
    cdef const Feature* feature
    cdef Py_ssize_t index
    cdef int32_t n_values
    cdef int64_t work = 0
    with nogil:
        for index in range(costs.shape[0]):
            feature = &data.dataset.features[index]
            if feature.n_categories >= 0:
                costs[index] = category_entropy(
                    cases, data.dataset.table.columns[index], feature.n_categories
                )
            else:
                n_values = count_values(data, feature)
                costs[index] = 1 + log2(n_values) / 2 if n_values > 1 else 0.0
            poll(&work, cases.count)
    return costs.base, np.array([
        counted_categories(data, index, present_only) for index in range(len(costs))
    ])
