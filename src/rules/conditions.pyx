"""The conditions of rules, in a form that is quick to test and to compare.

A condition is named by a node: it is the branch of the parent's test that leads there.
The thresholds or categories of all the conditions on a feature, its *points*, cut its
values into *bins*, within which no condition can tell values apart:

    | point 0 | point 1 | ... | all other values | unknown |

A threshold's bin has the values up to it. A condition is then a few ranges of bins,
found by asking ``branch_of`` about one value from each.
"""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int64_t
from libcpp.algorithm cimport lower_bound, sort, unique
from libcpp.map cimport map

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, THRESHOLD, CategoryBranch, Node, branch_of,
)

cdef enum:
    WANTED = -2  # in `of_node`: asked for, but not yet numbered


cdef void find_bins(
    FeatureBins* bins, bint float32, const double* values, int32_t count,
    int32_t* found,
) noexcept nogil:
    """Write the bin of each value to `found`, by binary searches that run in step.

    All `count` searches take each step together. `float32` asks for thresholds to be
    compared in single precision, even if no test on the feature does.
    """
    cdef int32_t n_points = bins.points.size(), n_left = n_points
    cdef int32_t half, index, bin_index
    cdef double value
    cdef bint is_other, in_float32 = (float32 or bins.float32) and not bins.categorical
    cdef const double* points = (
        bins.points32.data() if in_float32 else bins.points.data()
    )
    for index in range(count):
        found[index] = 0
    # Each search counts the points below its value, which is the number of its bin.
    # Multiplying by a comparison, which is 1 or 0, takes the place of an `if`.
    while n_left > 0:
        half = max(n_left >> 1, 1)
        n_left -= half
        if in_float32:
            for index in range(count):
                value = <float>values[index]
                found[index] += half * (points[found[index] + half - 1] < value)
        else:
            for index in range(count):
                value = values[index]
                found[index] += half * (points[found[index] + half - 1] < value)
    if bins.categorical and n_points:
        for index in range(count):
            bin_index = min(found[index], n_points - 1)
            # A category that is not a point goes to bin `n_points`.
            is_other = points[bin_index] != values[index]
            found[index] = bin_index + (n_points - bin_index) * is_other
    for index in range(count):
        # Only NaN differs from itself. It goes to the last bin, that of unknown values.
        if values[index] != values[index]:
            found[index] = n_points + 1


cdef inline double value_in(FeatureBins* bins, size_t bin_index) noexcept nogil:
    """Return a value that lies in a bin."""
    if bin_index < bins.points.size():
        return bins.points[bin_index]
    if bin_index == bins.points.size():
        return bins.other
    return NAN


