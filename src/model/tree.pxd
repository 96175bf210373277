from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport binary_search
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.data.table cimport Table

cpdef enum TestKind:
    LEAF
    THRESHOLD  # value <= threshold, then value > threshold
    MULTIWAY  # a branch for each listed category; all others share one empty leaf
    GROUPED  # a branch for each group of categories, then the remainder
    BINARY  # one category, then the rest
    KNOWN  # known, then missing

cdef enum:
    ALL_BRANCHES = -1  # in place of a branch: the case is shared among all branches

cdef struct Node:
    double threshold
    double weight  # 0 at an empty leaf
    int64_t first_class_weight
    int64_t first_category
    int32_t n_class_weights
    int32_t n_categories
    int32_t first_child
    int32_t n_children
    int32_t feature
    int32_t label
    uint8_t kind
    uint8_t has_other
    uint8_t has_missing
    uint8_t float32
    int32_t n_placed  # its rows in the order that growing returns

# The weight of one class at a node. An empty leaf holds those of its parent.
cdef struct ClassWeight:
    double weight
    int32_t label

cdef struct CategoryBranch:
    int32_t category
    int32_t branch


cdef class Tree:
    cdef vector[Node] nodes
    cdef vector[ClassWeight] class_weights  # each node's in order of label
    cdef vector[CategoryBranch] categories  # each node's in order of category
    cdef vector[int64_t] absent_keys  # ascending
    cdef readonly int32_t n_features
    cdef readonly int32_t n_classes
    cdef readonly double tolerance
    cdef readonly double smoothing
    cdef dict cache

    cdef Tree blank(self)
    cdef Tree ordered(self, const uint8_t* cut, int32_t root=*)
    cdef int graft(self, int32_t index, Tree part) except -1
    cdef int check_table(self, Table table) except -1


cdef inline int64_t absent_key(int32_t feature, int32_t category) noexcept nogil:
    return (<int64_t>feature << 32) + category


cdef inline void make_leaf(Node* node) noexcept nogil:
    node.kind = LEAF
    node.feature = -1
    node.first_child = node.n_children = node.n_categories = 0
    node.has_other = node.has_missing = node.float32 = False


cdef inline int32_t other_branch(const Node* node) noexcept nogil:
    return node.n_children - 1 - node.has_missing


cdef inline int32_t branch_of(
    Tree tree, const Node* node, double value, bint float32
) noexcept nogil:
    """Return the branch that a value takes at a test, or SPREAD."""
    cdef const CategoryBranch* route
    cdef int32_t count, half
    if value == value:
        if node.kind == THRESHOLD:
            if float32 or node.float32:
                return <float>value > <float>node.threshold
            return value > node.threshold
        if node.kind == KNOWN:
            return 0
        route = &tree.categories[node.first_category]
        count = node.n_categories
        while count > 1:
            half = count >> 1
            route += half * (route[half].category <= value)
            count -= half
        if route.category == value:
            return route.branch
        if node.has_other and not binary_search(
            tree.absent_keys.begin(), tree.absent_keys.end(),
            absent_key(node.feature, <int32_t>value),
        ):
            return other_branch(node)
    return node.n_children - 1 if node.has_missing else ALL_BRANCHES


cdef inline int32_t heaviest_class(
    const ClassWeight* class_weights, Py_ssize_t n_class_weights, double tolerance
) noexcept nogil:
    """Return the earliest of the classes with most weight."""
    cdef double most = 0.0
    cdef Py_ssize_t index
    for index in range(n_class_weights):
        most = larger(most, class_weights[index].weight)
    index = 0
    while index < n_class_weights - 1 and not at_least(
        class_weights[index].weight, most, tolerance
    ):
        index += 1
    return class_weights[index].label


cdef inline double errors_of(Tree tree, const Node* node) noexcept nogil:
    """Return the weight of a node's training cases that are not of its class."""
    cdef double errors = 0.0
    cdef int64_t index
    if node.weight > 0:
        for index in range(node.first_class_weight, node.first_class_weight + node.n_class_weights):
            errors += tree.class_weights[index].weight * (
                tree.class_weights[index].label != node.label
            )
    return errors


cdef inline double smoothed_total(Tree tree, const Node* node) noexcept nogil:
    """Return the divisor that turns a node's smoothed tallies into probabilities.

    The smoothing goes to the classes that have weight at the root.
    """
    cdef double total = tree.smoothing * tree.nodes[0].n_class_weights
    cdef int64_t index
    for index in range(node.first_class_weight, node.first_class_weight + node.n_class_weights):
        total += tree.class_weights[index].weight
    return total


cdef inline void add_probabilities(
    Tree tree, const Node* node, double factor, double* probabilities
) noexcept nogil:
    """Add a multiple of the class probabilities that a node gives as a leaf."""
    cdef double total = smoothed_total(tree, node)
    cdef const ClassWeight* class_weights = &tree.class_weights[node.first_class_weight]
    cdef int32_t index
    for index in range(node.n_class_weights):
        probabilities[class_weights[index].label] += factor * (class_weights[index].weight / total)
    if tree.smoothing > 0:
        class_weights = &tree.class_weights[tree.nodes[0].first_class_weight]
        for index in range(tree.nodes[0].n_class_weights):
            probabilities[class_weights[index].label] += factor * (tree.smoothing / total)
