"""The conditions of rules, in a form that is quick to test and to compare.

A condition is named by a node: it is the *outcome* of the parent's test that leads
there. The thresholds or categories of all the conditions on a feature cut its values
into *cells*, which no condition can tell apart. An outcome is then a few ranges of
cells, found by asking ``branch_of`` about one value from each.
"""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int64_t
from libcpp.algorithm cimport lower_bound, sort, unique
from libcpp.map cimport map

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, THRESHOLD, Node, CategoryBranch, branch_of,
)

cdef enum:
    WANTED = -2


cdef void find_cells(
    Scale* scale, bint float32, const double* values, int32_t count,
    int32_t* cells,
) noexcept nogil:
    """Write the cell of each value. The searches advance side by side."""
    cdef int32_t n_points = scale.points.size(), left = n_points, half, index, cell
    cdef double value
    cdef bint single = (float32 or scale.float32) and not scale.categorical
    cdef const double* points = scale.single.data() if single else scale.points.data()
    for index in range(count):
        cells[index] = 0
    while left > 0:
        half = max(left >> 1, 1)
        left -= half
        if single:
            for index in range(count):
                value = <float>values[index]
                cells[index] += half * (points[cells[index] + half - 1] < value)
        else:
            for index in range(count):
                value = values[index]
                cells[index] += half * (points[cells[index] + half - 1] < value)
    if scale.categorical and n_points:
        for index in range(count):
            cell = min(cells[index], n_points - 1)
            cells[index] = cell + (n_points - cell) * (points[cell] != values[index])
    for index in range(count):
        if values[index] != values[index]:
            cells[index] = n_points + 1


cdef inline double value_in(Scale* scale, size_t cell) noexcept nogil:
    if cell < scale.points.size():
        return scale.points[cell]
    if cell == scale.points.size():
        return scale.other
    return NAN


@cython.final
cdef class Outcomes:
    """The outcomes that lead to some nodes of a tree.

    Given each feature's number of categories, two conditions that the same values meet
    always have the same outcome.
    """

    def __cinit__(
        self, Tree tree not None, const int32_t[::1] nodes not None, n_categories=()
    ):
        cdef const Py_ssize_t[::1] parent = tree.parent
        cdef vector[int32_t] tests, scale_of
        cdef vector[vector[int32_t]] bounds
        cdef map[vector[int32_t], int32_t] numbers  # by bounds and scale, from 1
        cdef Outcome outcome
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
            self._make_scales(tests, scale_of)
            for index in tests:
                outcome.scale = scale_of[tree.nodes[index].feature]
                self._divide(index, &self.scales[outcome.scale], bounds)
                for branch in range(tree.nodes[index].n_children):
                    child = tree.nodes[index].first_child + branch
                    if self.of_node[child] != WANTED:
                        continue
                    outcome.bounds = bounds[branch]
                    bounds[branch].push_back(outcome.scale)
                    number = &numbers[bounds[branch]]
                    if not number[0]:
                        self.outcomes.push_back(outcome)
                        number[0] = self.outcomes.size()
                    self.of_node[child] = number[0] - 1
                poll(&work, 256 * <int64_t>tree.nodes[index].n_children)

    cdef int _add_points(self, int32_t index, vector[double]& points) except -1 nogil:
        """Add the values at which a wanted branch of a test starts or stops."""
        cdef const Node* node = &self.tree.nodes[index]
        cdef const int32_t* wanted = &self.of_node[node.first_child]
        cdef int32_t position, n_listed = (
            node.n_children - node.has_other - node.has_missing
        )
        cdef bint wants_unlisted = False
        cdef CategoryBranch route
        if node.kind == THRESHOLD:
            points.push_back(<float>node.threshold if node.float32 else node.threshold)
        for position in range(n_listed, node.n_children):
            wants_unlisted |= wanted[position] == WANTED
        for position in range(node.n_categories):
            route = self.tree.categories[node.first_category + position]
            if wants_unlisted or wanted[route.branch] == WANTED:
                points.push_back(route.category)
        return 0

    cdef int _make_scales(
        self, vector[int32_t]& tests, vector[int32_t]& scale_of
    ) except -1 nogil:
        cdef const Node* node
        cdef Scale* scale
        cdef int32_t index
        cdef double point
        scale_of.resize(self.tree.n_features, -1)
        for index in tests:
            node = &self.tree.nodes[index]
            if scale_of[node.feature] < 0:
                scale_of[node.feature] = self.scales.size()
                self.scales.resize(self.scales.size() + 1)
            scale = &self.scales[scale_of[node.feature]]
            scale.feature = node.feature
            scale.categorical |= node.n_categories > 0
            scale.float32 |= node.float32
            self._add_points(index, scale.points)
        for index in range(<int32_t>self.scales.size()):
            scale = &self.scales[index]
            sort(scale.points.begin(), scale.points.end())
            scale.points.erase(
                unique(scale.points.begin(), scale.points.end()), scale.points.end()
            )
            for point in scale.points:
                scale.single.push_back(<float>point)
            if not scale.categorical:
                scale.other = INFINITY
            elif <int32_t>scale.points.size() == self.n_categories[scale.feature]:
                scale.other = scale.points.back()  # No value is left to differ on.
            else:
                scale.other = -1
        return 0

    cdef int _divide(
        self, int32_t index, Scale* scale, vector[vector[int32_t]]& bounds
    ) except -1 nogil:
        """Find the ranges of cells that take each wanted branch of a test."""
        cdef const Node* node = &self.tree.nodes[index]
        cdef double* points = <double*>scale.points.data()
        cdef int32_t n_points = scale.points.size(), cell, branch
        cdef vector[double] own_points
        cdef vector[int32_t] edges  # the branch is the same from one up to the next
        cdef double point
        cdef size_t position
        self._add_points(index, own_points)
        edges.push_back(0)
        for point in own_points:
            cell = lower_bound(points, points + n_points, point) - points
            edges.push_back(cell)
            edges.push_back(cell + 1)
        for cell in range(n_points, n_points + 3):
            edges.push_back(cell)
        edges.erase(unique(edges.begin(), edges.end()), edges.end())

        bounds.clear()
        bounds.resize(node.n_children)
        for position in range(edges.size() - 1):
            cell = edges[position]
            branch = branch_of(self.tree, node, value_in(scale, cell), False)
            if branch == ALL_BRANCHES:
                continue
            if not bounds[branch].empty() and bounds[branch].back() == cell:
                bounds[branch].pop_back()
            else:
                bounds[branch].push_back(cell)
            bounds[branch].push_back(edges[position + 1])
        return 0
