# Divides a long list into blocks, and bounds what the cuts inside each can achieve.
#
#     entries   . . . . . . | . . . . . . | . . . . . .
#     edges     0           1             2            3
#     weight    <--- a ----> <---- D ----> <---- z ---->      for block 1
#
# Edges lie only between different values, so each is a cut too. A long block that the
# bound does not rule out is divided again. If every cut is swept instead, a fit of
# 100,000 rows and 20 continuous columns takes 1.7 times as long.

from libc.stdint cimport int32_t
from libc.string cimport memset
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.simd cimport Entries, simd
from sklearn_c45._kernels.basics.tolerances cimport larger, smaller
from sklearn_c45._kernels.growing.cases cimport Case, NodeCases, is_unweighted
from sklearn_c45._kernels.growing.sweep cimport (
    GiniSides, RealSides, Sides, impurity_of, term_of,
)

cdef enum:
    MAX_COMPARED_CLASSES = 12  # with more, it is faster to look up each case's class

cdef extern from *:
    # 1 / (8 ln 2), rounded up so that the bound stays a bound.
    const double CHORD_GAP "0.1804"

cdef struct Edge:
    int32_t position  # of the first entry after it
    double left  # the weight before it
    double left_impurity, right_impurity
    double side_terms  # the impurity terms of the weights before and after it
    # The least impurity in the block that starts here, or infinity if it was not swept.
    double least_inside

# At a node of two classes, a case's weight is in its own class's field, and the other
# field is 0. Both totals can then stay in registers. Without this, a weighted fit takes
# 1.7 times as long.
cdef struct WeightPair:
    double first, second

cdef struct Blocks:
    int32_t count  # of blocks; there are count + 1 edges
    Buffer[Edge] edges
    Buffer[double] before  # edges × classes: the class's weight before the edge
    Buffer[double] terms  # edges × classes: the class's terms on both sides
    Buffer[double] batch  # for `find_edge_terms`

cdef struct CountingSpace:
    vector[double] running  # by label
    Buffer[WeightPair] pairs  # by case, at a weighted node of two classes


