"""Sends cases through the tests of a tree that is being pruned.

The *items* that are sorted by branch are either rows or rerouted cases. Raising a
subtree can bring a multiway test categories that it never saw. Each then gets a leaf of
its own, and those that are still empty at the end are removed.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy
from libcpp.algorithm cimport sort, unique

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.dataset cimport BINS, MAX_CODES, Feature
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, MULTIWAY, THRESHOLD, CategoryBranch, Node, branch_of, other_branch,
)


@cython.final
cdef class Rerouter:
    """A working copy of the subtree at `root`, with a state for each node."""

    def __cinit__(
        self, Tree tree not None, int32_t root, WeightedDataset data not None
    ):
        self.data, self.table = data, data.dataset.table
        # NULL asks for a copy with nothing cut.
        self.tree = tree.ordered(NULL, root)
        self.states.resize(self.tree.nodes.size())


cdef inline int32_t row_of(Item item) noexcept nogil:
    """Return the row of an item, which is either a row or a rerouted case."""
    if Item is ReroutedCase:
        return item.row
    else:
        return item


cdef int copy_node(Rerouter self, int32_t index) except -1 nogil:
    """Append a copy of a node, and of its state."""
    cdef Node node = self.tree.nodes[index]
    cdef NodePruneState state = self.states[index]
    self.tree.nodes.push_back(node)
    self.states.push_back(state)
    return 0


cdef int add_category_leaves(Rerouter self, int32_t index) except -1 nogil:
    """Give each of `new_categories` an empty leaf at a multiway test.

    Siblings must be neighbours, so all the children are copied to the end of the tree.
    """
    cdef Node old = self.tree.nodes[index]
    sort(self.new_categories.begin(), self.new_categories.end())
    cdef int32_t n_new = (
        unique(self.new_categories.begin(), self.new_categories.end())
        - self.new_categories.begin()
    )
    cdef Node* node = &self.tree.nodes[index]
    node.first_child = self.tree.nodes.size()
    node.first_category = self.tree.categories.size()
    node.n_children += n_new
    node.n_categories += n_new
    cdef int32_t branch, category, source, n_old = 0
    # Merge the two ascending lists. A new leaf is a copy of the empty "other" leaf.
    # So far `n_old` old categories are placed, and `branch - n_old` new ones.
    for branch in range(old.n_categories + n_new):
        if n_old < old.n_categories:
            category = self.tree.categories[old.first_category + n_old].category
        if n_old < old.n_categories and (
            branch - n_old == n_new or category < self.new_categories[branch - n_old]
        ):
            source = n_old
            n_old += 1
        else:
            category, source = self.new_categories[branch - n_old], other_branch(&old)
        self.tree.categories.push_back(CategoryBranch(category, branch))
        copy_node(self, old.first_child + source)
    # The branches for other categories and for missing values stay last.
    for branch in range(old.n_categories, old.n_children):
        copy_node(self, old.first_child + branch)
    return 0


cdef const double* read_values(
    Rerouter self, int32_t index, const Item* items, Py_ssize_t count
) except NULL nogil:
    """Return the items' values in column `index`, valid until the next call."""
    cdef const Feature* feature = &self.data.dataset.features[index]
    cdef ColumnData column = self.table.columns[index]
    cdef const uint8_t* codes = feature.codes
    cdef const double* value_of_code = self.data.dataset.bin_values.data()
    value_of_code += feature.first_bin
    cdef Py_ssize_t position
    # One spare place keeps the result from being NULL, which signals an error.
    self.values.ensure_size(count + 1)
    cdef double* values = self.values.data()
    if feature.layout == BINS:
        for position in range(count):
            values[position] = value_of_code[codes[row_of(items[position])]]
    else:
        for position in range(count):
            values[position] = value_at(&column, row_of(items[position]))
    return values


