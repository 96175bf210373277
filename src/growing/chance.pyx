"""The cardinality correction: how much of a column's gain would hold for new cases.

Each case in turn is left out, and its class is predicted from the other cases of its
category. The *leave-one-out gain* is the bits that this saves, against predicting from
all the node's other cases. A category of one case predicts nothing, so an identifier
has no such gain, and a column of noise has next to none.

With weights, what is left out is one *unit* of a row: see WeightedDataset.
"""

from libc.math cimport log2
from libc.stdint cimport int32_t, uint8_t

from sklearn_c45._kernels.basics.impurity cimport weighted_impurity
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger, smaller
from sklearn_c45._kernels.data.dataset cimport MAX_CODES, Feature
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.data.weighted_dataset cimport unit_of, weight_of
from sklearn_c45._kernels.growing.cases cimport Case, HistogramCell, NodeCases
from sklearn_c45._kernels.growing.categories cimport Category, multiway_gain

# A remainder below this share of a weight is a rounding error.
cdef double ROUNDING = 1e-6
# The bits that the best of several two-way tests gains by chance, for each class.
cdef double ALLOWANCE = 2.0
cdef double MIN_PRIOR_WEIGHT = 0.01  # in units; keeps the logarithms finite
cdef double MAX_COPIES = 10  # of each row, on average, in a column of identifiers
# An identifier has at most one case in this many in categories whose rows differ.
cdef double CASES_PER_EXCEPTION = 10


cdef void add_listed_units(
    double* sums, WeightedDataset data, const NodeCases* cases,
    const Histogram* histogram, const SortedList* source,
) noexcept nogil:
    """Add each case's weight times its unit to its cell. Both are in the same order."""
    cdef const HistogramCell* cells = histogram.cells
    cdef int32_t index, cell = 0
    cdef Case case
    for index in range(source.length):
        case = cases.members[source.entries.ids[index]]
        # Go on to the next cell when the category or the class changes.
        cell += (cells[cell].rank != source.entries.ranks[index]) | (
            cells[cell].label != case.label
        )
        sums[cell] += case.weight * unit_of(data, case.row)


cdef int add_binned_units(
    LeftOut* left_out, WeightedDataset data, const NodeCases* cases,
    const Histogram* histogram,
) except -1 nogil:
    """Add each case's weight times its unit to its cell, through a table of bins."""
    cdef const Feature* feature = &data.dataset.features[histogram.feature]
    cdef const uint8_t* codes = feature.codes
    cdef Py_ssize_t index, code, place, width = MAX_CODES + 1
    cdef Case case
    cdef HistogramCell cell
    left_out.by_bin.resize(width * data.dataset.n_classes)
    cdef double* sums = left_out.by_bin.data()
    for index in range(cases.count):
        case = cases.members[index]
        sums[case.label * width + codes[case.row]] += (
            case.weight * unit_of(data, case.row)
        )
    for index in range(histogram.n_cells):
        cell = histogram.cells[index]
        # A cell's slot is `label * n_bins + first_bin + code`.
        code = cell.slot - cell.label * data.dataset.n_bins - feature.first_bin
        place = cell.label * width + code
        left_out.by_cell[index], sums[place] = sums[place], 0.0
    return 0


cdef int weigh_left_out(
    LeftOut* left_out, WeightedDataset data, const NodeCases* cases,
    const Histogram* histogram, const SortedList* source,
) except -1 nogil:
    """Find the mean unit of each cell's cases, but at most the cell's whole weight."""
    cdef Py_ssize_t index
    cdef double weight, unit = 1.0
    left_out.by_cell.assign(histogram.n_cells, 0.0)
    if data.row_units != NULL:
        if source != NULL:
            add_listed_units(left_out.by_cell.data(), data, cases, histogram, source)
        else:
            add_binned_units(left_out, data, cases, histogram)
    for index in range(histogram.n_known):
        weight = histogram.cells[index].weight
        if data.row_units != NULL and weight > 0:
            unit = left_out.by_cell[index] / weight
        left_out.by_cell[index] = smaller(unit, weight)
    return 0


cdef (double, double) measure_agreement(
    const CategorySummary* column, const double* left_out
) noexcept nogil:
    """Return the agreement within categories (Cohen's kappa), and the mean unit.

    Agreement is how often another case of its category has a case's class: 0 if as
    often as any other case of the node, and 1 if always.
    """
    cdef double within = 0.0, anywhere = 0.0, total = 0.0, units = 0.0, unit, others
    cdef const Category* category
    cdef const HistogramCell* cell
    cdef size_t position
    cdef int32_t index
    for position in range(column.categories.size()):
        category = &column.categories[position]
        for index in range(category.n_cells):
            cell = &category.cells[index]
            unit = left_out[index]
            others = category.weight - unit
            if others > ROUNDING * category.weight:
                total += cell.weight
                units += cell.weight * unit
                within += cell.weight * (cell.weight - unit) / others
                anywhere += cell.weight * (column.known[cell.label] - unit) / (
                    column.known_weight - unit
                )
        left_out += category.n_cells
    if total - anywhere <= ROUNDING * total:
        return 0.0, 0.0
    return (within - anywhere) / (total - anywhere), units / total


