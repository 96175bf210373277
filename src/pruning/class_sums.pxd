# Adds up weights by class, in time that depends only on the classes that occur.

from libc.stdint cimport int32_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from sklearn_c45._kernels.model.tree cimport ClassWeight, Node, Tree

cdef struct ClassSums:
    vector[double] weights  # by label
    vector[uint8_t] is_present  # by label
    vector[int32_t] labels  # those present, with room for all and one more
    int32_t n_present


cdef inline int init_sums(ClassSums* sums, int32_t n_classes) except -1 nogil:
    """Make empty sums for this many classes."""
    sums.weights.resize(n_classes)
    sums.is_present.resize(n_classes)
    sums.labels.resize(n_classes + 1)
    sums.n_present = 0
    return 0


cdef inline void add_weight(
    ClassSums* sums, int32_t label, double weight
) noexcept nogil:
    """Add weight to a class, and list the class if it is new."""
    # To avoid an `if`, the label is always written, but is counted only if it is new.
    # That is why `labels` has one spare place.
    sums.labels[sums.n_present] = label
    sums.n_present += not sums.is_present[label]
    sums.is_present[label] = True
    sums.weights[label] += weight


cdef inline void add_node(ClassSums* sums, Tree tree, const Node* node) noexcept nogil:
    """Add the class weights of a node's training cases."""
    cdef const ClassWeight* classes = tree.class_weights.data()
    cdef int32_t index
    classes += node.first_class_weight
    if node.weight > 0:
        for index in range(node.n_class_weights):
            add_weight(sums, classes[index].label, classes[index].weight)


cdef inline double pop_weight(ClassSums* sums, int32_t label) noexcept nogil:
    """Return and clear the weight of a class.

    The caller must set `n_present` to 0 once it has popped every class.
    """
    cdef double weight = sums.weights[label]
    sums.weights[label] = 0.0
    sums.is_present[label] = False
    return weight


cdef inline int move_to_node(ClassSums* sums, Tree tree, Node* node) except -1 nogil:
    """Make the sums a node's class weights and total weight, and clear them."""
    # An empty leaf may share its class weights with other nodes, so it needs new room.
    if node.weight == 0 or node.n_class_weights < sums.n_present:
        node.first_class_weight = tree.class_weights.size()
        tree.class_weights.resize(node.first_class_weight + sums.n_present)
    cdef ClassWeight* classes = &tree.class_weights[node.first_class_weight]
    cdef int32_t index, label
    node.n_class_weights, node.weight = sums.n_present, 0.0
    sort(sums.labels.begin(), sums.labels.begin() + sums.n_present)
    for index in range(sums.n_present):
        label = sums.labels[index]
        classes[index] = ClassWeight(pop_weight(sums, label), label)
        node.weight += classes[index].weight
    sums.n_present = 0
    return 0