cdef inline Py_ssize_t select_by_flag(
    Py_ssize_t flag, Py_ssize_t if_one, Py_ssize_t if_zero
) noexcept nogil:
    """Choose between two numbers by a flag of 1 or 0, with no jump to mispredict.

    With a conditional expression, pruning 100,000 rows takes 1.3 times as long.
    """
    # `-flag` has all bits set or none, so the XOR gives `if_one` or changes nothing.
    return if_zero ^ ((if_zero ^ if_one) & -flag)


cdef int sort_by_threshold(
    Rerouter self, const Node* node, Item* items, Item* spare, Py_ssize_t count
) except -1 nogil:
    """Do `sort_by_branch` at a threshold test. `spare` has room for 2 × count."""
    cdef double threshold = <float>node.threshold if node.float32 else node.threshold
    cdef const double* values = read_values(self, node.feature, items, count)
    cdef Py_ssize_t index, n_low = 0, n_high = 0, place, is_low, is_high
    # The low items stay, the high ones go to `spare`, and the unknown ones beyond them.
    # Each item is written to both arrays; a wrong copy is overwritten or never read.
    for index in range(count):
        is_low, is_high = values[index] <= threshold, values[index] > threshold
        # NaN is neither low nor high. `index - n_low - n_high` counts the NaNs so far.
        place = select_by_flag(is_high, n_high, count + index - n_low - n_high)
        spare[place] = items[n_low] = items[index]
        n_low += is_low
        n_high += is_high
    memcpy(items + n_low, spare, n_high * sizeof(Item))
    if n_low + n_high < count:
        place = n_low + n_high
        memcpy(items + place, spare + count, (count - place) * sizeof(Item))
    # These are the ends of the low, the high and the unknown items.
    self.bounds[1], self.bounds[2] = n_low, n_low + n_high
    self.bounds[3] = count
    return 0


cdef inline int32_t bucket_of(Tree tree, const Node* node, double value) noexcept nogil:
    """Return a value's branch, or the number of branches if it is to be shared."""
    # False leaves it to the node whether to compare in single precision.
    cdef int32_t branch = branch_of(tree, node, value, False)
    return node.n_children if branch == ALL_BRANCHES else branch


cdef int find_branches(
    Rerouter self, const Node* node, const Item* items, Py_ssize_t count
) except -1 nogil:
    """Write each item's `bucket_of` to `branches`."""
    cdef const Feature* feature = &self.data.dataset.features[node.feature]
    cdef const uint8_t* codes = feature.codes
    cdef const double* values
    # A binned column has a code for each known value, and one more for unknown.
    cdef int32_t branch_of_code[MAX_CODES + 1]
    cdef Py_ssize_t position, n_codes = feature.values.size() + 1
    self.branches.ensure_size(count)
    cdef int32_t* branches = self.branches.data()
    # With more items than codes, it is quicker to find each code's branch once.
    if feature.layout == BINS and count > n_codes:
        values = &self.data.dataset.bin_values[feature.first_bin]
        for position in range(n_codes):
            branch_of_code[position] = bucket_of(self.tree, node, values[position])
        for position in range(count):
            branches[position] = branch_of_code[codes[row_of(items[position])]]
    else:
        values = read_values(self, node.feature, items, count)
        for position in range(count):
            branches[position] = bucket_of(self.tree, node, values[position])
    return 0


