"""Predictions of one tree, or of a weighted mean of trees."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport NAN
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.tolerances cimport larger, smaller
from sklearn_c45._kernels.data.table cimport UNREAD, Table
from sklearn_c45._kernels.model.tree cimport (
    BINARY, LEAF, THRESHOLD, Node, ClassWeight, Tree, absent_key, add_probabilities,
    smoothed_total,
)
from sklearn_c45._kernels.predicting.traversal cimport Step, Traversal, RowCursor, new_traversal, widened

from sklearn_c45._utils.threads import run_in_slices

cdef enum:
    CELLS_FOR_A_TREE = 1 << 15  # the block stays in the second-level cache
    ROWS_FOR_MANY_TREES = 16384  # each tree is fetched once for a block
    MAX_BLOCK_CELLS = 1 << 20
    MAX_DENSE_CLASSES = 8
    FEW_TREES = 4
    ROWS_FOR_A_THREAD = 16384  # of one tree; fewer are done before a thread starts

cdef double WEIGHT_BETWEEN_CHECKS = 0.08

cdef struct Member:
    PyObject* tree
    double weight
    size_t first_node


cdef inline Py_ssize_t most_probable(
    const double* probabilities, Py_ssize_t n_classes, double tolerance
) noexcept nogil:
    """Return the earliest of the most probable classes."""
    cdef double highest = 0.0
    cdef Py_ssize_t label
    for label in range(n_classes):
        highest = larger(highest, probabilities[label])
    label = 0
    while probabilities[label] < highest - tolerance:
        label += 1
    return label


cdef void drop_decided(
    Traversal walk, const double* block, Py_ssize_t n_classes, double safe_lead
) noexcept nogil:
    """Keep active only the rows whose leading class may yet be caught."""
    cdef Py_ssize_t index, label, row, n_kept = 0
    cdef double first, second, probability
    for index in range(walk.n_active):
        row, first, second = walk.active[index], 0.0, 0.0
        for label in range(n_classes):
            probability = block[row * n_classes + label]
            second = larger(second, smaller(first, probability))
            first = larger(first, probability)
        walk.active[n_kept] = row
        n_kept += first - second <= safe_lead
    walk.n_active = n_kept


cdef int32_t verdict_of(Tree tree, const Node* leaf) noexcept nogil:
    """Return the most probable class at a leaf, which on a tie may not be its label."""
    cdef const ClassWeight* tallies = &tree.class_weights[leaf.first_class_weight]
    cdef double most = 0.0, slack = tree.tolerance * smoothed_total(tree, leaf)
    cdef int32_t index
    for index in range(leaf.n_class_weights):
        most = larger(most, tallies[index].weight)
    if most <= slack:  # the smoothing drowns the leaf's own weights
        return tree.class_weights[0].label
    index = 0
    while tallies[index].weight < most - slack:
        index += 1
    return tallies[index].label


cdef inline bint is_plain_binary(Tree tree, const Node* node) noexcept nogil:
    """Tell whether a test sends every category but one to its second branch."""
    return node.kind == BINARY and node.has_other and lower_bound(
        tree.absent_keys.begin(), tree.absent_keys.end(), absent_key(node.feature, 0)
    ) == lower_bound(
        tree.absent_keys.begin(), tree.absent_keys.end(),
        absent_key(node.feature + 1, 0),
    )


def node_classes(Tree tree not None):
    """Return the class that each node predicts for a row that reaches it alone."""
    cdef int32_t[::1] verdicts = np.empty(tree.nodes.size(), np.int32)
    cdef size_t node
    for node in range(tree.nodes.size()):
        verdicts[node] = verdict_of(tree, &tree.nodes[node])
    return verdicts.base


@cython.final
cdef class Predictor:
    """Trees laid out for prediction. Any number of threads may share one.

    The weights, one for each tree, must sum to 1; by default they are equal.
    """

    cdef readonly tuple trees
    cdef readonly object weights
    cdef readonly object used
    cdef vector[Member] members
    cdef vector[int32_t] features
    cdef vector[Step] steps
    cdef vector[int32_t] verdicts  # for a single tree
    cdef vector[double] dense  # each node's weighted probabilities, for few classes
    cdef vector[int32_t] sole_classes  # for more: the class of a pure node, or -1
    cdef vector[uint8_t] float32  # whether all steps of a slot compare that way
    cdef Py_ssize_t n_features, n_classes, block
    cdef double tolerance
    cdef tuple narrowed

    def __cinit__(self, trees, weights=None, bytes float32=None):
        cdef Tree tree
        cdef Node node
        self.trees = tuple(trees)
        self.weights = weights
        tree = self.trees[0]
        self.n_features, self.n_classes = tree.n_features, tree.n_classes
        self.tolerance = tree.tolerance
        self.used = np.zeros(self.n_features, bool)
        cdef uint8_t[::1] used = self.used.view(np.uint8)
        cdef vector[int32_t] slots = vector[int32_t](self.n_features)
        cdef size_t n_nodes = 0
        for index, tree in enumerate(self.trees):
            if (tree.n_features, tree.n_classes) != (self.n_features, self.n_classes):
                raise ValueError("The trees were not grown for the same problem.")
            weight = 1.0 / len(self.trees) if weights is None else weights[index]
            self.members.push_back(Member(<PyObject*>tree, weight, n_nodes))
            n_nodes += tree.nodes.size()
            for node in tree.nodes:
                if node.kind != LEAF and not used[node.feature]:
                    used[node.feature] = True
                    slots[node.feature] = self.features.size()
                    self.features.push_back(node.feature)
        self.float32.resize(self.features.size(), True)
        self.steps.reserve(n_nodes)
        cdef const char* narrow = NULL
        if float32 is not None:
            narrow = float32
        cdef Member member
        with nogil:
            if self.n_classes <= MAX_DENSE_CLASSES:
                self.dense.resize(n_nodes * self.n_classes)
            for member in self.members:
                self._lay_out(<Tree>member.tree, member.weight, slots, narrow)
        cdef Py_ssize_t width = self.n_classes + self.features.size()
        self.block = min(ROWS_FOR_MANY_TREES, 1 + MAX_BLOCK_CELLS // width)
        if len(self.trees) == 1:
            self.block = min(self.block, max(256, CELLS_FOR_A_TREE // width))

    cdef int _lay_out(
        self, Tree tree, double weight, const vector[int32_t]& slots, const char* narrow
    ) except -1 nogil:
        cdef Node node
        cdef Step step
        for node in tree.nodes:
            step = Step(NAN, 0, False, 0)
            if node.kind != LEAF:
                step.slot, step.first_child = slots[node.feature], node.first_child
            elif not self.dense.empty():
                add_probabilities(
                    tree, &node, weight, &self.dense[self.steps.size() * self.n_classes]
                )
            if is_plain_binary(tree, &node):
                step.pivot = tree.categories[node.first_category].category
                step.by_category = True
            elif node.kind == THRESHOLD:
                step.pivot = node.threshold
                if node.float32 or narrow != NULL and narrow[step.slot]:
                    step.pivot = widened(node.threshold)
                else:
                    self.float32[step.slot] = False
            self.steps.push_back(step)
            if self.dense.empty():
                self.sole_classes.push_back(
                    tree.class_weights[node.first_class_weight].label
                    if node.n_class_weights == 1 and not tree.smoothing else -1
                )
            if self.members.size() == 1:
                self.verdicts.push_back(verdict_of(tree, &node))
        return 0

    def __reduce__(self):
        return Predictor, (self.trees, self.weights)

    cdef Predictor _suited_to(self, Table table):
        """Return a predictor that compares the table's float32 columns as such."""
        if <Py_ssize_t>table.columns.size() != self.n_features:
            raise ValueError(
                f"Expected {self.n_features} columns, got {table.columns.size()}."
            )
        cdef vector[char] narrow = vector[char](self.features.size())
        cdef bint suited = True
        cdef size_t slot
        for slot in range(self.features.size()):
            if table.columns[self.features[slot]].storage == UNREAD:
                raise ValueError(f"Column {self.features[slot]} was not read.")
            narrow[slot] = table.columns[self.features[slot]].float32
            suited &= self.float32[slot] or not narrow[slot]
        if suited:
            return self
        cdef bytes key = narrow.data()[:narrow.size()]
        narrowed = self.narrowed
        if narrowed is None or narrowed[0] != key:
            narrowed = self.narrowed = key, Predictor(self.trees, self.weights, key)
        return narrowed[1]

    cdef object _run(self, fill, Table table, result, Py_ssize_t n_threads):
        cdef Predictor predictor = self._suited_to(table)
        n_threads = min(
            n_threads, table.n_rows * len(self.trees) // ROWS_FOR_A_THREAD
        )
        if n_threads <= 1:
            fill(predictor, table, result, 0, table.n_rows)
        else:
            run_in_slices(
                lambda start, stop: fill(predictor, table, result, start, stop),
                table.n_rows, self.block, n_threads,
            )
        return result

    def predict_proba(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the probability of each class for each row."""
        result = np.zeros((table.n_rows, self.n_classes))
        return self._run(_fill_probabilities, table, result, n_threads)

    def predict(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the position of each row's most probable class."""
        result = np.empty(table.n_rows, np.intp)
        return self._run(_fill_classes, table, result, n_threads)

    def apply(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the leaf of each tree that gets most of each row (first on a tie)."""
        result = np.empty((table.n_rows, len(self.trees)), np.intp)
        return self._run(_fill_leaves, table, result, n_threads)

    def sole_leaves(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the leaf of the first tree that gets all of each row, or -1."""
        result = np.full(table.n_rows, -1, np.intp)
        return self._run(_fill_sole_leaves, table, result, n_threads)

    cdef inline int _start(self, Traversal walk, const Member* member) except -1 nogil:
        return walk.start(<Tree>member.tree, &self.steps[member.first_node])

    cdef inline Py_ssize_t _advance(
        self, Traversal walk, const Member* member
    ) except -1 nogil:
        return walk.advance(<Tree>member.tree, &self.steps[member.first_node])

    cdef inline void _add(
        self, const Member* member, const RowCursor* arrival, double* block
    ) noexcept nogil:
        cdef double* probabilities = block + arrival.row * self.n_classes
        cdef const double* leaf
        cdef Py_ssize_t label
        if self.dense.empty():
            label = self.sole_classes[member.first_node + arrival.node]
            if label >= 0:
                probabilities[label] += member.weight * arrival.weight
                return
            add_probabilities(
                <Tree>member.tree, &(<Tree>member.tree).nodes[arrival.node],
                member.weight * arrival.weight, probabilities,
            )
            return
        leaf = &self.dense[(member.first_node + arrival.node) * self.n_classes]
        for label in range(self.n_classes):
            probabilities[label] += arrival.weight * leaf[label]

    cdef int _add_trees(self, Traversal walk, double* block, bint in_full) except -1 nogil:
        """Add up the probabilities; unless in full, only until the class is sure."""
        cdef Member member
        cdef Py_ssize_t index
        cdef double remaining = 1.0, next_check = 0.5, slack = self.tolerance + 1e-8
        for member in self.members:
            if remaining < next_check and not in_full:
                drop_decided(walk, block, self.n_classes, remaining + slack)
                next_check = remaining - WEIGHT_BETWEEN_CHECKS
            remaining -= member.weight
            self._start(walk, &member)
            while walk.n_waiting:
                for index in range(self._advance(walk, &member)):
                    self._add(&member, &walk.arrivals[index], block)
        return 0

    cdef int _classify_by_one_tree(
        self, Traversal walk, double* block, Py_ssize_t* classes
    ) except -1 nogil:
        """Give whole rows their leaf's class, and the others probabilities."""
        cdef const RowCursor* arrival
        cdef Py_ssize_t index
        self._start(walk, &self.members[0])
        while walk.n_waiting:
            for index in range(self._advance(walk, &self.members[0])):
                arrival = &walk.arrivals[index]
                if arrival.weight == 1:
                    classes[arrival.row] = self.verdicts[arrival.node]
                else:
                    self._add(&self.members[0], arrival, block)
        return 0


def _fill_probabilities(
    Predictor self, Table table, double[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    cdef Traversal walk = new_traversal(table, &self.features, self.members.size() > FEW_TREES)
    cdef double* block
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            walk.load(start, min(self.block, stop - start))
            block = &result[start, 0]
            self._add_trees(walk, block, True)
            # A sum of shares can round to just above 1.
            for index in range(walk.n_rows * self.n_classes):
                block[index] = smaller(block[index], 1.0)
            start += self.block


def _fill_classes(
    Predictor self, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    cdef Traversal walk = new_traversal(table, &self.features, self.members.size() > FEW_TREES)
    cdef vector[double] block
    cdef double* probabilities
    cdef Py_ssize_t row
    with nogil:
        block.resize(min(self.block, stop - start) * self.n_classes)
        while start < stop:
            walk.load(start, min(self.block, stop - start))
            for row in range(walk.n_rows):
                result[start + row] = -1
            if self.members.size() == 1:
                self._classify_by_one_tree(walk, block.data(), &result[start])
            else:
                self._add_trees(walk, block.data(), False)
            for row in range(walk.n_rows):
                if result[start + row] < 0:
                    probabilities = &block[row * self.n_classes]
                    result[start + row] = most_probable(
                        probabilities, self.n_classes, self.tolerance
                    )
                    memset(probabilities, 0, self.n_classes * sizeof(double))
            start += self.block


def _fill_sole_leaves(
    Predictor self, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    cdef Traversal walk = new_traversal(table, &self.features, False)
    cdef RowCursor arrival
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            walk.load(start, min(self.block, stop - start))
            self._start(walk, &self.members[0])
            while walk.n_waiting:
                for index in range(self._advance(walk, &self.members[0])):
                    arrival = walk.arrivals[index]
                    if arrival.weight == 1:
                        result[start + arrival.row] = arrival.node
            start += self.block


def _fill_leaves(
    Predictor self, Table table, Py_ssize_t[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    cdef Traversal walk = new_traversal(table, &self.features, self.members.size() > FEW_TREES)
    cdef vector[double] heaviest
    cdef RowCursor arrival
    cdef Py_ssize_t* leaf
    cdef Py_ssize_t index
    cdef size_t member
    with nogil:
        while start < stop:
            walk.load(start, min(self.block, stop - start))
            for member in range(self.members.size()):
                heaviest.assign(walk.n_rows, -1.0)
                self._start(walk, &self.members[member])
                while walk.n_waiting:
                    for index in range(self._advance(walk, &self.members[member])):
                        arrival = walk.arrivals[index]
                        leaf = &result[start + arrival.row, member]
                        if arrival.weight > heaviest[arrival.row] or (
                            arrival.weight == heaviest[arrival.row]
                            and arrival.node < leaf[0]
                        ):
                            heaviest[arrival.row] = arrival.weight
                            leaf[0] = arrival.node
            start += self.block
