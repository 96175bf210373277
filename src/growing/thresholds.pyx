"""Turns cuts into thresholds, once a tree is grown.

The search for a split finds only a *gap*: two neighbouring values at the node. As in
C4.5, the threshold is the largest value of the whole training set that does not exceed
the gap's middle. A binary search of the data set's sorted column finds it.
"""

from libc.math cimport INFINITY, fabs, ldexp

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.dataset cimport BINS, SPARSE_LIST, Feature
from sklearn_c45._kernels.data.table cimport ColumnData, value_at

cdef enum:
    # Each step of a search misses the cache, so searches advance together.
    # One at a time, a fit of 500,000 × 20 takes 16% longer.
    SEARCHES_AT_ONCE = 32
    ROUNDING_EXPONENT = -50  # 2⁻⁵⁰ of a double is a few units in its last place

# The state of one binary search.
cdef struct Search:
    const Gap* gap
    const Feature* feature
    const ColumnData* column
    double middle
    # A value this near the middle is compared in single precision; -1 turns that off.
    double slack
    int32_t first, count  # the last acceptable value, if any, is among these


cdef inline double middle_of(const Gap* gap) noexcept nogil:
    """Return a gap's middle. Each end is halved first, so the sum cannot overflow."""
    if gap.low == -INFINITY:
        return gap.low
    return gap.low / 2 + gap.high / 2


cdef inline bint accepts(const Search* search, double value) noexcept nogil:
    """Tell whether a value is low enough to be the threshold.

    It must not exceed the gap's middle, and must be below the gap's high end.
    """
    cdef const Gap* gap = search.gap
    if fabs(value - search.middle) <= search.slack and gap.low < value < gap.high:
        # Decimal data often lie exactly on the middle; this is Release 8's rounding.
        return <float>value <= (<float>gap.low + <float>gap.high) / <float>2
    return (value <= search.middle) & (value < gap.high)


cdef inline double value_of(
    WeightedDataset data, const Search* search, int32_t position
) noexcept nogil:
    """Return the value of the bin or entry at a position of the searched column."""
    if search.feature.layout == BINS:
        return search.feature.values[position]
    cdef int32_t id = search.feature.entries.ids[position]
    return value_at(search.column, data.dataset.rows[id])


cdef inline bint takes_part(
    WeightedDataset data, const Feature* feature, int32_t position
) noexcept nogil:
    """Tell whether a row of positive weight has this bin or entry of the column."""
    if feature.layout == BINS:
        return data.has_bin[feature.first_bin + position]
    return data.takes_part[feature.entries.ids[position]]


cdef bint has_zero(WeightedDataset data, const Feature* sparse) noexcept nogil:
    """Tell whether a row of positive weight is 0 in a sparse column."""
    cdef int32_t position, n_listed = 0
    for position in range(sparse.length):
        n_listed += takes_part(data, sparse, position)
    return n_listed < data.n_cases


cdef double threshold_found(WeightedDataset data, const Search* search) noexcept nogil:
    """Return the threshold of a finished search.

    It is the last acceptable value that a row of positive weight has, and at least the
    gap's low end.
    """
    cdef int32_t position = search.first
    cdef double threshold = search.gap.low, value
    while position >= 0 and not takes_part(data, search.feature, position):
        position -= 1
    if position >= 0:
        value = value_of(data, search, position)
        if accepts(search, value):
            threshold = larger(value, threshold)
    if (
        # A sparse list leaves out its zeros, so the search cannot have found 0.
        search.feature.layout == SPARSE_LIST and threshold < 0
        and accepts(search, 0.0) and has_zero(data, search.feature)
    ):
        return 0.0
    return threshold + 0.0  # turns -0.0 into 0.0


cdef double midpoint(const Gap* gap, bint float32) noexcept nogil:
    """Return the gap's middle, or its low end if rounding would leave the gap.

    `float32` tells whether the column's values are compared in single precision.
    """
    cdef double middle = middle_of(gap)
    cdef double compared = <float>middle if float32 else middle
    return middle if gap.low <= compared < gap.high else gap.low


cdef Search start_search(
    WeightedDataset data, const Gap* gap, int32_t feature, bint j48
) noexcept nogil:
    """Return a search of all the feature's known values.

    With `j48`, values near the middle do not get Release 8's rounding (see `accepts`).
    """
    cdef Search search
    search.gap, search.middle = gap, middle_of(gap)
    search.slack = ldexp(larger(fabs(gap.low), fabs(gap.high)), ROUNDING_EXPONENT)
    if j48 or search.slack == INFINITY:
        search.slack = -1  # No value is that near.
    search.feature = &data.dataset.features[feature]
    search.column = &data.dataset.table.columns[feature]
    search.first = 0
    # A feature has either a list or bins, so one of the two lengths is 0.
    search.count = search.feature.length + search.feature.values.size()
    return search


cdef void run_searches(
    WeightedDataset data, Search* searches, size_t n_searches
) noexcept nogil:
    """Halve the range of each search in turn, until each has one value left."""
    cdef Search* search
    cdef size_t index
    cdef int32_t half
    cdef bint unfinished = True
    while unfinished:
        unfinished = False
        for index in range(n_searches):
            search = &searches[index]
            half = search.count >> 1
            # Values ascend, so the acceptable ones come first. Multiplying by the
            # boolean moves to the upper half, without a jump, if that starts with one.
            search.first += half * accepts(
                search, value_of(data, search, search.first + half)
            )
            search.count -= half
            unfinished |= search.count > 1


cdef int place_thresholds(
    Tree tree, vector[Gap]& gaps, WeightedDataset data, const Settings* settings
) except -1 nogil:
    """Set the threshold of the node of each gap."""
    cdef Search searches[SEARCHES_AT_ONCE]
    cdef const Gap* gap
    cdef size_t start = 0, index, count
    if settings.midpoint:
        for index in range(gaps.size()):
            gap = &gaps[index]
            tree.nodes[gap.node].threshold = midpoint(gap, tree.nodes[gap.node].float32)
        return 0
    while start < gaps.size():
        count = min(<size_t>SEARCHES_AT_ONCE, gaps.size() - start)
        for index in range(count):
            gap = &gaps[start + index]
            searches[index] = start_search(
                data, gap, tree.nodes[gap.node].feature, settings.j48
            )
        run_searches(data, searches, count)
        for index in range(count):
            gap = &gaps[start + index]
            tree.nodes[gap.node].threshold = threshold_found(data, &searches[index])
        start += count
    return 0
