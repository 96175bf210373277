"""Applies the winning split: writes its test into a node, and finds each case's child.

A test's children are neighbours: the listed branches (or low, then high), then any
branch for other categories, and last any branch for missing values.
"""

from libc.stdint cimport uint8_t
from libcpp.algorithm cimport fill, upper_bound

from sklearn_c45._kernels.data.dataset cimport BINS, MAX_CODES, SPARSE_LIST, Feature
from sklearn_c45._kernels.data.table cimport value_at
from sklearn_c45._kernels.growing.cases cimport Case, SortedList
from sklearn_c45._kernels.model.tree cimport (
    ALL_BRANCHES, KNOWN, THRESHOLD, other_branch,
)


cdef void set_test(Node* node, const Split* split, WeightedDataset data) noexcept nogil:
    """Give a leaf the split's test. Its categories stay in Splitter.branches.

    The caller sets `first_child`, and `place_thresholds` the threshold.
    """
    node.kind, node.feature = split.kind, split.feature
    node.first_category, node.n_categories = split.first_category, split.n_categories
    node.has_missing = split.has_missing
    if split.kind == THRESHOLD:
        node.n_children = 2
        node.float32 = data.dataset.features[split.feature].float32
    elif split.kind == KNOWN:
        node.n_children = 1  # The branch for missing values is added below.
    else:
        node.has_other = split.n_categories < data.n_categories[split.feature]
        node.n_children = split.n_listed_branches + node.has_other
    node.n_children += node.has_missing


cdef inline int32_t child_of_category(
    const Node* node, const CategoryBranch* branches, int32_t* cursor, int32_t category
) noexcept nogil:
    """Return the index of the child node that a category goes to.

    `branches` holds the listed categories in ascending order, and `cursor` is a
    position in it. Start that at 0, and ask for categories in ascending order, because
    it only moves forwards.
    """
    while cursor[0] < node.n_categories and branches[cursor[0]].category < category:
        cursor[0] += 1
    if cursor[0] < node.n_categories and branches[cursor[0]].category == category:
        return node.first_child + branches[cursor[0]].branch
    return node.first_child + other_branch(node)


cdef int32_t count_low_entries(
    const Feature* feature, const SortedList* column, const Split* split
) noexcept nogil:
    """Return the number of entries of a numeric list that go to the first child."""
    if split.kind == KNOWN:
        return column.length
    if feature.layout != SPARSE_LIST:
        return split.position + 1  # The cut lies after the entry at `position`.
    cdef int32_t* ranks = column.entries.ranks
    # A sparse list was searched as a histogram, so `position` counts cells, not
    # entries. Go by the rank instead.
    return upper_bound(ranks, ranks + column.length, split.low_rank) - ranks


cdef inline void assign_entries(
    const SortedList* column, int32_t start, int32_t stop, int32_t child,
    int32_t* child_of_case,
) noexcept nogil:
    """Send the cases of a list's entries from start up to stop to one child."""
    cdef const int32_t* ids = column.entries.ids
    cdef int32_t index
    for index in range(start, stop):
        child_of_case[ids[index]] = child


cdef inline int32_t child_of_unknown(const Node* node) noexcept nogil:
    """Return the child for missing values, or ALL_BRANCHES if there is none.

    The branch for missing values is always the last.
    """
    return node.first_child + node.n_children - 1 if node.has_missing else ALL_BRANCHES


cdef void assign_by_bins(
    const Feature* feature, NodeCases* cases, const Split* split, const Node* node,
    const CategoryBranch* branches,
) noexcept nogil:
    """Find the child of each bin of the column, and look up each case's bin."""
    cdef const Case* members = cases.members.data()
    cdef const uint8_t* codes = feature.codes
    cdef int32_t* child_of_case = cases.child_of_case.data()
    cdef int32_t index, code, cursor = 0, n_known = feature.values.size()
    # The code after the known ones stands for unknown, and so needs one more place.
    cdef int32_t child_of_code[MAX_CODES + 1]
    for code in range(n_known):
        if node.n_categories:
            child_of_code[code] = child_of_category(
                node, branches, &cursor, <int32_t>feature.values[code]
            )
        else:
            # A bin above the cut goes to the second child. A KNOWN test sends every
            # known bin to the first.
            child_of_code[code] = node.first_child + (
                node.kind == THRESHOLD and code > split.low_rank
            )
    child_of_code[n_known] = child_of_unknown(node)
    for index in range(cases.count):
        child_of_case[index] = child_of_code[codes[members[index].row]]


