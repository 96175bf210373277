"""Sums up a categorical column at a node, and finds its multiway or binary split.

A function that finds a split fills in `split` and appends the categories that it lists
to `branches`. If there is none, it leaves both as they were.
"""

from libc.math cimport INFINITY

from sklearn_c45._kernels.basics.impurity cimport impurity_term, weighted_impurity
from sklearn_c45._kernels.basics.tolerances cimport larger, least_to_reach
from sklearn_c45._kernels.growing.cases cimport ClassRun, fits_xlogx_table
from sklearn_c45._kernels.model.tree cimport BINARY, MULTIWAY


cdef int summarize_categories(
    CategorySummary* column, const NodeCases* cases, const Histogram* histogram,
    bint gini, bint missing_branch,
) except -1 nogil:
    """Fill `column` from a histogram.

    It gets each category's weight and impurity, and the totals of the known and the
    unknown cases.

    `gini` chooses Gini over entropy, and `missing_branch` gives the unknown cases a
    branch. `column` points into the histogram, which must outlive its use.
    """
    cdef const HistogramCell* cells = histogram.cells
    cdef int32_t index, start = 0
    cdef double weight = 0.0, terms = 0.0, all_terms = 0.0
    cdef size_t position
    cdef ClassRun run
    cdef bint use_table = fits_xlogx_table(cases)
    column.cases = cases
    column.categories.clear()
    for index in range(histogram.n_known):
        weight += cells[index].weight
        terms += impurity_term(cells[index].weight, gini, use_table)
        # Cells are in order of category, so a category ends where the rank changes.
        if index + 1 == histogram.n_known or cells[index + 1].rank != cells[index].rank:
            column.categories.push_back(
                Category(
                    cells + start, index + 1 - start,
                    weight, weighted_impurity(weight, terms, gini, use_table),
                )
            )
            start, weight, terms = index + 1, 0.0, 0.0

    # From here, `weight` and `terms` sum the unknown cells, which begin at `start`.
    # They are in order of label, like the classes. `run` is a copy, so changing its
    # weight leaves the node alone.
    column.known_weight = column.known_terms = 0.0
    column.has_missing = missing_branch and start < histogram.n_cells
    for position in range(cases.classes.size()):
        run = cases.classes[position]
        if column.has_missing:
            all_terms += impurity_term(run.weight, gini, use_table)
        if start < histogram.n_cells and cells[start].label == run.label:
            weight += cells[start].weight
            terms += impurity_term(cells[start].weight, gini, use_table)
            run.weight = larger(run.weight - cells[start].weight, 0.0)
            start += 1
        column.known[run.label] = run.weight
        column.known_weight += run.weight
        column.known_terms += impurity_term(run.weight, gini, use_table)
    column.unknown_weight = weight
    if column.has_missing:
        column.base_impurity = (
            weighted_impurity(cases.weight, all_terms, gini, use_table)
            - weighted_impurity(weight, terms, gini, use_table)
        )
    else:
        column.base_impurity = weighted_impurity(
            column.known_weight, column.known_terms, gini, use_table
        )
    return 0


cdef double multiway_gain(const CategorySummary* column) noexcept nogil:
    """Return the gain of a branch for each category."""
    cdef double gained = column.base_impurity
    cdef size_t index
    for index in range(column.categories.size()):
        gained -= column.categories[index].impurity
    return gained / column.cases.weight


cdef double errors_saved(const CategorySummary* column) noexcept nogil:
    """Return how many fewer errors a leaf for each category makes than a single leaf.

    Each leaf is right for its heaviest class. Only cases of known value count.
    """
    cdef const Category* category
    cdef double correct = 0.0, most = 0.0
    cdef size_t position
    cdef int32_t index
    for position in range(column.cases.classes.size()):
        most = larger(most, column.known[column.cases.classes[position].label])
    correct -= most
    for position in range(column.categories.size()):
        category = &column.categories[position]
        most = 0.0
        for index in range(category.n_cells):
            most = larger(most, category.cells[index].weight)
        correct += most
    return correct


