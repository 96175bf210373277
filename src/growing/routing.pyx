"""Applies the winning offer: makes its test, and finds each case's child."""

from libc.stdint cimport uint8_t
from libcpp.algorithm cimport upper_bound

from sklearn_c45._kernels.growing.cases cimport Case, SortedList
from sklearn_c45._kernels.data.dataset cimport BINS, MAX_CODES, SPARSE_LIST, Feature
from sklearn_c45._kernels.data.table cimport value_at
from sklearn_c45._kernels.model.tree cimport KNOWN, ALL_BRANCHES, THRESHOLD, other_branch


cdef void take_test(Node* node, const Split* split, WeightedDataset data) noexcept nogil:
    """Give a leaf the offer's test, with its routes still among the chooser's."""
    node.kind, node.feature = split.kind, split.feature
    node.first_category, node.n_categories = split.first_category, split.n_categories
    node.has_missing = split.has_missing
    if split.kind == THRESHOLD:
        node.n_children = 2
        node.float32 = data.dataset.features[split.feature].float32
    elif split.kind == KNOWN:
        node.n_children = 1
    else:
        node.has_other = split.n_categories < data.n_categories[split.feature]
        node.n_children = split.n_listed + node.has_other
    node.n_children += node.has_missing


cdef inline int32_t category_target(
    const Node* node, const CategoryBranch* routes, int32_t* next_route, int32_t category
) noexcept nogil:
    """Return the child for a category. Calls must come in order of category."""
    while next_route[0] < node.n_categories and routes[next_route[0]].category < category:
        next_route[0] += 1
    if next_route[0] < node.n_categories and routes[next_route[0]].category == category:
        return node.first_child + routes[next_route[0]].branch
    return node.first_child + other_branch(node)


cdef int32_t count_low_entries(
    const Feature* feature, const SortedList* column, const Split* split
) noexcept nogil:
    if split.kind == KNOWN:
        return column.length
    if feature.layout != SPARSE_LIST:
        return split.position + 1
    cdef int32_t* ranks = column.entries.ranks
    return upper_bound(ranks, ranks + column.length, split.low_rank) - ranks


cdef inline void send(
    const SortedList* column, int32_t start, int32_t stop, int32_t target,
    int32_t* child_of_case,
) noexcept nogil:
    cdef const int32_t* ids = column.entries.ids
    cdef int32_t index
    for index in range(start, stop):
        child_of_case[ids[index]] = target


cdef void set_targets(
    Dataset dataset, Cases* cases, const Split* split, const Node* node,
    const CategoryBranch* routes,
) noexcept nogil:
    cdef const Feature* feature = &dataset.features[split.feature]
    cdef const Case* members = cases.members.data()
    cdef const uint8_t* codes = feature.codes
    cdef int32_t* child_of_case = cases.child_of_case.data()
    cdef int32_t low = node.first_child, high = low + 1, count = cases.count
    cdef int32_t unlisted = low + node.n_children - 1 if node.has_missing else ALL_BRANCHES
    cdef int32_t index, next_route = 0, n_low = 0
    cdef int32_t target_of_code[MAX_CODES + 1]
    if feature.layout == BINS:
        for index in range(<int32_t>feature.values.size()):
            if node.n_categories:
                target_of_code[index] = category_target(
                    node, routes, &next_route, <int32_t>feature.values[index]
                )
            else:
                target_of_code[index] = low + (
                    node.kind == THRESHOLD and index > split.low_rank
                )
        target_of_code[feature.values.size()] = unlisted
        for index in range(count):
            child_of_case[index] = target_of_code[codes[members[index].row]]
        return

    cdef const SortedList* column = &cases.lists[split.column]
    if not node.n_categories:
        n_low = count_low_entries(feature, column, split)
        if feature.layout == SPARSE_LIST:
            unlisted = low if split.low_rank >= 0 else high
        elif column.length == count:  # the longer side then needs no visit
            unlisted = low if n_low > count - n_low else high
    for index in range(count):
        child_of_case[index] = unlisted
    if node.n_categories:
        for index in range(column.length):
            child_of_case[column.entries.ids[index]] = category_target(
                node, routes, &next_route, column.entries.ranks[index]
            )
        return
    if unlisted != low:
        send(column, 0, n_low, low, child_of_case)
    if unlisted != high:
        send(column, n_low, column.length, high, child_of_case)


cdef inline double entry_value(
    Dataset dataset, const Cases* cases, const SortedList* column, int32_t position
) noexcept nogil:
    cdef int32_t row = cases.members[column.entries.ids[position]].row
    return value_at(&dataset.table.columns[column.feature], row)


cdef Gap gap_of(
    Dataset dataset, const Cases* cases, const Split* split, int32_t node
) noexcept nogil:
    cdef const Feature* feature = &dataset.features[split.feature]
    if feature.layout == BINS:
        return Gap(
            feature.values[split.low_rank], feature.values[split.high_rank], node
        )
    cdef const SortedList* column = &cases.lists[split.column]
    cdef int32_t n_low = count_low_entries(feature, column, split)
    cdef Gap gap = Gap(0.0, 0.0, node)
    if feature.layout != SPARSE_LIST or split.low_rank != 0:
        gap.low = entry_value(dataset, cases, column, n_low - 1)
    if feature.layout != SPARSE_LIST or split.high_rank != 0:
        gap.high = entry_value(dataset, cases, column, n_low)
    return gap
