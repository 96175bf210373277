"""Puts the chosen rules in order, finds the default class, and drops harmful rules.

A rule's *place* is its position in the list. The places of the rules that cover case i
are `places[starts[i]:starts[i + 1]]`, ascending.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.bits cimport take_bit
from sklearn_c45._kernels.rules.covers cimport OrderedCases
from sklearn_c45._kernels.rules.pool cimport Pool, Word


@cython.final
cdef class RuleList:
    """Some of a pool's rules in order, and the places of those that cover each case."""

    cdef Pool pool
    cdef OrderedCases cases
    cdef vector[int32_t] rules, labels  # by place
    cdef vector[int64_t] starts  # by case
    cdef vector[int32_t] places
    cdef vector[uint8_t] removed  # by place
    cdef vector[int32_t] covered  # the cases of the latest rule asked about
    cdef int64_t work

    def __cinit__(self, Pool pool not None, const int32_t[::1] rules not None):
        """List the rules that cover each case, by a counting sort."""
        cdef int32_t place, case
        pool.check_rules(rules)
        self.pool, self.cases = pool, pool.cases
        with nogil:
            self.removed.resize(rules.shape[0])
            # Case i is counted at `starts[i + 2]`. After the running sum, `starts[i +
            # 1]` is where its places start. Writing them moves that on to their end,
            # which is the start for case i + 1.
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
        """Fill `covered` with the cases of the rule at a place."""
        cdef Word word
        self.covered.clear()
        for word in self.pool.rules[self.rules[place]].words:
            while word.bits:
                self.covered.push_back(64 * word.index + take_bit(&word.bits))
        return poll(&self.work, 4 * self.covered.size() + self.rules.size())

    cdef void _add_false_positives(
        self, int32_t case, double sign, double* false_positives
    ) noexcept nogil:
        """Add a case's weight, once, to each other class that has a rule for it.

        `sign` is 1 to add the weight, or -1 to take it back. The rules of a class must
        be neighbours in the list, as a repeat is recognised by the previous label
        alone.
        """
        # No class has the label -1.
        cdef int32_t label, previous = -1
        cdef int64_t index
        for index in range(self.starts[case], self.starts[case + 1]):
            label = self.labels[self.places[index]]
            if label != previous and label != self.cases.labels[case]:
                false_positives[label] += sign * self.cases.weights[case]
            previous = label

    def order_classes(self):
        """Return the rank of each class, given rules in order of class.

        As in C4.5rules, the next class is always the one whose rules make the fewest
        false positives among the cases that earlier classes leave uncovered.
        """
        cdef int32_t n_classes = self.cases.class_weights.size()
        cdef int32_t[::1] ranks = np.zeros(n_classes, np.int32)
        cdef double[::1] false_positives = np.zeros(n_classes)
        cdef vector[uint8_t] is_covered
        cdef vector[int32_t] waiting  # the first place of each class
        cdef int32_t place, case, label, rank = 0, n_rules = self.rules.size()
        cdef size_t index, best
        cdef double fewest
        with nogil:
            is_covered.resize(self.cases.count)
            for case in range(self.cases.count):
                self._add_false_positives(case, 1, &false_positives[0])
            for place in range(n_rules):
                if not place or self.labels[place] != self.labels[place - 1]:
                    waiting.push_back(place)
            while not waiting.empty():
                best, fewest = 0, INFINITY
                for index in range(waiting.size()):
                    label = self.labels[waiting[index]]
                    if false_positives[label] < fewest:
                        best, fewest = index, false_positives[label]
                place = waiting[best]
                waiting.erase(waiting.begin() + best)
                label = self.labels[place]
                ranks[label] = rank
                rank += 1
                while place < n_rules and self.labels[place] == label:
                    self._list_covered(place)
                    for case in self.covered:
                        if not is_covered[case]:
                            is_covered[case] = True
                            # The case is decided now, so take its weight back.
                            self._add_false_positives(case, -1, &false_positives[0])
                    place += 1
        return ranks.base

    def default_class(self):
        """Return the class with most weight that no rule covers."""
        cdef double[::1] uncovered = np.zeros(self.cases.class_weights.size())
        cdef int32_t case
        for case in range(self.cases.count):
            if self.starts[case] == self.starts[case + 1]:
                uncovered[self.cases.labels[case]] += self.cases.weights[case]
        totals = np.array(self.cases.class_weights)
        # A tie goes to the class of most weight in all, and then to the first.
        return int(np.lexsort((-totals, -uncovered.base))[0])

    cdef inline int64_t _skip_removed(self, int32_t case, int64_t index) noexcept nogil:
        """Return the next position in `places`, from `index` on, of a rule still kept.

        Only this case's rules are looked at. If none is left, return `starts[case +
        1]`.
        """
        while index < self.starts[case + 1] and self.removed[self.places[index]]:
            index += 1
        return index

    cdef void _add_advantage(
        self, int32_t case, int32_t next_label, double sign, double* advantages
    ) noexcept nogil:
        """Add what a case's first rule gains or loses on it, against the next rule.

        `next_label` is the class that the case gets if no other rule covers it.

        A rule's *advantage* is the weight that the list gets right with it, less that
        without it. `advantages` is by place. `sign` is 1 to add the case's part, or -1
        to take it back.
        """
        cdef int64_t first = self._skip_removed(case, self.starts[case])
        if first == self.starts[case + 1]:
            return
        cdef int64_t second = self._skip_removed(case, first + 1)
        cdef int32_t place = self.places[first], label = self.cases.labels[case]
        if second < self.starts[case + 1]:
            next_label = self.labels[self.places[second]]
        advantages[place] += sign * self.cases.weights[case] * (
            <int>(self.labels[place] == label) - <int>(next_label == label)
        )

    def sift(self, int32_t default_class):
        """Remove the rules without which the list errs less; return a mask of the rest.

        The earliest such rule goes first, and then all are judged again.
        """
        cdef vector[double] advantages
        cdef int32_t case, place = 0
        with nogil:
            advantages.resize(self.rules.size())
            for case in range(self.cases.count):
                self._add_advantage(case, default_class, 1, advantages.data())
            while place < <int32_t>self.rules.size():
                # A rule with a negative advantage is harmful. Its cases' parts are
                # taken back (-1) before it is removed, and added afresh (1) after.
                if advantages[place] >= 0:
                    place += 1
                    continue
                self._list_covered(place)
                for case in self.covered:
                    self._add_advantage(case, default_class, -1, advantages.data())
                self.removed[place] = True
                for case in self.covered:
                    self._add_advantage(case, default_class, 1, advantages.data())
                place = 0
        return ~np.array(self.removed, bool)

    def decisions(self):
        """Return three arrays by case: its first rule's place, its label and weight.

        Removed rules are skipped. A case that no rule covers gets the number of rules,
        including the removed ones.
        """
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
