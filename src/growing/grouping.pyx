"""Release 8's greedy search for groups of categories (its option -s).

Each category starts as a group. Groups that are pure in the same class are merged, and
then one pair at a time while that raises the score.

Groups lie in a vector. A union stays at the earlier position and the last group fills
the gap. That order breaks ties and becomes the order of the branches.
"""

cimport cython

from sklearn_c45._kernels.basics.impurity cimport (
    impurity_term, weighted_impurity, xlog2x,
)
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport (
    at_least, exceeds, larger, least_to_reach,
)
from sklearn_c45._kernels.growing.cases cimport ClassRun
from sklearn_c45._kernels.growing.categories cimport Category
from sklearn_c45._kernels.growing.settings cimport min_split_information
from sklearn_c45._kernels.model.tree cimport GROUPED

# Release 8's constants.
cdef double NO_SCORE = -0.001  # of a grouping that cannot be a test
cdef double MIN_KNOWN_WEIGHT = 0.001
cdef double TINY_GROUP = 0.5  # a category must weigh more than this to be in a group
cdef double NEGLIGIBLE_WEIGHT = 0.1  # of other classes, in a group that counts as pure
cdef double MIN_IMPROVEMENT = 1e-5  # of the gain ratio, for a merger to be made

cpdef enum:
    MAX_GROUPS = 2000  # merging takes time cubic in their number
    MAX_CLASS_WEIGHTS = 1 << 26  # categories × classes; bounds the memory


class TooManyCategoriesError(ValueError):
    """Raised with the position of a column, and its number of categories at a node."""


cdef int raise_too_many(Grouper self, const Split* split) except -1 with gil:
    """Raise TooManyCategoriesError for the split's column."""
    raise TooManyCategoriesError(split.feature, self.column.categories.size())


cdef int start_groups(Grouper self, const Split* split) except -1 nogil:
    """Make a group of each category.

    `split` serves only to name the column if it has too many categories.
    """
    cdef const Category* category
    cdef int32_t index, cell, position, n_categories = self.column.categories.size()
    if n_categories * self.n_classes > MAX_CLASS_WEIGHTS:
        raise_too_many(self, split)
    self.class_weights.assign(n_categories * self.n_classes, 0.0)
    self.next_category.assign(n_categories, -1)  # -1 ends a group's chain.
    self.groups.clear()
    cdef const ClassRun* runs = &self.column.cases.classes[0]
    cdef double* classes
    for index in range(n_categories):
        category = &self.column.categories[index]
        classes = &self.class_weights[index * self.n_classes]
        position = 0
        for cell in range(category.n_cells):
            # Find the cell's class among the node's. Both are in order of label.
            while runs[position].label < category.cells[cell].label:
                position += 1
            classes[position] = category.cells[cell].weight
        self.groups.push_back(
            Group(category.weight, category.impurity, classes, index, index)
        )
    return 0


cdef void drop_tiny_groups(Grouper self) noexcept nogil:
    """Remove the groups that weigh no more than TINY_GROUP."""
    cdef size_t n_kept = 0
    cdef Group group
    for group in self.groups:
        self.groups[n_kept] = group
        # A tiny group does not advance the count, so it is overwritten or removed.
        n_kept += exceeds(group.weight, TINY_GROUP, self.settings.tolerance)
    while self.groups.size() > n_kept:
        self.groups.pop_back()


cdef double union_impurity(Grouper self, const Group* a, const Group* b) noexcept nogil:
    """Return the impurity that two groups would have if they were merged."""
    cdef double terms = 0.0
    cdef Py_ssize_t position
    for position in range(self.n_classes):
        terms += impurity_term(
            a.classes[position] + b.classes[position], self.settings.gini
        )
    return weighted_impurity(a.weight + b.weight, terms, self.settings.gini)


