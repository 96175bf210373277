# The candidate rules of a tree, from which pool.pyx has dropped needless conditions.

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from sklearn_c45._kernels.rules.covers cimport OrderedCases

# Some of the 64 cases from 64 * index on.
cdef struct Word:
    uint64_t bits
    int32_t index

cdef struct Rule:
    vector[int32_t] nodes  # its conditions, from the root down
    # The cases that it covers, without the empty words. A rule whose error rate is
    # above USELESS_RATE, in pool.pyx, has none.
    vector[Word] words
    double cover, errors  # the weight of all its cases, and of those of other classes
    double error_rate  # pessimistic
    int32_t label


cdef class Pool:
    cdef OrderedCases cases
    cdef vector[Rule] rules

    cdef int check_rules(self, const int32_t[::1] numbers) except -1
