"""The test that a numeric column offers: its best cut, less the cost of choosing it."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libcpp.algorithm cimport fill

from sklearn_c45._kernels.growing.blocks cimport (
    Edge, count_classes, least_possible, pair_weights, place_edges, score_edges,
)
from sklearn_c45._kernels.growing.cases cimport is_tabled, is_unweighted
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger, least_to_reach, smaller
from sklearn_c45._kernels.basics.impurity cimport XLOGX_TABLE_SIZE, XLOGX_TABLE, xlog2x
from sklearn_c45._kernels.basics.simd cimport Entries, simd
from sklearn_c45._kernels.growing.sweep cimport (
    CellSource, ListSource, Sides, Source, Sweep,
    mass, rank_at, sweep_cuts, sweep_unweighted, term, weight_at,
)
from sklearn_c45._kernels.model.tree cimport KNOWN, THRESHOLD

cdef enum:
    MIN_BLOCKS = 5  # the outer two are always swept


cdef inline double cost_of(CutFinder self, int32_t n_candidates) noexcept nogil:
    """Return the mass that it takes to name one of the candidate cuts."""
    if not self.settings.threshold_cost or n_candidates < 2:
        return 0.0
    if n_candidates < XLOGX_TABLE_SIZE:
        return XLOGX_TABLE[n_candidates] / n_candidates
    return xlog2x(n_candidates) / n_candidates


cdef inline double mass_apart(CutFinder self, const Known* known) noexcept nogil:
    """Return the mass that a cut is measured against."""
    if self.settings.missing_branch and not known.complete:
        return self.everything.mass - known.unknown_mass
    return known.mass


cdef void describe(const Sides* _, CutFinder self, Known* known) noexcept nogil:
    """Work out all that follows from the known weight of each class."""
    cdef double weight, unknown_terms = 0.0
    cdef size_t position
    known.weight = known.total_terms = known.unknown = 0.0
    for position in range(self.cases.classes.size()):
        weight = known.classes[position]
        known.terms[position] = term(_, weight)
        known.weight += weight
        known.total_terms += known.terms[position]
        weight = larger(self.cases.classes[position].weight - weight, 0.0)
        known.unknown += weight
        if self.settings.missing_branch:
            unknown_terms += term(_, weight)
    known.mass = mass(_, known.weight, known.total_terms)
    if self.settings.missing_branch:
        known.unknown_mass = mass(_, known.unknown, unknown_terms)

    cdef double least = self.settings.min_cases, tolerance = self.settings.tolerance
    cdef double share = 0.1 * known.weight / self.n_classes
    known.counted = known.allowed = least_to_reach(least, tolerance)
    if not self.settings.gini and not at_least(least, share, tolerance):
        known.counted = least_to_reach(smaller(share, 25), tolerance)
        known.allowed = larger(known.allowed, known.counted)


cdef inline void place_cut(
    Sides* classes, CutFinder self, const Known* known, const double* before,
    Sweep* sweep,
) noexcept nogil:
    """Start a sweep after these class weights, or at the very start if NULL."""
    cdef double left = 0.0, right, left_term = 0.0, right_term
    cdef Sides* sides
    cdef size_t position
    sweep.left = sweep.right = sweep.left_terms = sweep.right_terms = 0.0
    for position in range(self.cases.classes.size()):
        right, right_term = known.classes[position], known.terms[position]
        if before != NULL:
            left = before[position]
            right -= left
            left_term, right_term = term(classes, left), term(classes, right)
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


cdef inline double sweep_stretch(
    Sides* classes, CutFinder self, Source source, int32_t start, int32_t stop,
    Sweep* sweep,
) noexcept nogil:
    if Sides is WholeSides and Source is ListSource:
        if is_unweighted(self.cases):
            return sweep_unweighted(sweep, classes, source, start, stop)
    return sweep_cuts(sweep, classes, source, start, stop)


cdef inline bint is_hopeless(
    const Sides* _, CutFinder self, const Known* known, const Blocks* blocks,
    int32_t block, double to_beat,
) noexcept nogil:
    # The bound is often exact, and a cut within the tolerance of the best may win.
    return least_possible(
        _, blocks, block, known.classes.data(), known.weight, self.cases.classes.size()
    ) > to_beat + 2 * self.settings.tolerance * self.cases.weight


cdef double sweep_finely(
    Sides* classes, CutFinder self, const Known* known, ListSource source,
    int32_t block, double to_beat, Sweep* sweep,
) except? -1 nogil:
    """Return the least mass inside an inner block, unless it cannot win."""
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
    fill(sweep.masses + start, sweep.masses + stop - 1, INFINITY)
    cdef const Edge* edges = fine.edges.data()
    cdef double least = INFINITY, edge_mass
    for block in range(1, fine.count):
        edge_mass = edges[block].left_mass + edges[block].right_mass
        sweep.masses[edges[block].position - 1] = edge_mass
        least = smaller(least, edge_mass)
    for block in range(fine.count):
        start, stop = edges[block].position, edges[block + 1].position - 1
        if source.ranks[start] != source.ranks[stop] and not is_hopeless(
            classes, self, known, fine, block, smaller(least, to_beat)
        ):
            place_cut(classes, self, known, &fine.before[block * n_classes], sweep)
            least = smaller(
                least, sweep_stretch(classes, self, source, start, stop, sweep)
            )
    return least


cdef double sweep_blocks(
    Sides* classes, CutFinder self, const Known* known, ListSource source, Sweep* sweep
) except? -1 nogil:
    """Sweep the blocks that may hold the best cut, and return the least mass."""
    cdef Blocks* blocks = &self.blocks
    cdef Py_ssize_t n_classes = self.cases.classes.size()
    score_edges(classes, blocks, known.classes.data(), n_classes)
    cdef Edge* edges = blocks.edges.data()
    cdef double least = INFINITY, lighter, edge_mass
    cdef int32_t block, start, stop, n_candidates = 0
    cdef int32_t first_inner = blocks.count, last_inner = 0  # of the allowed edges
    for block in range(1, blocks.count):
        lighter = smaller(edges[block].left, known.weight - edges[block].left)
        edge_mass = INFINITY
        if lighter >= known.allowed:
            edge_mass = edges[block].left_mass + edges[block].right_mass
            first_inner, last_inner = min(first_inner, block), block
        else:
            n_candidates += lighter >= known.counted
        sweep.masses[edges[block].position - 1] = edge_mass
        least = smaller(least, edge_mass)

    # Every cut from the first allowed edge to the last is a candidate.
    if first_inner <= last_inner:
        start, stop = edges[first_inner].position - 1, edges[last_inner].position
        if source.ranks == source.ids:
            n_candidates += stop - start
        else:
            n_candidates += simd.count_changes(source.ranks + start, stop - start)
    cdef double bar = INFINITY
    if not self.keep_all and not self.settings.gini:
        bar = mass_apart(self, known) - cost_of(self, n_candidates)
    cdef bint is_inner
    for block in range(blocks.count):
        start, stop = edges[block].position, edges[block + 1].position - 1
        edges[block].least_inside = INFINITY
        is_inner = first_inner <= block < last_inner
        if is_inner and is_hopeless(
            classes, self, known, blocks, block, smaller(least, bar)
        ) or source.ranks[start] == source.ranks[stop]:
            continue
        if is_inner and stop - start > 3 * self.fine_size:
            edges[block].least_inside = sweep_finely(
                classes, self, known, source, block, smaller(least, bar), sweep
            )
        else:
            place_cut(classes, self, known, &blocks.before[block * n_classes], sweep)
            sweep.n_candidates = 0
            edges[block].least_inside = sweep_stretch(
                classes, self, source, start, stop, sweep
            )
            n_candidates += 0 if is_inner else sweep.n_candidates
        least = smaller(least, edges[block].least_inside)
    sweep.n_candidates = n_candidates
    return least


cdef int32_t first_cut_within(
    CutFinder self, Source source, double limit, bint in_blocks, double* left
) noexcept nogil:
    """Return the first position whose cut leaves at most this mass; set its weight."""
    cdef const Edge* edge = self.blocks.edges.data()
    cdef const double* masses = self.masses.data()
    cdef int32_t position = 0
    cdef double weight = 0.0
    if in_blocks:
        while edge.least_inside > limit:
            edge += 1
            if masses[edge.position - 1] <= limit:
                left[0] = edge.left
                return edge.position - 1
        position, weight = edge.position, edge.left
    cdef int32_t index, start = position
    while masses[position] > limit:
        position += 1
    if Source is ListSource and is_unweighted(self.cases):
        weight = position + 1
    else:
        for index in range(start, position + 1):
            weight += weight_at(source, index)
    left[0] = weight
    return position


cdef int make_offer(
    Sides* classes, CutFinder self, Known* known, Source source, int32_t length,
    bint in_blocks, Split* split,
) except -1 nogil:
    cdef double weight = self.cases.weight, tolerance = self.settings.tolerance
    cdef double least = INFINITY, left, gain
    cdef Sweep sweep
    if not known.complete:
        describe(classes, self, known)
    sweep.counted, sweep.allowed = known.counted, known.allowed
    sweep.masses, sweep.n_candidates = self.masses.data(), 0
    if known.weight >= 2 * known.allowed:
        if Source is ListSource:
            if in_blocks:
                least = sweep_blocks(classes, self, known, source, &sweep)
        if not in_blocks:
            place_cut(classes, self, known, NULL, &sweep)
            least = sweep_stretch(classes, self, source, 0, length - 1, &sweep)

    split.has_missing = self.settings.missing_branch and not known.complete
    cdef double apart = mass_apart(self, known)
    cdef double cost = cost_of(self, sweep.n_candidates)
    if least < INFINITY and (
        apart - least > cost or self.settings.gini or self.keep_all
    ):
        split.position = first_cut_within(
            self, source, least + tolerance * weight, in_blocks, &left
        )
        split.low_rank = rank_at(source, split.position)
        split.high_rank = rank_at(source, split.position + 1)
        split.kind, split.cost = THRESHOLD, cost / weight
        split.gain = (apart - self.masses[split.position] - cost) / weight
        split.is_valid = split.gain > tolerance or self.settings.gini
        split.split_information = (
            xlog2x(weight) - xlog2x(left) - xlog2x(known.weight - left)
            - xlog2x(known.unknown)
        ) / weight

    if split.has_missing and at_least(
        smaller(known.weight, known.unknown), self.settings.min_cases, tolerance
    ):
        gain = (apart - known.mass) / weight
        if gain > tolerance and (not split.is_valid or gain >= split.gain - tolerance):
            split.kind, split.is_valid, split.gain, split.cost = KNOWN, True, gain, 0.0
            split.split_information = (
                xlog2x(weight) - xlog2x(known.weight) - xlog2x(known.unknown)
            ) / weight
    return 0


cdef inline int offer_by_measure(
    CutFinder self, Known* known, Source source, int32_t length, bint in_blocks,
    Split* split,
) except -1 nogil:
    self.masses.ensure_size(length)
    if self.settings.gini:
        return make_offer(
            self.gini_sides.data(), self, known, source, length, in_blocks, split
        )
    if self.uses_table:
        return make_offer(
            self.whole_sides.data(), self, known, source, length, in_blocks, split
        )
    return make_offer(
        self.real_sides.data(), self, known, source, length, in_blocks, split
    )


@cython.final
cdef class CutFinder:
    def __cinit__(
        self, Settings settings, int32_t n_labels, int32_t n_classes, bint keep_all
    ):
        self.settings, self.n_classes, self.keep_all = settings, n_classes, keep_all
        self.whole_sides.resize(n_labels)
        self.real_sides.resize(n_labels)
        self.gini_sides.resize(n_labels)
        self.counting.running.resize(n_labels)
        self.everything.classes.resize(n_labels)
        self.everything.terms.resize(n_labels)
        self.part = self.everything
        self.everything.complete, self.part.complete = True, False

    cdef int enter(self, const Cases* cases) except -1 nogil:
        """Prepare for the columns of a node."""
        cdef size_t position, n_classes = cases.classes.size()
        self.cases = cases
        self.uses_table = is_tabled(cases)
        for position in range(n_classes):
            self.everything.classes[position] = cases.classes[position].weight
        if self.settings.gini:
            describe(self.gini_sides.data(), self, &self.everything)
        elif self.uses_table:
            describe(self.whole_sides.data(), self, &self.everything)
        else:
            describe(self.real_sides.data(), self, &self.everything)
        # Longer blocks have fewer edges to score, but a looser bound.
        self.block_size, self.fine_size = <int32_t>sqrt(cases.count), 4 * n_classes
        if is_unweighted(cases):  # classes are then counted 16 cases at a time
            self.block_size = self.block_size // 16 * 16
            self.fine_size = (self.fine_size + 15) // 16 * 16
        elif n_classes == 2 and not cases.lists.empty():
            pair_weights(&self.counting, cases)
        self.block_size = max(self.block_size, self.fine_size)
        return 0

    cdef int offer_list(self, const SortedList* column, Split* split) except -1 nogil:
        cdef Known* known = &self.everything
        cdef bint in_blocks = column.length // MIN_BLOCKS >= self.block_size
        cdef size_t position, n_classes = self.cases.classes.size()
        if in_blocks or column.length < self.cases.count:
            place_edges(
                &self.blocks, column.entries, 0, column.length,
                self.block_size if in_blocks else column.length,
            )
            count_classes(
                &self.blocks, &self.counting, self.cases, column.entries.ids, NULL
            )
        if column.length < self.cases.count:
            known = &self.part
            for position in range(n_classes):
                known.classes[position] = self.blocks.before[
                    self.blocks.count * n_classes + position
                ]
        cdef ListSource source = ListSource(
            column.entries.ids, column.entries.ranks, &self.cases.members[0]
        )
        return offer_by_measure(self, known, source, column.length, in_blocks, split)

    cdef int offer_cells(self, const Histogram* column, Split* split) except -1 nogil:
        cdef Known* known = &self.everything
        cdef int32_t unknown = column.n_known
        cdef size_t position
        cdef double weight
        if column.n_known < column.n_cells:
            known = &self.part
            for position in range(self.cases.classes.size()):
                weight = self.cases.classes[position].weight
                if unknown < column.n_cells and (
                    column.cells[unknown].label == self.cases.classes[position].label
                ):
                    weight = larger(weight - column.cells[unknown].weight, 0.0)
                    unknown += 1
                known.classes[position] = weight
        cdef CellSource source = CellSource(column.cells)
        return offer_by_measure(self, known, source, column.n_known, False, split)
