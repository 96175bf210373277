"""Exact Shapley values of a tree, or of a weighted mean of trees.

On the path to a leaf, let a column's *cover* b be the product of the shares of its
branches, and its *reach* a the part of a row that those branches let through: 1, 0, or
a fraction if the value is unknown. With the *factor* f(t) = (1 - t)·b + t·a, the leaf
gives the column its probabilities times

    ∫₀¹ (a - b) / f(t) · (the product of all columns' factors) dt.

For d columns on a path the integrand is a polynomial of degree d - 1, so Gauss-Legendre
quadrature with d/2 points is exact. No factor is negative, so nothing cancels in the
products however deep the tree. A branch adds, for all leaves below it at once, what
(a - b)/f has grown by since the column was last tested: (a·b' - a'·b) / (f·f'), whose
numerator is its *slope*. Hence the time is nodes × points.

A branch carries only the classes that occur below it, its *channels*. If the values
are probabilities, one class is left out, since a column's values then sum to 0. One
more channel holds the smoothing, which all classes share.

This file lays the trees out; quadrature.h makes the passes over them. Rows are taken
N_LANES at a time, each in one lane of a vector. A *slot* is the position of a column
among those that the trees test.
"""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport UNREAD, Table, value_at
from sklearn_c45._kernels.explaining.quadrature cimport (
    MAX_POINTS, N_LANES, Branch, Channel, Frame, Lanes, Pass, run_pass,
)
from sklearn_c45._kernels.model.tree cimport LEAF, ClassWeight, Node, Tree, branch_of
from sklearn_c45._kernels.model.values cimport Value, add_value, value_of

from functools import lru_cache

from scipy.special import roots_sh_legendre

from sklearn_c45._kernels.basics.simd import LEVELS
from sklearn_c45._utils.threads import run_jobs

cdef enum:
    # A job's size in rows × branches. It takes some milliseconds, so Ctrl-C acts
    # promptly.
    WORK_PER_JOB = 1 << 20

# A tree laid out for passes.
cdef struct TreeLayout:
    PyObject* tree
    vector[Branch] branches
    vector[Channel] channels
    vector[Node] tests  # in the order of `Branch.test`
    vector[double] points, weights  # of the quadrature, the weights times the tree's
    size_t n_columns  # the most on one path
    size_t n_frames, n_sums  # the most nodes, and the most channels, on one path

# A thread's scratch space. A *frame* is the state at one node of the current path.
cdef struct Workspace:
    vector[Lanes] inputs  # by slot: the rows' values
    vector[Lanes] values  # by slot and label: the Shapley values
    vector[Lanes] products  # by frame and point: of the factors
    vector[Lanes] inverses  # by frame and point: 1 / f
    vector[Lanes] sums  # by channel on the path, and point
    vector[Frame] frames
    vector[int32_t] taken  # by test and lane: the branch that the row takes
    int64_t work


@lru_cache(64)
def _quadrature(n_points):
    """Return the Gauss-Legendre points and weights on [0, 1]."""
    return roots_sh_legendre(n_points)


cdef inline void find_branches(
    Tree tree, Node test, const double* values, bint float32, int32_t* taken
) noexcept nogil:
    """Write the branch that each lane's value takes at a test."""
    cdef int lane
    for lane in range(N_LANES):
        taken[lane] = branch_of(tree, &test, values[lane], float32)


cdef int reserve_for(Workspace* workspace, const TreeLayout* layout) except -1 nogil:
    """Make the workspace large enough for a tree."""
    # One pass takes at most MAX_POINTS of the quadrature's points.
    cdef size_t n_points = min(layout.points.size(), <size_t>MAX_POINTS)
    workspace.taken.resize(max(workspace.taken.size(), layout.tests.size() * N_LANES))
    workspace.frames.resize(max(workspace.frames.size(), layout.n_frames))
    workspace.products.resize(
        max(workspace.products.size(), layout.n_frames * n_points)
    )
    workspace.inverses.resize(workspace.products.size())
    workspace.sums.resize(max(workspace.sums.size(), layout.n_sums * n_points))
    return 0


cdef inline double share_of(
    Tree tree, const Node* test, int32_t position
) noexcept nogil:
    """Return the share of a test's training weight that one of its branches has."""
    return tree.nodes[test.first_child + position].weight / test.weight


