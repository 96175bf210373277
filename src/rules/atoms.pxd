# Declares the atoms of a class, which atoms.pyx describes.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.buffer cimport Buffer
from sklearn_c45._kernels.rules.pool cimport Pool

cdef struct CoveredWeight:
    double right, wrong  # of the class, and of the others


cdef class Atoms:
    cdef vector[CoveredWeight] weights  # by atom
    cdef vector[int64_t] starts  # by atom, in `rules`
    cdef vector[int32_t] rules  # of each atom in turn
    cdef vector[int64_t] rule_starts  # by rule, in `of_rules`
    cdef Buffer[int32_t] of_rules  # the atoms of each rule in turn

    cdef Pool pool
    cdef int32_t label
    # The words of the rules' covers, grouped by their index: `word_starts` has where
    # each group starts in `word_bits`, and `word_rules` has each entry's rule.
    cdef vector[int64_t] word_starts
    cdef Buffer[uint64_t] word_bits
    cdef Buffer[int32_t] word_rules
    cdef Buffer[int32_t] listed  # the rules of the cases at hand
    # From the hash of a list of rules to its atom's number plus 1, so that 0 is free to
    # mean a new hash.
    cdef unordered_map[uint64_t, int32_t] by_hash
    cdef int64_t work

    cdef int find(self, const int32_t* rules, int32_t n_rules) except -1 nogil
    cdef int _sort_by_word(self, const int32_t* rules, int32_t n_rules) except -1 nogil
    cdef int _split_word(self, int32_t word) except -1 nogil
    cdef int32_t _atom_of_listed(self, int32_t count) except -1 nogil
    cdef int _sort_by_rule(self, int32_t n_rules) except -1 nogil