cdef double split_information(
    const CategorySummary* column, double terms
) noexcept nogil:
    """Return the split information of a test.

    `terms` is the sum of x·log2(x) over the weights of its known branches. The unknown
    cases count as one more branch.
    """
    cdef double weight = column.cases.weight
    cdef bint use_table = fits_xlogx_table(column.cases)
    # Split information is an entropy whatever the criterion, so `gini` is False.
    cdef double unknown_term = impurity_term(column.unknown_weight, False, use_table)
    return (impurity_term(weight, False, use_table) - terms - unknown_term) / weight


cdef int find_multiway_split(
    const CategorySummary* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& branches,
) except -1 nogil:
    """Give each category a branch, if at least two branches get `min_cases`."""
    cdef double least = least_to_reach(settings.min_cases, settings.tolerance)
    cdef int32_t index, n_categories = column.categories.size()
    # The branches that get `min_cases`, starting with any for missing values.
    cdef int32_t n_large = column.has_missing and column.unknown_weight >= least
    cdef double terms = 0.0
    cdef bint use_table = fits_xlogx_table(column.cases)
    for index in range(n_categories):
        n_large += column.categories[index].weight >= least
    if n_large < 2:
        return 0
    for index in range(n_categories):
        # These terms are for the split information, so `gini` is False.
        terms += impurity_term(column.categories[index].weight, False, use_table)
        branches.push_back(CategoryBranch(column.categories[index].cells.rank, index))
    split.kind, split.n_listed_branches = MULTIWAY, n_categories
    split.gain = multiway_gain(column)
    split.split_information = split_information(column, terms)
    return 0


cdef inline double score_of(const Split* split, bint gain_ratio) noexcept nogil:
    """Return what splits are compared by: the gain ratio, or else the gain."""
    return split.gain / split.split_information if gain_ratio else split.gain


cdef int find_binary_split(
    const CategorySummary* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& branches, vector[Split]& candidates,
) except -1 nogil:
    """Find the best split of one category against the rest. Ties go to the first.

    `candidates` is working space.
    """
    cdef double least = least_to_reach(settings.min_cases, settings.tolerance)
    # 1 if there is a branch for missing values, and it gets `min_cases`.
    cdef int n_large = column.has_missing and column.unknown_weight >= least
    cdef double best = -INFINITY, rest, terms, known
    cdef bint gini = settings.gini, use_table = fits_xlogx_table(column.cases)
    cdef const Category* category
    cdef Split candidate = split[0]
    cdef size_t position
    cdef int32_t index
    candidate.kind, candidate.n_listed_branches = BINARY, 1
    candidates.clear()
    for position in range(column.categories.size()):
        category = &column.categories[position]
        rest = column.known_weight - category.weight
        # At least two branches must get `min_cases`.
        if n_large + (category.weight >= least) + (rest >= least) < 2:
            continue
        # Find the terms of the rest, by taking this category out of each of its
        # classes.
        terms = column.known_terms
        for index in range(category.n_cells):
            known = column.known[category.cells[index].label]
            terms -= impurity_term(known, gini, use_table)
            terms += impurity_term(
                known - category.cells[index].weight, gini, use_table
            )
        # This field is otherwise unused here, so it remembers the candidate's category.
        candidate.low_rank = category.cells.rank
        candidate.gain = (
            column.base_impurity - category.impurity
            - weighted_impurity(rest, terms, gini, use_table)
        ) / column.cases.weight
        # Split information is always an entropy, so `gini` is False.
        candidate.split_information = split_information(
            column,
            impurity_term(category.weight, False, use_table)
            + impurity_term(rest, False, use_table),
        )
        best = larger(score_of(&candidate, settings.gain_ratio), best)
        candidates.push_back(candidate)
    for candidate in candidates:
        if score_of(&candidate, settings.gain_ratio) >= best - settings.tolerance:
            split[0] = candidate
            # The one listed category takes branch 0.
            branches.push_back(CategoryBranch(candidate.low_rank, 0))
            break
    return 0
