"""Predictions of one tree, or of a weighted sum of trees.

The nodes of all trees are packed into one array, tree after tree. Rows are taken a
block at a time, and go down each tree in turn; see traversal.pyx. A block's sums of
values are a C-ordered matrix, with a row for each of its rows.
"""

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
    PackedNode, RowCursor, Traversal, float32_threshold, new_traversal,
)

from sklearn_c45._utils.threads import run_in_slices

cdef enum:
    # The size of a block, in rows or in values (inputs and outputs together).
    VALUES_FOR_ONE_TREE = 1 << 15  # the block stays in the second-level cache
    ROWS_FOR_MANY_TREES = 16384  # large, as every block reads every tree again
    MIN_BLOCK_ROWS = 256
    MAX_BLOCK_VALUES = 1 << 20
    MAX_DENSE_VALUES = 8  # with more classes, leaves' values are kept sparse
    FEW_TREES = 4  # with more trees, strided columns are copied
    ROWS_FOR_A_THREAD = 16384  # rows × trees; less work does not repay a thread

# A row is *decided* once the remaining trees cannot change its class. These shares of
# the trees' total weight say when to look for such rows: first when less than half
# remains, and then at intervals.
cdef double WEIGHT_AT_FIRST_CHECK = 0.5
cdef double WEIGHT_BETWEEN_CHECKS = 0.08
cdef double ROUNDING_SLACK = 1e-8  # added to the lead that decides a row

cdef struct WeightedTree:
    PyObject* tree
    double weight
    size_t first_node  # in Predictor.packed_nodes


cdef void drop_decided(
    Traversal traversal, const double* block, Py_ssize_t n_classes, double safe_lead
) noexcept nogil:
    """Keep active only the rows whose leading class may yet be overtaken.

    For a forest of 50 trees, `predict` is thus 1.3 times as fast as `predict_proba`.

    `block` holds the sums so far. A row is dropped if its highest sum exceeds its
    second highest by more than `safe_lead`.
    """
    cdef Py_ssize_t index, label, row, n_kept = 0
    cdef double first, second, probability
    for index in range(traversal.n_active):
        row, first, second = traversal.active[index], 0.0, 0.0
        for label in range(n_classes):
            probability = block[row * n_classes + label]
            second = larger(second, smaller(first, probability))
            first = larger(first, probability)
        # To avoid a jump, the row is always written, but counted only if it is kept.
        traversal.active[n_kept] = row
        n_kept += first - second <= safe_lead
    traversal.n_active = n_kept


cdef inline int32_t sole_class(Tree tree, Py_ssize_t index) noexcept nogil:
    """Return the class to which a node gives probability 1, or -1."""
    cdef Value value = value_of(tree, index)
    if value.n_entries == 1 and value.entries.weight == value.divisor:
        return value.entries.label
    return -1