cdef inline int place_edges(
    Blocks* blocks, Entries entries, int32_t start, int32_t end, int32_t size
) except -1 nogil:
    """Divide the entries from `start` up to `end` into blocks of about `size` entries.

    A run of equal values is never divided, so a long one gets a block of its own.
    """
    cdef int32_t* ranks = entries.ranks
    cdef int32_t stop, step, count = 0
    # Each `size` entries need at most two edges, as a block may end early before a long
    # run of one value. The 4 leaves room for the two ends and the remainder.
    blocks.edges.ensure_size(2 * ((end - start) // size) + 4)
    cdef Edge* edges = blocks.edges.data()
    edges[0].position = start
    while start < end:
        # A remainder of up to half a block joins the last block.
        stop = start + size if end - start > size + size // 2 else end
        # If no values tie, `ranks` is the same pointer as `ids`.
        if ranks != entries.ids and stop < end and ranks[stop - 1] == ranks[stop]:
            # Go back to the start of the run; if the block starts there, to its end.
            stop = start + simd.count_below(ranks + start, size, ranks[stop])
            while stop < end and ranks[stop] == ranks[start]:
                # Ranks ascend, so those below `ranks[start] + 1` belong to the run.
                step = min(size + stop - start, end - stop)
                stop += simd.count_below(ranks + stop, step, ranks[start] + 1)
        count += 1
        edges[count].position = start = stop
    blocks.count = count
    return 0


cdef inline int pair_weights(
    CountingSpace* counting, const NodeCases* cases
) except -1 nogil:
    """Fill `counting.pairs` for a node of two classes."""
    counting.pairs.ensure_size(cases.count)
    cdef WeightPair* pairs = counting.pairs.data()
    cdef int32_t index
    for index in range(cases.classes[0].stop):
        pairs[index] = WeightPair(cases.members[index].weight, 0.0)
    for index in range(cases.classes[0].stop, cases.count):
        pairs[index] = WeightPair(0.0, cases.members[index].weight)
    return 0


cdef inline void add_pairs(
    const WeightPair* pairs, const int32_t* ids, Py_ssize_t count, double* totals
) noexcept nogil:
    """Set totals[2:4] to totals[0:2] plus the two classes' weights among the ids.

    Even and odd entries are summed apart, so that additions overlap. With one sum, a
    weighted fit takes 4% longer.

    `totals` points into `Blocks.before`, where each edge has a row of two weights.
    """
    cdef WeightPair even = WeightPair(0.0, 0.0), odd = even
    cdef Py_ssize_t index
    # An odd count leaves one entry over. The loop takes the rest two at a time.
    if count & 1:
        odd = pairs[ids[count - 1]]
    for index in range(count >> 1):
        even.first += pairs[ids[2 * index]].first
        even.second += pairs[ids[2 * index]].second
        odd.first += pairs[ids[2 * index + 1]].first
        odd.second += pairs[ids[2 * index + 1]].second
    totals[2] = totals[0] + (even.first + odd.first)
    totals[3] = totals[1] + (even.second + odd.second)


cdef inline int count_classes(
    Blocks* blocks, CountingSpace* counting, const NodeCases* cases,
    const int32_t* all_ids, const double* before_first,
) except -1 nogil:
    """Fill `blocks.before` with the weight of each class before each edge.

    `before_first` holds the weights before the first edge, or is NULL for zeros.
    """
    cdef Py_ssize_t n_classes = cases.classes.size(), position
    blocks.before.ensure_size((blocks.count + 1) * n_classes)
    cdef double* before = blocks.before.data()
    cdef double* running = counting.running.data()
    cdef const Case* members = cases.members.data()
    cdef const int32_t* ids
    cdef int32_t block, size, index, below, earlier
    cdef bint compares = is_unweighted(cases) and n_classes <= MAX_COMPARED_CLASSES
    for position in range(n_classes):
        before[position] = 0.0 if before_first == NULL else before_first[position]
        running[cases.classes[position].label] = before[position]
    for block in range(blocks.count):
        ids = all_ids + blocks.edges[block].position
        size = blocks.edges[block + 1].position - blocks.edges[block].position
        if compares:  # Ids are in order of class, so comparing them counts classes.
            earlier = 0
            for position in range(n_classes):
                below = size
                if position < n_classes - 1:
                    below = simd.count_below(ids, size, cases.classes[position].stop)
                # `before` is this edge's row, so the next edge's is `n_classes` on.
                before[n_classes + position] = before[position] + (below - earlier)
                earlier = below
        elif n_classes == 2:
            add_pairs(counting.pairs.data(), ids, size, before)
        else:
            for index in range(size):
                running[members[ids[index]].label] += members[ids[index]].weight
            for position in range(n_classes):
                before[n_classes + position] = running[cases.classes[position].label]
        before += n_classes
    return 0


cdef inline int find_edge_terms(
    Blocks* blocks, const double* known, Py_ssize_t n_classes
) except -1 nogil:
    """Fill `blocks.batch` with the terms x·log2(x) of the weights around each edge.

    Each edge gets a (left, right) pair for each class, and one more pair for all
    classes together. `known` is each class's weight in the whole list.
    """
    cdef Py_ssize_t position, count = 2 * (blocks.count + 1) * (n_classes + 1)
    # `simd.xlog2x` takes up to 8 doubles at a time, so the batch ends in zeros.
    blocks.batch.ensure_size(count + 8)
    cdef double* pair = blocks.batch.data()
    cdef const double* before = blocks.before.data()
    cdef double left, right
    for _ in range(blocks.count + 1):
        left = right = 0.0
        for position in range(n_classes):
            pair[0], pair[1] = before[position], known[position] - before[position]
            left += pair[0]
            right += pair[1]
            pair += 2
        pair[0], pair[1] = left, right
        pair += 2
        before += n_classes
    memset(pair, 0, 8 * sizeof(double))
    simd.xlog2x(blocks.batch.data(), count)
    return 0


cdef inline int score_edges(
    const Sides* measure, Blocks* blocks, const double* known, Py_ssize_t n_classes
) except -1 nogil:
    """Fill `blocks.terms`, and set the weight and impurities of each edge.

    `count_classes` must have run. `known` is each class's weight in the whole list.
    `measure` is never read: its type selects the impurity (see sweep.pxd).
    """
    blocks.terms.ensure_size((blocks.count + 1) * n_classes)
    cdef const double* before = blocks.before.data()
    cdef double* terms = blocks.terms.data()
    cdef double left, right, left_terms, right_terms, left_term, right_term
    cdef Py_ssize_t position
    cdef int32_t index
    cdef Edge* edge
    if Sides is RealSides:
        find_edge_terms(blocks, known, n_classes)
    cdef const double* batch = blocks.batch.data()
    for index in range(blocks.count + 1):
        left = right = left_terms = right_terms = 0.0
        for position in range(n_classes):
            left += before[position]
            right += known[position] - before[position]
            if Sides is RealSides:
                left_term, right_term = batch[2 * position], batch[2 * position + 1]
            else:
                left_term = term_of(measure, before[position])
                right_term = term_of(measure, known[position] - before[position])
            left_terms += left_term
            right_terms += right_term
            terms[position] = left_term + right_term
        edge = &blocks.edges[index]
        edge.left = left
        if Sides is RealSides:
            # The pair for all classes together follows those of the single classes.
            edge.left_impurity = batch[2 * n_classes] - left_terms
            edge.right_impurity = batch[2 * n_classes + 1] - right_terms
            batch += 2 * (n_classes + 1)
        else:
            edge.left_impurity = impurity_of(measure, left, left_terms)
            edge.right_impurity = impurity_of(measure, right, right_terms)
        # A side's entropy is the term of its total less the terms of its classes, so
        # adding the latter back leaves the terms of the two totals.
        edge.side_terms = (
            edge.left_impurity + edge.right_impurity + left_terms + right_terms
        )
        before += n_classes
        terms += n_classes
    return 0


cdef inline double lower_bound_in_block(
    const Sides* measure, const Blocks* blocks, int32_t block,
    const double* known, double known_total, Py_ssize_t n_classes,
) noexcept nogil:
    """Return an impurity that no cut inside the block goes below.

    `score_edges` must have run. `known` is each class's weight in the whole list, and
    `known_total` is their sum. The weights a and z before and after the block (see the
    picture above) must be positive.
    """
    cdef const Edge* edge = &blocks.edges[block]
    cdef const double* before = &blocks.before[block * n_classes]
    cdef const double* terms = &blocks.terms[block * n_classes]
    # edge[0] starts the block and edge[1] ends it. In `before` and `terms`, the row of
    # the ending edge starts at index `n_classes`.
    cdef double a = edge[0].left, z = known_total - edge[1].left
    cdef double inside = edge[1].left - a, bound = 0.0, slope, weight, purity
    cdef Py_ssize_t position
    if Sides is GiniSides:
        # Each case of the block joins one side or the other. If its class has the share
        # p there, it adds at least its weight times (1 - p)² · classes / (classes - 1).
        # `purity` is the greatest share that the class can reach on either side.
        for position in range(n_classes):
            weight = before[n_classes + position] - before[position]
            purity = larger(
                before[n_classes + position] / (a + weight),
                (known[position] - before[position]) / (z + weight),
            )
            bound += weight * (1 - purity) * (1 - purity)
        bound *= n_classes / (n_classes - 1.0)
        return edge[0].left_impurity + edge[1].right_impurity + bound
    else:
        # A cut's impurity is the terms of the two sides' weights less the terms of the
        # classes' weights. Each term is convex, so it lies below its chord: the
        # straight line between its values at the two edges. Putting chords in place of
        # the classes' terms can only lower the result. Doing so for the sides' terms
        # raises it by at most D²(1/a + 1/z) / (8 ln 2), which is taken off at the end.
        # The result is linear in each class's weight, so it is least when each class of
        # the block goes wholly left or wholly right. `inside` is D, and 1e-9 guards
        # against division by 0.
        slope = (edge[1].side_terms - edge[0].side_terms) / larger(inside, 1e-9)
        for position in range(n_classes):
            weight = before[n_classes + position] - before[position]
            bound += smaller(
                0.0, weight * slope - (terms[n_classes + position] - terms[position])
            )
        bound -= CHORD_GAP * inside * inside * (a + z) / (a * z)
        return edge.left_impurity + edge.right_impurity + bound
