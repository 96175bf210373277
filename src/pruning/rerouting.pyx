"""Sends cases through the tests of a tree that is being pruned.

Raising a subtree can bring a multiway test categories that it never saw. Each then
needs a leaf of its own, so the test is widened here, and narrowed again at the end.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy
from libcpp.algorithm cimport sort, unique

from sklearn_c45._kernels.data.dataset cimport BINS, MAX_CODES, Feature
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.model.tree cimport (
    MULTIWAY, ALL_BRANCHES, THRESHOLD, Node, CategoryBranch, branch_of, other_branch,
)


@cython.final
cdef class Rerouter:
    def __cinit__(self, Tree tree not None, int32_t root, WeightedDataset data not None):
        self.data, self.table = data, data.dataset.table
        self.tree = tree.ordered(NULL, root)
        self.accounts.resize(self.tree.nodes.size())


cdef inline int32_t row_of(Item item) noexcept nogil:
    if Item is Mover:
        return item.row
    else:
        return item


cdef int copy_node(Rerouter self, int32_t index) except -1 nogil:
    cdef Node node = self.tree.nodes[index]
    cdef Account account = self.accounts[index]
    self.tree.nodes.push_back(node)
    self.accounts.push_back(account)
    return 0


cdef int widen(Rerouter self, int32_t index) except -1 nogil:
    """Give each of the newcomers an empty leaf, moving the children to the end."""
    cdef Node old = self.tree.nodes[index]
    sort(self.newcomers.begin(), self.newcomers.end())
    cdef int32_t n_new = (
        unique(self.newcomers.begin(), self.newcomers.end()) - self.newcomers.begin()
    )
    cdef Node* node = &self.tree.nodes[index]
    node.first_child, node.first_category = self.tree.nodes.size(), self.tree.categories.size()
    node.n_children += n_new
    node.n_categories += n_new
    cdef int32_t branch, category, source, n_old = 0
    for branch in range(old.n_categories + n_new):
        if n_old < old.n_categories:
            category = self.tree.categories[old.first_category + n_old].category
        if n_old < old.n_categories and (
            branch - n_old == n_new or category < self.newcomers[branch - n_old]
        ):
            source = n_old
            n_old += 1
        else:
            category, source = self.newcomers[branch - n_old], other_branch(&old)
        self.tree.categories.push_back(CategoryBranch(category, branch))
        copy_node(self, old.first_child + source)
    for branch in range(old.n_categories, old.n_children):
        copy_node(self, old.first_child + branch)
    return 0


cdef const double* read_values(
    Rerouter self, int32_t index, const Item* items, Py_ssize_t count
) except NULL nogil:
    """Return the items' values in a column.

    In a loop of their own, many more of these reads can wait for memory at once.
    """
    cdef const Feature* feature = &self.data.dataset.features[index]
    cdef ColumnData column = self.table.columns[index]
    cdef const uint8_t* codes = feature.codes
    cdef const double* value_of_code = self.data.dataset.bin_values.data()
    value_of_code += feature.first_bin
    cdef Py_ssize_t position
    self.values.ensure_size(count + 1)
    cdef double* values = self.values.data()
    if feature.layout == BINS:
        for position in range(count):
            values[position] = value_of_code[codes[row_of(items[position])]]
    else:
        for position in range(count):
            values[position] = value_at(&column, row_of(items[position]))
    return values


cdef int sort_by_threshold(
    Rerouter self, const Node* node, Item* items, Item* spare, Py_ssize_t count
) except -1 nogil:
    cdef double threshold = <float>node.threshold if node.float32 else node.threshold
    cdef const double* values = read_values(self, node.feature, items, count)
    cdef Py_ssize_t index, n_low = 0, n_high = 0, place, is_low, is_high
    # The low items stay, the high ones go to `spare`, and the unknown ones beyond them.
    for index in range(count):
        is_low, is_high = values[index] <= threshold, values[index] > threshold
        place = count + index - n_low - n_high
        place ^= (place ^ n_high) & -is_high
        spare[place] = items[n_low] = items[index]
        n_low += is_low
        n_high += is_high
    memcpy(items + n_low, spare, n_high * sizeof(Item))
    if n_low + n_high < count:
        place = n_low + n_high
        memcpy(items + place, spare + count, (count - place) * sizeof(Item))
    self.bounds[1], self.bounds[2] = n_low, n_low + n_high
    self.bounds[3] = count
    return 0


cdef inline int32_t place_of(Tree tree, const Node* node, double value) noexcept nogil:
    cdef int32_t branch = branch_of(tree, node, value, False)
    return node.n_children if branch == ALL_BRANCHES else branch


cdef int find_branches(
    Rerouter self, const Node* node, const Item* items, Py_ssize_t count
) except -1 nogil:
    """Find each item's branch, or the number of branches if it is to be spread."""
    cdef const Feature* feature = &self.data.dataset.features[node.feature]
    cdef const uint8_t* codes = feature.codes
    cdef const double* values
    cdef int32_t branch_of_code[MAX_CODES + 1]
    cdef Py_ssize_t position, n_codes = feature.values.size() + 1
    self.branches.ensure_size(count)
    cdef int32_t* branches = self.branches.data()
    if feature.layout == BINS and count > n_codes:
        values = &self.data.dataset.bin_values[feature.first_bin]
        for position in range(n_codes):
            branch_of_code[position] = place_of(self.tree, node, values[position])
        for position in range(count):
            branches[position] = branch_of_code[codes[row_of(items[position])]]
    else:
        values = read_values(self, node.feature, items, count)
        for position in range(count):
            branches[position] = place_of(self.tree, node, values[position])
    return 0


