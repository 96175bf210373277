# What a node outputs: the probability of each class, or a number.
#
# A learner may set the values. If it does not, they are the shares of the node's class
# weights, after Laplace's smoothing. Prediction, SHAP and the exports read values only
# through this file.

from libc.stdint cimport int32_t

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.model.tree cimport ClassWeight, Node, Tree

# A sparse vector: `weight / divisor` at each entry's label. Every class that has weight
# at the root gets `shared` more, so that smoothing need not make it dense.
cdef struct Value:
    const ClassWeight* entries
    int32_t n_entries
    double divisor
    double shared


cdef inline Value value_of(Tree tree, Py_ssize_t index) noexcept nogil:
    """Return what a node outputs as a leaf."""
    if not tree.value_starts.empty():
        # Values that were set are used as they are: divisor 1, and nothing shared.
        return Value(
            tree.values.data() + tree.value_starts[index],
            tree.value_starts[index + 1] - tree.value_starts[index], 1.0, 0.0,
        )
    cdef const Node* node = &tree.nodes[index]
    cdef const ClassWeight* classes = &tree.class_weights[node.first_class_weight]
    # Smoothing adds its weight once for each class of the root, which is node 0.
    cdef double total = tree.smoothing * tree.nodes[0].n_class_weights
    cdef int32_t position
    for position in range(node.n_class_weights):
        total += classes[position].weight
    return Value(classes, node.n_class_weights, total, tree.smoothing / total)


cdef inline void add_value(
    Tree tree, Py_ssize_t index, double factor, double* sums
) noexcept nogil:
    """Add `factor` times the value of node `index` to `sums`, which is by label."""
    cdef Value value = value_of(tree, index)
    cdef int32_t position
    for position in range(value.n_entries):
        sums[value.entries[position].label] += factor * (
            value.entries[position].weight / value.divisor
        )
    if value.shared > 0:
        # The root's classes come first in `class_weights`.
        for position in range(tree.nodes[0].n_class_weights):
            sums[tree.class_weights[position].label] += factor * value.shared


cdef inline Py_ssize_t choose_class(
    const double* probabilities, Py_ssize_t count, double tolerance, Py_ssize_t step=1
) noexcept nogil:
    """Return the position of the predicted class: the first of the most probable.

    Every prediction of a class is decided here. The probabilities lie `step` apart.
    """
    cdef double highest = probabilities[0]
    cdef Py_ssize_t position
    for position in range(1, count):
        highest = larger(highest, probabilities[position * step])
    position = 0
    while probabilities[position * step] < highest - tolerance:
        position += 1
    return position


cdef inline int32_t class_at(Tree tree, Py_ssize_t index) noexcept nogil:
    """Return the class of a row that reaches this node alone."""
    cdef Value value = value_of(tree, index)
    cdef double tolerance = tree.tolerance * value.divisor
    # The weights are read in place, stepping over whole ClassWeight records. They are
    # not divided by the divisor, so the tolerance was multiplied by it instead.
    cdef const ClassWeight* best = value.entries + choose_class(
        &value.entries.weight, value.n_entries, tolerance,
        sizeof(ClassWeight) // sizeof(double),
    )
    # Under heavy smoothing, the classes that the node lacks tie with its own. The
    # root's first class then wins the tie.
    if value.shared > 0 and best.weight <= tolerance:
        return tree.class_weights[0].label
    return best.label