cdef int add_mean(Tree tree, double weight, double* probabilities) except -1 nogil:
    """Add `weight` times the mean of the leaves' values, by their training weight."""
    cdef vector[double] shares  # by node: `weight` times its share of the root's weight
    cdef const Node* node
    cdef size_t index
    cdef int32_t position
    # Nodes are in breadth-first order, so children are appended at their own indices.
    shares.push_back(weight)
    for index in range(tree.nodes.size()):
        node = &tree.nodes[index]
        if node.kind == LEAF:
            add_value(tree, index, shares[index], probabilities)
        for position in range(node.n_children):
            shares.push_back(shares[index] * share_of(tree, node, position))
    return 0


@cython.final
cdef class Explainer:
    """Trees laid out for finding Shapley values, with weights as for a Predictor."""

    cdef tuple trees
    cdef readonly object base_values
    cdef vector[TreeLayout] layouts
    cdef vector[int32_t] features  # those tested, by slot
    cdef vector[int32_t] slots  # by feature, with -1 if no tree tests it
    cdef int32_t n_classes  # also the label of the smoothing's channel
    cdef int32_t left_out  # the class that has no channel, or -1
    cdef Py_ssize_t n_branches

    def __cinit__(self, trees, weights=None, bint sums_to_one=True):
        """Lay out each tree, choose its quadrature, and find the base values.

        `sums_to_one` says that the values are probabilities, so that one class can be
        left out and found from the others. The base values are the mean output over the
        training cases.
        """
        self.trees = tuple(trees)
        cdef Tree first = self.trees[0], tree
        cdef TreeLayout* layout
        cdef double weight
        self.n_classes, self.left_out = first.n_values, -1
        if sums_to_one:
            self.left_out = first.nodes[0].label
        self.base_values = np.zeros(self.n_classes)
        cdef double[::1] base_values = self.base_values
        self.slots.assign(first.n_features, -1)
        self.layouts.resize(len(self.trees))
        for index, tree in enumerate(self.trees):
            if (tree.n_features, tree.n_values) != (first.n_features, first.n_values):
                raise ValueError("The trees were not grown for the same problem.")
            weight = 1.0 / len(self.trees) if weights is None else weights[index]
            layout = &self.layouts[index]
            layout.tree = <PyObject*>tree
            with nogil:
                add_mean(tree, weight, &base_values[0])
                self._lay_out(tree, layout)
            # Half as many points as columns, rounded up, and at least one.
            points, point_weights = _quadrature((layout.n_columns + 1) // 2 or 1)
            layout.points = points.tolist()
            layout.weights = (weight * point_weights).tolist()
            self.n_branches += layout.branches.size()

    cdef int _list_channels(
        self, Tree tree, vector[Branch]& by_node, vector[Channel]& channels
    ) except -1 nogil:
        """Give each leaf its classes, and each test the union of its children's.

        `by_node[i]` is the branch that leads to node i. Nodes are visited last to
        first, so that children come before their parent.
        """
        cdef vector[int32_t] places  # by label: its channel at the current test, or -1
        cdef const Node* node
        cdef Branch* branch
        cdef int32_t index, label
        cdef size_t position, stop
        # There is a place for each class, and one for the smoothing.
        places.assign(self.n_classes + 1, -1)
        for index in reversed(range(<int32_t>tree.nodes.size())):
            node, branch = &tree.nodes[index], &by_node[index]
            branch.first_channel = channels.size()
            if node.kind == LEAF:
                self._add_leaf_channels(tree, index, channels)
            else:
                # The children were visited last to first, so their channels form one
                # range. A pass visits them in that order too, which `starts` relies on.
                position = by_node[node.first_child + node.n_children - 1].first_channel
                stop = by_node[node.first_child].first_channel
                stop += by_node[node.first_child].n_channels
                while position < stop:
                    label = channels[position].label
                    channels[position].starts = places[label] < 0
                    if places[label] < 0:
                        places[label] = channels.size() - branch.first_channel
                        # A test's channel has no probability. Its `in_parent` and
                        # `starts` are set when its own parent is visited.
                        channels.push_back(Channel(0.0, label, 0, False))
                    channels[position].in_parent = places[label]
                    position += 1
                for position in range(branch.first_channel, channels.size()):
                    places[channels[position].label] = -1
            branch.n_channels = channels.size() - branch.first_channel
        return 0

    cdef int _add_leaf_channels(
        self, Tree tree, int32_t leaf, vector[Channel]& channels
    ) except -1 nogil:
        """Append a channel for each class of a leaf but `left_out`, and any smoothing.

        `_list_channels` sets their `in_parent` and `starts` later.
        """
        cdef Value value = value_of(tree, leaf)
        cdef ClassWeight entry
        cdef int32_t index
        for index in range(value.n_entries):
            entry = value.entries[index]
            if entry.label != self.left_out:
                channels.push_back(
                    Channel(entry.weight / value.divisor, entry.label, 0, False)
                )
        if value.shared > 0:
            channels.push_back(Channel(value.shared, self.n_classes, 0, False))
        return 0

    cdef int _assign_slots(self, Tree tree) except -1 nogil:
        """Give a slot to each column that the tree tests, if it has none yet."""
        cdef Node node
        for node in tree.nodes:
            if node.kind != LEAF and self.slots[node.feature] < 0:
                self.slots[node.feature] = self.features.size()
                self.features.push_back(node.feature)
        return 0

    cdef int _lay_out(self, Tree tree, TreeLayout* layout) except -1 nogil:
        """List the branches depth first, without those that have no channel."""
        cdef vector[Branch] by_node
        # `waiting` is a stack of nodes to visit; `path` has the current one's
        # ancestors.
        cdef vector[int32_t] waiting, path
        cdef vector[int32_t] last_depth  # by slot: its last branch's depth, or 0
        cdef vector[size_t] n_columns  # by depth: the distinct columns on the path
        cdef const Node* node
        cdef Branch* branch
        cdef Branch* child
        cdef int32_t index, position, slot
        by_node.resize(tree.nodes.size())
        self._list_channels(tree, by_node, layout.channels)
        by_node[0].cover = 1.0
        self._assign_slots(tree)
        last_depth.resize(self.features.size())
        waiting.push_back(0)
        n_columns.push_back(0)
        while not waiting.empty():
            index = waiting.back()
            waiting.pop_back()
            node, branch = &tree.nodes[index], &by_node[index]
            # Leave the subtrees that are finished.
            while path.size() > <size_t>branch.depth:
                last_depth[by_node[path.back()].slot] = by_node[path.back()].previous
                path.pop_back()
                n_columns.pop_back()
            if index:  # The root has no test above it.
                branch.previous = last_depth[branch.slot]
                branch.cover = by_node[path[branch.previous]].cover * branch.share
                last_depth[branch.slot] = branch.depth
                n_columns.push_back(n_columns.back() + (branch.previous == 0))
            path.push_back(index)
            branch.to_leaf = node.kind == LEAF
            layout.branches.push_back(branch[0])
            layout.n_columns = max(layout.n_columns, n_columns.back())
            layout.n_frames = max(layout.n_frames, path.size())
            layout.n_sums = max(layout.n_sums, branch.first_sum + branch.n_channels)
            if branch.to_leaf:
                continue
            slot = self.slots[node.feature]
            for position in range(node.n_children):
                child = &by_node[node.first_child + position]
                child.share = share_of(tree, node, position)
                child.first_sum = branch.first_sum + branch.n_channels
                child.depth, child.slot = branch.depth + 1, slot
                child.test, child.position = layout.tests.size(), position
                if child.n_channels:
                    waiting.push_back(node.first_child + position)
            layout.tests.push_back(node[0])
        return 0

    def shap_values(self, Table table not None, Py_ssize_t n_threads=1, level=None):
        """Return an array of rows × columns × classes.

        ``level`` names the vector instructions, from LEVELS. None means the best.
        """
        cdef Tree tree
        for tree in self.trees:
            tree.check_table(table)
        level_index = len(LEVELS) - 1 if level is None else LEVELS.index(level)
        n_features = self.slots.size()  # `slots` has an entry for every column
        result = np.zeros((table.n_rows, n_features, self.n_classes))
        # A job has about WORK_PER_JOB work, in one or more whole vectors of rows.
        step = N_LANES * (1 + WORK_PER_JOB // (N_LANES * self.n_branches))
        starts = range(0, table.n_rows, step)
        run_jobs(
            lambda start: self._fill(
                table, result, start, min(start + step, table.n_rows), level_index
            ),
            starts,
            min(n_threads, len(starts)),
        )
        return result

    def _fill(
        self, Table table, double[:, :, ::1] result,
        Py_ssize_t start, Py_ssize_t stop, int level,
    ):
        """Write the Shapley values of a range of rows.

        `level` is the position in LEVELS of the vector instructions to use.
        """
        cdef Workspace workspace
        # Each slot has a value for each class, and one for the smoothing.
        cdef size_t index, n_values = self.features.size() * (self.n_classes + 1)
        cdef int n_rows
        with nogil:
            workspace.work = 0
            workspace.inputs.resize(self.features.size())
            workspace.values.resize(n_values)
            for index in range(self.layouts.size()):
                reserve_for(&workspace, &self.layouts[index])
            while start < stop and n_values:  # 0 if no tree has a test
                n_rows = min(<Py_ssize_t>N_LANES, stop - start)
                self._load(table, start, n_rows, workspace.inputs.data())
                memset(workspace.values.data(), 0, n_values * sizeof(Lanes))
                for index in range(self.layouts.size()):
                    self._add_tree(&self.layouts[index], table, &workspace, level)
                self._store(workspace.values.data(), n_rows, &result[start, 0, 0])
                start += n_rows

    cdef void _load(
        self, Table table, Py_ssize_t start, int n_rows, Lanes* inputs
    ) noexcept nogil:
        """Copy the tested columns of up to N_LANES rows into `inputs`, by slot."""
        cdef size_t slot
        cdef int lane
        for slot in range(self.features.size()):
            for lane in range(n_rows):
                inputs[slot].of[lane] = value_at(
                    &table.columns[self.features[slot]], start + lane
                )

    cdef int _add_tree(
        self, const TreeLayout* layout, Table table, Workspace* workspace, int level
    ) except -1 nogil:
        """Add a tree's Shapley values for the loaded rows to `workspace.values`."""
        cdef size_t index, done = 0, n_points
        cdef const Node* test
        for index in range(layout.tests.size()):
            test = &layout.tests[index]
            find_branches(
                <Tree>layout.tree, test[0],
                workspace.inputs[self.slots[test.feature]].of,
                table.columns[test.feature].float32, &workspace.taken[index * N_LANES],
            )
        # NULL, NULL and 0 are the points, their weights and their number, which the
        # loop sets. The last field counts the labels: the classes and the smoothing.
        cdef Pass one_pass = Pass(
            layout.branches.data(), layout.branches.data() + layout.branches.size(),
            layout.channels.data(), workspace.taken.data(), NULL, NULL, 0,
            workspace.frames.data(), workspace.products.data(),
            workspace.inverses.data(), workspace.sums.data(), workspace.values.data(),
            self.n_classes + 1,
        )
        while done < layout.points.size():
            one_pass.points = layout.points.const_data() + done
            one_pass.weights = layout.weights.const_data() + done
            n_points = min(layout.points.size() - done, <size_t>MAX_POINTS)
            one_pass.n_points = n_points
            run_pass(one_pass, level)
            done += n_points
            poll(&workspace.work, N_LANES * n_points * layout.channels.size())
        if (<Tree>layout.tree).smoothing > 0:
            self._share_smoothing(<Tree>layout.tree, workspace.values.data())
        return 0

    cdef void _share_smoothing(self, Tree tree, Lanes* values) noexcept nogil:
        """Add the smoothing's Shapley values to each class of the root; clear them.

        For each slot, `values` has an entry for each class and then the smoothing's.
        """
        cdef const ClassWeight* classes = tree.class_weights.data()
        cdef Lanes* smoothing
        cdef int32_t index
        cdef int lane
        for _ in range(self.features.size()):
            smoothing = &values[self.n_classes]
            for index in range(tree.nodes[0].n_class_weights):
                for lane in range(N_LANES):
                    values[classes[index].label].of[lane] += smoothing.of[lane]
            memset(smoothing, 0, sizeof(Lanes))
            values += self.n_classes + 1

    cdef void _store(
        self, const Lanes* values, int n_rows, double* rows
    ) noexcept nogil:
        """Copy values from lanes to rows, and fill in the class that was left out.

        `rows` points into the result, of rows × columns × classes. For each slot,
        `values` has an entry for each class and then the smoothing's. A column's values
        sum to 0 over the classes, which gives the one that was left out.
        """
        cdef double* classes
        cdef double rest
        cdef size_t slot, n_features = self.slots.size()
        cdef int32_t label
        cdef int lane
        for slot in range(self.features.size()):
            for lane in range(n_rows):
                classes = rows + (
                    (lane * n_features + self.features[slot]) * self.n_classes
                )
                rest = 0.0
                for label in range(self.n_classes):
                    if label != self.left_out:
                        classes[label] = values[label].of[lane]
                        rest -= classes[label]
                if self.left_out >= 0:
                    classes[self.left_out] = rest
            values += self.n_classes + 1


def table_values(Table table not None):
    """Return a copy of a table, all of whose columns were read, as a matrix."""
    cdef double[:, ::1] values = np.empty((table.n_rows, table.columns.size()))
    cdef Py_ssize_t row
    cdef size_t column
    for column in range(table.columns.size()):
        if table.columns[column].storage == UNREAD:
            raise ValueError(f"Column {column} was not read.")
    with nogil:
        for row in range(table.n_rows):
            for column in range(table.columns.size()):
                values[row, column] = value_at(&table.columns[column], row)
    return values.base
