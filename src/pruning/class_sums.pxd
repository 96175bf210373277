# Adds up weights by class, in time that does not depend on the classes never met.

from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.model.tree cimport Node, Tree

cdef struct Tallier:
    vector[double] weights  # by label
    vector[uint8_t] met  # by label
    vector[int32_t] labels  # those met, with room for all and one more
    int32_t n_met


cdef inline int prepare(Tallier* tallier, int32_t n_classes) except -1 nogil:
    tallier.weights.resize(n_classes)
    tallier.met.resize(n_classes)
    tallier.labels.resize(n_classes + 1)
    tallier.n_met = 0
    return 0


cdef inline void add(Tallier* tallier, int32_t label, double weight) noexcept nogil:
    tallier.labels[tallier.n_met] = label
    tallier.n_met += not tallier.met[label]
    tallier.met[label] = True
    tallier.weights[label] += weight


cdef inline void add_node(Tallier* tallier, Tree tree, const Node* node) noexcept nogil:
    cdef Py_ssize_t index
    if node.weight > 0:
        for index in range(node.first_class_weight, node.first_class_weight + node.n_class_weights):
            add(tallier, tree.class_weights[index].label, tree.class_weights[index].weight)


cdef inline double take(Tallier* tallier, int32_t label) noexcept nogil:
    """Return and forget the weight of a class. Set `n_met` to 0 after the last."""
    cdef double weight = tallier.weights[label]
    tallier.weights[label] = 0.0
    tallier.met[label] = False
    return weight
