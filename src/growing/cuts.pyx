"""Finds a numeric column's best cut, and takes off the cost of choosing it.

A *cut* lies between two neighbouring values, and is named by the position before it.
Its impurity is the sum of its two sides' weighted impurities; the best has the least.
A histogram or a short list is swept from end to end (sweep.pxd). A long list is divided
into blocks, most of which a lower bound rules out unswept (blocks.pxd).

`classes` is the state of a sweep, by label. Its type selects the measure of impurity.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libcpp.algorithm cimport fill

from sklearn_c45._kernels.basics.impurity cimport XLOGX_TABLE, XLOGX_TABLE_SIZE, xlog2x
from sklearn_c45._kernels.basics.simd cimport Entries, simd
from sklearn_c45._kernels.basics.tolerances cimport (
    at_least, larger, least_to_reach, smaller,
)
from sklearn_c45._kernels.growing.blocks cimport (
    Edge, count_classes, lower_bound_in_block, pair_weights, place_edges, score_edges,
)
from sklearn_c45._kernels.growing.cases cimport fits_xlogx_table, is_unweighted
from sklearn_c45._kernels.growing.sweep cimport (
    CellSource, ListSource, Sides, Source, Sweep, impurity_of, rank_at, sweep_cuts,
    sweep_unweighted, term_of, weight_at,
)
from sklearn_c45._kernels.model.tree cimport KNOWN, THRESHOLD

cdef enum:
    MIN_BLOCKS = 5  # fewer are not worth bounding, since the outer two are always swept
    MIN_FINE_BLOCKS = 3  # a block that holds no more is swept, not divided again
    VECTOR_WIDTH = 16  # the cases that `simd.count_below` takes at a time
    # Release 8 wants a tenth of a class's mean weight on each side, but at most this.
    MAX_SIDE_REQUIRED = 25


cdef inline double threshold_cost(CutFinder self, int32_t n_candidates) noexcept nogil:
    """Return the bits that it takes to name one of the candidate cuts.

    This is Release 8's charge for choosing a threshold, or 0 if that is turned off.
    """
    if not self.settings.threshold_cost or n_candidates < 2:
        return 0.0
    if n_candidates < XLOGX_TABLE_SIZE:
        # The table holds n·log2(n), so dividing by n gives log2(n).
        return XLOGX_TABLE[n_candidates] / n_candidates
    return xlog2x(n_candidates) / n_candidates


cdef inline double base_impurity(
    CutFinder self, const KnownCases* known
) noexcept nogil:
    """Return the impurity from which a cut's is subtracted, to give its gain.

    If the missing values get a branch, that branch's impurity is already taken off.
    """
    if self.settings.missing_branch and not known.complete:
        return self.all_known.impurity - known.unknown_impurity
    return known.impurity


cdef void summarize_known(
    const Sides* measure, CutFinder self, KnownCases* known
) noexcept nogil:
    """Set the rest of `known` from its weight of each class.

    That is its totals and impurity, those of the unknown cases, and the least weight
    that a cut must leave on each side.
    """
    cdef double weight, unknown_terms = 0.0
    cdef size_t position
    known.weight = known.total_terms = known.unknown = 0.0
    for position in range(self.cases.classes.size()):
        weight = known.classes[position]
        known.terms[position] = term_of(measure, weight)
        known.weight += weight
        known.total_terms += known.terms[position]
        weight = larger(self.cases.classes[position].weight - weight, 0.0)
        known.unknown += weight
        if self.settings.missing_branch:
            unknown_terms += term_of(measure, weight)
    known.impurity = impurity_of(measure, known.weight, known.total_terms)
    if self.settings.missing_branch:
        known.unknown_impurity = impurity_of(measure, known.unknown, unknown_terms)

    cdef double least = self.settings.min_cases, tolerance = self.settings.tolerance
    # Release 8 raises the least weight of a side from `min_cases` to a tenth of the
    # mean weight of a class, capped at MAX_SIDE_REQUIRED. Gini keeps `min_cases`.
    cdef double share = 0.1 * known.weight / self.n_classes
    known.min_to_count = known.min_to_choose = least_to_reach(least, tolerance)
    if not self.settings.gini and not at_least(least, share, tolerance):
        known.min_to_count = least_to_reach(
            smaller(share, MAX_SIDE_REQUIRED), tolerance
        )
        known.min_to_choose = larger(known.min_to_choose, known.min_to_count)


cdef inline void start_sweep(
    Sides* classes, CutFinder self, const KnownCases* known, const double* before,
    Sweep* sweep,
) noexcept nogil:
    """Set `sweep` and `classes` to the state at one cut, ready to sweep from there.

    `before` is the weight of each of the node's classes before that cut, or NULL to
    start at the beginning of the column.
    """
    cdef double left = 0.0, right, left_term = 0.0, right_term
    cdef Sides* sides
    cdef size_t position
    sweep.left = sweep.right = sweep.left_terms = sweep.right_terms = 0.0
    for position in range(self.cases.classes.size()):
        right, right_term = known.classes[position], known.terms[position]
        if before != NULL:
            left = before[position]
            right -= left
            left_term, right_term = term_of(classes, left), term_of(classes, right)
        sides = &classes[self.cases.classes[position].label]
        if Sides is WholeSides:
            sides.left, sides.total = <int32_t>left, <int32_t>known.classes[position]
        else:
            sides.left, sides.total = left, known.classes[position]
        if Sides is not GiniSides:
            sides.terms = left_term + right_term
        sweep.left += left
        sweep.right += right
        sweep.left_terms += left_term
        sweep.right_terms += right_term


cdef inline double sweep_range(
    Sides* classes, CutFinder self, Source source, int32_t start, int32_t stop,
    Sweep* sweep,
) noexcept nogil:
    """Score the cuts from start up to stop, by the fastest loop that applies."""
    if Sides is WholeSides and Source is ListSource:
        if is_unweighted(self.cases):
            return sweep_unweighted(sweep, classes, source, start, stop)
    return sweep_cuts(sweep, classes, source, start, stop)


cdef inline bint cannot_win(
    const Sides* measure, CutFinder self, const KnownCases* known, const Blocks* blocks,
    int32_t block, double to_beat,
) noexcept nogil:
    """Tell whether every cut in a block has more impurity than `to_beat`."""
    # A cut within the tolerance of the best may still win, and the bound is often
    # exact. So the margin is twice the tolerance, which leaves room for rounding.
    return lower_bound_in_block(
        measure, blocks, block, known.classes.data(), known.weight,
        self.cases.classes.size(),
    ) > to_beat + 2 * self.settings.tolerance * self.cases.weight


cdef double sweep_finely(
    Sides* classes, CutFinder self, const KnownCases* known, ListSource source,
    int32_t block, double to_beat, Sweep* sweep,
) except? -1 nogil:
    """Divide a block into fine blocks, and sweep those that may hold the best cut.

    The block must be *inner*: every cut in it leaves enough weight on both sides. A
    fine block is skipped if its cuts must all have more impurity than `to_beat`, or
    than the best so far. Skipped cuts get infinity. Returns the least impurity found.
    """
    cdef Blocks* fine = &self.fine_blocks
    cdef Py_ssize_t n_classes = self.cases.classes.size()
    cdef int32_t start = self.blocks.edges[block].position
    cdef int32_t stop = self.blocks.edges[block + 1].position
    cdef Entries entries = Entries(<int32_t*>source.ids, <int32_t*>source.ranks)
    place_edges(fine, entries, start, stop, self.fine_size)
    count_classes(
        fine, &self.counting, self.cases, source.ids,
        &self.blocks.before[block * n_classes],
    )
    score_edges(classes, fine, known.classes.data(), n_classes)
    # The cut at an edge is numbered `edge.position - 1`. The caller has already scored
    # the one at `stop`, so it is left alone.
    fill(sweep.impurities + start, sweep.impurities + stop - 1, INFINITY)
    cdef const Edge* edges = fine.edges.data()
    cdef double least = INFINITY, edge_impurity
    for block in range(1, fine.count):
        edge_impurity = edges[block].left_impurity + edges[block].right_impurity
        sweep.impurities[edges[block].position - 1] = edge_impurity
        least = smaller(least, edge_impurity)
    for block in range(fine.count):
        start, stop = edges[block].position, edges[block + 1].position - 1
        if source.ranks[start] != source.ranks[stop] and not cannot_win(
            classes, self, known, fine, block, smaller(least, to_beat)
        ):
            start_sweep(classes, self, known, &fine.before[block * n_classes], sweep)
            least = smaller(
                least, sweep_range(classes, self, source, start, stop, sweep)
            )
    return least


cdef double sweep_blocks(
    Sides* classes, CutFinder self, const KnownCases* known, ListSource source,
    Sweep* sweep,
) except? -1 nogil:
    """Sweep the blocks that may hold the best cut, and return the least impurity.

    The cuts at the edges are scored first. A block is *inner* if the cuts at both its
    edges may be chosen; only such a block can be ruled out. `sweep.n_candidates` is set
    to the count for the whole list.
    """
    cdef Blocks* blocks = &self.blocks
    cdef Py_ssize_t n_classes = self.cases.classes.size()
    score_edges(classes, blocks, known.classes.data(), n_classes)
    cdef Edge* edges = blocks.edges.data()
    # The cut at an edge is numbered `edge.position - 1`, after the entry before it.
    cdef double least = INFINITY, min_side, edge_impurity
    cdef int32_t block, start, stop, n_candidates = 0
    # The first and last edges whose cuts may be chosen. The range starts empty.
    cdef int32_t first_inner = blocks.count, last_inner = 0
    for block in range(1, blocks.count):
        min_side = smaller(edges[block].left, known.weight - edges[block].left)
        edge_impurity = INFINITY
        if min_side >= known.min_to_choose:
            edge_impurity = edges[block].left_impurity + edges[block].right_impurity
            first_inner, last_inner = min(first_inner, block), block
        else:
            n_candidates += min_side >= known.min_to_count
        sweep.impurities[edges[block].position - 1] = edge_impurity
        least = smaller(least, edge_impurity)

    # Every cut from the first of those edges to the last is a candidate.
    if first_inner <= last_inner:
        start, stop = edges[first_inner].position - 1, edges[last_inner].position
        if source.ranks == source.ids:  # A list without ties uses its ids as its ranks.
            n_candidates += stop - start
        else:
            n_candidates += simd.count_changes(source.ranks + start, stop - start)
    # The count so far can only grow, so this never overstates the threshold's cost.
    cdef double to_pay_cost = INFINITY  # a cut of more impurity has no gain left
    if not self.keep_all and not self.settings.gini:
        to_pay_cost = base_impurity(self, known) - threshold_cost(self, n_candidates)
    cdef bint is_inner
    for block in range(blocks.count):
        start, stop = edges[block].position, edges[block + 1].position - 1
        edges[block].least_inside = INFINITY
        is_inner = first_inner <= block < last_inner
        if is_inner and cannot_win(
            classes, self, known, blocks, block, smaller(least, to_pay_cost)
        ):
            continue
        if source.ranks[start] == source.ranks[stop]:  # All its values are equal.
            continue
        if is_inner and stop - start > MIN_FINE_BLOCKS * self.fine_size:
            edges[block].least_inside = sweep_finely(
                classes, self, known, source, block, smaller(least, to_pay_cost), sweep
            )
        else:
            start_sweep(classes, self, known, &blocks.before[block * n_classes], sweep)
            sweep.n_candidates = 0
            edges[block].least_inside = sweep_range(
                classes, self, source, start, stop, sweep
            )
            if not is_inner:
                n_candidates += sweep.n_candidates
        least = smaller(least, edges[block].least_inside)
    sweep.n_candidates = n_candidates
    return least


cdef int32_t first_cut_within(
    CutFinder self, Source source, double limit, bint in_blocks, double* left
) noexcept nogil:
    """Return the first cut whose impurity is at most `limit`, which must exist.

    `left` is set to the weight before it. `in_blocks` tells whether `sweep_blocks`
    scored the cuts. If so, blocks that were not swept hold stale impurities, so the
    search goes from edge to edge until it meets such a cut or a block that has one.
    """
    cdef const Edge* edge = self.blocks.edges.data()
    cdef const double* impurities = self.impurities.data()
    cdef int32_t position = 0
    cdef double weight = 0.0
    if in_blocks:
        while edge.least_inside > limit:
            edge += 1
            if impurities[edge.position - 1] <= limit:
                left[0] = edge.left
                return edge.position - 1
        position, weight = edge.position, edge.left
    cdef int32_t index, start = position
    while impurities[position] > limit:
        position += 1
    if Source is ListSource and is_unweighted(self.cases):
        weight = position + 1  # Entries 0 to `position` weigh 1 each.
    else:
        for index in range(start, position + 1):
            weight += weight_at(source, index)
    left[0] = weight
    return position


cdef void try_known_test(
    CutFinder self, const KnownCases* known, Split* split
) noexcept nogil:
    """Replace the split by the test "is the value known?", if that gains as much."""
    cdef double weight = self.cases.weight, tolerance = self.settings.tolerance
    if not at_least(
        smaller(known.weight, known.unknown), self.settings.min_cases, tolerance
    ):
        return
    cdef double gain = (base_impurity(self, known) - known.impurity) / weight
    if gain > tolerance and (not split.is_valid or gain >= split.gain - tolerance):
        split.kind, split.is_valid, split.gain, split.cost = KNOWN, True, gain, 0.0
        split.split_information = (
            xlog2x(weight) - xlog2x(known.weight) - xlog2x(known.unknown)
        ) / weight


cdef int find_split(
    Sides* classes, CutFinder self, KnownCases* known, Source source, int32_t length,
    bint in_blocks, Split* split,
) except -1 nogil:
    """Fill in the split with a column's best cut, if that gains more than it costs.

    For Gini impurity, or to explain a node, the best cut is given whatever it gains.

    `source` has `length` entries or cells of known value. `in_blocks` tells whether
    `self.blocks` already divides them. Unless `known` is complete, only its class
    weights need be set.
    """
    cdef double weight = self.cases.weight, tolerance = self.settings.tolerance
    cdef double least = INFINITY, left
    cdef Sweep sweep
    if not known.complete:
        summarize_known(classes, self, known)
    sweep.min_to_count, sweep.min_to_choose = known.min_to_count, known.min_to_choose
    sweep.impurities, sweep.n_candidates = self.impurities.data(), 0
    if known.weight >= 2 * known.min_to_choose:
        if Source is ListSource:
            if in_blocks:
                least = sweep_blocks(classes, self, known, source, &sweep)
        if not in_blocks:
            start_sweep(classes, self, known, NULL, &sweep)
            # There is a cut after every position but the last.
            least = sweep_range(classes, self, source, 0, length - 1, &sweep)

    split.has_missing = self.settings.missing_branch and not known.complete
    cdef double base = base_impurity(self, known)
    cdef double cost = threshold_cost(self, sweep.n_candidates)
    if least < INFINITY and (
        base - least > cost or self.settings.gini or self.keep_all
    ):
        split.position = first_cut_within(
            self, source, least + tolerance * weight, in_blocks, &left
        )
        split.low_rank = rank_at(source, split.position)
        split.high_rank = rank_at(source, split.position + 1)
        split.kind, split.cost = THRESHOLD, cost / weight
        split.gain = (base - self.impurities[split.position] - cost) / weight
        split.is_valid = split.gain > tolerance or self.settings.gini
        split.split_information = (
            xlog2x(weight) - xlog2x(left) - xlog2x(known.weight - left)
            - xlog2x(known.unknown)
        ) / weight

    if split.has_missing:
        try_known_test(self, known, split)
    return 0


cdef inline int split_by_measure(
    CutFinder self, KnownCases* known, Source source, int32_t length, bint in_blocks,
    Split* split,
) except -1 nogil:
    """Call the version of `find_split` that is compiled for the node's measure."""
    self.impurities.ensure_size(length)
    if self.settings.gini:
        return find_split(
            self.gini_sides.data(), self, known, source, length, in_blocks, split
        )
    if self.use_table:
        return find_split(
            self.whole_sides.data(), self, known, source, length, in_blocks, split
        )
    return find_split(
        self.real_sides.data(), self, known, source, length, in_blocks, split
    )


