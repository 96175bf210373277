"""Release 8's greedy search for groups of categories (its option -s).

Groups stand in a row. A union stays at the earlier position and the last group fills
the gap. That order settles ties and becomes the order of the branches.
"""

cimport cython

from sklearn_c45._kernels.growing.cases cimport ClassRun
from sklearn_c45._kernels.growing.categories cimport Category
from sklearn_c45._kernels.basics.tolerances cimport at_least, exceeds, larger, least_to_reach
from sklearn_c45._kernels.basics.impurity cimport weighted_impurity, impurity_term, xlog2x
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.model.tree cimport GROUPED

cdef double WORTHLESS = -0.001

cpdef enum:
    MAX_GROUPS = 2000  # merging takes time cubic in their number
    MAX_CLASS_WEIGHTS = 1 << 26


class TooManyCategoriesError(ValueError):
    """Raised with the position of a column, and its number of categories at a node."""


cdef int refuse(Grouper self, const Split* split) except -1 with gil:
    raise TooManyCategoriesError(split.feature, self.column.categories.size())


cdef int start_groups(Grouper self, const Split* split) except -1 nogil:
    """Make a group of each category that weighs more than half a case."""
    cdef const Category* category
    cdef int32_t index, cell, position, n_categories = self.column.categories.size()
    if n_categories * self.n_classes > MAX_CLASS_WEIGHTS:
        refuse(self, split)
    self.class_weights.assign(n_categories * self.n_classes, 0.0)
    self.next_category.assign(n_categories, -1)
    self.groups.clear()
    cdef const ClassRun* runs = &self.column.cases.classes[0]
    cdef double* classes
    for index in range(n_categories):
        category = &self.column.categories[index]
        classes = &self.class_weights[index * self.n_classes]
        position = 0
        for cell in range(category.n_cells):
            while runs[position].label < category.cells[cell].label:
                position += 1
            classes[position] = category.cells[cell].weight
        self.groups.push_back(
            Group(category.weight, category.mass, classes, index, index)
        )
    return 0


cdef void drop_light_groups(Grouper self) noexcept nogil:
    cdef size_t n_kept = 0
    cdef Group group
    for group in self.groups:
        self.groups[n_kept] = group
        n_kept += exceeds(group.weight, 0.5, self.settings.tolerance)
    while self.groups.size() > n_kept:
        self.groups.pop_back()


cdef double union_mass(Grouper self, const Group* a, const Group* b) noexcept nogil:
    cdef double terms = 0.0
    cdef Py_ssize_t position
    for position in range(self.n_classes):
        terms += impurity_term(a.classes[position] + b.classes[position], self.settings.gini)
    return weighted_impurity(a.weight + b.weight, terms, self.settings.gini)