cdef double bits_saved(
    const CategorySummary* column, const double* left_out, double prior_weight
) noexcept nogil:
    """Return the leave-one-out gain, times the weight of the cases.

    A category's class weights are smoothed by `prior_weight`, shared as at the node.
    """
    cdef double saved = 0.0, unit, expected
    cdef double others, alike  # the rest of the category, and of the case's cell
    cdef const Category* category
    cdef const HistogramCell* cell
    cdef size_t position
    cdef int32_t index
    for position in range(column.categories.size()):
        category = &column.categories[position]
        for index in range(category.n_cells):
            cell = &category.cells[index]
            unit = left_out[index]
            others, alike = category.weight - unit, cell.weight - unit
            if others <= ROUNDING * category.weight or (
                column.known[cell.label] - unit <= ROUNDING * unit
            ):
                continue  # alone in its category, or in its class
            # The weight of the node's cases that would hold `alike` of this class.
            expected = 0.0
            if alike > ROUNDING * cell.weight:
                expected = alike * (column.known_weight - unit) / larger(
                    column.known[cell.label] - unit, alike
                )
            saved += cell.weight * log2(
                (expected + prior_weight) / (others + prior_weight)
            )
        left_out += category.n_cells
    return saved


cdef double share_beyond_chance(
    LeftOut* left_out, WeightedDataset data, const CategorySummary* column,
    const Histogram* histogram, const SortedList* source,
) except? -1 nogil:
    """Return the part of a column's information gain that holds for new cases.

    `source` is the list that the histogram was made from, or NULL.
    """
    cdef double agreement, unit
    weigh_left_out(left_out, data, column.cases, histogram, source)
    agreement, unit = measure_agreement(column, left_out.by_cell.data())
    if agreement <= ROUNDING:
        return 0.0
    # Shares drawn from a Dirichlet prior of this weight have that agreement.
    cdef double prior_weight = unit * larger(1 / agreement - 1, MIN_PRIOR_WEIGHT)
    cdef double saved = bits_saved(column, left_out.by_cell.data(), prior_weight)
    saved -= unit  # a bit for having chosen the smoothing
    if saved <= 0:
        return 0.0
    # A branch for missing values has many cases, and keeps its gain.
    saved += column.base_impurity - weighted_impurity(
        column.known_weight, column.known_terms, False
    )
    # Other columns keep what they gain by chance, so this one is allowed as much.
    saved += (
        ALLOWANCE * unit * (column.cases.classes.size() - 1)
        * log2(column.categories.size())
    )
    return saved / larger(saved, multiway_gain(column) * column.cases.weight)


cdef bint are_copies(
    WeightedDataset data, int32_t first, int32_t second
) noexcept nogil:
    """Tell whether two rows have the same class and values."""
    cdef const ColumnData* column
    cdef double one, other
    cdef size_t feature
    for feature in range(data.dataset.features.size()):
        column = &data.dataset.table.columns[feature]
        one, other = value_at(column, first), value_at(column, second)
        # Two unknown values, which are NaN, count as equal.
        if one != other and (one == one or other == other):
            return False
    return data.dataset.labels[first] == data.dataset.labels[second]


cdef int is_identifier(WeightedDataset data, int32_t feature) except -1 nogil:
    """Tell whether a column's categories are, for nine cases in ten, copies of one row.

    Copies predict each other, so leaving one out would not show that such a column is
    useless. With one or two columns, rows may well be alike without being copies.
    """
    if data.dataset.features.size() < 3 or not at_least(
        MAX_COPIES * data.n_present[feature], data.n_independent, ROUNDING
    ):
        return False
    cdef const ColumnData* column = &data.dataset.table.columns[feature]
    cdef vector[int32_t] first_rows  # by category
    cdef vector[double] weights  # by category: that of its copies, or -1 if rows differ
    cdef double value, weight, known = 0.0, varied = 0.0
    cdef int32_t row, category
    first_rows.resize(data.dataset.features[feature].n_categories, -1)
    weights.resize(first_rows.size())
    for row in range(data.dataset.n_rows):
        value, weight = value_at(column, row), weight_of(data, row)
        if value != value or weight == 0:
            continue
        category = <int32_t>value
        known += weight
        if first_rows[category] < 0:
            first_rows[category] = row
        elif weights[category] < 0:
            varied += weight
            continue
        elif not are_copies(data, first_rows[category], row):
            varied += weights[category] + weight
            weights[category] = -1
            continue
        weights[category] += weight
    return at_least(known, CASES_PER_EXCEPTION * varied, ROUNDING)
