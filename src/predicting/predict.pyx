"""Predictions of one tree, or of a weighted sum of trees."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from functools import partial

import numpy as np

from sklearn_c45._kernels.basics.tolerances cimport larger, smaller
from sklearn_c45._kernels.data.table cimport UNREAD, Table, category_key
from sklearn_c45._kernels.model.tree cimport BINARY, LEAF, THRESHOLD, Node, Tree
from sklearn_c45._kernels.model.values cimport (
    Value, add_value, choose_class, class_at, value_of,
)
from sklearn_c45._kernels.predicting.traversal cimport (
    RowCursor, Step, Traversal, new_traversal, widened,
)

from sklearn_c45._utils.threads import run_in_slices

cdef enum:
    CELLS_FOR_A_TREE = 1 << 15  # the block stays in the second-level cache
    ROWS_FOR_MANY_TREES = 16384  # each tree is fetched once for a block
    MAX_BLOCK_CELLS = 1 << 20
    MAX_DENSE_VALUES = 8
    FEW_TREES = 4
    ROWS_FOR_A_THREAD = 16384  # of one tree; fewer are done before a thread starts

cdef double WEIGHT_BETWEEN_CHECKS = 0.08

cdef struct Member:
    PyObject* tree
    double weight
    size_t first_node


cdef void drop_decided(
    Traversal rows, const double* block, Py_ssize_t n_classes, double safe_lead
) noexcept nogil:
    """Keep active only the rows whose leading class may yet be caught."""
    cdef Py_ssize_t index, label, row, n_kept = 0
    cdef double first, second, probability
    for index in range(rows.n_active):
        row, first, second = rows.active[index], 0.0, 0.0
        for label in range(n_classes):
            probability = block[row * n_classes + label]
            second = larger(second, smaller(first, probability))
            first = larger(first, probability)
        rows.active[n_kept] = row
        n_kept += first - second <= safe_lead
    rows.n_active = n_kept


cdef inline int32_t sole_class(Tree tree, Py_ssize_t index) noexcept nogil:
    """Return the class to which a node gives probability 1, or -1."""
    cdef Value value = value_of(tree, index)
    if value.n_entries == 1 and value.entries.weight == value.divisor:
        return value.entries.label
    return -1


cdef inline bint is_plain_binary(Tree tree, const Node* node) noexcept nogil:
    """Tell whether a test sends every category but one to its second branch."""
    return node.kind == BINARY and node.has_other and lower_bound(
        tree.absent_keys.begin(), tree.absent_keys.end(), category_key(node.feature, 0)
    ) == lower_bound(
        tree.absent_keys.begin(), tree.absent_keys.end(),
        category_key(node.feature + 1, 0),
    )


def choose_classes(const double[:, ::1] probabilities not None, double tolerance):
    """Return the position of the class that each row of probabilities predicts."""
    cdef Py_ssize_t[::1] classes = np.empty(probabilities.shape[0], np.intp)
    cdef Py_ssize_t row
    with nogil:
        for row in range(probabilities.shape[0]):
            classes[row] = choose_class(
                &probabilities[row, 0], probabilities.shape[1], tolerance
            )
    return classes.base


@cython.final
cdef class Predictor:
    """Trees laid out for prediction. Any number of threads may share one.

    There is a weight for each tree. By default they are equal, and sum to 1.
    """

    cdef readonly tuple trees
    cdef readonly object weights
    cdef readonly object used
    cdef vector[Member] members
    cdef vector[int32_t] features
    cdef vector[Step] steps
    cdef vector[int32_t] node_classes  # for a single tree
    cdef vector[double] dense  # each leaf's value times its tree's weight, if short
    cdef vector[int32_t] sole_classes  # if long: the class of a pure leaf, or -1
    cdef vector[uint8_t] float32  # whether all steps of a slot compare that way
    cdef Py_ssize_t n_features, n_values, block
    cdef double tolerance
    cdef tuple narrowed

    def __cinit__(self, trees, weights=None, bytes float32=None):
        cdef Tree tree
        cdef Node node
        self.trees = tuple(trees)
        self.weights = weights
        tree = self.trees[0]
        self.n_features, self.n_values = tree.n_features, tree.n_values
        self.tolerance = tree.tolerance
        self.used = np.zeros(self.n_features, bool)
        cdef uint8_t[::1] used = self.used.view(np.uint8)
        cdef vector[int32_t] slots = vector[int32_t](self.n_features)
        cdef size_t n_nodes = 0
        for index, tree in enumerate(self.trees):
            if (tree.n_features, tree.n_values) != (self.n_features, self.n_values):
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
            if self.n_values <= MAX_DENSE_VALUES:
                self.dense.resize(n_nodes * self.n_values)
            for member in self.members:
                self._lay_out(<Tree>member.tree, member.weight, slots, narrow)
        cdef Py_ssize_t width = self.n_values + self.features.size()
        self.block = min(ROWS_FOR_MANY_TREES, 1 + MAX_BLOCK_CELLS // width)
        if len(self.trees) == 1:
            self.block = min(self.block, max(256, CELLS_FOR_A_TREE // width))

    cdef int _lay_out(
        self, Tree tree, double weight, const vector[int32_t]& slots, const char* narrow
    ) except -1 nogil:
        """Append a tree's steps and values.

        `narrow` marks the slots whose columns will come in single precision.
        """
        cdef Node node
        cdef Step step
        cdef size_t index
        for index in range(tree.nodes.size()):
            node = tree.nodes[index]
            step = Step(NAN, 0, False, 0)
            if node.kind != LEAF:
                step.slot, step.first_child = slots[node.feature], node.first_child
            elif not self.dense.empty():
                add_value(
                    tree, index, weight, &self.dense[self.steps.size() * self.n_values]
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
                self.sole_classes.push_back(sole_class(tree, index))
            if self.members.size() == 1:
                self.node_classes.push_back(class_at(tree, index))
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
        """Have a function fill the result, a slice of the rows on each thread."""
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
        result = np.zeros((table.n_rows, self.n_values))
        # A sum of shares can round to just above 1.
        return self._run(partial(_fill_values, 1.0), table, result, n_threads)

    def predict_values(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the weighted sum of the trees' values for each row."""
        result = np.zeros((table.n_rows, self.n_values))
        return self._run(partial(_fill_values, INFINITY), table, result, n_threads)

    def predict(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the position of each row's most probable class.

        The values must be probabilities, and the weights must sum to 1.
        """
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

    cdef Traversal _traversal_of(self, Table table):
        return new_traversal(table, &self.features, self.members.size() > FEW_TREES)

    cdef inline int _start(self, Traversal rows, const Member* member) except -1 nogil:
        return rows.start(<Tree>member.tree, &self.steps[member.first_node])

    cdef inline Py_ssize_t _advance(
        self, Traversal rows, const Member* member
    ) except -1 nogil:
        return rows.advance(<Tree>member.tree, &self.steps[member.first_node])

    cdef inline void _add(
        self, const Member* member, const RowCursor* arrival, double* block
    ) noexcept nogil:
        """Add the value of the leaf at which a row arrived to the row's sums."""
        cdef double* probabilities = block + arrival.row * self.n_values
        cdef const double* leaf
        cdef Py_ssize_t label
        if self.dense.empty():
            label = self.sole_classes[member.first_node + arrival.node]
            if label >= 0:
                probabilities[label] += member.weight * arrival.weight
                return
            add_value(
                <Tree>member.tree, arrival.node, member.weight * arrival.weight,
                probabilities,
            )
            return
        leaf = &self.dense[(member.first_node + arrival.node) * self.n_values]
        for label in range(self.n_values):
            probabilities[label] += arrival.weight * leaf[label]

    cdef int _add_trees(self, Traversal rows, double* block, bint in_full) except -1 nogil:
        """Add up the probabilities; unless in full, only until the class is sure."""
        cdef Member member
        cdef Py_ssize_t index
        cdef double remaining = 1.0, next_check = 0.5, slack = self.tolerance + 1e-8
        for member in self.members:
            if remaining < next_check and not in_full:
                drop_decided(rows, block, self.n_values, remaining + slack)
                next_check = remaining - WEIGHT_BETWEEN_CHECKS
            remaining -= member.weight
            self._start(rows, &member)
            while rows.n_waiting:
                for index in range(self._advance(rows, &member)):
                    self._add(&member, &rows.arrivals[index], block)
        return 0

    cdef int _classify_by_one_tree(
        self, Traversal rows, double* block, Py_ssize_t* classes
    ) except -1 nogil:
        """Give whole rows their leaf's class, and the others probabilities."""
        cdef const RowCursor* arrival
        cdef Py_ssize_t index
        self._start(rows, &self.members[0])
        while rows.n_waiting:
            for index in range(self._advance(rows, &self.members[0])):
                arrival = &rows.arrivals[index]
                if arrival.weight == 1:
                    classes[arrival.row] = self.node_classes[arrival.node]
                else:
                    self._add(&self.members[0], arrival, block)
        return 0


def _fill_values(
    double most, Predictor self, Table table, double[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the values of each row in a range, but none above `most`."""
    cdef Traversal rows = self._traversal_of(table)
    cdef double* block
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            rows.load(start, min(self.block, stop - start))
            block = &result[start, 0]
            self._add_trees(rows, block, True)
            for index in range(rows.n_rows * self.n_values):
                block[index] = smaller(block[index], most)
            start += self.block


def _fill_classes(
    Predictor self, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the class of each row in a range."""
    cdef Traversal rows = self._traversal_of(table)
    cdef vector[double] block
    cdef double* probabilities
    cdef Py_ssize_t row
    with nogil:
        block.resize(min(self.block, stop - start) * self.n_values)
        while start < stop:
            rows.load(start, min(self.block, stop - start))
            for row in range(rows.n_rows):
                result[start + row] = -1
            if self.members.size() == 1:
                self._classify_by_one_tree(rows, block.data(), &result[start])
            else:
                self._add_trees(rows, block.data(), False)
            for row in range(rows.n_rows):
                if result[start + row] < 0:
                    probabilities = &block[row * self.n_values]
                    result[start + row] = choose_class(
                        probabilities, self.n_values, self.tolerance
                    )
                    memset(probabilities, 0, self.n_values * sizeof(double))
            start += self.block


def _fill_sole_leaves(
    Predictor self, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the leaf of each row in a range that is not shared among several."""
    cdef Traversal rows = self._traversal_of(table)
    cdef RowCursor arrival
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            rows.load(start, min(self.block, stop - start))
            self._start(rows, &self.members[0])
            while rows.n_waiting:
                for index in range(self._advance(rows, &self.members[0])):
                    arrival = rows.arrivals[index]
                    if arrival.weight == 1:
                        result[start + arrival.row] = arrival.node
            start += self.block


def _fill_leaves(
    Predictor self, Table table, Py_ssize_t[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the leaf of each tree that gets most of each row in a range."""
    cdef Traversal rows = self._traversal_of(table)
    cdef vector[double] heaviest
    cdef RowCursor arrival
    cdef Py_ssize_t* leaf
    cdef Py_ssize_t index
    cdef size_t member
    with nogil:
        while start < stop:
            rows.load(start, min(self.block, stop - start))
            for member in range(self.members.size()):
                heaviest.assign(rows.n_rows, -1.0)
                self._start(rows, &self.members[member])
                while rows.n_waiting:
                    for index in range(self._advance(rows, &self.members[member])):
                        arrival = rows.arrivals[index]
                        leaf = &result[start + arrival.row, member]
                        if arrival.weight > heaviest[arrival.row] or (
                            arrival.weight == heaviest[arrival.row]
                            and arrival.node < leaf[0]
                        ):
                            heaviest[arrival.row] = arrival.weight
                            leaf[0] = arrival.node
            start += self.block
