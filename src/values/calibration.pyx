"""Gives a boosted tree the probabilities of the rows as they were first weighted.

The tree was grown with extra weight on hard rows, so its leaves overstate a rare class.
Here they are counted again. A mean of several trees is less sure than it should be, so
each leaf's odds are then squared, and each class is scaled to get its total back.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.model.paths cimport PathNode, find_path
from sklearn_c45._kernels.model.tree cimport (
    LEAF, ClassWeight, Node, Tree, heaviest_class,
)
from sklearn_c45._kernels.model.values cimport Value, value_of

cdef enum:
    MAX_SCALINGS = 50

cdef double SCALING_TOLERANCE = 1e-4  # the relative error left in each class's total
cdef double MIN_WEIGHT = 1e-100  # of a class at a leaf; its square is still positive


cdef inline void add_weight(
    Tree tree, const Node* node, int32_t label, double weight
) noexcept nogil:
    """Add to a class's weight at a node, unless the node was grown without it."""
    cdef ClassWeight* entry = &tree.class_weights[node.first_class_weight]
    cdef int32_t half, count = node.n_class_weights
    # A binary search: a node's classes are in order of label. Multiplying by a
    # comparison, which is 1 or 0, takes the place of an `if`.
    while count > 1:
        half = count >> 1
        entry += half * (entry[half].label <= label)
        count -= half
    entry.weight += weight * (entry.label == label)


cdef int count_leaves(
    Tree tree, Table table, const Py_ssize_t[::1] leaves, const int32_t[::1] labels,
    const double[::1] weights,
) except -1 nogil:
    """Count the rows' weights by class at the leaves, and set those of tests to 0.

    `leaves` has each row's leaf, or -1 if the row is shared among several.
    """
    cdef vector[PathNode] path
    cdef PathNode reached
    cdef Py_ssize_t row
    cdef size_t index
    cdef int64_t work = 0
    for index in range(tree.class_weights.size()):
        tree.class_weights[index].weight = 0.0
    for row in range(table.n_rows):
        if leaves[row] >= 0:
            add_weight(tree, &tree.nodes[leaves[row]], labels[row], weights[row])
            continue
        find_path(tree, table, row, path)
        for reached in path:
            if tree.nodes[reached.node].kind == LEAF:
                add_weight(
                    tree, &tree.nodes[reached.node], labels[row],
                    weights[row] * reached.weight,
                )
        poll(&work, path.size())
    return 0


cdef void weigh_leaves(Tree tree) noexcept nogil:
    """Set each leaf's weight to the sum of its class weights.

    Each class weight is first raised to at least MIN_WEIGHT. Empty leaves stay empty.
    """
    cdef ClassWeight* classes
    cdef Node* node
    cdef size_t index
    cdef int32_t position
    for index in range(tree.nodes.size()):
        node = &tree.nodes[index]
        if node.kind == LEAF and node.weight > 0:
            classes = &tree.class_weights[node.first_class_weight]
            node.weight = 0.0
            for position in range(node.n_class_weights):
                classes[position].weight = larger(classes[position].weight, MIN_WEIGHT)
                node.weight += classes[position].weight


cdef int copy_values(Tree tree, Tree source) except -1 nogil:
    """Set a tree's values to those of another of the same shape.

    `tree` must have no values yet, and `source` no smoothing.
    """
    cdef ClassWeight entry
    cdef Value value
    cdef size_t index
    cdef int32_t position
    tree.value_starts.assign(1, 0)
    for index in range(tree.nodes.size()):
        value = value_of(source, index)
        for position in range(value.n_entries):
            entry = value.entries[position]
            entry.weight /= value.divisor
            tree.values.push_back(entry)
        tree.value_starts.push_back(tree.values.size())
    return 0


cdef void scale_leaf(
    Tree tree, const Node* leaf, const double* factors, double* totals
) noexcept nogil:
    """Multiply a leaf's class weights by `factors`, then rescale to its weight.

    The new class weights are added to `totals`. Both arrays are indexed by label.
    """
    cdef ClassWeight* classes = &tree.class_weights[leaf.first_class_weight]
    cdef double total = 0.0
    cdef int32_t index
    for index in range(leaf.n_class_weights):
        classes[index].weight *= factors[classes[index].label]
        total += classes[index].weight
    for index in range(leaf.n_class_weights):
        classes[index].weight *= leaf.weight / total
        totals[classes[index].label] += classes[index].weight


