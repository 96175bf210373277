"""The training cases that meet each condition, its *cover*, as a bit set.

Cases are numbered by class, and within a class by their leaf from left to right. The
64 cases of a *word* are then alike, so a condition often fails for a whole word. Two
*summaries*, with a bit for each word, let a rule skip most of the data. A cover is one
array:

    | n_words of cases | n_summaries of `some_meet` | n_summaries of `some_fail` |
"""

cimport cython
from libc.math cimport frexp, ldexp, rint
from libc.stdint cimport uint8_t

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.table cimport ColumnData, value_at
from sklearn_c45._kernels.data.weighted_dataset cimport unit_of, weight_of
from sklearn_c45._kernels.model.tree cimport Node, Tree
from sklearn_c45._kernels.rules.bits cimport bit, bits_within
from sklearn_c45._kernels.rules.conditions cimport (
    Condition, FeatureBins, count_bins, find_bins,
)

from sklearn_c45._kernels.predicting.predict import Predictor

cdef enum:
    # Weights are rounded to this many bits of their total. Every sum of them is then
    # exact, so counts can be raised and lowered in any order without drifting.
    WEIGHT_BITS = 50
    MAX_RANGES_COMPARED = 4  # with more, each case's bin is looked up in a table
    MAX_WORDS_KEPT = 1 << 23  # of the covers that wait for a later use

# Keeps a whole total off a power of 2, where rounding error would change its exponent.
cdef double TOTAL_OFFSET = 0.3


cdef inline double rounded(double weight, double unit, double step) noexcept nogil:
    """Round a row's weight to a positive multiple of `step`.

    The row stands for `weight / unit` cases. The unit is rounded first, so that a row
    of weight 3 weighs exactly what three rows do.
    """
    return step * larger(rint(rint(unit / step) * (weight / unit)), 1.0)


cdef inline void extend_span(BinSpan* span, BinSpan other) noexcept nogil:
    """Widen a span of bins to include another."""
    span.lowest = min(span.lowest, other.lowest)
    span.highest = max(span.highest, other.highest)


cdef inline bint overlaps(BinSpan span, int32_t first, int32_t stop) noexcept nogil:
    """Tell whether a span has any of the bins from `first` up to `stop`."""
    return span.highest >= first and span.lowest < stop


