"""Turns cuts into thresholds: the largest training value up to the gap's middle."""

from libc.math cimport INFINITY, fabs, ldexp

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.dataset cimport BINS, SPARSE_LIST, Feature
from sklearn_c45._kernels.data.table cimport ColumnData, value_at

cdef enum:
    SEARCHES_AT_ONCE = 32  # each step misses the cache, so steps are taken side by side

cdef struct Search:
    const Gap* gap
    const Feature* feature
    const ColumnData* column
    double middle
    double slack  # a value this near the middle is settled in single precision
    int32_t first, count  # the last acceptable value, if any, is among these


cdef inline double middle_of(const Gap* gap) noexcept nogil:
    if gap.low == -INFINITY:
        return gap.low
    return gap.low / 2 + gap.high / 2


cdef inline bint accepts(const Search* search, double value) noexcept nogil:
    cdef const Gap* gap = search.gap
    if fabs(value - search.middle) <= search.slack and gap.low < value < gap.high:
        # Decimal data often lie exactly on the middle; this is Release 8's rounding.
        return <float>value <= (<float>gap.low + <float>gap.high) / <float>2
    return (value <= search.middle) & (value < gap.high)


cdef inline double value_of(
    WeightedDataset data, const Search* search, int32_t position
) noexcept nogil:
    if search.feature.layout == BINS:
        return search.feature.values[position]
    cdef int32_t id = search.feature.entries.ids[position]
    return value_at(search.column, data.dataset.rows[id])


cdef inline bint takes_part(
    WeightedDataset data, const Feature* feature, int32_t position
) noexcept nogil:
    if feature.layout == BINS:
        return data.has_bin[feature.first_bin + position]
    return data.takes_part[feature.entries.ids[position]]


cdef bint has_zero(WeightedDataset data, const Feature* sparse) noexcept nogil:
    cdef int32_t position, n_listed = 0
    for position in range(sparse.length):
        n_listed += takes_part(data, sparse, position)
    return n_listed < data.n_cases


cdef double finish(WeightedDataset data, const Search* search) noexcept nogil:
    """Return the threshold, given the last acceptable value of any row."""
    cdef int32_t position = search.first
    cdef double threshold = search.gap.low, value
    while position >= 0 and not takes_part(data, search.feature, position):
        position -= 1
    if position >= 0:
        value = value_of(data, search, position)
        if accepts(search, value):
            threshold = larger(value, threshold)
    if (
        search.feature.layout == SPARSE_LIST and threshold < 0
        and accepts(search, 0.0) and has_zero(data, search.feature)
    ):
        return 0.0
    return threshold + 0.0


cdef double midpoint(const Gap* gap, bint float32) noexcept nogil:
    cdef double middle = middle_of(gap)
    cdef double compared = <float>middle if float32 else middle
    return middle if gap.low <= compared < gap.high else gap.low


cdef int place_thresholds(
    Tree tree, vector[Gap]& gaps, WeightedDataset data, const Settings* settings
) except -1 nogil:
    cdef Search searches[SEARCHES_AT_ONCE]
    cdef Search* search
    cdef const Gap* gap
    cdef size_t start = 0, index, count
    cdef int32_t feature, half
    cdef bint goes_on
    if settings.midpoint:
        for index in range(gaps.size()):
            gap = &gaps[index]
            tree.nodes[gap.node].threshold = midpoint(gap, tree.nodes[gap.node].float32)
        return 0
    while start < gaps.size():
        count = min(<size_t>SEARCHES_AT_ONCE, gaps.size() - start)
        for index in range(count):
            search, gap = &searches[index], &gaps[start + index]
            feature = tree.nodes[gap.node].feature
            search.gap, search.middle = gap, middle_of(gap)
            search.slack = ldexp(larger(fabs(gap.low), fabs(gap.high)), -50)
            if settings.j48 or search.slack == INFINITY:
                search.slack = -1
            search.feature = &data.dataset.features[feature]
            search.column = &data.dataset.table.columns[feature]
            search.first = 0
            search.count = search.feature.length + search.feature.values.size()
        goes_on = True
        while goes_on:
            goes_on = False
            for index in range(count):
                search = &searches[index]
                half = search.count >> 1
                search.first += half * accepts(
                    search, value_of(data, search, search.first + half)
                )
                search.count -= half
                goes_on |= search.count > 1
        for index in range(count):
            search = &searches[index]
            tree.nodes[search.gap.node].threshold = finish(data, search)
        start += count
    return 0
