"""The fitted tree: its structure, its training cases' classes, and its nodes' values.

Nodes are in breadth-first order, so a parent comes before its children and siblings
are neighbours. Class weights, values and the categories of tests are stored sparsely,
so a node costs nothing for the classes and categories that it never saw.
"""

cimport cython
from libc.math cimport NAN
from libc.string cimport memcpy

import numpy as np

from sklearn_c45._kernels.data.table cimport UNREAD
from sklearn_c45._kernels.model.values cimport add_value, class_at

from sklearn_c45._kernels.model.tree_state import (
    CATEGORY_BRANCH, CLASS_WEIGHT, NODE, Records, pack_state, unpack_state,
)

assert (NODE.itemsize, CLASS_WEIGHT.itemsize) == (sizeof(Node), sizeof(ClassWeight))

ctypedef fused Record:
    Node
    ClassWeight
    CategoryBranch
    int64_t


cdef object to_array(vector[Record]& records, dtype):
    """Return a read-only copy of a vector, as an array of this dtype."""
    return np.frombuffer(
        (<char*>records.data())[:records.size() * sizeof(Record)], dtype
    )


cdef int from_array(vector[Record]& records, array) except -1:
    """Replace a vector's records by those of an array with the same layout."""
    cdef bytes content = array.tobytes()
    records.resize(len(array))
    if content:
        memcpy(records.data(), <char*>content, len(content))
    return 0


def tree_from_state(state):
    """Return the tree that ``Tree.state`` describes, after checking all of it."""
    records = unpack_state(state, TestKind)
    cdef Tree tree = Tree.__new__(Tree)
    from_array[Node](tree.nodes, records.nodes)
    from_array[CategoryBranch](tree.categories, records.categories)
    from_array[int64_t](tree.absent_keys, records.absent_keys)
    from_array[ClassWeight](tree.class_weights, records.class_weights)
    from_array[ClassWeight](tree.values, records.values)
    from_array[int64_t](tree.value_starts, records.value_starts)
    tree.n_features, tree.n_values = state["n_features"], state["n_values"]
    tree.tolerance, tree.smoothing = state["tolerance"], state["smoothing"]
    return tree


cdef int copy_values(Tree tree, Tree source, vector[int32_t]& nodes) except -1 nogil:
    """Give a tree the values that are set at these nodes of another."""
    cdef ClassWeight* values = source.values.data()
    cdef int32_t node
    tree.value_starts.assign(1, 0)
    for node in nodes:
        tree.values.insert(
            tree.values.end(),
            values + source.value_starts[node], values + source.value_starts[node + 1],
        )
        tree.value_starts.push_back(tree.values.size())
    return 0


