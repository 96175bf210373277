"""The training cases that meet each condition, as bit sets.

Cases are numbered by class, and within a class by their leaf from left to right. The
64 cases of a word are then alike, so a condition often fails for a whole word, and
summaries with a bit for each word let a rule skip most of the data.
"""

cimport cython
from libc.math cimport frexp, ldexp, rint
from libc.stdint cimport uint8_t

import numpy as np

from sklearn_c45._kernels.rules.bits cimport bit, bits_within
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.conditions cimport Outcome, Scale, count_cells, find_cells
from sklearn_c45._kernels.data.weighted_dataset cimport unit_of, weight_of
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.model.tree cimport Node, Tree

from sklearn_c45._kernels.predicting.predict import Predictor

cdef enum:
    # Weights are rounded to this many bits of their total. Every sum of them is then
    # exact, so counts can be raised and lowered in any order without drifting.
    WEIGHT_BITS = 50
    MAX_RANGES_COMPARED = 4  # with more, each case's cell is looked up in a table
    WORDS_KEPT = 1 << 23  # of the covers that wait for a later use


cdef inline double rounded(double weight, double unit, double step) noexcept nogil:
    """Return a positive multiple of the step, rounding each of a row's cases alike.

    A row of weight 3 then weighs exactly what three rows do.
    """
    return step * larger(rint(rint(unit / step) * (weight / unit)), 1.0)


cdef inline void widen(Extent* extent, Extent other) noexcept nogil:
    extent.lowest = min(extent.lowest, other.lowest)
    extent.highest = max(extent.highest, other.highest)


cdef inline bint overlaps(Extent extent, int32_t first, int32_t stop) noexcept nogil:
    return extent.highest >= first and extent.lowest < stop


cdef object rank_leaves(Tree tree):
    """Return, for each node, the number of leaves to its left."""
    cdef int64_t[::1] sizes = np.zeros(tree.nodes.size(), np.int64)
    cdef int64_t[::1] ranks = np.zeros(tree.nodes.size(), np.int64)
    cdef const Node* node
    cdef int32_t index, child
    cdef int64_t rank
    for index in reversed(range(<int32_t>tree.nodes.size())):
        node = &tree.nodes[index]
        sizes[index] = node.n_children == 0
        for child in range(node.first_child, node.first_child + node.n_children):
            sizes[index] += sizes[child]
    for index in range(<int32_t>tree.nodes.size()):
        node, rank = &tree.nodes[index], ranks[index]
        for child in range(node.first_child, node.first_child + node.n_children):
            ranks[child] = rank
            rank += sizes[child]
    return ranks.base


