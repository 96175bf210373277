"""Finds the first rule that covers each row.

Each bin of each feature (see conditions.pyx) has a bit for each rule that allows it.
The rules that cover a row are the AND of its bins' bits, so the time hardly depends on
the number of conditions. Rules are taken a *page* at a time, which keeps the size of
the tables linear in their number. A row goes on to the next page only if no rule has
covered it yet.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport UNREAD, ColumnData, Table, value_at
from sklearn_c45._kernels.model.tree cimport Tree
from sklearn_c45._kernels.rules.bits cimport bit, bits_below, lowest_bit
from sklearn_c45._kernels.rules.conditions cimport (
    Condition, ConditionSet, FeatureBins, count_bins, find_bins,
)

from sklearn_c45._utils.threads import run_in_slices

cdef enum:
    MAX_WORDS = 16  # in a page, with 64 rules to a word
    BLOCK_ROWS = 128


cdef void forbid_other_bins(
    uint64_t* allowed, int32_t n_bins, Condition* condition, uint64_t rule_bit
) noexcept nogil:
    """Clear a rule's bit in the bins before, between and after a condition's ranges.

    `allowed` has a word for each of the feature's `n_bins` bins, and `rule_bit` is the
    rule's bit in those words.
    """
    cdef int32_t bin_index, edge, start = 0
    for edge in range(0, <int32_t>condition.bounds.size(), 2):
        for bin_index in range(start, condition.bounds[edge]):
            allowed[bin_index] &= ~rule_bit
        start = condition.bounds[edge + 1]
    for bin_index in range(start, n_bins):
        allowed[bin_index] &= ~rule_bit


@cython.final
cdef class RulePage:
    """Up to 64 * MAX_WORDS consecutive rules."""

    cdef vector[FeatureBins] features
    cdef vector[vector[uint64_t]] allowed  # by slot, then by word, then by bin
    cdef int32_t first_rule, n_rules, n_words

    def __cinit__(self, Tree tree, const int32_t[::1] nodes, counts, int first_rule):
        """Make the tables of rules that have `counts` conditions each, in `nodes`."""
        # `nodes` has the conditions of each rule in turn. `first_rule` is the position
        # of this page's first rule in the whole list.
        cdef ConditionSet conditions = ConditionSet(tree, nodes)
        rules = np.arange(len(counts), dtype=np.intp)
        cdef const Py_ssize_t[::1] rule_of = np.repeat(rules, counts)
        cdef Condition* condition
        cdef uint64_t* allowed
        cdef Py_ssize_t index
        cdef int32_t n_bins
        self.first_rule, self.n_rules = first_rule, len(counts)
        self.n_words = (self.n_rules + 63) // 64
        self.features = conditions.features
        # At first every rule allows every bin. Each condition then forbids some.
        self.allowed.resize(self.features.size())
        for index in range(<Py_ssize_t>self.features.size()):
            self.allowed[index].resize(
                <size_t>self.n_words * count_bins(&self.features[index]), ~<uint64_t>0
            )
        for index in range(nodes.shape[0]):
            condition = &conditions.distinct[conditions.of_node[nodes[index]]]
            n_bins = count_bins(&self.features[condition.slot])
            # Rule r is bit `r & 63` of word `r >> 6`.
            allowed = &self.allowed[condition.slot][(rule_of[index] >> 6) * n_bins]
            forbid_other_bins(allowed, n_bins, condition, bit(rule_of[index] & 63))

    cdef void match_block(
        self, Table table, const int32_t* rows, int32_t count, Py_ssize_t* found
    ) noexcept nogil:
        """Write each row's first rule on this page to `found`, if it has one.

        `rows` has `count` rows, at most BLOCK_ROWS. `found` is indexed by row of the
        table.
        """
        cdef uint64_t covering[MAX_WORDS][BLOCK_ROWS]
        cdef double values[BLOCK_ROWS]
        cdef int32_t row_bins[BLOCK_ROWS]
        cdef int32_t word, index
        cdef size_t slot
        cdef FeatureBins* bins
        cdef const uint64_t* allowed
        cdef uint64_t bits
        cdef ColumnData column
        for word in range(self.n_words):
            bits = bits_below(self.n_rules - 64 * word)
            for index in range(count):
                covering[word][index] = bits
        for slot in range(self.features.size()):
            bins = &self.features[slot]
            column = table.columns[bins.feature]
            for index in range(count):
                values[index] = value_at(&column, rows[index])
            find_bins(bins, column.float32, values, count, row_bins)
            for word in range(self.n_words):
                allowed = &self.allowed[slot][<size_t>word * count_bins(bins)]
                for index in range(count):
                    covering[word][index] &= allowed[row_bins[index]]
        for index in range(count):
            for word in range(self.n_words):
                bits = covering[word][index]
                if bits:
                    found[rows[index]] = self.first_rule + 64 * word + lowest_bit(bits)
                    break

    cdef int match(
        self, Table table, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* found
    ) except -1 nogil:
        """Try this page on the rows of a range that no earlier rule covers."""
        cdef int32_t rows[BLOCK_ROWS]
        cdef int32_t count
        cdef int64_t work = 0
        while start < stop:
            count = 0
            while start < stop and count < BLOCK_ROWS:
                rows[count] = start
                # Each row is written, but is counted only if it is not yet covered. It
                # then still holds the number of all rules, which is above `first_rule`;
                # a rule from an earlier page is below it.
                count += found[start] > self.first_rule
                start += 1
            self.match_block(table, rows, count, found)
            poll(&work, 8 * BLOCK_ROWS * self.features.size())
        return 0


@cython.final
cdef class Matcher:
    """An ordered list of rules: their numbers of conditions, and the nodes of these."""

    cdef list pages
    cdef Py_ssize_t n_rules
    cdef readonly object used  # a mask of the features that are tested

    def __cinit__(self, Tree tree not None, counts, nodes):
        """Divide the rules into pages."""
        cdef RulePage page
        cdef size_t index
        starts = np.append([0], np.cumsum(counts))
        if np.any(counts < 0) or starts[len(counts)] != len(nodes):
            raise ValueError("The counts of conditions do not match their nodes.")
        self.pages, self.n_rules = [], len(counts)
        self.used = np.zeros(tree.n_features, bool)
        for first in range(0, self.n_rules, 64 * MAX_WORDS):
            stop = min(first + 64 * MAX_WORDS, self.n_rules)
            page = RulePage(
                tree, nodes[starts[first]:starts[stop]], counts[first:stop], first
            )
            self.pages.append(page)
            for index in range(page.features.size()):
                self.used[page.features[index].feature] = True

    def match(self, Table table not None, Py_ssize_t n_threads=1):
        """Return each row's first rule, or the number of rules if none covers it."""
        if table.n_features != len(self.used):
            raise ValueError(
                f"Expected {len(self.used)} columns, got {table.n_features}."
            )
        found = np.full(table.n_rows, self.n_rules, np.intp)
        if n_threads == 1:
            self._match(table, found, 0, table.n_rows)
        else:
            # Each slice holds a multiple of `8 * BLOCK_ROWS` rows, except the last.
            run_in_slices(
                lambda start, stop: self._match(table, found, start, stop),
                table.n_rows, 8 * BLOCK_ROWS, n_threads,
            )
        return found

    cdef int _match(
        self, Table table, Py_ssize_t[::1] found, Py_ssize_t start, Py_ssize_t stop
    ) except -1:
        """Match a range of rows against every page in turn.

        `found` must start as the number of rules, which stands for no rule.
        """
        cdef RulePage page
        cdef size_t index
        for page in self.pages:
            for index in range(page.features.size()):
                if table.columns[page.features[index].feature].storage == UNREAD:
                    raise ValueError("A column is tested but was not read.")
            if start < stop:
                with nogil:
                    page.match(table, start, stop, &found[0])
        return 0