@cython.final
cdef class Tree:
    """A fitted tree, as read-only arrays with an entry for each node.

    Node 0 is the root. The children of a test are its listed branches, then the branch
    for all other categories if ``has_other``, then the branch for missing values if
    ``has_missing``. Without that, an unknown value takes ``default_branch``, or all the
    branches if it is -1.

    Attributes
    ----------
    node_count : int
        The number of nodes, empty leaves included.
    n_leaves : int
        The number of leaves that have training cases.
    max_depth : int
        The number of tests on the longest path.
    kind : ndarray of shape (node_count,)
        The ``TestKind`` of each node.
    feature : ndarray of shape (node_count,)
        The column tested, or -1 at a leaf.
    threshold : ndarray of shape (node_count,)
        A number, the position of a level, or a time in microseconds (since 1970 for
        dates). NaN at leaves and other tests.
    value : ndarray of shape (node_count, n_values)
        Each class's share of a node's weight, unless the learner set other values. An
        empty leaf has its parent's.
    weighted_n_node_samples : ndarray of shape (node_count,)
        The weight of the training cases, which is 0 at an empty leaf.
    label : ndarray of shape (node_count,)
        The position of each node's class in ``classes_``.
    predicted_class : ndarray of shape (node_count,)
        That of the class predicted there, which on a tie may differ from ``label``.
    errors : ndarray of shape (node_count,)
        The weight of the training cases of other classes.
    first_child, n_children, parent, depth : ndarray of shape (node_count,)
        The shape of the tree. The root's parent is -1.
    """

    def __cinit__(self):
        self.cache = {}

    def __init__(self):
        raise TypeError("A Tree is made by fitting an estimator.")

    def __reduce__(self):
        return tree_from_state, (self.state(),)

    def state(self):
        """Return the numbers and arrays that define the tree."""
        records = Records(
            self._nodes(),
            self._categories(),
            self._absent(),
            self._class_weights(),
            to_array[ClassWeight](self.values, CLASS_WEIGHT),
            to_array[int64_t](self.value_starts, np.int64),
        )
        return pack_state(self, records)

    cdef Tree blank(self):
        """Return a tree for the same problem, with no nodes yet."""
        cdef Tree tree = Tree.__new__(Tree)
        tree.n_features, tree.n_values = self.n_features, self.n_values
        tree.tolerance, tree.smoothing = self.tolerance, self.smoothing
        tree.absent_keys = self.absent_keys
        return tree

    cdef Tree ordered(self, const uint8_t* cut, int32_t root=0):
        """Return a copy of the subtree at `root`, in breadth-first order.

        `cut` has a flag for each node, and flagged nodes become leaves. If it is NULL,
        nothing is cut.
        """
        cdef Tree tree = self.blank()
        cdef vector[int32_t] sources  # each new node's position in this tree
        cdef size_t done = 0
        cdef int32_t child
        cdef Node node
        cdef ClassWeight* class_weights
        cdef CategoryBranch* categories
        with nogil:
            if root == 0:
                tree.nodes.reserve(self.nodes.size())
                tree.class_weights.reserve(self.class_weights.size())
            sources.push_back(root)
            while done < sources.size():
                node = self.nodes[sources[done]]
                if cut != NULL and cut[sources[done]]:
                    make_leaf(&node)
                if node.kind != THRESHOLD:
                    node.threshold = NAN
                for child in range(node.n_children):
                    sources.push_back(node.first_child + child)
                class_weights = self.class_weights.data() + node.first_class_weight
                categories = self.categories.data() + node.first_category
                node.first_child = sources.size() - node.n_children
                node.first_class_weight = tree.class_weights.size()
                node.first_category = tree.categories.size()
                tree.class_weights.insert(
                    tree.class_weights.end(),
                    class_weights, class_weights + node.n_class_weights,
                )
                tree.categories.insert(
                    tree.categories.end(), categories, categories + node.n_categories
                )
                tree.nodes.push_back(node)
                done += 1
            # Give memory back if less than half of what was reserved is used.
            if 2 * tree.nodes.size() < tree.nodes.capacity():
                tree.nodes.shrink_to_fit()
                tree.class_weights.shrink_to_fit()
            if not self.value_starts.empty():
                copy_values(tree, self, sources)
        return tree

    cdef int graft(self, int32_t index, Tree part) except -1:
        """Put a tree's root in a node's place, and append its other nodes in order.

        Neither tree may have values set yet. The nodes are then out of breadth-first
        order, which `ordered` restores.
        """
        # The part's root is not appended, so its node 1 lands at the present end.
        cdef int32_t offset = self.nodes.size() - 1
        cdef size_t position
        cdef Node node
        for position in range(part.nodes.size()):
            node = part.nodes[position]
            node.first_child += offset
            node.first_class_weight += self.class_weights.size()
            node.first_category += self.categories.size()
            if position:
                self.nodes.push_back(node)
            else:
                self.nodes[index] = node
        self.class_weights.insert(
            self.class_weights.end(),
            part.class_weights.begin(), part.class_weights.end(),
        )
        self.categories.insert(
            self.categories.end(), part.categories.begin(), part.categories.end()
        )
        return 0

    cdef int check_table(self, Table table) except -1:
        """Refuse a table that lacks a column that the tree tests."""
        cdef Node node
        if table.columns.size() != <size_t>self.n_features:
            raise ValueError(
                f"Expected {self.n_features} columns, got {table.columns.size()}."
            )
        for node in self.nodes:
            if node.kind != LEAF and table.columns[node.feature].storage == UNREAD:
                raise ValueError(f"Column {node.feature} is tested but was not read.")
        return 0

    def cut(self, mask):
        """Return a copy in which the nodes marked in a boolean array are leaves."""
        cdef const uint8_t[::1] cut = np.ascontiguousarray(mask, bool).view(np.uint8)
        if <size_t>cut.shape[0] != self.nodes.size():
            raise ValueError("The mask must have an entry for each node.")
        return self.ordered(&cut[0])

    def smoothed(self, double smoothing):
        """Return a copy that adds this weight to each class when it predicts."""
        cdef Tree tree = self.ordered(NULL)
        tree.smoothing = smoothing
        return tree

    def with_values(self, values, Py_ssize_t n_values=0, Py_ssize_t first=0):
        """Return a copy whose nodes output the rows of the matrix `values`.

        Each output has length `n_values`, where 0 means the matrix's width. A row fills
        the places from `first` on, and the other places are 0. Smoothing is removed.
        """
        n_nodes, width = np.shape(values)
        n_values = n_values or width
        if n_nodes != self.node_count or not 0 <= first <= n_values - width < n_values:
            raise ValueError("The values do not fit the tree.")
        if n_values != self.n_values and not self.class_weights.empty():
            raise ValueError("A tree of classes needs a value for each of them.")
        entries = np.zeros((n_nodes, width), CLASS_WEIGHT)
        entries["weight"], entries["label"] = values, np.arange(first, first + width)
        cdef Tree tree = self.ordered(NULL)
        tree.n_values, tree.smoothing = n_values, 0.0
        from_array[ClassWeight](tree.values, entries.ravel())
        starts = np.arange(n_nodes + 1, dtype=np.int64) * width
        from_array[int64_t](tree.value_starts, starts)
        return tree

    def children(self, Py_ssize_t node):
        """Return the children of a node, in branch order."""
        record = self._nodes()[node]
        return record["first_child"] + np.arange(record["n_children"], dtype=np.intp)

    def listed(self, Py_ssize_t node):
        """Return the category codes that a test lists, and the branch of each."""
        record = self._nodes()[node]
        first, count = record["first_category"], record["n_categories"]
        categories = self._categories()[first:first + count]
        return categories["category"], categories["branch"]

    def classes_at(self, Py_ssize_t node):
        """Return the positions of the classes at a node, and the weight of each."""
        record = self._nodes()[node]
        count = record["n_class_weights"] if record["weight"] > 0 else 0
        class_weights = self._class_weights()[record["first_class_weight"]:][:count]
        return class_weights["label"], class_weights["weight"]

    def output(self, Py_ssize_t node):
        """Return what a node outputs as a leaf: its value, after any smoothing."""
        cdef double[::1] output = np.zeros(self.n_values)
        if not 0 <= node < <Py_ssize_t>self.nodes.size():
            raise IndexError(f"There is no node {node}.")
        add_value(self, node, 1.0, &output[0])
        return output.base

    def absent(self, int32_t feature):
        """Return the codes of a column's categories that count as unknown.

        They were not declared, and no row that this tree was grown on has them.
        """
        keys = self._absent()
        first, last = np.searchsorted(
            keys, [category_key(feature, 0), category_key(feature + 1, 0)]
        )
        return keys[first:last] - category_key(feature, 0)

    def _cached(self, name, make):
        """Return the read-only array of this name, calling `make` the first time."""
        if name not in self.cache:
            array = make()
            array.flags.writeable = False
            self.cache[name] = array
        return self.cache[name]

    def _nodes(self):
        return self._cached("nodes", lambda: to_array[Node](self.nodes, NODE))

    def _class_weights(self):
        return self._cached(
            "class_weights",
            lambda: to_array[ClassWeight](self.class_weights, CLASS_WEIGHT),
        )

    def _categories(self):
        return self._cached(
            "categories",
            lambda: to_array[CategoryBranch](self.categories, CATEGORY_BRANCH),
        )

    def _absent(self):
        return self._cached(
            "absent", lambda: to_array[int64_t](self.absent_keys, np.int64)
        )

    def _field(self, name):
        return self._cached(name, lambda: self._nodes()[name].copy())

    def _make_value(self):
        cdef Tree unsmoothed = self.smoothed(0.0) if self.smoothing else self
        cdef double[:, ::1] value = np.zeros((self.nodes.size(), self.n_values))
        cdef size_t node
        for node in range(self.nodes.size()):
            add_value(unsmoothed, node, 1.0, &value[node, 0])
        return value.base

    def _make_predicted_class(self):
        cdef int32_t[::1] classes = np.empty(self.nodes.size(), np.int32)
        cdef size_t node
        for node in range(self.nodes.size()):
            classes[node] = class_at(self, node)
        return classes.base

    def _make_errors(self):
        cdef double[::1] errors = np.empty(self.nodes.size())
        cdef size_t node
        for node in range(self.nodes.size()):
            errors[node] = errors_of(self, &self.nodes[node])
        return errors.base

    def _make_parent(self):
        nodes = np.arange(self.node_count, dtype=np.intp)
        # In breadth-first order, the root is followed by each node's children in turn.
        return np.append([-1], np.repeat(nodes, self.n_children))

    def _make_depth(self):
        cdef const Py_ssize_t[::1] parent = self.parent
        cdef Py_ssize_t[::1] depth = np.zeros(self.nodes.size(), np.intp)
        cdef size_t node
        for node in range(1, self.nodes.size()):
            depth[node] = depth[parent[node]] + 1
        return depth.base

    @property
    def node_count(self):
        return self.nodes.size()

    @property
    def n_leaves(self):
        cdef Py_ssize_t count = 0
        cdef Node node
        for node in self.nodes:
            count += node.kind == LEAF and node.weight > 0
        return count

    @property
    def max_depth(self):
        # In breadth-first order, no node is deeper than the last.
        return int(self.depth[self.nodes.size() - 1])

    @property
    def kind(self):
        return self._field("kind")

    @property
    def feature(self):
        return self._field("feature")

    @property
    def threshold(self):
        return self._field("threshold")

    @property
    def weighted_n_node_samples(self):
        return self._field("weight")

    @property
    def label(self):
        return self._field("label")

    @property
    def has_other(self):
        return self._field("has_other")

    @property
    def has_missing(self):
        return self._field("has_missing")

    @property
    def default_branch(self):
        return self._field("default_branch")

    @property
    def predicted_class(self):
        return self._cached("predicted_class", self._make_predicted_class)

    @property
    def first_child(self):
        return self._field("first_child")

    @property
    def n_children(self):
        return self._field("n_children")

    @property
    def value(self):
        return self._cached("value", self._make_value)

    @property
    def errors(self):
        return self._cached("errors", self._make_errors)

    @property
    def parent(self):
        return self._cached("parent", self._make_parent)

    @property
    def depth(self):
        return self._cached("depth", self._make_depth)
