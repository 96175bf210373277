# The cases at a node, with their own copy of every column that still varies there.
#
# Cases stand in order of class, and lists refer to them by position. So a node is
# complete in itself: it shrinks into the cache, and another thread can take it over.

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.basics.impurity cimport XLOGX_TABLE_SIZE
from sklearn_c45._kernels.basics.simd cimport Entries

cdef enum:
    UNKNOWN_RANK = 0x7FFFFFFF

cdef struct Case:
    double weight
    int32_t row
    int32_t label

cdef struct ClassRun:
    double weight
    int32_t label
    int32_t stop  # the position after its last case

cdef struct SortedList:
    Entries entries
    int32_t length
    int32_t feature

# The cases that share a value and a class. Only cells that have cases are kept.
cdef struct Cell:
    double weight
    int32_t rank  # a numeric bin, a category, or UNKNOWN_RANK
    int32_t label
    int32_t slot  # in the table where cells are counted
    int32_t count  # only if the cases have `counts`

# Cells in order of rank, then of label.
cdef struct Histogram:
    Cell* cells
    int32_t n_known
    int32_t n_cells
    int32_t feature

cdef struct Cases:
    Buffer[Case] members
    Buffer[int32_t] child_of_case  # the child that each case is bound for, or SPREAD
    int32_t count
    double weight
    bint whole  # every weight is a whole number
    vector[ClassRun] classes
    vector[SortedList] lists
    Buffer[int32_t] entries
    vector[Histogram] histograms
    Buffer[Cell] cells
    bint counts  # sums of fractions are inexact, so only a count shows a cell is empty
    double counted_weight  # the weight when the cells were last counted afresh


cdef inline bint is_unweighted(const Cases* cases) noexcept nogil:
    return cases.whole and cases.weight == cases.count


cdef inline bint is_tabled(const Cases* cases) noexcept nogil:
    """Tell whether the table of terms holds every sum of the cases' weights."""
    return cases.whole and cases.weight < XLOGX_TABLE_SIZE


cdef inline int64_t count_values(const Cases* cases) noexcept nogil:
    """Return the size of the cases' table, as a measure of the work on it."""
    return <int64_t>cases.count * (1 + cases.lists.size() + cases.histograms.size())


cdef inline int32_t class_start(const Cases* cases, size_t position) noexcept nogil:
    return cases.classes[position - 1].stop if position else 0


cdef inline bint is_whole(double weight) noexcept nogil:
    """Tell whether a weight is a whole number that any sum of cases holds exactly."""
    cdef double capped = weight if weight < 1 << 21 else 0.5
    return <int64_t>capped == capped
