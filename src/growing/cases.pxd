# The cases at a node, with their own copy of every column that still varies there.
#
# A *case* is a row with a weight. Cases are stored in order of class, and a sorted list
# refers to them by position:
#
#     position    0  1  2 | 3  4       classes[0].stop = 3, classes[1].stop = 5
#     value       7  2  9 | 2  5
#     ids         1  3  4  0  2        the positions in order of value
#     ranks       0  0  1  2  3        equal where the values are
#
# A binned column has a histogram instead. So a node needs nothing from its parent: its
# data shrink until they fit in the cache, and another thread can take it over.

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.impurity cimport XLOGX_TABLE_SIZE
from sklearn_c45._kernels.basics.simd cimport Entries

cdef enum:
    UNKNOWN_RANK = 0x7FFFFFFF  # the largest int32, so unknown values sort last
    # Sums of up to 2³¹ whole weights below this are exact in a double.
    WHOLE_WEIGHT_LIMIT = 1 << 21

cdef struct Case:
    double weight
    int32_t row
    int32_t label

# The cases of one class, which are neighbours.
cdef struct ClassRun:
    double weight
    int32_t label
    int32_t stop  # the position after its last case

# A column in order of value, without its unknown values (or, if sparse, its zeros).
cdef struct SortedList:
    Entries entries
    int32_t length
    int32_t feature

# The cases that share a value and a class. Only cells that have cases are kept.
cdef struct HistogramCell:
    double weight
    int32_t rank  # a numeric bin, a category, or UNKNOWN_RANK
    int32_t label
    int32_t slot  # its index in the HistogramBuilder's tables
    int32_t count  # of its cases; valid only if NodeCases.has_counts

# Cells in order of rank, then of label.
cdef struct Histogram:
    HistogramCell* cells
    int32_t n_known  # the cells of known values, which come first
    int32_t n_cells
    int32_t feature

cdef struct NodeCases:
    Buffer[Case] members
    # The index of the node that each case goes to, or ALL_BRANCHES if it is shared.
    Buffer[int32_t] child_of_case
    int32_t count
    double weight
    bint whole  # every weight is a whole number
    vector[ClassRun] classes
    vector[SortedList] lists
    Buffer[int32_t] entries  # the storage of the lists
    vector[Histogram] histograms
    Buffer[HistogramCell] cells  # the storage of the histograms
    # Sums of fractions are inexact, so only a count can show that a cell is empty.
    bint has_counts
    double weight_when_built  # when the histograms were last built from the cases


cdef inline bint is_unweighted(const NodeCases* cases) noexcept nogil:
    """Tell whether every case has weight 1.

    Weights are positive, so whole weights can sum to the count only if all are 1.
    """
    return cases.whole and cases.weight == cases.count


cdef inline bint fits_xlogx_table(const NodeCases* cases) noexcept nogil:
    """Tell whether every sum of the cases' weights is an index of XLOGX_TABLE."""
    return cases.whole and cases.weight < XLOGX_TABLE_SIZE


cdef inline int64_t count_values(const NodeCases* cases) noexcept nogil:
    """Return cases times columns, as a measure of the work at a node.

    The list of the cases themselves counts as one more column.
    """
    return <int64_t>cases.count * (1 + cases.lists.size() + cases.histograms.size())


cdef inline int32_t class_start(const NodeCases* cases, size_t position) noexcept nogil:
    """Return where the cases of `cases.classes[position]` begin in `members`."""
    return cases.classes[position - 1].stop if position else 0


cdef inline bint is_whole(double weight) noexcept nogil:
    """Tell whether a weight is a whole number, and small enough to sum exactly."""
    # 0.5 stands for any weight that is too large: it is not whole, and safe to cast.
    cdef double capped = weight if weight < WHOLE_WEIGHT_LIMIT else 0.5
    return <int64_t>capped == capped
