"""Applies the winning offer: makes its test, and finds each case's child."""

from libc.stdint cimport uint8_t
from libcpp.algorithm cimport upper_bound

from sklearn_c45._kernels.cases cimport Case, SortedList
from sklearn_c45._kernels.dataset cimport BINS, MOST_CODES, SPARSE_LIST, Feature
from sklearn_c45._kernels.table cimport value_at
from sklearn_c45._kernels.tree cimport KNOWN, SPREAD, THRESHOLD, other_branch


cdef void take_test(Node* node, const Offer* offer, Sample sample) noexcept nogil:
    """Give a leaf the offer's test, with its routes still among the chooser's."""
    node.kind, node.feature = offer.kind, offer.feature
    node.first_route, node.n_routes = offer.first_route, offer.n_routes
    node.has_missing = offer.has_missing
    if offer.kind == THRESHOLD:
        node.n_children = 2
        node.float32 = sample.dataset.features[offer.feature].float32
    elif offer.kind == KNOWN:
        node.n_children = 1
    else:
        node.has_other = offer.n_routes < sample.n_categories[offer.feature]
        node.n_children = offer.n_listed + node.has_other
    node.n_children += node.has_missing


cdef inline int32_t category_target(
    const Node* node, const Route* routes, int32_t* next_route, int32_t category
) noexcept nogil:
    """Return the child for a category. Calls must come in order of category."""
    while next_route[0] < node.n_routes and routes[next_route[0]].category < category:
        next_route[0] += 1
    if next_route[0] < node.n_routes and routes[next_route[0]].category == category:
        return node.first_child + routes[next_route[0]].branch
    return node.first_child + other_branch(node)


cdef int32_t count_low_entries(
    const Feature* feature, const SortedList* column, const Offer* offer
) noexcept nogil:
    if offer.kind == KNOWN:
        return column.length
    if feature.layout != SPARSE_LIST:
        return offer.position + 1
    cdef int32_t* ranks = column.entries.ranks
    return upper_bound(ranks, ranks + column.length, offer.low_rank) - ranks


cdef inline void send(
    const SortedList* column, int32_t start, int32_t stop, int32_t target,
    int32_t* targets,
) noexcept nogil:
    cdef const int32_t* ids = column.entries.ids
    cdef int32_t index
    for index in range(start, stop):
        targets[ids[index]] = target


cdef void set_targets(
    Dataset dataset, Cases* cases, const Offer* offer, const Node* node,
    const Route* routes,
) noexcept nogil:
    cdef const Feature* feature = &dataset.features[offer.feature]
    cdef const Case* members = cases.members.data()
    cdef const uint8_t* codes = feature.codes
    cdef int32_t* targets = cases.targets.data()
    cdef int32_t low = node.first_child, high = low + 1, count = cases.count
    cdef int32_t unlisted = low + node.n_children - 1 if node.has_missing else SPREAD
    cdef int32_t index, next_route = 0, n_low = 0
    cdef int32_t target_of_code[MOST_CODES + 1]
    if feature.layout == BINS:
        for index in range(<int32_t>feature.values.size()):
            if node.n_routes:
                target_of_code[index] = category_target(
                    node, routes, &next_route, <int32_t>feature.values[index]
                )
            else:
                target_of_code[index] = low + (
                    node.kind == THRESHOLD and index > offer.low_rank
                )
        target_of_code[feature.values.size()] = unlisted
        for index in range(count):
            targets[index] = target_of_code[codes[members[index].row]]
        return

    cdef const SortedList* column = &cases.lists[offer.column]
    if not node.n_routes:
        n_low = count_low_entries(feature, column, offer)
        if feature.layout == SPARSE_LIST:
            unlisted = low if offer.low_rank >= 0 else high
        elif column.length == count:  # the longer side then needs no visit
            unlisted = low if n_low > count - n_low else high
    for index in range(count):
        targets[index] = unlisted
    if node.n_routes:
        for index in range(column.length):
            targets[column.entries.ids[index]] = category_target(
                node, routes, &next_route, column.entries.ranks[index]
            )
        return
    if unlisted != low:
        send(column, 0, n_low, low, targets)
    if unlisted != high:
        send(column, n_low, column.length, high, targets)


cdef inline double entry_value(
    Dataset dataset, const Cases* cases, const SortedList* column, int32_t position
) noexcept nogil:
    cdef int32_t row = cases.members[column.entries.ids[position]].row
    return value_at(&dataset.table.columns[column.feature], row)


cdef Gap gap_of(
    Dataset dataset, const Cases* cases, const Offer* offer, int32_t node
) noexcept nogil:
    cdef const Feature* feature = &dataset.features[offer.feature]
    if feature.layout == BINS:
        return Gap(
            feature.values[offer.low_rank], feature.values[offer.high_rank], node
        )
    cdef const SortedList* column = &cases.lists[offer.column]
    cdef int32_t n_low = count_low_entries(feature, column, offer)
    cdef Gap gap = Gap(0.0, 0.0, node)
    if feature.layout != SPARSE_LIST or offer.low_rank != 0:
        gap.low = entry_value(dataset, cases, column, n_low - 1)
    if feature.layout != SPARSE_LIST or offer.high_rank != 0:
        gap.high = entry_value(dataset, cases, column, n_low)
    return gap