cdef void assign_by_category_list(
    NodeCases* cases, const Split* split, const Node* node,
    const CategoryBranch* branches,
) noexcept nogil:
    """Find the children from a sorted list, whose ranks are the categories."""
    cdef const SortedList* column = &cases.lists[split.column]
    cdef int32_t* child_of_case = cases.child_of_case.data()
    cdef int32_t index, cursor = 0
    fill(child_of_case, child_of_case + cases.count, child_of_unknown(node))
    for index in range(column.length):
        child_of_case[column.entries.ids[index]] = child_of_category(
            node, branches, &cursor, column.entries.ranks[index]
        )


cdef void assign_by_numeric_list(
    const Feature* feature, NodeCases* cases, const Split* split, const Node* node
) noexcept nogil:
    """Fill `child_of_case` for a test of a numeric column that is a sorted list.

    All cases first get the child of those that the list leaves out, or else the larger
    child. Then the entries that go elsewhere are corrected.
    """
    cdef const SortedList* column = &cases.lists[split.column]
    cdef int32_t* child_of_case = cases.child_of_case.data()
    cdef int32_t low = node.first_child, high = low + 1
    cdef int32_t n_low = count_low_entries(feature, column, split)
    cdef int32_t default_child = child_of_unknown(node)
    if feature.layout == SPARSE_LIST:  # The cases that are not listed are zeros.
        # Zero has rank 0, so it is below the cut unless `low_rank` is negative.
        default_child = low if split.low_rank >= 0 else high
    elif column.length == cases.count:  # All are listed, so skip the longer side.
        default_child = low if n_low > cases.count - n_low else high
    fill(child_of_case, child_of_case + cases.count, default_child)
    if default_child != low:
        assign_entries(column, 0, n_low, low, child_of_case)
    if default_child != high:
        assign_entries(column, n_low, column.length, high, child_of_case)


cdef void assign_children(
    Dataset dataset, NodeCases* cases, const Split* split, const Node* node,
    const CategoryBranch* branches,
) noexcept nogil:
    """Fill `child_of_case`. `branches` are the categories that the test lists."""
    cdef const Feature* feature = &dataset.features[split.feature]
    if feature.layout == BINS:
        assign_by_bins(feature, cases, split, node, branches)
    elif node.n_categories:
        assign_by_category_list(cases, split, node, branches)
    else:
        assign_by_numeric_list(feature, cases, split, node)


cdef inline double entry_value(
    Dataset dataset, const NodeCases* cases, const SortedList* column, int32_t position
) noexcept nogil:
    """Return the value of the entry at a position of a sorted list."""
    cdef int32_t row = cases.members[column.entries.ids[position]].row
    return value_at(&dataset.table.columns[column.feature], row)


cdef Gap gap_of(
    Dataset dataset, const NodeCases* cases, const Split* split, int32_t node
) noexcept nogil:
    """Return the values on either side of a split's cut.

    `node` is the index of the node whose threshold is to lie between them.
    """
    cdef const Feature* feature = &dataset.features[split.feature]
    if feature.layout == BINS:
        return Gap(
            feature.values[split.low_rank], feature.values[split.high_rank], node
        )
    cdef const SortedList* column = &cases.lists[split.column]
    cdef int32_t n_low = count_low_entries(feature, column, split)
    cdef Gap gap = Gap(0.0, 0.0, node)  # In a sparse list, rank 0 is an unlisted zero.
    if feature.layout != SPARSE_LIST or split.low_rank != 0:
        gap.low = entry_value(dataset, cases, column, n_low - 1)
    if feature.layout != SPARSE_LIST or split.high_rank != 0:
        gap.high = entry_value(dataset, cases, column, n_low)
    return gap