@cython.final
cdef class ConditionSet:
    """The distinct conditions that lead to some nodes of a tree.

    Given each feature's number of categories, two nodes whose conditions the same
    values meet always share one entry.
    """

    def __cinit__(
        self, Tree tree not None, const int32_t[::1] nodes not None, n_categories=()
    ):
        """Find the condition of each node, and number the distinct ones.

        `nodes` must not include the root. `n_categories` has each feature's number of
        categories, or -1 if it is numeric, and may be left empty.
        """
        cdef const Py_ssize_t[::1] parent = tree.parent
        cdef vector[int32_t] tests, slot_of
        cdef vector[vector[int32_t]] bounds
        # A key is a condition's bounds followed by its slot. The value is its position
        # in `distinct` plus 1, as the map makes a 0 for a new key.
        cdef map[vector[int32_t], int32_t] numbers
        cdef Condition condition
        cdef Py_ssize_t position
        cdef int32_t index, branch, child
        cdef int32_t* number
        cdef int64_t work = 0
        if not tree.absent_keys.empty():
            raise ValueError("Rules need a tree that saw all its categories.")
        self.tree, self.n_categories = tree, n_categories
        self.n_categories.resize(tree.n_features, -1)
        self.of_node.resize(tree.nodes.size(), -1)
        for position in range(nodes.shape[0]):
            if not 0 < nodes[position] < <int64_t>tree.nodes.size():
                raise ValueError(f"No test leads to node {nodes[position]}.")
            self.of_node[nodes[position]] = WANTED
            tests.push_back(parent[nodes[position]])
        with nogil:
            sort(tests.begin(), tests.end())
            tests.erase(unique(tests.begin(), tests.end()), tests.end())
            self._make_bins(tests, slot_of)
            for index in tests:
                condition.slot = slot_of[tree.nodes[index].feature]
                self._find_ranges(index, &self.features[condition.slot], bounds)
                for branch in range(tree.nodes[index].n_children):
                    child = tree.nodes[index].first_child + branch
                    if self.of_node[child] != WANTED:
                        continue
                    condition.bounds = bounds[branch]
                    bounds[branch].push_back(condition.slot)
                    number = &numbers[bounds[branch]]
                    if not number[0]:
                        self.distinct.push_back(condition)
                        number[0] = self.distinct.size()
                    self.of_node[child] = number[0] - 1
                poll(&work, 256 * <int64_t>tree.nodes[index].n_children)

    cdef int _add_points(self, int32_t index, vector[double]& points) except -1 nogil:
        """Add the values at which a wanted branch of a test starts or stops.

        `index` is the test's node. A branch is wanted if its child is marked WANTED in
        `of_node`. The values are appended in ascending order.
        """
        cdef const Node* node = &self.tree.nodes[index]
        cdef const int32_t* wanted = &self.of_node[node.first_child]
        cdef int32_t position, n_listed = (
            node.n_children - node.has_other - node.has_missing
        )
        cdef bint wants_unlisted = False
        cdef CategoryBranch listed
        if node.kind == THRESHOLD:
            points.push_back(<float>node.threshold if node.float32 else node.threshold)
        # The branches for other and missing values are defined by what is not listed,
        # so if one of them is wanted, every listed category is a point.
        for position in range(n_listed, node.n_children):
            wants_unlisted |= wanted[position] == WANTED
        for position in range(node.n_categories):
            listed = self.tree.categories[node.first_category + position]
            if wants_unlisted or wanted[listed.branch] == WANTED:
                points.push_back(listed.category)
        return 0

    cdef int _make_bins(
        self, vector[int32_t]& tests, vector[int32_t]& slot_of
    ) except -1 nogil:
        """Find the bins of each feature that the tests use, and its slot.

        `tests` has the tests' nodes. `slot_of` is filled by feature, with -1 for a
        feature that none of them uses.
        """
        cdef const Node* node
        cdef FeatureBins* bins
        cdef int32_t index
        cdef double point
        slot_of.resize(self.tree.n_features, -1)
        for index in tests:
            node = &self.tree.nodes[index]
            if slot_of[node.feature] < 0:
                slot_of[node.feature] = self.features.size()
                self.features.resize(self.features.size() + 1)
            bins = &self.features[slot_of[node.feature]]
            bins.feature = node.feature
            bins.categorical |= node.n_categories > 0
            bins.float32 |= node.float32
            self._add_points(index, bins.points)
        for index in range(<int32_t>self.features.size()):
            bins = &self.features[index]
            sort(bins.points.begin(), bins.points.end())
            bins.points.erase(
                unique(bins.points.begin(), bins.points.end()), bins.points.end()
            )
            for point in bins.points:
                bins.points32.push_back(<float>point)
            if not bins.categorical:
                bins.other = INFINITY
            elif <int32_t>bins.points.size() == self.n_categories[bins.feature]:
                # Every category is a point, so this bin is empty. It follows the last
                # point, so that it cannot make equal conditions differ.
                bins.other = bins.points.back()
            else:
                bins.other = -1  # No category has this code.
        return 0

    cdef int _find_ranges(
        self, int32_t index, FeatureBins* bins, vector[vector[int32_t]]& bounds
    ) except -1 nogil:
        """Find the ranges of bins that take each wanted branch of a test.

        `index` is the test's node. `bounds[branch]` gets the first bin and the stop of
        each range in turn, in ascending order.
        """
        cdef const Node* node = &self.tree.nodes[index]
        cdef double* points = <double*>bins.points.data()
        cdef int32_t n_points = bins.points.size(), bin_index, branch
        cdef vector[double] own_points
        cdef vector[int32_t] edges  # the branch is the same from one up to the next
        cdef double point
        cdef size_t position
        self._add_points(index, own_points)
        edges.push_back(0)
        for point in own_points:
            bin_index = lower_bound(points, points + n_points, point) - points
            edges.push_back(bin_index)
            edges.push_back(bin_index + 1)
        # The edges of the last two bins: all other values, and unknown.
        for bin_index in range(n_points, n_points + 3):
            edges.push_back(bin_index)
        # The edges are in ascending order already, so `unique` removes all repeats.
        edges.erase(unique(edges.begin(), edges.end()), edges.end())

        bounds.clear()
        bounds.resize(node.n_children)
        for position in range(edges.size() - 1):
            bin_index = edges[position]
            # False leaves it to the node whether to compare in single precision.
            branch = branch_of(self.tree, node, value_in(bins, bin_index), False)
            if branch == ALL_BRANCHES:
                continue
            # If the branch's last range stops here, extend it. Otherwise start one.
            if not bounds[branch].empty() and bounds[branch].back() == bin_index:
                bounds[branch].pop_back()
            else:
                bounds[branch].push_back(bin_index)
            bounds[branch].push_back(edges[position + 1])
        return 0
