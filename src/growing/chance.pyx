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
# The bits allowed for what other columns gain by chance. It is multiplied by the number
# of classes less one, and by log2 of the number of categories.
cdef double ALLOWANCE = 2.0
cdef double MIN_PRIOR_WEIGHT = 0.01  # in units; keeps the logarithms finite
cdef double MAX_COPIES = 10  # of each row, on average, in a column of identifiers
# An identifier has at most one case in this many in categories whose rows differ.
cdef double CASES_PER_EXCEPTION = 10


cdef void add_listed_units(
    double* sums, WeightedDataset data, const NodeCases* cases,
    const Histogram* histogram, const SortedList* source,
) noexcept nogil:
    """Add each case's weight times its unit to `sums`, which is indexed by cell.

    `histogram` must have been made from the list `source`, so that both are in order of
    category and then of class.
    """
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
    """Set `left_out.by_cell` to each cell's sum of case weights times their units.

    The column is binned. The sums are first made in `by_bin`, which has a row for each
    class, with a place for each code and one more for unknown values.
    """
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
    """Set `left_out.by_cell` to the weight to leave out for one case of each cell.

    That is the weighted mean of its cases' units, but at most the cell's weight.
    `source` is the list that the histogram was made from, or NULL for a binned column.
    If `data.row_units` is NULL, every unit is 1.
    """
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

    `within` sums the chance that another case of the same category has a case's class,
    and `anywhere` the same chance for any other case of known value. The agreement is 0
    if these are equal, and 1 if each category has one class. Cases that are alone in
    their category are skipped, and both results are 0 if nothing can be measured.

    `left_out` is the weight to leave out for each cell, in the order of the cells.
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

    A case saves log2(p / q) bits, where q is its class's share of the node's other
    cases, and p is that share in the rest of its category. To smooth p, the category
    gets `prior_weight` more weight, divided among the classes as at the node.
    `left_out` is the weight to leave out for each cell, in the order of the cells.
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
            # p = (alike + prior_weight · q) / (others + prior_weight). `expected` is
            # alike / q, so the ratio in the logarithm below is p / q.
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
    """Return the share, from 0 to 1, of a column's gain that holds for new cases.

    `column` must summarize `histogram` by entropy. `source` is the list that the
    histogram was made from, or NULL for a binned column. `left_out` is working space.
    """
    cdef double agreement, unit
    weigh_left_out(left_out, data, column.cases, histogram, source)
    agreement, unit = measure_agreement(column, left_out.by_cell.data())
    if agreement <= ROUNDING:
        return 0.0
    # The less the cases of a category agree, the more they are smoothed. Class shares
    # drawn from a Dirichlet prior of weight w have an agreement of 1 / (w + 1), which
    # is solved here for w.
    cdef double prior_weight = unit * larger(1 / agreement - 1, MIN_PRIOR_WEIGHT)
    cdef double saved = bits_saved(column, left_out.by_cell.data(), prior_weight)
    saved -= unit  # Charge one bit for having chosen the smoothing.
    if saved <= 0:
        return 0.0
    # Add the gain of setting the missing values apart, which is not corrected. It is 0
    # if they have no branch. False asks for entropy, not Gini.
    saved += column.base_impurity - weighted_impurity(
        column.known_weight, column.known_terms, False
    )
    # Other columns keep what they gain by chance, so this one is allowed as much.
    saved += (
        ALLOWANCE * unit * (column.cases.classes.size() - 1)
        * log2(column.categories.size())
    )
    # Divide by the uncorrected gain in bits, and cap the share at 1.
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
    """Tell whether a column merely names rows, some of which may be repeated.

    It does if nine cases in ten are in categories whose rows are all identical, and
    there are at most MAX_COPIES cases to a category on average. Copies predict each
    other, so leaving one out would not show that such a column is useless. With under
    three columns the answer is no, as rows may well be alike without being copies.
    """
    if data.dataset.features.size() < 3 or not at_least(
        MAX_COPIES * data.n_present[feature], data.n_independent, ROUNDING
    ):
        return False
    cdef const ColumnData* column = &data.dataset.table.columns[feature]
    cdef vector[int32_t] first_rows  # by category: its first row, or -1 if none yet
    cdef vector[double] weights  # by category: that of its copies, or -1 if rows differ
    # `varied` is the part of the `known` weight in categories whose rows differ.
    cdef double value, weight, known = 0.0, varied = 0.0
    cdef int32_t row, category
    first_rows.resize(data.dataset.features[feature].n_categories, -1)
    weights.resize(first_rows.size())
    for row in range(data.dataset.n_rows):
        value, weight = value_at(column, row), weight_of(data, row)
        # Only NaN, an unknown value, differs from itself.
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
