"""Puts the chosen rules in order, finds the default class, and sifts the list."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.rules.bits cimport take_bit
from sklearn_c45._kernels.rules.covers cimport Cases
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.pool cimport Pool, Word


@cython.final
cdef class RuleList:
    """Some of a pool's rules in order, and the places of those that cover each case."""

    cdef Pool pool
    cdef Cases cases
    cdef vector[int32_t] rules, labels  # by place
    cdef vector[int64_t] starts  # by case
    cdef vector[int32_t] places
    cdef vector[uint8_t] removed  # by place
    cdef vector[int32_t] covered  # the cases of the latest rule asked about
    cdef int64_t work

    def __cinit__(self, Pool pool not None, const int32_t[::1] rules not None):
        cdef int32_t place, case
        pool.check_rules(rules)
        self.pool, self.cases = pool, pool.cases
        with nogil:
            self.removed.resize(rules.shape[0])
            self.starts.resize(self.cases.count + 2)
            for place in range(rules.shape[0]):
                self.rules.push_back(rules[place])
                self.labels.push_back(pool.rules[rules[place]].label)
                self._list_covered(place)
                self.removed[place] = self.covered.empty()
                for case in self.covered:
                    self.starts[case + 2] += 1
            for case in range(self.cases.count):
                self.starts[case + 2] += self.starts[case + 1]
            self.places.resize(self.starts.back())
            for place in range(rules.shape[0]):
                self._list_covered(place)
                for case in self.covered:
                    self.places[self.starts[case + 1]] = place
                    self.starts[case + 1] += 1

    cdef int _list_covered(self, int32_t place) except -1 nogil:
        cdef Word word
        self.covered.clear()
        for word in self.pool.rules[self.rules[place]].words:
            while word.bits:
                self.covered.push_back(64 * word.index + take_bit(&word.bits))
        return poll(&self.work, 4 * self.covered.size() + self.rules.size())

    cdef void _charge(self, int32_t case, double sign, double* wrong) noexcept nogil:
        """Add a case's weight, once, to each other class that has a rule for it."""
        cdef int32_t label, previous = -1
        cdef int64_t index
        for index in range(self.starts[case], self.starts[case + 1]):
            label = self.labels[self.places[index]]
            if label != previous and label != self.cases.labels[case]:
                wrong[label] += sign * self.cases.weights[case]
            previous = label

    def order_classes(self):
        """Return the place of each class, given rules in order of class."""
        cdef int32_t n_classes = self.cases.class_weights.size()
        cdef int32_t[::1] ranks = np.zeros(n_classes, np.int32)
        cdef double[::1] wrong = np.zeros(n_classes)
        cdef vector[uint8_t] taken
        cdef vector[int32_t] waiting  # the first place of each class
        cdef int32_t place, case, label, rank = 0, n_rules = self.rules.size()
        cdef size_t index, best
        with nogil:
            taken.resize(self.cases.count)
            for case in range(self.cases.count):
                self._charge(case, 1, &wrong[0])
            for place in range(n_rules):
                if not place or self.labels[place] != self.labels[place - 1]:
                    waiting.push_back(place)
            while not waiting.empty():
                best = 0
                for index in range(waiting.size()):
                    label = self.labels[waiting[index]]
                    if wrong[label] < wrong[self.labels[waiting[best]]]:
                        best = index
                place = waiting[best]
                waiting.erase(waiting.begin() + best)
                label = self.labels[place]
                ranks[label] = rank
                rank += 1
                while place < n_rules and self.labels[place] == label:
                    self._list_covered(place)
                    for case in self.covered:
                        if not taken[case]:
                            taken[case] = True
                            self._charge(case, -1, &wrong[0])
                    place += 1
        return ranks.base

    def default_class(self):
        """Return the class with most weight that no rule covers."""
        cdef double[::1] left = np.zeros(self.cases.class_weights.size())
        cdef int32_t case
        for case in range(self.cases.count):
            if self.starts[case] == self.starts[case + 1]:
                left[self.cases.labels[case]] += self.cases.weights[case]
        totals = np.array(self.cases.class_weights)
        return int(np.lexsort((-totals, -left.base))[0])

    cdef inline int64_t _skip_removed(self, int32_t case, int64_t index) noexcept nogil:
        while index < self.starts[case + 1] and self.removed[self.places[index]]:
            index += 1
        return index

    cdef void _credit(
        self, int32_t case, int32_t fallback, double sign, double* points
    ) noexcept nogil:
        """Give a case's first rule the weight that it gains or loses on the next."""
        cdef int64_t first = self._skip_removed(case, self.starts[case])
        if first == self.starts[case + 1]:
            return
        cdef int64_t second = self._skip_removed(case, first + 1)
        cdef int32_t place = self.places[first], label = self.cases.labels[case]
        if second < self.starts[case + 1]:
            fallback = self.labels[self.places[second]]
        points[place] += sign * self.cases.weights[case] * (
            <int>(self.labels[place] == label) - <int>(fallback == label)
        )

    def sift(self, int32_t default_class):
        """Remove the rules that do harm, first first; return a mask of the others."""
        cdef vector[double] points
        cdef int32_t case, place = 0
        with nogil:
            points.resize(self.rules.size())
            for case in range(self.cases.count):
                self._credit(case, default_class, 1, points.data())
            while place < <int32_t>self.rules.size():
                if points[place] >= 0:
                    place += 1
                    continue
                self._list_covered(place)
                for case in self.covered:
                    self._credit(case, default_class, -1, points.data())
                self.removed[place] = True
                for case in self.covered:
                    self._credit(case, default_class, 1, points.data())
                place = 0
        return ~np.array(self.removed, bool)

    def decisions(self):
        """Return each case's first rule (or the number of rules), class and weight."""
        cdef int32_t case, count = self.cases.count
        cdef int32_t[::1] places = np.full(count, self.rules.size(), np.int32)
        cdef int64_t first
        for case in range(self.cases.count):
            first = self._skip_removed(case, self.starts[case])
            if first < self.starts[case + 1]:
                places[case] = self.places[first]
        return (
            places.base,
            np.array(<int32_t[:count]>self.cases.labels.data()),
            np.array(<double[:count]>self.cases.weights.data()),
        )