cdef object order_rows(labels, ranks):
    """Sort by class and leaf, with the classes in the order of their middle leaves.

    Small classes share a word, so neighbours in the tree must be neighbours here.
    """
    order = np.argsort((labels << 32) + ranks)
    counts = np.bincount(labels)
    middles = ranks[order[np.cumsum(counts) - counts // 2 - 1]]
    return order[np.argsort(np.repeat(middles, counts), kind="stable")]


@cython.final
cdef class Cases:
    """The rows of a sample that have weight, in the order of the bit sets."""

    def __cinit__(self, Tree tree not None, WeightedDataset data not None):
        if tree.n_values != data.dataset.n_classes:
            raise ValueError("The tree was not grown on this sample.")
        self.data = data
        leaves = Predictor([tree]).apply(data.dataset.table, 1).ravel()
        labels = np.asarray(data.dataset.labels, np.int64)
        cdef const Py_ssize_t[::1] order = order_rows(labels, rank_leaves(tree)[leaves])
        cdef Py_ssize_t position
        cdef int32_t row, label
        cdef int exponent
        frexp(data.weight + 0.3, &exponent)  # a whole total may be a power of 2
        cdef double weight, step = ldexp(1.0, exponent - WEIGHT_BITS)
        self.class_starts.resize(tree.n_values)
        self.class_stops.resize(tree.n_values)
        self.class_weights.resize(tree.n_values)
        with nogil:
            for position in range(order.shape[0]):
                row = order[position]
                weight, label = weight_of(data, row), data.dataset.labels[row]
                if weight > 0:
                    weight = rounded(weight, unit_of(data, row), step)
                    if not self.class_stops[label]:
                        self.class_starts[label] = self.rows.size()
                    self.rows.push_back(row)
                    self.labels.push_back(label)
                    self.weights.push_back(weight)
                    self.weighted |= weight != 1
                    self.class_stops[label] = self.rows.size()
                    self.class_weights[label] += weight
            for label in range(tree.n_values):
                self.weight += self.class_weights[label]
        self.count = self.rows.size()
        self.n_words = (self.count + 63) // 64
        self.n_summaries = (self.n_words + 63) // 64


@cython.final
cdef class Covers:
    """Makes the cover of each node's condition when a walk of the tree enters it."""

    def __cinit__(self, Cases cases not None, Outcomes outcomes not None):
        cdef Table table = cases.data.dataset.table
        cdef int32_t number
        outcomes.tree.check_table(table)
        self.cases, self.outcomes = cases, outcomes
        with nogil:
            self.cells.resize(outcomes.scales.size())
            self.stored.resize(outcomes.outcomes.size())
            self.uses_left.resize(outcomes.outcomes.size())
            self.holders.resize(outcomes.outcomes.size())
            for number in outcomes.of_node:
                if number >= 0:
                    self.uses_left[number] += 1
            for number in range(<int32_t>outcomes.scales.size()):
                self._read_cells(table, number)

    cdef int _read_cells(self, Table table, int32_t number) except -1 nogil:
        cdef Scale* scale = &self.outcomes.scales[number]
        cdef ColumnData column = table.columns[scale.feature]
        cdef Cells* cells = &self.cells[number]
        cdef const int32_t* rows = self.cases.rows.data()
        cdef int32_t word, index, last = self.cases.count - 1
        cdef double values[64]
        cdef int32_t* found
        cdef Extent extent
        cells.of_case.resize(64 * <size_t>self.cases.n_words)
        for word in range(self.cases.n_words):
            for index in range(64):
                values[index] = value_at(&column, rows[min(64 * word + index, last)])
            found = &cells.of_case[64 * word]
            find_cells(scale, False, values, 64, found)
            extent = Extent(found[0], found[0])
            for index in range(64):
                widen(&extent, Extent(found[index], found[index]))
            cells.of_word.push_back(extent)
            if word % 64 == 0:
                cells.of_summary.push_back(extent)
            widen(&cells.of_summary.back(), extent)
        return poll(&self.work, 8 * <int64_t>self.cases.count)

    cdef void _add_word(
        self, uint64_t* words, int32_t word, uint64_t bits
    ) noexcept nogil:
        cdef uint64_t* summaries = words + self.cases.n_words + (word >> 6)
        words[word] |= bits
        summaries[0] |= bit(word & 63) * (bits != 0)
        summaries[self.cases.n_summaries] &= ~(bit(word & 63) * (~words[word] == 0))

    cdef void _add_range(
        self, uint64_t* words, Cells* cells, int32_t first, int32_t stop
    ) noexcept nogil:
        cdef int32_t start, word
        cdef Extent extent
        for start in range(0, self.cases.n_words, 64):
            if not overlaps(cells.of_summary[start >> 6], first, stop):
                continue
            for word in range(start, min(start + 64, self.cases.n_words)):
                extent = cells.of_word[word]
                if first <= extent.lowest and extent.highest < stop:
                    self._add_word(words, word, ~<uint64_t>0)
                elif overlaps(extent, first, stop):
                    self._add_word(
                        words, word, bits_within(&cells.of_case[64 * word], first, stop)
                    )

    cdef int _build(self, int32_t number) except -1 nogil:
        cdef Outcome* outcome = &self.outcomes.outcomes[number]
        cdef Cells* cells = &self.cells[outcome.scale]
        cdef int32_t n_words = self.cases.n_words, n_summaries = self.cases.n_summaries
        cdef vector[uint64_t]* stored = &self.stored[number]
        if self.spare.empty():
            stored.reserve(n_words + 2 * n_summaries)
            stored.resize(n_words + n_summaries)
            stored.resize(n_words + 2 * n_summaries, ~<uint64_t>0)
        else:
            stored.swap(self.spare.back())
            self.spare.pop_back()
        self.n_stored += n_words

        cdef const int32_t* bounds = outcome.bounds.data()
        cdef int32_t n_bounds = outcome.bounds.size(), index, cell, word
        cdef vector[uint8_t] meets
        cdef uint64_t bits
        if n_bounds <= 2 * MAX_RANGES_COMPARED:
            for index in range(0, n_bounds, 2):
                self._add_range(stored.data(), cells, bounds[index], bounds[index + 1])
        else:
            meets.resize(count_cells(&self.outcomes.scales[outcome.scale]))
            for index in range(0, n_bounds, 2):
                for cell in range(bounds[index], bounds[index + 1]):
                    meets[cell] = True
            for word in range(n_words):
                bits = 0
                for index in range(64):
                    bits |= bit(index) * meets[cells.of_case[64 * word + index]]
                self._add_word(stored.data(), word, bits)
        return poll(&self.work, 16 * <int64_t>n_words)

    cdef int acquire(self, int32_t node, Cover* cover) except -1 nogil:
        """Point to a node's cover. Bits past the last case mean nothing."""
        cdef int32_t number = self.outcomes.of_node[node]
        if self.stored[number].empty():
            self._build(number)
        self.holders[number] += 1
        cover.words = self.stored[number].data()
        cover.some_meet = cover.words + self.cases.n_words
        cover.some_fail = cover.some_meet + self.cases.n_summaries
        return 0

    cdef int release(self, int32_t node) except -1 nogil:
        cdef int32_t number = self.outcomes.of_node[node], index
        self.uses_left[number] -= 1
        self.holders[number] -= 1
        if self.holders[number]:
            return 0
        if self.uses_left[number] and self.n_stored <= WORDS_KEPT:
            return 0
        # Only the words in use are cleared, so a small cover costs little.
        cdef uint64_t* words = self.stored[number].data()
        cdef uint64_t* some_meet = words + self.cases.n_words
        for index in range(self.cases.n_summaries):
            while some_meet[index]:
                words[64 * index + take_bit(&some_meet[index])] = 0
            some_meet[self.cases.n_summaries + index] = ~<uint64_t>0
        self.spare.resize(self.spare.size() + 1)
        self.spare.back().swap(self.stored[number])
        self.n_stored -= self.cases.n_words
        return 0
