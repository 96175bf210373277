# Scores every cut in a stretch of a sorted column. This is the innermost loop of
# growing, written once for lists and histograms and for all measures.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from sklearn_c45._kernels.cases cimport Case, Cell
from sklearn_c45._kernels.comparing cimport smaller
from sklearn_c45._kernels.information cimport WHOLE_TERMS, gini_mass, xlog2x

# The weight of one class on each side of the cut. The type chooses the measure.
cdef struct WholeSides:
    int32_t left
    int32_t right
    double terms

cdef struct RealSides:
    double left
    double right
    double terms

cdef struct GiniSides:
    double left
    double right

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


cdef inline double term(const Sides* _, double weight) noexcept nogil:
    if Sides is WholeSides:
        return WHOLE_TERMS[<int32_t>weight]
    elif Sides is RealSides:
        return xlog2x(weight)
    else:
        return weight * weight


cdef inline double mass(const Sides* _, double total, double terms) noexcept nogil:
    if Sides is GiniSides:
        return gini_mass(total, terms)
    else:
        return term(_, total) - terms


cdef inline double weight_at(Source source, int32_t position) noexcept nogil:
    if Source is ListSource:
        return source.members[source.ids[position]].weight
    else:
        return source.cells[position].weight


cdef inline int32_t label_at(Source source, int32_t position) noexcept nogil:
    if Source is ListSource:
        return source.members[source.ids[position]].label
    else:
        return source.cells[position].label


cdef inline int32_t rank_at(Source source, int32_t position) noexcept nogil:
    if Source is ListSource:
        return source.ranks[position]
    else:
        return source.cells[position].rank


cdef inline double sweep_cuts(
    Sweep* sweep, Sides* classes, Source source, int32_t start, int32_t stop
) noexcept nogil:
    """Score the cuts after the positions from start up to stop; return the least mass.

    The sweep and the classes must describe the cut before `start`.
    """
    cdef Sides total, sides
    cdef double left_terms = sweep.left_terms, right_terms = sweep.right_terms
    cdef double terms = left_terms + right_terms
    cdef double counted = sweep.counted, allowed = sweep.allowed
    cdef double* masses = sweep.masses
    cdef const double* whole_terms = WHOLE_TERMS
    cdef double least = INFINITY, weight, cut_mass, lighter
    cdef double penalty[2]
    penalty[0], penalty[1] = INFINITY, 0.0
    cdef int32_t position, label, count, n_candidates = 0
    cdef bint is_cut
    if Sides is WholeSides:
        total.left, total.right = <int32_t>sweep.left, <int32_t>sweep.right
    else:
        total.left, total.right = sweep.left, sweep.right
    for position in range(start, stop):
        weight, label = weight_at(source, position), label_at(source, position)
        sides = classes[label]
        if Sides is WholeSides:
            count = <int32_t>weight
            sides.left, sides.right = sides.left + count, sides.right - count
            total.left, total.right = total.left + count, total.right - count
            sides.terms = whole_terms[sides.left] + whole_terms[sides.right]
            terms += sides.terms - classes[label].terms
            cut_mass = whole_terms[total.left] + whole_terms[total.right] - terms
            lighter = min(total.left, total.right)
        else:
            sides.left, sides.right = sides.left + weight, sides.right - weight
            total.left, total.right = total.left + weight, total.right - weight
            lighter = smaller(total.left, total.right)
        if Sides is RealSides:
            sides.terms = xlog2x(sides.left) + xlog2x(sides.right)
            terms += sides.terms - classes[label].terms
            cut_mass = xlog2x(total.left) + xlog2x(total.right) - terms
        elif Sides is GiniSides:
            left_terms += weight * (2 * sides.left - weight)
            right_terms -= weight * (2 * sides.right + weight)
            cut_mass = (
                gini_mass(total.left, left_terms) + gini_mass(total.right, right_terms)
            )
        classes[label] = sides
        is_cut = rank_at(source, position) != rank_at(source, position + 1)
        n_candidates += is_cut & (lighter >= counted)
        cut_mass += penalty[is_cut & (lighter >= allowed)]
        masses[position] = cut_mass
        least = smaller(least, cut_mass)
    sweep.n_candidates += n_candidates
    return least