cdef inline bint is_plain_binary(Tree tree, const Node* node) noexcept nogil:
    """Tell whether a test sends every category but one to its second branch."""
    # The two searches agree if the column has no categories that count as unknown.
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
    cdef readonly object used  # a mask of the features that are tested
    cdef vector[WeightedTree] members
    cdef vector[int32_t] features  # those tested, by slot
    cdef vector[PackedNode] packed_nodes
    cdef vector[int32_t] node_classes  # for a single tree
    cdef vector[double] dense  # leaf values × tree weight; see MAX_DENSE_VALUES
    cdef vector[int32_t] sole_classes  # if `dense` is empty: see `sole_class`
    cdef vector[uint8_t] pivots_rounded  # by slot: all are for single precision
    cdef Py_ssize_t n_features, n_values, block_rows
    cdef double tolerance
    cdef tuple float32_variant  # the latest result of _variant_for, after its key

    def __cinit__(self, trees, weights=None, bytes float32=None):
        """Pack the trees. Only `_variant_for` passes `float32`, a flag for each slot.
        """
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
            self.members.push_back(WeightedTree(<PyObject*>tree, weight, n_nodes))
            n_nodes += tree.nodes.size()
            for node in tree.nodes:
                if node.kind != LEAF and not used[node.feature]:
                    used[node.feature] = True
                    slots[node.feature] = self.features.size()
                    self.features.push_back(node.feature)
        self.pivots_rounded.resize(self.features.size(), True)
        self.packed_nodes.reserve(n_nodes)
        cdef const char* float32_input = NULL
        if float32 is not None:
            float32_input = float32
        cdef WeightedTree member
        with nogil:
            if self.n_values <= MAX_DENSE_VALUES:
                self.dense.resize(n_nodes * self.n_values)
            for member in self.members:
                self._lay_out(<Tree>member.tree, member.weight, slots, float32_input)
        cdef Py_ssize_t width = self.n_values + self.features.size()
        # Adding 1 gives a block at least one row, however wide the rows are.
        self.block_rows = min(ROWS_FOR_MANY_TREES, 1 + MAX_BLOCK_VALUES // width)
        if len(self.trees) == 1:
            self.block_rows = min(
                self.block_rows, max(MIN_BLOCK_ROWS, VALUES_FOR_ONE_TREE // width)
            )

    cdef int _lay_out(
        self, Tree tree, double weight, const vector[int32_t]& slots,
        const char* float32_input,
    ) except -1 nogil:
        """Append a tree's packed nodes and values.

        `float32_input`, unless NULL, marks the slots that come in single precision.

        `weight` is the tree's weight, and `slots` gives the slot of each tested column.
        """
        cdef Node node
        cdef PackedNode packed
        cdef size_t index
        for index in range(tree.nodes.size()):
            node = tree.nodes[index]
            # Start as a leaf: no pivot, slot 0, not by category, and no first child.
            packed = PackedNode(NAN, 0, False, 0)
            if node.kind != LEAF:
                packed.slot, packed.first_child = slots[node.feature], node.first_child
            elif not self.dense.empty():
                add_value(
                    tree, index, weight,
                    &self.dense[self.packed_nodes.size() * self.n_values],
                )
            if is_plain_binary(tree, &node):
                packed.pivot = tree.categories[node.first_category].category
                packed.by_category = True
            elif node.kind == THRESHOLD:
                packed.pivot = node.threshold
                if node.float32 or (float32_input and float32_input[packed.slot]):
                    packed.pivot = float32_threshold(node.threshold)
                else:  # A float32 column then needs a copy: see _variant_for.
                    self.pivots_rounded[packed.slot] = False
            self.packed_nodes.push_back(packed)
            if self.dense.empty():
                self.sole_classes.push_back(sole_class(tree, index))
            if self.members.size() == 1:
                self.node_classes.push_back(class_at(tree, index))
        return 0

    def __reduce__(self):
        return Predictor, (self.trees, self.weights)

    cdef Predictor _variant_for(self, Table table):
        """Return a predictor whose pivots are rounded for the table's float32 columns.

        That is this one if its pivots already are, or else a cached copy.
        """
        if <Py_ssize_t>table.columns.size() != self.n_features:
            raise ValueError(
                f"Expected {self.n_features} columns, got {table.columns.size()}."
            )
        cdef vector[char] float32_input = vector[char](self.features.size())
        cdef bint suited = True
        cdef size_t slot
        for slot in range(self.features.size()):
            if table.columns[self.features[slot]].storage == UNREAD:
                raise ValueError(f"Column {self.features[slot]} was not read.")
            float32_input[slot] = table.columns[self.features[slot]].float32
            suited &= self.pivots_rounded[slot] or not float32_input[slot]
        if suited:
            return self
        cdef bytes key = float32_input.data()[:float32_input.size()]
        cached = self.float32_variant
        if cached is None or cached[0] != key:
            cached = key, Predictor(self.trees, self.weights, key)
            self.float32_variant = cached
        return cached[1]

    cdef object _run(self, fill, Table table, result, Py_ssize_t n_threads):
        """Have a function fill the result, a slice of the rows on each thread.

        `fill(predictor, table, result, start, stop)` is one of the `_fill_` functions.
        """
        cdef Predictor predictor = self._variant_for(table)
        n_threads = min(
            n_threads, table.n_rows * len(self.trees) // ROWS_FOR_A_THREAD
        )
        if n_threads <= 1:
            fill(predictor, table, result, 0, table.n_rows)
        else:
            run_in_slices(
                lambda start, stop: fill(predictor, table, result, start, stop),
                table.n_rows, self.block_rows, n_threads,
            )
        return result

    def predict_proba(self, Table table not None, Py_ssize_t n_threads=1):
        """Return the probability of each class for each row."""
        result = np.zeros((table.n_rows, self.n_values))
        # 1.0 is the ceiling, because a sum of shares can round to just above 1.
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
        """Return new scratch space for one thread to send this table's rows down."""
        return new_traversal(table, &self.features, self.members.size() > FEW_TREES)

    cdef inline int _start(
        self, Traversal traversal, const WeightedTree* member
    ) except -1 nogil:
        """Call `Traversal.start` for one of the trees."""
        return traversal.start(<Tree>member.tree, &self.packed_nodes[member.first_node])

    cdef inline Py_ssize_t _advance(
        self, Traversal traversal, const WeightedTree* member
    ) except -1 nogil:
        """Call `Traversal.advance` for one tree, and return the number of arrivals."""
        return traversal.advance(
            <Tree>member.tree, &self.packed_nodes[member.first_node]
        )

    cdef inline void _add(
        self, const WeightedTree* member, const RowCursor* arrival, double* block
    ) noexcept nogil:
        """Add the value of the leaf at which a row arrived to the row's sums."""
        cdef double* probabilities = block + arrival.row * self.n_values
        cdef const double* leaf
        cdef Py_ssize_t label
        if self.dense.empty():
            label = self.sole_classes[member.first_node + arrival.node]
            if label >= 0:  # The leaf gives probability 1 to this class.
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

    cdef int _add_trees(
        self, Traversal traversal, double* block, bint exact
    ) except -1 nogil:
        """Add each tree's weighted values to a block's sums.

        Unless `exact`, a row skips the remaining trees once its class is certain. That
        requires values that are probabilities, and tree weights that sum to 1.
        """
        cdef WeightedTree member
        cdef Py_ssize_t index
        cdef double remaining = 1.0, next_check = WEIGHT_AT_FIRST_CHECK
        cdef double slack = self.tolerance + ROUNDING_SLACK
        for member in self.members:
            if remaining < next_check and not exact:
                drop_decided(traversal, block, self.n_values, remaining + slack)
                next_check = remaining - WEIGHT_BETWEEN_CHECKS
            remaining -= member.weight
            self._start(traversal, &member)
            while traversal.n_waiting:
                for index in range(self._advance(traversal, &member)):
                    self._add(&member, &traversal.arrivals[index], block)
        return 0

    cdef int _classify_by_one_tree(
        self, Traversal traversal, double* block, Py_ssize_t* classes
    ) except -1 nogil:
        """Write to `classes` the class of each row that reaches a single leaf.

        For a row that is shared among leaves, add its probabilities to `block` instead,
        and leave its entry of `classes` as it is.
        """
        cdef const RowCursor* arrival
        cdef Py_ssize_t index
        self._start(traversal, &self.members[0])
        while traversal.n_waiting:
            for index in range(self._advance(traversal, &self.members[0])):
                arrival = &traversal.arrivals[index]
                if arrival.weight == 1:
                    classes[arrival.row] = self.node_classes[arrival.node]
                else:
                    self._add(&self.members[0], arrival, block)
        return 0


def _fill_values(
    double ceiling, Predictor predictor, Table table, double[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the values of each row in a range, but none above `ceiling`."""
    cdef Traversal traversal = predictor._traversal_of(table)
    cdef double* block
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            traversal.load(start, min(predictor.block_rows, stop - start))
            block = &result[start, 0]
            predictor._add_trees(traversal, block, True)  # exact: skip no trees
            for index in range(traversal.n_rows * predictor.n_values):
                block[index] = smaller(block[index], ceiling)
            start += predictor.block_rows


def _fill_classes(
    Predictor predictor, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the class of each row in a range."""
    cdef Traversal traversal = predictor._traversal_of(table)
    cdef vector[double] block
    cdef double* probabilities
    cdef Py_ssize_t row
    with nogil:
        block.resize(min(predictor.block_rows, stop - start) * predictor.n_values)
        while start < stop:
            traversal.load(start, min(predictor.block_rows, stop - start))
            for row in range(traversal.n_rows):
                result[start + row] = -1  # The row has no class yet.
            if predictor.members.size() == 1:
                predictor._classify_by_one_tree(traversal, block.data(), &result[start])
            else:
                # `exact` is False: only the class is wanted, so trees may be skipped.
                predictor._add_trees(traversal, block.data(), False)
            for row in range(traversal.n_rows):
                if result[start + row] < 0:  # It has only probabilities so far.
                    probabilities = &block[row * predictor.n_values]
                    result[start + row] = choose_class(
                        probabilities, predictor.n_values, predictor.tolerance
                    )
                    # Clear the sums for the next block.
                    memset(probabilities, 0, predictor.n_values * sizeof(double))
            start += predictor.block_rows


def _fill_sole_leaves(
    Predictor predictor, Table table, Py_ssize_t[::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the leaf of each row in a range that is not shared among several."""
    cdef Traversal traversal = predictor._traversal_of(table)
    cdef const WeightedTree* member = &predictor.members[0]
    cdef RowCursor arrival
    cdef Py_ssize_t index
    with nogil:
        while start < stop:
            traversal.load(start, min(predictor.block_rows, stop - start))
            predictor._start(traversal, member)
            while traversal.n_waiting:
                for index in range(predictor._advance(traversal, member)):
                    arrival = traversal.arrivals[index]
                    if arrival.weight == 1:
                        result[start + arrival.row] = arrival.node
            start += predictor.block_rows


def _fill_leaves(
    Predictor predictor, Table table, Py_ssize_t[:, ::1] result,
    Py_ssize_t start, Py_ssize_t stop,
):
    """Write the leaf of each tree that gets most of each row in a range."""
    cdef Traversal traversal = predictor._traversal_of(table)
    cdef vector[double] heaviest
    cdef RowCursor arrival
    cdef Py_ssize_t* leaf
    cdef Py_ssize_t index
    cdef const WeightedTree* member
    cdef size_t position
    with nogil:
        while start < stop:
            traversal.load(start, min(predictor.block_rows, stop - start))
            for position in range(predictor.members.size()):
                member = &predictor.members[position]
                # Each row's largest share so far. Any arrival beats -1.
                heaviest.assign(traversal.n_rows, -1.0)
                predictor._start(traversal, member)
                while traversal.n_waiting:
                    for index in range(predictor._advance(traversal, member)):
                        arrival = traversal.arrivals[index]
                        leaf = &result[start + arrival.row, position]
                        if arrival.weight > heaviest[arrival.row] or (
                            arrival.weight == heaviest[arrival.row]
                            and arrival.node < leaf[0]
                        ):
                            heaviest[arrival.row] = arrival.weight
                            leaf[0] = arrival.node
            start += predictor.block_rows
