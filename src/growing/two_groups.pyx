"""The test that divides a column's categories into two groups.

The categories are put in order of the share that some of the classes have in them, and
the best cut of that order is taken. With two classes no division is better (Breiman et
al., 1984). With more, the classes are first divided in two, and each then moves to the
side whose categories it is mostly found in.
"""

from libc.math cimport INFINITY, rint
from libcpp.algorithm cimport sort

from sklearn_c45._kernels.basics.impurity cimport impurity_term, weighted_impurity
from sklearn_c45._kernels.basics.tolerances cimport (
    at_least, larger, least_to_reach, smaller,
)
from sklearn_c45._kernels.growing.cases cimport fits_xlogx_table
from sklearn_c45._kernels.growing.categories cimport Category, split_information
from sklearn_c45._kernels.model.tree cimport GROUPED

# Scores are rounded to this many steps, so that rounding errors do not break ties.
cdef double SCORE_STEPS = 1 << 24


cdef void mark_half(
    Ordering* ordering, const CategorySummary* column, double tolerance
) noexcept nogil:
    """Divide the classes into marked and unmarked ones, of about equal weight.

    Each class in turn joins the side that weighs less so far, or the unmarked side in a
    tie. `sides[0]` is the unmarked weight, and `sides[1]` the marked.
    """
    cdef double sides[2]
    cdef bint marked
    cdef size_t position
    cdef int32_t label
    sides[0] = sides[1] = 0.0
    for position in range(column.cases.classes.size()):
        label = column.cases.classes[position].label
        marked = ordering.marked[label] = not at_least(sides[1], sides[0], tolerance)
        sides[marked] += column.known[label]


cdef double score_categories(
    Ordering* ordering, const CategorySummary* column
) noexcept nogil:
    """Fill `ordering.ranked` with each category's score and position, unsorted.

    A score is the share of marked classes in the category, as a whole number from 0 to
    SCORE_STEPS. Returns the mean score, weighted by the categories' weights.
    """
    cdef const Category* category
    cdef double weight, total = 0.0
    cdef size_t position
    cdef int32_t index
    for position in range(column.categories.size()):
        category = &column.categories[position]
        weight = 0.0
        for index in range(category.n_cells):
            weight += (
                category.cells[index].weight
                * ordering.marked[category.cells[index].label]
            )
        ordering.ranked[position].first = rint(
            SCORE_STEPS * weight / category.weight if weight else 0.0
        )
        ordering.ranked[position].second = position
        total += category.weight * ordering.ranked[position].first
    return total / column.known_weight


cdef void move_classes(
    Ordering* ordering, const CategorySummary* column, double mean_score
) noexcept nogil:
    """Mark just those classes whose cases lie in categories that score above the mean.

    Each class is judged by the weighted average over its cases. `ordering.ranked` must
    not be sorted yet. `ordering.sums` is all 0 before and after.
    """
    cdef const Category* category
    cdef size_t position
    cdef int32_t index, label
    for position in range(column.categories.size()):
        category = &column.categories[position]
        # The 1 is one step of the score. Taking it off keeps a rounding error from
        # marking a class that is exactly at the mean.
        for index in range(category.n_cells):
            ordering.sums[category.cells[index].label] += (
                category.cells[index].weight
                * (ordering.ranked[position].first - mean_score - 1)
            )
    for position in range(column.cases.classes.size()):
        label = column.cases.classes[position].label
        ordering.marked[label], ordering.sums[label] = ordering.sums[label] > 0, 0.0


cdef double sweep(
    Ordering* ordering, const CategorySummary* column, const Settings* settings
) noexcept nogil:
    """Fill `ordering.impurities` for the cuts of the sorted `ordering.ranked`.

    A cut gets infinity unless two branches have `min_cases`. Returns the least
    impurity. `ordering.sums` holds the class weights on the left meanwhile, and is all
    0 before and after.
    """
    cdef double least = least_to_reach(settings.min_cases, settings.tolerance)
    # 1 if there is a branch for missing values, and it gets `min_cases`.
    cdef int n_large = column.has_missing and column.unknown_weight >= least
    cdef bint gini = settings.gini, use_table = fits_xlogx_table(column.cases)
    cdef double left = 0.0, left_terms = 0.0, right_terms = column.known_terms
    cdef double before, after, known, right, best = INFINITY
    cdef const Category* category
    cdef size_t position
    cdef int32_t index, label
    for position in range(ordering.impurities.size()):
        category = &column.categories[ordering.ranked[position].second]
        for index in range(category.n_cells):
            label = category.cells[index].label
            before, known = ordering.sums[label], column.known[label]
            after = ordering.sums[label] = before + category.cells[index].weight
            left_terms += (
                impurity_term(after, gini, use_table)
                - impurity_term(before, gini, use_table)
            )
            right_terms += impurity_term(known - after, gini, use_table)
            right_terms -= impurity_term(known - before, gini, use_table)
        left += category.weight
        right = larger(column.known_weight - left, 0.0)
        ordering.impurities[position] = INFINITY
        if n_large + (left >= least) + (right >= least) >= 2:
            ordering.impurities[position] = (
                weighted_impurity(left, left_terms, gini, use_table)
                + weighted_impurity(right, right_terms, gini, use_table)
            )
            best = smaller(best, ordering.impurities[position])
    for position in range(column.cases.classes.size()):
        ordering.sums[column.cases.classes[position].label] = 0.0
    return best


cdef int find_two_group_split(
    Ordering* ordering, const CategorySummary* column, const Settings* settings,
    Split* split, vector[CategoryBranch]& branches,
) except -1 nogil:
    """Fill in the split with the best cut of the ordered categories, if any.

    The test lists the group of less weight. All other categories take the other branch.
    """
    cdef size_t position, n_categories = column.categories.size()
    ordering.ranked.resize(n_categories)
    ordering.impurities.resize(n_categories - 1)  # No cut follows the last category.
    ordering.marked.resize(column.known.size())
    ordering.sums.resize(column.known.size())
    mark_half(ordering, column, settings.tolerance)
    cdef double mean_score = score_categories(ordering, column)
    if column.cases.classes.size() > 2:
        move_classes(ordering, column, mean_score)
        score_categories(ordering, column)
    sort(ordering.ranked.begin(), ordering.ranked.end())
    cdef double limit = sweep(ordering, column, settings)
    if limit == INFINITY:
        return 0

    limit += settings.tolerance * column.cases.weight
    # Take the first cut within the tolerance of the best. The left group is the
    # categories up to and including position `cut`.
    cdef size_t cut = 0
    cdef double left = 0.0
    while ordering.impurities[cut] > limit:
        cut += 1
    for position in range(cut + 1):
        left += column.categories[ordering.ranked[position].second].weight
    cdef double right = larger(column.known_weight - left, 0.0)
    cdef bint lists_left = at_least(right, left, settings.tolerance)
    ordering.listed.resize(n_categories)
    for position in range(n_categories):
        ordering.listed[ordering.ranked[position].second] = (
            (position <= cut) == lists_left
        )
    for position in range(n_categories):
        # Listed categories take branch 0, and must be appended in ascending order.
        if ordering.listed[position]:
            branches.push_back(
                CategoryBranch(column.categories[position].cells.rank, 0)
            )
    split.kind, split.n_listed_branches = GROUPED, 1
    split.gain = (column.base_impurity - ordering.impurities[cut]) / column.cases.weight
    # Split information is always an entropy, so `gini` is False.
    split.split_information = split_information(
        column, impurity_term(left, False) + impurity_term(right, False)
    )
    return 0
