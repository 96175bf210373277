"""Finds the first rule that covers each row.

Each cell of each feature has a bit for each rule that allows it. The rules that cover a
row are the AND of its cells' bits, so the time hardly depends on the number of
conditions. Rules are taken a page at a time, which keeps the tables in step with their
number; a row goes on to the next page only if it is still undecided.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

import numpy as np

from sklearn_c45._kernels.rules.bits cimport bit, bits_below, lowest_bit
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.rules.conditions cimport (
    Outcome, Outcomes, Scale, count_cells, find_cells,
)
from sklearn_c45._kernels.data.table cimport UNREAD, ColumnData, Table, value_at
from sklearn_c45._kernels.model.tree cimport Tree

from sklearn_c45._utils.threads import run_in_slices

cdef enum:
    MAX_WORDS = 16  # of a page's rules
    BLOCK = 128  # rows


@cython.final
cdef class Page:
    cdef vector[Scale] scales
    cdef vector[vector[uint64_t]] allowed  # by scale, then by word, then by cell
    cdef int32_t first_rule, n_rules, n_words

    def __cinit__(self, Tree tree, const int32_t[::1] nodes, counts, int first_rule):
        cdef Outcomes outcomes = Outcomes(tree, nodes)
        rules = np.arange(len(counts), dtype=np.intp)
        cdef const Py_ssize_t[::1] owners = np.repeat(rules, counts)
        cdef Outcome* outcome
        cdef uint64_t* allowed
        cdef Py_ssize_t index
        cdef int32_t cell, n_cells, stop, edge
        self.first_rule, self.n_rules = first_rule, len(counts)
        self.n_words = (self.n_rules + 63) // 64
        self.scales = outcomes.scales
        self.allowed.resize(self.scales.size())
        for index in range(<Py_ssize_t>self.scales.size()):
            self.allowed[index].resize(
                <size_t>self.n_words * count_cells(&self.scales[index]), ~<uint64_t>0
            )
        for index in range(nodes.shape[0]):
            outcome = &outcomes.outcomes[outcomes.of_node[nodes[index]]]
            n_cells = count_cells(&self.scales[outcome.scale])
            allowed = &self.allowed[outcome.scale][(owners[index] >> 6) * n_cells]
            # The cells that fail lie before, between and after the ranges.
            for edge in range(0, <int32_t>outcome.bounds.size() + 1, 2):
                stop = n_cells
                if edge < <int32_t>outcome.bounds.size():
                    stop = outcome.bounds[edge]
                for cell in range(outcome.bounds[edge - 1] if edge else 0, stop):
                    allowed[cell] &= ~bit(owners[index] & 63)

    cdef void decide(
        self, Table table, const int32_t* rows, int32_t count, Py_ssize_t* found
    ) noexcept nogil:
        """Lower each row's entry to its first rule on this page, if it has one."""
        cdef uint64_t covering[MAX_WORDS][BLOCK]
        cdef double values[BLOCK]
        cdef int32_t cells[BLOCK]
        cdef int32_t word, index
        cdef size_t number
        cdef Scale* scale
        cdef const uint64_t* allowed
        cdef uint64_t bits
        cdef ColumnData column
        for word in range(self.n_words):
            bits = bits_below(self.n_rules - 64 * word)
            for index in range(count):
                covering[word][index] = bits
        for number in range(self.scales.size()):
            scale = &self.scales[number]
            column = table.columns[scale.feature]
            for index in range(count):
                values[index] = value_at(&column, rows[index])
            find_cells(scale, column.float32, values, count, cells)
            for word in range(self.n_words):
                allowed = &self.allowed[number][<size_t>word * count_cells(scale)]
                for index in range(count):
                    covering[word][index] &= allowed[cells[index]]
        for index in range(count):
            for word in range(self.n_words):
                bits = covering[word][index]
                if bits:
                    found[rows[index]] = self.first_rule + 64 * word + lowest_bit(bits)
                    break

    cdef int match(
        self, Table table, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* found
    ) except -1 nogil:
        cdef int32_t rows[BLOCK]
        cdef int32_t count
        cdef int64_t work = 0
        while start < stop:
            count = 0
            while start < stop and count < BLOCK:
                rows[count] = start
                count += found[start] > self.first_rule
                start += 1
            self.decide(table, rows, count, found)
            poll(&work, 8 * BLOCK * self.scales.size())
        return 0


@cython.final
cdef class Matcher:
    """An ordered list of rules: their numbers of conditions, and the nodes of these."""

    cdef list pages
    cdef Py_ssize_t n_rules
    cdef readonly object used  # a mask of the features that are tested

    def __cinit__(self, Tree tree not None, counts, nodes):
        cdef Page page
        cdef size_t index
        starts = np.append(0, np.cumsum(counts))
        if np.any(counts < 0) or starts[len(counts)] != len(nodes):
            raise ValueError("The counts of conditions do not match their nodes.")
        self.pages, self.n_rules = [], len(counts)
        self.used = np.zeros(tree.n_features, bool)
        for first in range(0, self.n_rules, 64 * MAX_WORDS):
            stop = min(first + 64 * MAX_WORDS, self.n_rules)
            page = Page(
                tree, nodes[starts[first]:starts[stop]], counts[first:stop], first
            )
            self.pages.append(page)
            for index in range(page.scales.size()):
                self.used[page.scales[index].feature] = True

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
            run_in_slices(
                lambda start, stop: self._match(table, found, start, stop),
                table.n_rows, 8 * BLOCK, n_threads,
            )
        return found

    cdef int _match(
        self, Table table, Py_ssize_t[::1] found, Py_ssize_t start, Py_ssize_t stop
    ) except -1:
        cdef Page page
        cdef size_t index
        for page in self.pages:
            for index in range(page.scales.size()):
                if table.columns[page.scales[index].feature].storage == UNREAD:
                    raise ValueError("A column is tested but was not read.")
            if start < stop:
                with nogil:
                    page.match(table, start, stop, &found[0])
        return 0