@cython.final
cdef class CutFinder:
    """Searches numeric columns. Call `start_node` before those of each node."""

    def __cinit__(
        self, Settings settings, int32_t n_labels, int32_t n_classes, bint keep_all
    ):
        """Make the working space.

        `n_labels` counts all classes, and `n_classes` those that have weight.
        `keep_all` finds a column's best cut even if it gains less than it costs.
        """
        self.settings, self.n_classes, self.keep_all = settings, n_classes, keep_all
        self.whole_sides.resize(n_labels)
        self.real_sides.resize(n_labels)
        self.gini_sides.resize(n_labels)
        self.counting.running.resize(n_labels)
        self.all_known.classes.resize(n_labels)
        self.all_known.terms.resize(n_labels)
        self.partly_known = self.all_known
        self.all_known.complete, self.partly_known.complete = True, False

    cdef int start_node(self, const NodeCases* cases) except -1 nogil:
        """Find what all the node's columns share: its impurity, and the block sizes."""
        cdef size_t position, n_classes = cases.classes.size()
        self.cases = cases
        self.use_table = fits_xlogx_table(cases)
        for position in range(n_classes):
            self.all_known.classes[position] = cases.classes[position].weight
        if self.settings.gini:
            summarize_known(self.gini_sides.data(), self, &self.all_known)
        elif self.use_table:
            summarize_known(self.whole_sides.data(), self, &self.all_known)
        else:
            summarize_known(self.real_sides.data(), self, &self.all_known)
        # Longer blocks have fewer edges to score, but a looser bound. The square root
        # balances the two. Scoring an edge takes work for each class, so a fine block
        # has a few (4) entries for each. These sizes are a matter of speed.
        self.block_size, self.fine_size = <int32_t>sqrt(cases.count), 4 * n_classes
        # Without weights, classes are counted a vector of cases at a time. So round
        # `block_size` down and `fine_size` up to a multiple of VECTOR_WIDTH.
        if is_unweighted(cases):
            self.block_size -= self.block_size % VECTOR_WIDTH
            self.fine_size += VECTOR_WIDTH - 1
            self.fine_size -= self.fine_size % VECTOR_WIDTH
        elif n_classes == 2 and not cases.lists.empty():
            pair_weights(&self.counting, cases)
        self.block_size = max(self.block_size, self.fine_size)
        return 0

    cdef int split_list(self, const SortedList* column, Split* split) except -1 nogil:
        """Fill in the best split of a sorted list."""
        cdef KnownCases* known = &self.all_known
        cdef bint in_blocks = column.length // MIN_BLOCKS >= self.block_size
        cdef size_t position, n_classes = self.cases.classes.size()
        # A short list with unknown values is made one block, only to weigh its classes.
        if in_blocks or column.length < self.cases.count:
            place_edges(
                &self.blocks, column.entries, 0, column.length,
                self.block_size if in_blocks else column.length,
            )
            count_classes(
                &self.blocks, &self.counting, self.cases, column.entries.ids, NULL
            )
        if column.length < self.cases.count:
            known = &self.partly_known
            for position in range(n_classes):
                # The weights before the last edge are those of the whole list.
                known.classes[position] = self.blocks.before[
                    self.blocks.count * n_classes + position
                ]
        cdef ListSource source = ListSource(
            column.entries.ids, column.entries.ranks, &self.cases.members[0]
        )
        return split_by_measure(self, known, source, column.length, in_blocks, split)

    cdef int split_histogram(
        self, const Histogram* column, Split* split
    ) except -1 nogil:
        """Fill in the best split of a histogram."""
        cdef KnownCases* known = &self.all_known
        cdef int32_t unknown = column.n_known
        cdef size_t position
        cdef double weight
        # Take the unknown cells off the node's class weights. They come last, and are
        # in order of label like the classes, so `unknown` passes over them once.
        if column.n_known < column.n_cells:
            known = &self.partly_known
            for position in range(self.cases.classes.size()):
                weight = self.cases.classes[position].weight
                if unknown < column.n_cells and (
                    column.cells[unknown].label == self.cases.classes[position].label
                ):
                    weight = larger(weight - column.cells[unknown].weight, 0.0)
                    unknown += 1
                known.classes[position] = weight
        cdef CellSource source = CellSource(column.cells)
        # A histogram is never divided into blocks, so `in_blocks` is False.
        return split_by_measure(self, known, source, column.n_known, False, split)
