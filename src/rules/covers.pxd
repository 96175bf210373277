# Declares the training cases and their bit sets, which covers.pyx describes.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.data.table cimport Table
from sklearn_c45._kernels.data.weighted_dataset cimport WeightedDataset
from sklearn_c45._kernels.rules.bits cimport bits_below, count_bits, take_bit
from sklearn_c45._kernels.rules.conditions cimport ConditionSet

cdef struct BinSpan:
    int32_t lowest, highest

# The bin of each case for one feature, and their span in each word and summary word.
cdef struct CaseBins:
    vector[int32_t] of_case
    vector[BinSpan] of_word, of_summary

# The cases that meet a condition. The summaries have a bit for each word.
cdef struct Cover:
    const uint64_t* words  # a bit for each case
    const uint64_t* some_meet  # a summary: some case of the word meets the condition
    const uint64_t* some_fail  # a summary: some case of the word fails it


cdef class OrderedCases:
    cdef WeightedDataset data
    cdef int32_t count, n_words, n_summaries
    cdef vector[int32_t] rows, labels
    cdef vector[double] weights
    cdef bint weighted
    cdef vector[int32_t] class_starts, class_stops
    cdef vector[double] class_weights
    cdef readonly double weight


cdef class Covers:
    cdef OrderedCases cases
    cdef ConditionSet conditions
    cdef vector[CaseBins] case_bins  # by slot
    cdef vector[vector[uint64_t]] stored  # by condition; empty until it is needed
    cdef vector[vector[uint64_t]] spare  # covers of no case, to be used again
    cdef vector[int32_t] uses_left, n_holders  # by condition: to come, and under way
    cdef int64_t n_stored, work

    cdef int _bin_cases(self, Table table, int32_t number) except -1 nogil
    cdef void _add_range(
        self, uint64_t* words, CaseBins* case_bins, int32_t first, int32_t stop
    ) noexcept nogil
    cdef void _add_word(
        self, uint64_t* words, int32_t word, uint64_t bits
    ) noexcept nogil
    cdef int _build(self, int32_t number) except -1 nogil
    cdef int acquire(self, int32_t node, Cover* cover) except -1 nogil
    cdef int release(self, int32_t node) except -1 nogil


cdef inline double weigh(
    OrderedCases cases, int64_t word, uint64_t bits
) noexcept nogil:
    """Return the weight of some of a word's cases.

    `word` is the word's index, and `bits` selects the cases.
    """
    cdef double weight = 0.0
    if not cases.weighted:
        return count_bits(bits)
    while bits:
        weight += cases.weights[64 * word + take_bit(&bits)]
    return weight


cdef inline uint64_t of_class(
    OrderedCases cases, int64_t word, int32_t label
) noexcept nogil:
    """Return the bits of the cases with this label, in the word at index `word`.

    A class's cases are consecutive, so these are the bits below its stop but not below
    its start.
    """
    return bits_below(cases.class_stops[label] - 64 * word) & ~bits_below(
        cases.class_starts[label] - 64 * word
    )
