# Scores every cut in a range of a sorted column. This is the innermost loop of growing.
#
# A *sweep* moves one entry or cell at a time from the right of the cut to the left,
# and updates only the impurity terms of its class. Fused types compile the one loop for
# each Source (a list or a histogram) and each kind of Sides:
#
#     WholeSides   entropy, of weights whose terms are in XLOGX_TABLE
#     RealSides    entropy, of any weights
#     GiniSides    Gini impurity
#
# An argument called `measure` is never read: only its type matters.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from sklearn_c45._kernels.basics.impurity cimport (
    XLOGX_STEPS, XLOGX_TABLE, weighted_gini, xlog2x,
)
from sklearn_c45._kernels.basics.simd cimport simd
from sklearn_c45._kernels.basics.tolerances cimport smaller
from sklearn_c45._kernels.growing.cases cimport Case, HistogramCell

cdef enum:
    CUTS_IN_A_BATCH = 64  # whose logarithms are taken together, in vectors

# The weight of one class before the cut and in all, and its two sides' terms summed.
cdef struct WholeSides:
    int32_t left
    int32_t total
    double terms

cdef struct RealSides:
    double left
    double total
    double terms

cdef struct GiniSides:
    double left
    double total

ctypedef fused Sides:
    WholeSides
    RealSides
    GiniSides

cdef struct ListSource:
    const int32_t* ids
    const int32_t* ranks
    const Case* members

cdef struct CellSource:
    const HistogramCell* cells

ctypedef fused Source:
    ListSource
    CellSource

cdef struct Sweep:
    double left, right  # the weight on each side
    double left_terms, right_terms  # for entropy, only their sum matters
    # A cut with this weight on each side is a *candidate*. The more candidates a column
    # has, the more is taken off its gain: see `threshold_cost` in cuts.pyx.
    double min_to_count
    double min_to_choose  # a cut needs this weight on each side to be chosen
    double* impurities  # of each cut, or infinity if it may not be chosen
    int32_t n_candidates


cdef inline int32_t round_up(double weight) noexcept nogil:
    """Return the ceiling of a weight: truncate it, and add 1 if that lost anything."""
    return <int32_t>weight + (<int32_t>weight < weight)


cdef inline double term_of(const Sides* measure, double weight) noexcept nogil:
    """Return a weight's impurity term: x·log2(x), or x² for Gini."""
    if Sides is WholeSides:
        return XLOGX_TABLE[<int32_t>weight]
    elif Sides is RealSides:
        return xlog2x(weight)
    else:
        return weight * weight


cdef inline double impurity_of(
    const Sides* measure, double total, double terms
) noexcept nogil:
    """Return the impurity of class weights, from their total and summed terms."""
    if Sides is GiniSides:
        return weighted_gini(total, terms)
    else:
        return term_of(measure, total) - terms


cdef inline double weight_at(Source source, Py_ssize_t position) noexcept nogil:
    if Source is ListSource:
        return source.members[source.ids[position]].weight
    else:
        return source.cells[position].weight


cdef inline int32_t label_at(Source source, Py_ssize_t position) noexcept nogil:
    if Source is ListSource:
        return source.members[source.ids[position]].label
    else:
        return source.cells[position].label


cdef inline int32_t rank_at(Source source, Py_ssize_t position) noexcept nogil:
    if Source is ListSource:
        return source.ranks[position]
    else:
        return source.cells[position].rank


cdef inline void fill_term_batch(
    RealSides* classes, Source source, Py_ssize_t start, Py_ssize_t stop,
    double left, double total, double* batch,
) noexcept nogil:
    """Write four terms x·log2(x) to `batch` for each cut from `start` up to `stop`.

    The first two are of the left and right weights of the class that has just crossed
    the cut, and the others are of the two sides' whole weights. `left` is the weight
    before `start`, and `total` is that of both sides. Each class's `left` is advanced
    to `stop`.
    """
    cdef double* terms = batch
    cdef Py_ssize_t position
    cdef RealSides* sides
    cdef double weight, class_left
    for position in range(start, stop):
        weight = weight_at(source, position)
        sides = &classes[label_at(source, position)]
        sides.left = class_left = sides.left + weight
        left += weight
        terms[0], terms[1] = class_left, sides.total - class_left
        terms[2], terms[3] = left, total - left
        terms += 4
    # `simd.xlog2x` takes up to 8 doubles at a time, so pad with four zeros.
    terms[0] = terms[1] = terms[2] = terms[3] = 0.0
    simd.xlog2x(batch, terms - batch)