cdef int sort_by_branch(
    Rerouter self, int32_t index, Item* items, int32_t count
) except -1 nogil:
    """Order the items by their branch at a node, with those to be spread last.

    Branch b then has the items from `bounds[b]` up to `bounds[b + 1]`.
    """
    cdef const Node* node = &self.tree.nodes[index]
    cdef Item* spare
    if Item is Mover:
        self.spare_movers.ensure_size(2 * <size_t>count)
        spare = self.spare_movers.data()
    else:
        self.spare_rows.ensure_size(2 * <size_t>count)
        spare = self.spare_rows.data()
    poll(&self.work, 4 * <int64_t>count + node.n_children)
    self.bounds.assign(node.n_children + 3, 0)
    if node.kind == THRESHOLD:
        return sort_by_threshold(self, node, items, spare, count)

    cdef const ColumnData* column = &self.table.columns[node.feature]
    find_branches(self, node, items, count)
    cdef const int32_t* branches = self.branches.data()
    cdef int32_t* bounds = self.bounds.data()
    cdef int32_t position, branch
    for position in range(count):
        bounds[branches[position] + 2] += 1

    if node.kind == MULTIWAY and node.has_other and bounds[other_branch(node) + 2]:
        self.newcomers.clear()
        for position in range(count):
            if branches[position] == other_branch(node):
                self.newcomers.push_back(
                    <int32_t>value_at(column, row_of(items[position]))
                )
        widen(self, index)
        return sort_by_branch(self, index, items, count)

    for branch in range(node.n_children):
        bounds[branch + 2] += bounds[branch + 1]
    for position in range(count):
        spare[bounds[branches[position] + 1]] = items[position]
        bounds[branches[position] + 1] += 1
    memcpy(items, spare, count * sizeof(Item))
    return 0


cdef int bound_placed(Rerouter self, int32_t index) except -1 nogil:
    """Set the bounds that growing gave a node's rows; return whether it gave any."""
    cdef const Node* node = &self.tree.nodes[index]
    cdef int32_t branch
    poll(&self.work, <int64_t>self.accounts[index].n_ordered + node.n_children)
    self.bounds.assign(node.n_children + 1, 0)
    for branch in range(node.n_children):
        self.bounds[branch + 1] = (
            self.bounds[branch] + self.accounts[node.first_child + branch].n_ordered
        )
    return self.bounds[node.n_children] > 0


cdef void narrow(Rerouter self, Node* node) noexcept nogil:
    """Return a multiway test's empty leaves to the one they share, if any is left."""
    cdef Node* children = &self.tree.nodes[node.first_child]
    cdef CategoryBranch* routes = &self.tree.categories[node.first_category]
    cdef int32_t branch, n_children = 0
    for branch in range(node.n_categories):
        if children[branch].weight > 0:
            children[n_children] = children[branch]
            routes[n_children] = CategoryBranch(routes[branch].category, n_children)
            n_children += 1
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
    """Undo needless widening. J48's empty leaves follow their parent as it is now."""
    cdef vector[int32_t] waiting
    cdef Node* node
    cdef Node* child
    cdef int32_t index
    waiting.push_back(0)
    while not waiting.empty():
        node = &self.tree.nodes[waiting.back()]
        waiting.pop_back()
        if node.kind == MULTIWAY and node.has_other:
            narrow(self, node)
        for index in range(node.first_child, node.first_child + node.n_children):
            child = &self.tree.nodes[index]
            if child.weight > 0:
                waiting.push_back(index)
            elif j48:
                child.label = node.label
                child.first_class_weight, child.n_class_weights = node.first_class_weight, node.n_class_weights
    return 0