cdef void merge(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """Merge group j into group i, where i < j, and move the last group to j."""
    cdef Group* a = &self.groups[i]
    cdef Group* b = &self.groups[j]
    cdef Py_ssize_t position
    a.impurity = union_impurity(self, a, b)
    a.weight += b.weight
    for position in range(self.n_classes):
        a.classes[position] += b.classes[position]
    self.next_category[a.last] = b.first
    a.last = b.last
    b[0] = self.groups.back()
    self.groups.pop_back()


cdef inline bint is_pure(Grouper self, size_t i, Py_ssize_t position) noexcept nogil:
    """Tell whether group i holds next to nothing but the class at this position."""
    cdef const Group* group = &self.groups[i]
    return at_least(
        NEGLIGIBLE_WEIGHT, group.weight - group.classes[position],
        self.settings.tolerance,
    )


cdef int merge_pure_groups(Grouper self) except -1 nogil:
    """Merge the groups that hold next to nothing but the same one class."""
    cdef double least = least_to_reach(NEGLIGIBLE_WEIGHT, self.settings.tolerance)
    cdef size_t i = 0, j
    cdef Py_ssize_t position
    while i < self.groups.size():
        position = 0
        # Find the first class that has more than a negligible weight in group i.
        while position < self.n_classes and self.groups[i].classes[position] < least:
            position += 1
        if position < self.n_classes and is_pure(self, i, position):
            j = i + 1
            while j < self.groups.size():
                # A merger moves another group to j, so j then stays as it is.
                if is_pure(self, j, position):
                    merge(self, i, j)
                else:
                    j += 1
            poll(&self.work, self.groups.size())
        i += 1
    return 0


cdef int32_t count_reaching(Grouper self, double bound, bint missing) noexcept nogil:
    """Count the groups that weigh at least `bound`.

    With `missing`, a branch for missing values counts as one more group.
    """
    cdef double least = least_to_reach(bound, self.settings.tolerance)
    cdef int32_t count = (
        missing and self.column.has_missing and self.column.unknown_weight >= least
    )
    cdef Group group
    for group in self.groups:
        count += group.weight >= least
    return count


cdef inline double criterion_of(
    const Settings* settings, double gain, double split_information
) noexcept nogil:
    """Return the gain ratio or the gain, or NO_SCORE if the split is useless."""
    cdef double tolerance = settings.tolerance
    if not settings.gain_ratio:
        # A gain of NO_SCORE marks a grouping that has already been ruled out.
        if gain > NO_SCORE + tolerance and split_information > tolerance:
            return gain
    elif gain >= -tolerance and split_information > min_split_information(settings):
        return gain / split_information
    return NO_SCORE


cdef Score gain_and_information(Grouper self) noexcept nogil:
    """Return the gain and split information, leaving out categories in no group.

    The score's `criterion` is left at 0.
    """
    cdef double impurity = self.column.base_impurity
    cdef double weight = self.column.unknown_weight
    cdef double terms = xlog2x(weight), total = self.column.cases.weight
    cdef Group group
    for group in self.groups:
        impurity -= group.impurity
        weight += group.weight
        terms += xlog2x(group.weight)
    return Score(impurity / total, (xlog2x(weight) - terms) / total, 0.0)


cdef Score score_groups(Grouper self) noexcept nogil:
    """Return the scores of the split that has a branch for each group."""
    cdef Score score = gain_and_information(self)
    # A test needs two branches of weight 1 or more. True counts a missing branch too.
    if count_reaching(self, 1.0, True) < 2:
        score.gain = NO_SCORE
    score.criterion = criterion_of(&self.settings, score.gain, score.split_information)
    return score


cdef inline Merger* merger_at(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """Return the entry of `mergers` for groups i and j, given in either order."""
    return &self.mergers[min(i, j) * self.stride + max(i, j)]


cdef void score_merger(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """Record what merging groups i and j would lose."""
    cdef const Group* a = &self.groups[i]
    cdef const Group* b = &self.groups[j]
    cdef double weight = self.column.cases.weight
    merger_at(self, i, j)[0] = Merger(
        (union_impurity(self, a, b) - a.impurity - b.impurity) / weight,
        (xlog2x(a.weight + b.weight) - xlog2x(a.weight) - xlog2x(b.weight)) / weight,
    )


cdef Py_ssize_t heaviest_group(Grouper self) noexcept nogil:
    """Return the position of the first of the groups with most weight."""
    cdef double most = 0.0
    cdef Py_ssize_t i = 0
    cdef Group group
    for group in self.groups:
        most = larger(most, group.weight)
    while not at_least(self.groups[i].weight, most, self.settings.tolerance):
        i += 1
    return i


cdef Py_ssize_t best_merger(
    Grouper self, double gain_floor, Py_ssize_t excluded, bint must_merge,
    double* criterion,
) noexcept nogil:
    """Return the best pair to merge as `i * stride + j`, or -1 if there is none.

    As in Release 8, a pair replaces the best so far if it scores at least as much, or
    if its gain reaches `gain_floor` and the best's does not. The score to match starts
    at 0, but with `must_merge` the first pair is taken whatever it scores. No pair
    includes the group `excluded`, which is -1 to allow all. `criterion` is set to the
    score after the merger.
    """
    cdef Settings settings = self.settings
    cdef Score now = gain_and_information(self)
    cdef double one_case = least_to_reach(1.0, settings.tolerance)
    # Count the branches of weight 1 or more. True counts a missing branch too.
    cdef int32_t n_with_a_case = count_reaching(self, 1.0, True), n_lost
    cdef Py_ssize_t i, j, best = -1, n_groups = self.groups.size()
    cdef double gain, score, best_score = 0.0, a, b
    # Until a pair is found, the best gain counts as NO_SCORE.
    cdef bint reaches, best_reaches = NO_SCORE >= gain_floor
    cdef const Merger* mergers
    for i in range(n_groups):
        if i == excluded:
            continue
        mergers = &self.mergers[i * self.stride]
        for j in range(i + 1, n_groups):
            gain = now.gain - mergers[j].lost_gain
            # A merger must leave two branches of weight 1 or more. It loses at most
            # one, so three are always enough.
            if n_with_a_case < 3:
                a, b = self.groups[i].weight, self.groups[j].weight
                n_lost = (a >= one_case) + (b >= one_case) - (a + b >= one_case)
                if n_with_a_case - n_lost < 2:
                    gain = NO_SCORE
            score = criterion_of(
                &settings, gain, now.split_information - mergers[j].lost_information
            )
            reaches = gain >= gain_floor
            if (
                score >= best_score - settings.tolerance
                or not best_reaches and reaches
                or best < 0 and must_merge
            ) and j != excluded:
                best, best_score, best_reaches = i * self.stride + j, score, reaches
    criterion[0] = best_score
    return best


cdef int merge_greedily(Grouper self, Score* current) except -1 nogil:
    """Merge one pair of groups at a time, and keep their score in `current`.

    Merging stops at two groups. By gain ratio it also stops once the ratio no longer
    improves, provided that two groups have `min_cases`.
    """
    cdef double tolerance = self.settings.tolerance, criterion
    # Half of the starting gain. See `best_merger` for how it is used.
    cdef double gain_floor = current.gain / 2 - tolerance
    cdef Py_ssize_t i, j, other, best, n_groups = self.groups.size()
    cdef int32_t n_large
    cdef bint must_merge
    if n_groups <= 2:
        return 0
    self.stride = n_groups
    self.mergers.ensure_size(n_groups * n_groups)
    for i in range(n_groups):
        for j in range(i + 1, n_groups):
            score_merger(self, i, j)
        poll(&self.work, n_groups * self.n_classes)
    while n_groups > 2:
        # A group is large if it has `min_cases`. False leaves out a missing branch.
        n_large = count_reaching(self, self.settings.min_cases, False)
        must_merge = not self.settings.gain_ratio or n_large < 2
        # With under three large groups, the heaviest is not merged, so that the others
        # can make up a second large one. -1 excludes no group.
        best = best_merger(
            self, gain_floor, heaviest_group(self) if n_large < 3 else -1,
            must_merge, &criterion,
        )
        if best < 0 or not must_merge and (
            criterion < current.criterion + MIN_IMPROVEMENT - tolerance
        ):
            break
        i, j = best // self.stride, best % self.stride
        merge(self, i, j)
        n_groups -= 1
        # The last group has moved from position `n_groups` to j, so its entries move
        # too.
        for other in range(n_groups):
            if other != j and j < n_groups:
                merger_at(self, other, j)[0] = merger_at(self, other, n_groups)[0]
        for other in range(n_groups):
            if other != i:
                score_merger(self, other, i)
        current[0] = score_groups(self)
        poll(&self.work, n_groups * (n_groups + self.n_classes))
    return 0


@cython.final
cdef class Grouper:
    """Searches categorical columns for groups, and holds the working space."""

    def __cinit__(self, Settings settings):
        self.settings = settings

    cdef int find_split(
        self, const CategorySummary* column, Split* split,
        vector[CategoryBranch]& branches,
    ) except -1 nogil:
        """Fill in the split with a branch for each group, if the grouping gains."""
        if not at_least(column.known_weight, MIN_KNOWN_WEIGHT, self.settings.tolerance):
            return 0
        self.column, self.n_classes = column, column.cases.classes.size()
        start_groups(self, split)
        cdef Score current = score_groups(self)
        drop_tiny_groups(self)
        cdef size_t n_groups = self.groups.size()
        merge_pure_groups(self)
        if self.groups.size() < n_groups:
            current = score_groups(self)
        if self.groups.size() > MAX_GROUPS:
            raise_too_many(self, split)
        merge_greedily(self, &current)
        if current.criterion <= self.settings.tolerance or (
            count_reaching(self, self.settings.min_cases, True) < 2
        ):
            return 0

        split.kind, split.n_listed_branches = GROUPED, self.groups.size()
        split.gain = gain_and_information(self).gain
        split.split_information = current.split_information
        cdef int32_t branch, index
        # Follow each group's chain of categories, which ends at -1. Categories that
        # were dropped as tiny keep the branch -1, and are not listed.
        self.branch_of_category.assign(column.categories.size(), -1)
        for branch in range(split.n_listed_branches):
            index = self.groups[branch].first
            while index >= 0:
                self.branch_of_category[index] = branch
                index = self.next_category[index]
        for index in range(<int32_t>column.categories.size()):
            branch = self.branch_of_category[index]
            if branch >= 0:
                branches.push_back(
                    CategoryBranch(column.categories[index].cells.rank, branch)
                )
        return 0
