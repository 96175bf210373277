# Scores every cut in a stretch of a sorted column. This is the innermost loop of
# growing, written once for lists and histograms and for all measures.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from sklearn_c45._kernels.growing.cases cimport Case, Cell
from sklearn_c45._kernels.basics.tolerances cimport smaller
from sklearn_c45._kernels.basics.impurity cimport (
    XLOGX_STEPS, XLOGX_TABLE, weighted_gini, xlog2x,
)
from sklearn_c45._kernels.basics.simd cimport simd

cdef enum:
    CUTS_IN_A_BATCH = 64

# The weight of one class before the cut, and in all. The type chooses the measure.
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
    const Cell* cells

ctypedef fused Source:
    ListSource
    CellSource

cdef struct Sweep:
    double left, right  # the weight on each side
    double left_terms, right_terms  # for entropy, only their sum matters
    double counted  # a cut is a candidate if each side has this weight,
    double allowed  # and can be chosen if each has this
    double* masses  # by position: the mass left by the cut after it, if it is allowed
    int32_t n_candidates


cdef inline int32_t whole_above(double weight) noexcept nogil:
    return <int32_t>weight + (<int32_t>weight < weight)


cdef inline double term(const Sides* _, double weight) noexcept nogil:
    if Sides is WholeSides:
        return XLOGX_TABLE[<int32_t>weight]
    elif Sides is RealSides:
        return xlog2x(weight)
    else:
        return weight * weight


cdef inline double mass(const Sides* _, double total, double terms) noexcept nogil:
    if Sides is GiniSides:
        return weighted_gini(total, terms)
    else:
        return term(_, total) - terms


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


cdef inline void find_cut_terms(
    RealSides* classes, Source source, Py_ssize_t start, Py_ssize_t stop,
    double left, double total, double* batch,
) noexcept nogil:
    """Find four terms for each cut at once: two of the class that moved, two of all."""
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
    terms[0] = terms[1] = terms[2] = terms[3] = 0.0
    simd.xlog2x(batch, terms - batch)


cdef inline double sweep_cuts(
    Sweep* sweep, Sides* classes, Source source, int32_t start, int32_t stop
) noexcept nogil:
    """Score the cuts after the positions from start up to stop; return the least mass.

    The sweep and the classes must describe the cut before `start`.
    """
    cdef double left = sweep.left, total = sweep.left + sweep.right
    cdef double left_terms = sweep.left_terms, right_terms = sweep.right_terms
    cdef double terms = left_terms + right_terms, class_terms
    cdef double counted = sweep.counted, allowed = sweep.allowed
    cdef double* masses = sweep.masses
    cdef const double* whole_terms = XLOGX_TABLE
    cdef double least = INFINITY, weight, cut_mass, lighter, class_left
    cdef double penalty[2]
    penalty[0], penalty[1] = INFINITY, 0.0
    cdef Py_ssize_t position, n_candidates = 0, count, n_class_left, n_left, n_total
    cdef Sides* sides
    cdef bint is_cut
    cdef double batch[4 * CUTS_IN_A_BATCH + 4]
    cdef const double* cut_terms
    if Sides is WholeSides:
        n_left, n_total = <Py_ssize_t>left, <Py_ssize_t>total
    for position in range(start, stop):
        weight = weight_at(source, position)
        sides = &classes[label_at(source, position)]
        if Sides is RealSides:
            count = (position - start) & (CUTS_IN_A_BATCH - 1)
            cut_terms = &batch[4 * count]
            if count == 0:
                find_cut_terms(
                    classes, source, position, min(stop, position + CUTS_IN_A_BATCH),
                    left, total, batch,
                )
        left += weight
        if Sides is WholeSides:
            count = <Py_ssize_t>weight
            n_left += count
            sides.left = n_class_left = sides.left + count
            class_terms = (
                whole_terms[n_class_left] + whole_terms[sides.total - n_class_left]
            )
            terms += class_terms - sides.terms
            sides.terms = class_terms
            cut_mass = whole_terms[n_left] + whole_terms[n_total - n_left] - terms
        elif Sides is RealSides:
            class_terms = cut_terms[0] + cut_terms[1]
            terms += class_terms - sides.terms
            sides.terms = class_terms
            cut_mass = cut_terms[2] + cut_terms[3] - terms
        else:
            sides.left = class_left = sides.left + weight
            left_terms += weight * (2 * class_left - weight)
            right_terms -= weight * (2 * (sides.total - class_left) + weight)
            cut_mass = (
                weighted_gini(left, left_terms) + weighted_gini(total - left, right_terms)
            )
        lighter = smaller(left, total - left)
        is_cut = rank_at(source, position) != rank_at(source, position + 1)
        n_candidates += is_cut & (lighter >= counted)
        cut_mass += penalty[is_cut & (lighter >= allowed)]
        masses[position] = cut_mass
        least = smaller(least, cut_mass)
    sweep.n_candidates += n_candidates
    return least


cdef inline double sweep_unweighted(
    Sweep* sweep, WholeSides* classes, ListSource source, int32_t start, int32_t stop
) noexcept nogil:
    """Do as `sweep_cuts` for cases of weight 1, whose positions tell their weights."""
    cdef int32_t length = <int32_t>(sweep.left + sweep.right)
    cdef int32_t least_side = whole_above(sweep.counted)
    cdef int32_t first = max(start, least_side - 1)
    cdef int32_t last = min(stop, length - least_side)
    cdef bint has_ties = source.ranks != source.ids
    if first < last:
        sweep.n_candidates += (
            simd.count_changes(source.ranks + first, last - first) if has_ties
            else last - first
        )
    least_side = whole_above(sweep.allowed)
    cdef const double* steps = XLOGX_STEPS
    cdef const double* left_terms = &XLOGX_TABLE[1]
    cdef const double* right_terms = &XLOGX_TABLE[length - 1]
    cdef double* masses = sweep.masses
    cdef double terms = sweep.left_terms + sweep.right_terms, least = INFINITY, cut_mass
    cdef double penalty[2]
    penalty[0], penalty[1] = INFINITY, 0.0
    cdef WholeSides* sides
    cdef Py_ssize_t position, left
    for position in range(start, min(stop, length - least_side)):
        sides = &classes[source.members[source.ids[position]].label]
        left = sides.left
        sides.left = left + 1
        terms += steps[left] - steps[sides.total - 1 - left]
        cut_mass = left_terms[position] + right_terms[-position] - terms
        if has_ties:
            cut_mass += penalty[source.ranks[position] != source.ranks[position + 1]]
        if position + 1 < least_side:
            cut_mass = INFINITY
        masses[position] = cut_mass
        least = smaller(least, cut_mass)
    return least