cdef inline double sweep_cuts(
    Sweep* sweep, Sides* classes, Source source, int32_t start, int32_t stop
) noexcept nogil:
    """Score the cuts from `start` up to `stop`, and return the least impurity.

    Cut p lies between positions p and p + 1. Its impurity goes to
    `sweep.impurities[p]`, and candidates are added to `sweep.n_candidates`. `sweep` and
    `classes`, which is indexed by label, must describe the cut just before position
    `start`. `classes` is advanced to `stop`, but the weights and terms in `sweep` are
    not. Position `stop` must exist, since its rank is read.
    """
    cdef double left = sweep.left, total = sweep.left + sweep.right
    cdef double left_terms = sweep.left_terms, right_terms = sweep.right_terms
    cdef double terms = left_terms + right_terms, class_terms
    cdef double min_to_count = sweep.min_to_count, min_to_choose = sweep.min_to_choose
    cdef double* impurities = sweep.impurities
    cdef const double* whole_terms = XLOGX_TABLE
    cdef double least = INFINITY, weight, impurity, min_side, class_left
    cdef double penalty[2]  # a look-up, so that the compiler makes no jump
    penalty[0], penalty[1] = INFINITY, 0.0
    # Adding penalty[False] rules a cut out, and adding penalty[True] changes nothing.
    cdef Py_ssize_t position, n_candidates = 0, in_batch
    cdef Py_ssize_t whole_weight, n_class_left, n_left, n_total
    cdef Sides* sides
    cdef bint is_cut
    cdef double batch[4 * CUTS_IN_A_BATCH + 4]  # four terms for each cut, then padding
    cdef const double* cut_terms
    if Sides is WholeSides:
        n_left, n_total = <Py_ssize_t>left, <Py_ssize_t>total
    for position in range(start, stop):
        weight = weight_at(source, position)
        sides = &classes[label_at(source, position)]
        if Sides is RealSides:
            # The mask gives the remainder by CUTS_IN_A_BATCH, which is a power of 2.
            # That is the cut's position in its batch.
            in_batch = (position - start) & (CUTS_IN_A_BATCH - 1)
            cut_terms = &batch[4 * in_batch]
            if in_batch == 0:
                fill_term_batch(
                    classes, source, position, min(stop, position + CUTS_IN_A_BATCH),
                    left, total, batch,
                )
        left += weight
        if Sides is WholeSides:
            whole_weight = <Py_ssize_t>weight
            n_left += whole_weight
            sides.left = n_class_left = sides.left + whole_weight
            class_terms = (
                whole_terms[n_class_left] + whole_terms[sides.total - n_class_left]
            )
            terms += class_terms - sides.terms
            sides.terms = class_terms
            impurity = whole_terms[n_left] + whole_terms[n_total - n_left] - terms
        elif Sides is RealSides:
            # `fill_term_batch` gives the order of the four terms.
            class_terms = cut_terms[0] + cut_terms[1]
            terms += class_terms - sides.terms
            sides.terms = class_terms
            impurity = cut_terms[2] + cut_terms[3] - terms
        else:
            sides.left = class_left = sides.left + weight
            # The changes in the squares of the class's left and right weights.
            left_terms += weight * (2 * class_left - weight)
            right_terms -= weight * (2 * (sides.total - class_left) + weight)
            impurity = (
                weighted_gini(left, left_terms)
                + weighted_gini(total - left, right_terms)
            )
        min_side = smaller(left, total - left)
        is_cut = rank_at(source, position) != rank_at(source, position + 1)
        n_candidates += is_cut & (min_side >= min_to_count)
        impurity += penalty[is_cut & (min_side >= min_to_choose)]
        impurities[position] = impurity
        least = smaller(least, impurity)
    sweep.n_candidates += n_candidates
    return least


cdef inline double sweep_unweighted(
    Sweep* sweep, WholeSides* classes, ListSource source, int32_t start, int32_t stop
) noexcept nogil:
    """Do as `sweep_cuts`, faster, when every case has weight 1.

    The cut after position p then has p + 1 cases before it and length - 1 - p after.
    Cuts that leave too few cases after them are not written to `sweep.impurities`.
    Without this function, fitting 20 continuous columns takes 6% longer.
    """
    cdef int32_t length = <int32_t>(sweep.left + sweep.right)
    cdef int32_t least_side = round_up(sweep.min_to_count)
    # The cuts from `first` up to `last` leave `least_side` cases on each side.
    cdef int32_t first = max(start, least_side - 1)
    cdef int32_t last = min(stop, length - least_side)
    # A list without ties uses its ids as its ranks.
    cdef bint has_ties = source.ranks != source.ids
    if first < last:
        sweep.n_candidates += (
            simd.count_changes(source.ranks + first, last - first) if has_ties
            else last - first
        )
    least_side = round_up(sweep.min_to_choose)
    cdef const double* steps = XLOGX_STEPS
    # The table is offset so that left_terms[p] and right_terms[-p] are the terms of the
    # two sides of cut p.
    cdef const double* left_terms = &XLOGX_TABLE[1]
    cdef const double* right_terms = &XLOGX_TABLE[length - 1]
    cdef double* impurities = sweep.impurities
    cdef double terms = sweep.left_terms + sweep.right_terms, least = INFINITY, impurity
    cdef double penalty[2]  # a look-up, so that the compiler makes no jump
    penalty[0], penalty[1] = INFINITY, 0.0
    cdef WholeSides* sides
    cdef Py_ssize_t position, left
    for position in range(start, min(stop, length - least_side)):
        sides = &classes[source.members[source.ids[position]].label]
        left = sides.left
        sides.left = left + 1
        # steps[n] is term(n + 1) - term(n). The class's left count rises by one, and
        # its right count falls by one.
        terms += steps[left] - steps[sides.total - 1 - left]
        impurity = left_terms[position] + right_terms[-position] - terms
        if has_ties:
            # This adds infinity between equal values, where there is no cut.
            impurity += penalty[source.ranks[position] != source.ranks[position + 1]]
        if position + 1 < least_side:
            impurity = INFINITY
        impurities[position] = impurity
        least = smaller(least, impurity)
    return least
