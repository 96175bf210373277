# The layout of a tree, and how a value finds its branch.
#
# A node refers to three ranges, each by its start and length: its children in
# `Tree.nodes`, its classes in `Tree.class_weights`, and the categories that its test
# lists in `Tree.categories`.

from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport binary_search
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.data.table cimport Table, category_key

cpdef enum TestKind:
    LEAF
    THRESHOLD  # value <= threshold, then value > threshold
    MULTIWAY  # a branch for each listed category; all others share one empty leaf
    GROUPED  # a branch for each group of categories, then the remainder
    BINARY  # one category, then the rest
    KNOWN  # known, then missing

cpdef enum:
    ALL_BRANCHES = -1  # in place of a branch: the case is shared among all branches

cdef struct Node:
    double threshold
    double weight  # 0 at an empty leaf
    int64_t first_class_weight  # in Tree.class_weights
    int64_t first_category  # in Tree.categories
    int32_t n_class_weights
    int32_t n_categories
    int32_t first_child
    int32_t n_children
    int32_t feature
    int32_t label  # the class that growing and pruning count its errors against
    int32_t default_branch  # that an unknown value takes, unless `has_missing`
    uint8_t kind
    uint8_t has_other  # a branch for the categories that are not listed
    uint8_t has_missing  # a last branch, for unknown values alone
    uint8_t float32  # the threshold is compared in single precision

# The weight of one class at a node. An empty leaf holds those of its parent.
cdef struct ClassWeight:
    double weight
    int32_t label

cdef struct CategoryBranch:
    int32_t category
    int32_t branch


cdef class Tree:
    # The structure:
    cdef vector[Node] nodes
    cdef vector[CategoryBranch] categories  # each node's in order of category
    cdef vector[int64_t] absent_keys  # categories that count as unknown, ascending
    cdef readonly int32_t n_features
    # What the training cases were:
    cdef vector[ClassWeight] class_weights  # each node's in order of label
    # What the nodes output. Read these only through values.pxd.
    cdef readonly int32_t n_values
    cdef vector[ClassWeight] values
    cdef vector[int64_t] value_starts  # by node, and one more; empty if none are set
    cdef readonly double smoothing

    cdef readonly double tolerance
    cdef dict cache

    cdef Tree blank(self)
    cdef Tree ordered(self, const uint8_t* cut, int32_t root=*)
    cdef int graft(self, int32_t index, Tree part) except -1
    cdef int check_table(self, Table table) except -1


cdef inline void make_leaf(Node* node) noexcept nogil:
    """Remove a node's test, keeping its weight, class weights and label."""
    node.kind = LEAF
    node.feature = -1
    node.default_branch = ALL_BRANCHES
    node.first_child = node.n_children = node.n_categories = 0
    node.has_other = node.has_missing = node.float32 = False


cdef inline int32_t other_branch(const Node* node) noexcept nogil:
    """Return the branch for unlisted categories. The node must have one."""
    # It is the last branch, or the one before the branch for missing values.
    return node.n_children - 1 - node.has_missing


cdef inline int32_t branch_of(
    Tree tree, const Node* node, double value, bint float32
) noexcept nogil:
    """Return the branch that a value takes at a test, or ALL_BRANCHES.

    `float32` says that the value's column is compared in single precision. A category
    counts as unknown if it is unlisted and either the test has no other branch or the
    category is in `absent_keys`.
    """
    cdef const CategoryBranch* listed
    cdef int32_t count, half
    if value == value:  # not NaN
        if node.kind == THRESHOLD:
            # The comparison's result is the branch: 0 if false, and 1 if true.
            if float32 or node.float32:
                return <float>value > <float>node.threshold
            return value > node.threshold
        if node.kind == KNOWN:
            return 0
        listed = &tree.categories[node.first_category]
        count = node.n_categories
        # A binary search for the last listed category that is at most the value.
        # Multiplying by the comparison, 0 or 1, avoids a jump.
        while count > 1:
            half = count >> 1
            listed += half * (listed[half].category <= value)
            count -= half
        if listed.category == value:
            return listed.branch
        if node.has_other and not binary_search(
            tree.absent_keys.begin(), tree.absent_keys.end(),
            category_key(node.feature, <int32_t>value),
        ):
            return other_branch(node)
    return node.n_children - 1 if node.has_missing else node.default_branch


cdef inline int match_nodes(
    Tree part, Tree whole, int32_t root, vector[int32_t]& matches
) except -1 nogil:
    """Set `matches[i]` to the position in `whole` of node i of `part`.

    `part` must be the subtree of `whole` at `root`, perhaps with tests cut to leaves.
    It must be in breadth-first order, so that children are appended at their own
    positions.
    """
    cdef size_t index
    cdef int32_t branch
    matches.assign(1, root)
    for index in range(part.nodes.size()):
        for branch in range(part.nodes[index].n_children):
            matches.push_back(whole.nodes[matches[index]].first_child + branch)
    return 0


cdef inline int32_t heaviest_class(
    const ClassWeight* classes, Py_ssize_t n_classes, double tolerance
) noexcept nogil:
    """Return C4.5's label for a node: the earliest of the classes with most weight."""
    cdef double most = 0.0
    cdef Py_ssize_t index
    for index in range(n_classes):
        most = larger(most, classes[index].weight)
    index = 0
    while index < n_classes - 1 and not at_least(
        classes[index].weight, most, tolerance
    ):
        index += 1
    return classes[index].label


cdef inline double errors_of(Tree tree, const Node* node) noexcept nogil:
    """Return the weight of a node's training cases that are not of its label."""
    cdef const ClassWeight* classes = tree.class_weights.data()
    cdef double errors = 0.0
    cdef int32_t index
    classes += node.first_class_weight
    # An empty leaf holds its parent's class weights, but has no errors.
    if node.weight > 0:
        for index in range(node.n_class_weights):
            errors += classes[index].weight * (classes[index].label != node.label)
    return errors
