"""The multiway and binary tests that a categorical column offers."""

from libc.math cimport INFINITY

from sklearn_c45._kernels.growing.cases cimport ClassRun, is_tabled
from sklearn_c45._kernels.basics.tolerances cimport larger, least_to_reach
from sklearn_c45._kernels.basics.impurity cimport weighted_impurity, impurity_term
from sklearn_c45._kernels.model.tree cimport BINARY, MULTIWAY


cdef int break_down(
    Breakdown* column, const Cases* cases, const Histogram* histogram,
    bint gini, bint missing_branch,
) except -1 nogil:
    cdef const Cell* cells = histogram.cells
    cdef int32_t index, start = 0
    cdef double weight = 0.0, terms = 0.0, all_terms = 0.0
    cdef size_t position
    cdef ClassRun run
    cdef bint tabled = is_tabled(cases)
    column.cases = cases
    column.categories.clear()
    for index in range(histogram.n_known):
        weight += cells[index].weight
        terms += impurity_term(cells[index].weight, gini, tabled)
        if index + 1 == histogram.n_known or cells[index + 1].rank != cells[index].rank:
            column.categories.push_back(
                Category(
                    cells + start, index + 1 - start,
                    weight, weighted_impurity(weight, terms, gini, tabled),
                )
            )
            start, weight, terms = index + 1, 0.0, 0.0

    # The weight and terms are now those of the unknown cases.
    column.known_weight = column.known_terms = 0.0
    column.has_missing = missing_branch and start < histogram.n_cells
    for position in range(cases.classes.size()):
        run = cases.classes[position]
        if column.has_missing:
            all_terms += impurity_term(run.weight, gini, tabled)
        if start < histogram.n_cells and cells[start].label == run.label:
            weight += cells[start].weight
            terms += impurity_term(cells[start].weight, gini, tabled)
            run.weight = larger(run.weight - cells[start].weight, 0.0)
            start += 1
        column.known[run.label] = run.weight
        column.known_weight += run.weight
        column.known_terms += impurity_term(run.weight, gini, tabled)
    column.unknown_weight = weight
    if column.has_missing:
        column.mass_apart = (
            weighted_impurity(cases.weight, all_terms, gini, tabled)
            - weighted_impurity(weight, terms, gini, tabled)
        )
    else:
        column.mass_apart = weighted_impurity(
            column.known_weight, column.known_terms, gini, tabled
        )
    return 0


cdef double multiway_gain(const Breakdown* column) noexcept nogil:
    cdef double gained = column.mass_apart
    cdef size_t index
    for index in range(column.categories.size()):
        gained -= column.categories[index].mass
    return gained / column.cases.weight


cdef double errors_saved(const Breakdown* column) noexcept nogil:
    """Return the errors that a leaf for each category saves, against one for all."""
    cdef const Category* category
    cdef double right = 0.0, most = 0.0
    cdef size_t position
    cdef int32_t index
    for position in range(column.cases.classes.size()):
        most = larger(most, column.known[column.cases.classes[position].label])
    right -= most
    for position in range(column.categories.size()):
        category = &column.categories[position]
        most = 0.0
        for index in range(category.n_cells):
            most = larger(most, category.cells[index].weight)
        right += most
    return right


cdef double split_information(const Breakdown* column, double terms) noexcept nogil:
    """Return it for branches that hold all known cases, and have these terms."""
    cdef double weight = column.cases.weight
    cdef bint tabled = is_tabled(column.cases)
    cdef double unknown_term = impurity_term(column.unknown_weight, False, tabled)
    return (impurity_term(weight, False, tabled) - terms - unknown_term) / weight


cdef int offer_multiway(
    const Breakdown* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& routes,
) except -1 nogil:
    cdef double least = least_to_reach(settings.min_cases, settings.tolerance)
    cdef int32_t index, n_categories = column.categories.size()
    cdef int32_t n_large = column.has_missing and column.unknown_weight >= least
    cdef double terms = 0.0
    cdef bint tabled = is_tabled(column.cases)
    for index in range(n_categories):
        n_large += column.categories[index].weight >= least
    if n_large < 2:
        return 0
    for index in range(n_categories):
        terms += impurity_term(column.categories[index].weight, False, tabled)
        routes.push_back(CategoryBranch(column.categories[index].cells.rank, index))
    split.kind, split.n_listed = MULTIWAY, n_categories
    split.gain = multiway_gain(column)
    split.split_information = split_information(column, terms)
    return 0


cdef inline double score_of(const Split* split, bint gain_ratio) noexcept nogil:
    return split.gain / split.split_information if gain_ratio else split.gain


cdef int offer_binary(
    const Breakdown* column, const Settings* settings, Split* split,
    vector[CategoryBranch]& routes, vector[Split]& candidates,
) except -1 nogil:
    cdef double least = least_to_reach(settings.min_cases, settings.tolerance)
    cdef int n_large = column.has_missing and column.unknown_weight >= least
    cdef double best = -INFINITY, rest, terms, known
    cdef bint gini = settings.gini, tabled = is_tabled(column.cases)
    cdef const Category* category
    cdef Split candidate = split[0]
    cdef size_t position
    cdef int32_t index
    candidate.kind, candidate.n_listed = BINARY, 1
    candidates.clear()
    for position in range(column.categories.size()):
        category = &column.categories[position]
        rest = column.known_weight - category.weight
        if n_large + (category.weight >= least) + (rest >= least) < 2:
            continue
        terms = column.known_terms
        for index in range(category.n_cells):
            known = column.known[category.cells[index].label]
            terms -= impurity_term(known, gini, tabled)
            terms += impurity_term(known - category.cells[index].weight, gini, tabled)
        candidate.low_rank = category.cells.rank
        candidate.gain = (
            column.mass_apart - category.mass - weighted_impurity(rest, terms, gini, tabled)
        ) / column.cases.weight
        candidate.split_information = split_information(
            column,
            impurity_term(category.weight, False, tabled) + impurity_term(rest, False, tabled)
        )
        best = larger(score_of(&candidate, settings.gain_ratio), best)
        candidates.push_back(candidate)
    for candidate in candidates:
        if score_of(&candidate, settings.gain_ratio) >= best - settings.tolerance:
            split[0] = candidate
            routes.push_back(CategoryBranch(candidate.low_rank, 0))
            break
    return 0