cdef int sharpen_leaves(Tree tree) except -1 nogil:
    """Square each leaf's class shares, and then restore each class's total weight.

    This is iterative proportional fitting: classes are scaled to their wanted totals
    and leaves to their own weights, in turn, until both fit or MAX_SCALINGS is reached.
    """
    cdef vector[double] wanted, totals, factors
    cdef vector[int32_t] mixed  # the leaves of several classes; no other can change
    cdef Node* node
    cdef ClassWeight* entry
    cdef int32_t index, position, label
    cdef double error
    wanted.resize(tree.n_values)
    factors.resize(tree.n_values, 1.0)
    for index in range(<int32_t>tree.nodes.size()):
        node = &tree.nodes[index]
        if node.kind != LEAF or node.weight == 0:
            continue
        if node.n_class_weights > 1:
            mixed.push_back(index)
            for position in range(node.n_class_weights):
                entry = &tree.class_weights[node.first_class_weight + position]
                wanted[entry.label] += entry.weight
                entry.weight = larger((entry.weight / node.weight) ** 2, MIN_WEIGHT)

    for _ in range(MAX_SCALINGS):
        totals.assign(tree.n_values, 0.0)
        for index in mixed:
            scale_leaf(tree, &tree.nodes[index], factors.data(), totals.data())
        error = 0.0
        for label in range(tree.n_values):
            if totals[label] > 0:
                factors[label] = wanted[label] / totals[label]
                error = larger(error, fabs(factors[label] - 1))
        if error < SCALING_TOLERANCE:
            break
    return 0


cdef void sum_upwards(Tree tree) noexcept nogil:
    """Give each test the weights of its leaves, and each empty leaf its parent's.

    The tests' class weights must be 0 on entry, as `count_leaves` leaves them. Labels
    are chosen anew.
    """
    cdef Node* node
    cdef Node* child
    cdef ClassWeight entry
    cdef int32_t index, branch, position
    # Children come after their parent, so going backwards visits them first.
    for index in reversed(range(<int32_t>tree.nodes.size())):
        node = &tree.nodes[index]
        if node.kind != LEAF:
            node.weight = 0.0
        for branch in range(node.n_children):
            child = &tree.nodes[node.first_child + branch]
            node.weight += child.weight
            if child.weight > 0:
                for position in range(child.n_class_weights):
                    entry = tree.class_weights[child.first_class_weight + position]
                    add_weight(tree, node, entry.label, entry.weight)
        node.label = heaviest_class(
            &tree.class_weights[node.first_class_weight], node.n_class_weights,
            tree.tolerance,
        )
        for branch in range(node.n_children):
            child = &tree.nodes[node.first_child + branch]
            if child.weight == 0:
                child.first_class_weight = node.first_class_weight
                child.n_class_weights = node.n_class_weights
                child.label = node.label


def calibrated(
    Tree tree not None,
    Table table not None,
    const Py_ssize_t[::1] leaves not None,
    const int32_t[::1] labels not None,
    const double[::1] weights not None,
):
    """Return a copy of a tree, whose mean probabilities are the rows' class shares.

    ``leaves`` has the leaf of each row, or -1 if it is shared among several.

    ``labels`` and ``weights`` are also by row. The weights are those from before
    boosting.
    """
    tree.check_table(table)
    if not table.n_rows == len(leaves) == len(labels) == len(weights):
        raise ValueError("There must be one leaf, label and weight for each row.")
    # `ordered(NULL)` makes a copy with nothing cut.
    cdef Tree counted = tree.ordered(NULL)
    with nogil:
        count_leaves(counted, table, leaves, labels, weights)
        weigh_leaves(counted)
    cdef Tree sharpened = counted.ordered(NULL)
    with nogil:
        sharpen_leaves(sharpened)
        sum_upwards(sharpened)
        sum_upwards(counted)
    # Smoothing is added to class weights, so then those must be the sharpened ones.
    if tree.smoothing > 0:
        return sharpened.ordered(NULL)
    copy_values(counted, sharpened)
    return counted.ordered(NULL)
