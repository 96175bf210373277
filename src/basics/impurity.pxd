# The measures of impurity.
#
# The *weighted impurity* of some class weights is their total times their entropy in
# bits, or times their Gini index. In the kernels, "impurity" always means this, because
# it adds up over branches. It is made from one *term* for each class weight x:
#
#     entropy   term x·log2(x)   impurity = term(total) - sum of terms
#     Gini      term x²          impurity = total - sum of terms / total

from libc.float cimport DBL_MIN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from sklearn_c45._kernels.basics.tolerances cimport larger, smaller

cdef enum:
    XLOGX_TABLE_SIZE = 1 << 17
    LOG_BITS = 8  # the leading bits of a mantissa that choose one of LOG_PIECES

# The interval [1, 2) is cut into equal pieces. This describes the middle m of one of
# them, as 1 / m and log2(m).
cdef struct LogPiece:
    double reciprocal
    double logarithm

# Without these two tables, fitting 20 continuous columns takes 1.2 times as long.
cdef double XLOGX_TABLE[XLOGX_TABLE_SIZE]  # x·log2(x) of the whole numbers
cdef double XLOGX_STEPS[XLOGX_TABLE_SIZE]  # from each of those terms to the next
cdef LogPiece LOG_PIECES[1 << LOG_BITS]  # at the middles of equal parts of [1, 2)


cdef inline double xlog2x(double x) noexcept nogil:
    """Return x·log2(x), to within 1e-14·x. If x <= 0, the result is almost 0.

    With x = mantissa·2^exponent and m the nearest point of LOG_PIECES, log2(x) is
    exponent + log2(m) + log2(mantissa / m). Unlike the C library's logarithm, this can
    be inlined, and has no jumps.
    """
    cdef double mantissa
    cdef uint64_t bits
    x = larger(x, DBL_MIN)
    # A double has 52 bits of mantissa, below an exponent that is biased by 1023.
    memcpy(&bits, &x, 8)
    cdef int64_t exponent = <int64_t>(bits >> 52) - 1023
    cdef const LogPiece* piece = &LOG_PIECES[
        (bits >> (52 - LOG_BITS)) & ((1 << LOG_BITS) - 1)
    ]
    # Set the exponent to 0, which leaves the mantissa as a number in [1, 2).
    bits -= <uint64_t>exponent << 52
    memcpy(&mantissa, &bits, 8)
    cdef double r = mantissa * piece.reciprocal - 1.0
    # Four terms of the series log2(1 + r) = (r - r²/2 + r³/3 - r⁴/4 ...) / ln 2.
    return x * (
        (exponent + piece.logarithm)
        + r * (
            (1.4426950408889634 - 0.7213475204444817 * r)
            + r * r * (0.4808983469629878 - 0.36067376022224085 * r)
        )
    )


cdef inline double impurity_term(
    double weight, bint gini, bint use_table=False
) noexcept nogil:
    """Return a weight's term: x² if `gini`, and otherwise x·log2(x).

    Pass `use_table` only if the weight is a whole number below XLOGX_TABLE_SIZE.
    """
    if gini:
        return weight * weight
    return XLOGX_TABLE[<int64_t>weight] if use_table else xlog2x(weight)


cdef inline double weighted_gini(double total, double terms) noexcept nogil:
    """Return the total times the Gini index. `terms` is the sum of squared weights."""
    # The terms may come from a subtraction and be mere rounding error, so the result is
    # kept between 0 and the total. DBL_MIN prevents a division by 0.
    return total - smaller(total, larger(terms, 0.0) / larger(total, DBL_MIN))


cdef inline double weighted_impurity(
    double total, double terms, bint gini, bint use_table=False
) noexcept nogil:
    """Return the impurity of class weights, from their total and summed terms.

    `gini` and `use_table` are as for `impurity_term`.
    """
    if gini:
        return weighted_gini(total, terms)
    # False is the argument `gini`: this is the entropy term of the total.
    return impurity_term(total, False, use_table) - terms