cdef object rank_leaves(Tree tree):
    """Return, for each node, the number of leaves to its left."""
    # Children come after their parent. So a backward pass counts each subtree's leaves,
    # and a forward pass hands the counts to the left down.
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
    """Return the order of the rows: grouped by class, and by leaf within a class.

    `labels` and `ranks` are by row; a rank is that of the row's leaf, from
    `rank_leaves`. The classes are in order of their median ranks. Small classes share a
    word, and this keeps the cases of that word close together in the tree.
    """
    # One key sorts by both: the label in the high 32 bits, and the rank in the low.
    order = np.argsort((labels << 32) + ranks)
    counts = np.bincount(labels)
    # A class's last row is at `cumsum - 1`. Half its count back is its median row.
    middles = ranks[order[np.cumsum(counts) - counts // 2 - 1]]
    return order[np.argsort(np.repeat(middles, counts), kind="stable")]


@cython.final
cdef class OrderedCases:
    """The rows that have weight, in the order of the bit sets."""

    def __cinit__(self, Tree tree not None, WeightedDataset data not None):
        """Order the rows, round their weights, and find each class's range."""
        if tree.n_values != data.dataset.n_classes:
            raise ValueError("The tree was not grown on these data.")
        self.data = data
        # Find the leaf that gets most of each row, on 1 thread.
        leaves = Predictor([tree]).apply(data.dataset.table, 1).ravel()
        labels = np.asarray(data.dataset.labels, np.int64)
        cdef const Py_ssize_t[::1] order = order_rows(labels, rank_leaves(tree)[leaves])
        cdef Py_ssize_t position
        cdef int32_t row, label
        cdef int exponent
        # The total weight is below 2 ** exponent.
        frexp(data.weight + TOTAL_OFFSET, &exponent)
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
                    # A stop of 0 means that this is the class's first case.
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
    """Makes the cover of each node's condition when it is first needed."""

    def __cinit__(self, OrderedCases cases not None, ConditionSet conditions not None):
        """Count the uses of each condition, and find the bins of all cases."""
        cdef Table table = cases.data.dataset.table
        cdef int32_t number
        conditions.tree.check_table(table)
        self.cases, self.conditions = cases, conditions
        with nogil:
            self.case_bins.resize(conditions.features.size())
            self.stored.resize(conditions.distinct.size())
            self.uses_left.resize(conditions.distinct.size())
            self.n_holders.resize(conditions.distinct.size())
            for number in conditions.of_node:
                # A node whose condition was not asked for has -1.
                if number >= 0:
                    self.uses_left[number] += 1
            for number in range(<int32_t>conditions.features.size()):
                self._bin_cases(table, number)

    cdef int _bin_cases(self, Table table, int32_t number) except -1 nogil:
        """Find each case's bin for the feature in this slot, and the spans of bins.

        The last word is filled up with copies of the last case.
        """
        cdef FeatureBins* bins = &self.conditions.features[number]
        cdef ColumnData column = table.columns[bins.feature]
        cdef CaseBins* case_bins = &self.case_bins[number]
        cdef const int32_t* rows = self.cases.rows.data()
        cdef int32_t word, index, last = self.cases.count - 1
        cdef double values[64]
        cdef int32_t* found
        cdef BinSpan span
        case_bins.of_case.resize(64 * <size_t>self.cases.n_words)
        for word in range(self.cases.n_words):
            for index in range(64):
                values[index] = value_at(&column, rows[min(64 * word + index, last)])
            found = &case_bins.of_case[64 * word]
            # False leaves it to the tests whether to compare in single precision.
            find_bins(bins, False, values, 64, found)
            span = BinSpan(found[0], found[0])
            for index in range(64):
                extend_span(&span, BinSpan(found[index], found[index]))
            case_bins.of_word.push_back(span)
            if word % 64 == 0:
                case_bins.of_summary.push_back(span)
            extend_span(&case_bins.of_summary.back(), span)
        return poll(&self.work, 8 * <int64_t>self.cases.count)

    cdef void _add_word(
        self, uint64_t* words, int32_t word, uint64_t bits
    ) noexcept nogil:
        """Add cases to one word of a cover, and update its summaries.

        `words` is the cover's array, `word` an index in it, and `bits` the cases to
        add.
        """
        cdef uint64_t* some_meet = words + self.cases.n_words + (word >> 6)
        cdef uint64_t* some_fail = some_meet + self.cases.n_summaries
        words[word] |= bits
        # Set the word's bit in `some_meet` if a case is added, and clear it in
        # `some_fail` if all 64 cases now meet the condition. Multiplying by a
        # comparison, which is 1 or 0, takes the place of an `if`.
        some_meet[0] |= bit(word & 63) * (bits != 0)
        some_fail[0] &= ~(bit(word & 63) * (~words[word] == 0))

    cdef void _add_range(
        self, uint64_t* words, CaseBins* case_bins, int32_t first, int32_t stop
    ) noexcept nogil:
        """Add to a cover the cases whose bins lie from `first` up to `stop`."""
        cdef int32_t start, word
        cdef uint64_t bits
        cdef BinSpan span
        # Take 64 words at a time, and skip them all if none has a bin in the range.
        for start in range(0, self.cases.n_words, 64):
            if not overlaps(case_bins.of_summary[start >> 6], first, stop):
                continue
            for word in range(start, min(start + 64, self.cases.n_words)):
                span = case_bins.of_word[word]
                if first <= span.lowest and span.highest < stop:
                    self._add_word(words, word, ~<uint64_t>0)
                elif overlaps(span, first, stop):
                    bits = bits_within(&case_bins.of_case[64 * word], first, stop)
                    self._add_word(words, word, bits)

    cdef int _build(self, int32_t number) except -1 nogil:
        """Make and store the cover of the condition `conditions.distinct[number]`."""
        cdef Condition* condition = &self.conditions.distinct[number]
        cdef CaseBins* case_bins = &self.case_bins[condition.slot]
        cdef int32_t n_words = self.cases.n_words, n_summaries = self.cases.n_summaries
        cdef vector[uint64_t]* stored = &self.stored[number]
        if self.spare.empty():
            # A cover of no case has its words and `some_meet` clear, and `some_fail`
            # set.
            stored.reserve(n_words + 2 * n_summaries)
            stored.resize(n_words + n_summaries)
            stored.resize(n_words + 2 * n_summaries, ~<uint64_t>0)
        else:
            stored.swap(self.spare.back())
            self.spare.pop_back()
        self.n_stored += n_words

        cdef const int32_t* bounds = condition.bounds.data()
        cdef int32_t n_bounds = condition.bounds.size(), index, bin_index, word
        cdef vector[uint8_t] meets
        cdef uint64_t bits
        # Each range has two bounds: its first bin and its stop.
        if n_bounds <= 2 * MAX_RANGES_COMPARED:
            for index in range(0, n_bounds, 2):
                self._add_range(
                    stored.data(), case_bins, bounds[index], bounds[index + 1]
                )
        else:
            meets.resize(count_bins(&self.conditions.features[condition.slot]))
            for index in range(0, n_bounds, 2):
                for bin_index in range(bounds[index], bounds[index + 1]):
                    meets[bin_index] = True
            for word in range(n_words):
                bits = 0
                for index in range(64):
                    bits |= bit(index) * meets[case_bins.of_case[64 * word + index]]
                self._add_word(stored.data(), word, bits)
        return poll(&self.work, 16 * <int64_t>n_words)

    cdef int acquire(self, int32_t node, Cover* cover) except -1 nogil:
        """Point `cover` at a node's cover, which stays valid until `release`.

        Bits past the last case mean nothing.
        """
        cdef int32_t number = self.conditions.of_node[node]
        if self.stored[number].empty():
            self._build(number)
        self.n_holders[number] += 1
        cover.words = self.stored[number].data()
        cover.some_meet = cover.words + self.cases.n_words
        cover.some_fail = cover.some_meet + self.cases.n_summaries
        return 0

    cdef int release(self, int32_t node) except -1 nogil:
        """End a use of a node's cover. Recycle it if it is not worth keeping."""
        cdef int32_t number = self.conditions.of_node[node], index
        self.uses_left[number] -= 1
        self.n_holders[number] -= 1
        if self.n_holders[number]:
            return 0
        if self.uses_left[number] and self.n_stored <= MAX_WORDS_KEPT:
            return 0
        # Only the words in use are cleared, so a small cover costs little.
        cdef uint64_t* words = self.stored[number].data()
        cdef uint64_t* some_meet = words + self.cases.n_words
        for index in range(self.cases.n_summaries):
            while some_meet[index]:
                words[64 * index + take_bit(&some_meet[index])] = 0
            # This is `some_fail`, which follows `some_meet`: every word fails again.
            some_meet[self.cases.n_summaries + index] = ~<uint64_t>0
        self.spare.resize(self.spare.size() + 1)
        self.spare.back().swap(self.stored[number])
        self.n_stored -= self.cases.n_words
        return 0