cdef void merge(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef Group* a = &self.groups[i]
    cdef Group* b = &self.groups[j]
    cdef Py_ssize_t position
    a.mass = union_mass(self, a, b)
    a.weight += b.weight
    for position in range(self.n_classes):
        a.classes[position] += b.classes[position]
    self.next_category[a.last] = b.first
    a.last = b.last
    b[0] = self.groups.back()
    self.groups.pop_back()


cdef inline bint is_pure(Grouper self, size_t i, Py_ssize_t position) noexcept nogil:
    cdef const Group* group = &self.groups[i]
    return at_least(
        0.1, group.weight - group.classes[position], self.settings.tolerance
    )


cdef int merge_pure_groups(Grouper self) except -1 nogil:
    cdef double least = least_to_reach(0.1, self.settings.tolerance)
    cdef size_t i = 0, j
    cdef Py_ssize_t position
    while i < self.groups.size():
        position = 0
        while position < self.n_classes and self.groups[i].classes[position] < least:
            position += 1
        if position < self.n_classes and is_pure(self, i, position):
            j = i + 1
            while j < self.groups.size():
                if is_pure(self, j, position):
                    merge(self, i, j)
                else:
                    j += 1
            poll(&self.work, self.groups.size())
        i += 1
    return 0


cdef int32_t count_reaching(Grouper self, double bound, bint missing) noexcept nogil:
    """Count the groups of at least this weight, with any missing branch if asked."""
    cdef double least = least_to_reach(bound, self.settings.tolerance)
    cdef int32_t count = (
        missing and self.column.has_missing and self.column.unknown_weight >= least
    )
    cdef Group group
    for group in self.groups:
        count += group.weight >= least
    return count


cdef inline double merit_of(
    const Settings* settings, double gain, double split_information
) noexcept nogil:
    cdef double tolerance = settings.tolerance
    if not settings.gain_ratio:
        if gain > WORTHLESS + tolerance and split_information > tolerance:
            return gain
    elif gain >= -tolerance and (
        split_information > (tolerance if settings.j48 else 0.001)
    ):
        return gain / split_information
    return WORTHLESS


cdef Score plain_score(Grouper self) noexcept nogil:
    """Return the gain and split information, leaving out categories in no group."""
    cdef double mass = self.column.mass_apart, weight = self.column.unknown_weight
    cdef double terms = xlog2x(weight), total = self.column.cases.weight
    cdef Group group
    for group in self.groups:
        mass -= group.mass
        weight += group.weight
        terms += xlog2x(group.weight)
    return Score(mass / total, (xlog2x(weight) - terms) / total, 0.0)


cdef Score score_groups(Grouper self) noexcept nogil:
    cdef Score score = plain_score(self)
    if count_reaching(self, 1.0, True) < 2:
        score.gain = WORTHLESS
    score.merit = merit_of(&self.settings, score.gain, score.split_information)
    return score


cdef inline Merger* merger_at(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    return &self.mergers[min(i, j) * self.stride + max(i, j)]


cdef void weigh_merger(Grouper self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef const Group* a = &self.groups[i]
    cdef const Group* b = &self.groups[j]
    cdef double weight = self.column.cases.weight
    merger_at(self, i, j)[0] = Merger(
        (union_mass(self, a, b) - a.mass - b.mass) / weight,
        (xlog2x(a.weight + b.weight) - xlog2x(a.weight) - xlog2x(b.weight)) / weight,
    )


cdef Py_ssize_t heaviest_group(Grouper self) noexcept nogil:
    cdef double most = 0.0
    cdef Py_ssize_t i = 0
    cdef Group group
    for group in self.groups:
        most = larger(most, group.weight)
    while not at_least(self.groups[i].weight, most, self.settings.tolerance):
        i += 1
    return i


cdef Py_ssize_t favourite_merger(
    Grouper self, double gain_floor, Py_ssize_t exempt, bint must_merge, double* merit
) noexcept nogil:
    """Return the place of the last merger to take over as favourite, or -1."""
    cdef Settings settings = self.settings
    cdef Score now = plain_score(self)
    cdef double whole = least_to_reach(1.0, settings.tolerance)
    cdef int32_t n_whole = count_reaching(self, 1.0, True)
    cdef Py_ssize_t i, j, best = -1, n_groups = self.groups.size()
    cdef double gain, new_merit, best_merit = 0.0, a, b
    cdef bint reaches, best_reaches = WORTHLESS >= gain_floor
    cdef const Merger* mergers
    for i in range(n_groups):
        if i == exempt:
            continue
        mergers = &self.mergers[i * self.stride]
        for j in range(i + 1, n_groups):
            gain = now.gain - mergers[j].mass
            if n_whole < 3:
                a, b = self.groups[i].weight, self.groups[j].weight
                if n_whole + (a + b >= whole) - (a >= whole) - (b >= whole) < 2:
                    gain = WORTHLESS
            new_merit = merit_of(
                &settings, gain, now.split_information - mergers[j].split_terms
            )
            reaches = gain >= gain_floor
            if (
                new_merit >= best_merit - settings.tolerance
                or not best_reaches and reaches
                or best < 0 and must_merge
            ) and j != exempt:
                best, best_merit, best_reaches = i * self.stride + j, new_merit, reaches
    merit[0] = best_merit
    return best


cdef int merge_greedily(Grouper self, Score* current) except -1 nogil:
    """Merge a pair at a time while that pays, keeping the score up to date."""
    cdef double tolerance = self.settings.tolerance, merit
    cdef double gain_floor = current.gain / 2 - tolerance
    cdef Py_ssize_t i, j, other, best, n_groups = self.groups.size()
    cdef int32_t n_large
    cdef bint must_merge
    self.stride = n_groups
    self.mergers.ensure_size(n_groups * n_groups)
    for i in range(n_groups if n_groups > 2 else 0):
        for j in range(i + 1, n_groups):
            weigh_merger(self, i, j)
        poll(&self.work, n_groups * self.n_classes)
    while n_groups > 2:
        n_large = count_reaching(self, self.settings.min_cases, False)
        must_merge = not self.settings.gain_ratio or n_large < 2
        best = favourite_merger(
            self, gain_floor, heaviest_group(self) if n_large < 3 else -1,
            must_merge, &merit,
        )
        if best < 0 or not must_merge and merit < current.merit + 1e-5 - tolerance:
            break
        i, j = best // self.stride, best % self.stride
        merge(self, i, j)
        n_groups -= 1
        for other in range(n_groups):
            if other != j and j < n_groups:
                merger_at(self, other, j)[0] = merger_at(self, other, n_groups)[0]
        for other in range(n_groups):
            if other != i:
                weigh_merger(self, other, i)
        current[0] = score_groups(self)
        poll(&self.work, n_groups * (n_groups + self.n_classes))
    return 0


@cython.final
cdef class Grouper:
    def __cinit__(self, Settings settings):
        self.settings = settings

    cdef int make_offer(
        self, const Breakdown* column, Split* split, vector[CategoryBranch]& routes
    ) except -1 nogil:
        if not at_least(column.known_weight, 0.001, self.settings.tolerance):
            return 0
        self.column, self.n_classes = column, column.cases.classes.size()
        start_groups(self, split)
        cdef Score current = score_groups(self)
        drop_light_groups(self)
        cdef size_t n_groups = self.groups.size()
        merge_pure_groups(self)
        if self.groups.size() < n_groups:
            current = score_groups(self)
        if self.groups.size() > MAX_GROUPS:
            refuse(self, split)
        merge_greedily(self, &current)
        if current.merit <= self.settings.tolerance or (
            count_reaching(self, self.settings.min_cases, True) < 2
        ):
            return 0

        split.kind, split.n_listed = GROUPED, self.groups.size()
        split.gain = plain_score(self).gain
        split.split_information = current.split_information
        cdef int32_t branch, index
        self.branches.assign(column.categories.size(), -1)
        for branch in range(split.n_listed):
            index = self.groups[branch].first
            while index >= 0:
                self.branches[index] = branch
                index = self.next_category[index]
        for index in range(<int32_t>column.categories.size()):
            if self.branches[index] >= 0:
                routes.push_back(
                    CategoryBranch(column.categories[index].cells.rank, self.branches[index])
                )
        return 0