cdef int sort_by_branch(
    Rerouter self, int32_t index, Item* items, int32_t count
) except -1 nogil:
    """Order the items by their branch at a node, with those to be shared last.

    Branch b then has the items from `bounds[b]` up to `bounds[b + 1]`. The sort is
    stable. It may add nodes, and so invalidates pointers to nodes and states.
    """
    cdef const Node* node = &self.tree.nodes[index]
    cdef Item* spare
    if Item is ReroutedCase:
        self.spare_cases.ensure_size(2 * <size_t>count)
        spare = self.spare_cases.data()
    else:
        self.spare_rows.ensure_size(2 * <size_t>count)
        spare = self.spare_rows.data()
    poll(&self.work, 4 * <int64_t>count + node.n_children)
    # A count for each branch and for the shared items, two places up: see below.
    self.bounds.assign(node.n_children + 3, 0)
    if node.kind == THRESHOLD:
        return sort_by_threshold(self, node, items, spare, count)

    cdef const ColumnData* column = &self.table.columns[node.feature]
    find_branches(self, node, items, count)
    cdef const int32_t* branches = self.branches.data()
    cdef int32_t* bounds = self.bounds.data()
    cdef int32_t position, branch
    # A counting sort. Counts go two places up, so that `bounds[b + 1]` is first the
    # start of branch b, and then, once its items are placed, its end.
    for position in range(count):
        bounds[branches[position] + 2] += 1

    # If some items have categories that the test does not list, give each such category
    # a leaf, and sort again.
    if node.kind == MULTIWAY and node.has_other and bounds[other_branch(node) + 2]:
        self.new_categories.clear()
        for position in range(count):
            if branches[position] == other_branch(node):
                self.new_categories.push_back(
                    <int32_t>value_at(column, row_of(items[position]))
                )
        add_category_leaves(self, index)
        return sort_by_branch(self, index, items, count)

    for branch in range(node.n_children):
        bounds[branch + 2] += bounds[branch + 1]
    for position in range(count):
        spare[bounds[branches[position] + 1]] = items[position]
        bounds[branches[position] + 1] += 1
    memcpy(items, spare, count * sizeof(Item))
    return 0


cdef int find_presorted_bounds(Rerouter self, int32_t index) except -1 nogil:
    """Set `bounds` at a node from the numbers of rows that growing recorded.

    Return False if it recorded none for the node's branches. The caller must then sort
    the rows itself.
    """
    cdef const Node* node = &self.tree.nodes[index]
    cdef int32_t branch
    poll(&self.work, <int64_t>self.states[index].n_ordered + node.n_children)
    self.bounds.assign(node.n_children + 1, 0)
    for branch in range(node.n_children):
        self.bounds[branch + 1] = (
            self.bounds[branch] + self.states[node.first_child + branch].n_ordered
        )
    return self.bounds[node.n_children] > 0


cdef void remove_empty_leaves(Rerouter self, Node* node) noexcept nogil:
    """Remove a multiway test's empty leaves, whose categories become others again.

    The branch for other categories goes too if no category is left for it.
    """
    cdef Node* children = &self.tree.nodes[node.first_child]
    cdef CategoryBranch* listed = &self.tree.categories[node.first_category]
    cdef int32_t branch, n_children = 0
    for branch in range(node.n_categories):
        if children[branch].weight > 0:
            children[n_children] = children[branch]
            listed[n_children] = CategoryBranch(listed[branch].category, n_children)
            n_children += 1
    # The extra branches follow the listed ones: for other categories, then for missing
    # values, if the test has that one.
    cdef int32_t first_extra = node.n_categories
    node.n_categories = n_children
    if n_children == self.data.n_categories[node.feature]:
        node.has_other = False
        first_extra += 1
    for branch in range(first_extra, node.n_children):
        children[n_children] = children[branch]
        n_children += 1
    node.n_children = n_children


cdef int finish_tree(Rerouter self, bint j48) except -1 nogil:
    """Remove needless leaves. For J48, give empty leaves their parent's classes."""
    cdef vector[int32_t] waiting
    cdef Node* node
    cdef Node* child
    cdef int32_t index
    # Walk down from the root, as pruning leaves unreachable nodes in the tree.
    waiting.push_back(0)
    while not waiting.empty():
        node = &self.tree.nodes[waiting.back()]
        waiting.pop_back()
        if node.kind == MULTIWAY and node.has_other:
            remove_empty_leaves(self, node)
        for index in range(node.first_child, node.first_child + node.n_children):
            child = &self.tree.nodes[index]
            if child.weight > 0:
                waiting.push_back(index)
            elif j48:
                child.label = node.label
                child.first_class_weight = node.first_class_weight
                child.n_class_weights = node.n_class_weights
    return 0
