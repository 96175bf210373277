"""Keeps the histograms of few-valued columns up to date as cases divide.

Only the lighter side is counted; the heavier is what remains. Counting goes to a table
with a slot for each class and bin, which is read and cleared through the parent's
cells. So the work follows the cells in use, not the size of the table.
"""

cimport cython
from libc.stdint cimport uint8_t

from sklearn_c45._kernels.basics.buffer cimport prefetch
from sklearn_c45._kernels.growing.cases cimport UNKNOWN_RANK, Case, Cell, ClassRun
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.dataset cimport BINS, Feature
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES

# Subtraction keeps the rounding errors of the weight that was counted. Counting again
# at this share of it holds them far below the tolerance.
cdef double RECOUNT_SHARE = 1e-4


@cython.final
cdef class Counter:
    def __cinit__(self, Dataset dataset not None, bint missing_branch):
        self.dataset, self.missing_branch = dataset, missing_branch
        self.counts.resize(<size_t>dataset.n_bins * dataset.n_classes)

    cdef int start(self, Cases* root) except -1 nogil:
        """Give the root its histograms."""
        cdef const Feature* feature
        cdef ClassRun run
        cdef int32_t index, bin, rank, n_known, n_bins = self.dataset.n_bins
        root.cells.ensure_size(n_bins * root.classes.size())
        cdef Cell* cell = root.cells.data()
        for index in range(<int32_t>self.dataset.features.size()):
            feature = &self.dataset.features[index]
            if feature.layout != BINS:
                continue
            n_known = feature.values.size()
            root.histograms.push_back(
                Histogram(cell, 0, (n_known + 1) * root.classes.size(), index)
            )
            for bin in range(n_known + 1):
                rank = UNKNOWN_RANK if bin == n_known else bin
                if bin < n_known and feature.n_categories >= 0:
                    rank = <int32_t>feature.values[bin]
                for run in root.classes:
                    cell[0] = Cell(
                        0, rank, run.label,
                        run.label * n_bins + feature.first_bin + bin, 0,
                    )
                    cell += 1
        return self._recount(root)

    cdef int divide(
        self, Cases* light, bint keep_light, Cases* heavy, bint keep_heavy
    ) except -1 nogil:
        """Share out the histograms, which the heavy side still holds for both."""
        light.histograms.clear()
        if heavy.histograms.empty():
            return 0
        cdef bint counts = heavy.counts or not light.whole
        cdef bint subtracts = keep_heavy and (
            counts == heavy.counts == (not heavy.whole)
            and (not counts or heavy.weight > RECOUNT_SHARE * heavy.counted_weight)
        )
        cdef size_t n_cells = 1, n_kept = 0
        cdef Histogram parent, part
        for parent in heavy.histograms:
            n_cells += parent.n_cells
        light.cells.ensure_size(n_cells)
        light.counts, light.counted_weight = not light.whole, light.weight
        self._count(light, heavy, counts)

        cdef double* weights = self.weights.data()
        cdef int64_t* tallies = self.counts.data()
        cdef Cell* taken = light.cells.data()
        cdef Cell* left
        cdef Cell cell
        cdef int32_t index
        cdef double weight
        cdef int64_t tally
        for parent in heavy.histograms:
            part = Histogram(taken, 0, 0, parent.feature)
            left = parent.cells
            if counts:
                for index in range(parent.n_cells):
                    cell = parent.cells[index]
                    weight, tally = weights[cell.slot], tallies[cell.slot]
                    weights[cell.slot] = tallies[cell.slot] = 0
                    taken[0] = cell
                    taken.weight, taken.count = weight, <int32_t>tally
                    taken += tally != 0
                    left[0] = cell
                    left.weight = larger(cell.weight - weight, 0.0)
                    left.count = cell.count - (tally >> 32)
                    left += (cell.count != tally >> 32) | (not subtracts)
            else:
                for index in range(parent.n_cells):
                    cell = parent.cells[index]
                    weight = tally = tallies[cell.slot]
                    tallies[cell.slot] = 0
                    taken[0] = cell
                    taken.weight = weight
                    taken += tally != 0
                    left[0] = cell
                    left.weight = cell.weight - weight
                    left += (cell.weight > weight) | (not subtracts)
            part.n_cells, parent.n_cells = taken - part.cells, left - parent.cells
            if keep_light and self._varies(&part):
                light.histograms.push_back(part)
            if keep_heavy and (not subtracts or self._varies(&parent)):
                heavy.histograms[n_kept] = parent
                n_kept += 1
        heavy.histograms.resize(n_kept)
        if keep_heavy and not subtracts:
            self._recount(heavy)
        return 0

    cdef int _recount(self, Cases* cases) except -1 nogil:
        """Count the cases into cells that include all that they occupy."""
        cdef Histogram histogram
        cdef Cell* kept
        cdef Cell cell
        cdef int32_t index
        cdef size_t n_kept = 0
        cases.counts, cases.counted_weight = not cases.whole, cases.weight
        self._count(cases, cases, cases.counts)
        for histogram in cases.histograms:
            kept = histogram.cells
            for index in range(histogram.n_cells):
                cell = histogram.cells[index]
                cell.weight = self.counts[cell.slot]
                cell.count = <int32_t>self.counts[cell.slot]
                self.counts[cell.slot] = 0
                if cases.counts:
                    cell.weight = self.weights[cell.slot]
                    self.weights[cell.slot] = 0
                kept[0] = cell
                kept += cell.weight > 0
            histogram.n_cells = kept - histogram.cells
            if self._varies(&histogram):
                cases.histograms[n_kept] = histogram
                n_kept += 1
        cases.histograms.resize(n_kept)
        return 0

    cdef int _count(
        self, const Cases* cases, const Cases* columns, bint counts
    ) except -1 nogil:
        """Add the cases to the table, for the histograms of `columns`."""
        cdef const Feature* feature
        cdef size_t column, n_columns = columns.histograms.size()
        self.columns.resize(n_columns)
        for column in range(n_columns):
            feature = &self.dataset.features[columns.histograms[column].feature]
            self.columns[column] = Counted(feature.position, feature.first_bin)
        if not n_columns:
            return 0
        if counts:
            self.weights.resize(self.counts.size())

        cdef const Counted* counted = self.columns.data()
        cdef const Case* members = &cases.members[0]
        cdef const uint8_t* code_rows = self.dataset.code_rows.data()
        cdef int64_t width = self.dataset.n_binned, n_bins = self.dataset.n_bins
        cdef const uint8_t* codes[2]
        cdef double* weights
        cdef int64_t* tallies[2]
        cdef int64_t tally[2]
        cdef Py_ssize_t index, slot, side, count = cases.count
        cdef Counted place
        cdef Case case
        if not counts:  # two cases at a time share the reading of `counted`
            for index in range(0, count, 2):
                for side in range(2):
                    case = members[min(index + side + 8, count - 1)]
                    prefetch(code_rows, case.row * width)
                    case = members[min(index + side, count - 1)]
                    codes[side] = code_rows + case.row * width
                    tallies[side] = self.counts.data() + case.label * n_bins
                    tally[side] = <int64_t>case.weight if index + side < count else 0
                for column in range(n_columns):
                    place = counted[column]
                    for side in range(2):
                        slot = place.first_bin + codes[side][place.position]
                        tallies[side][slot] += tally[side]
            return 0
        for index in range(count):
            case = members[index]
            codes[0] = code_rows + case.row * width
            weights = self.weights.data() + case.label * n_bins
            tallies[0] = self.counts.data() + case.label * n_bins
            tally[0] = 1 + (<int64_t>(cases.child_of_case[index] != ALL_BRANCHES) << 32)
            for column in range(n_columns):
                slot = counted[column].first_bin + codes[0][counted[column].position]
                weights[slot] += case.weight
                tallies[0][slot] += tally[0]
        return 0

    cdef bint _varies(self, Histogram* histogram) noexcept nogil:
        """Set `n_known`, and tell whether the column can still divide the cases."""
        cdef int32_t n_known = histogram.n_cells
        while n_known and histogram.cells[n_known - 1].rank == UNKNOWN_RANK:
            n_known -= 1
        histogram.n_known = n_known
        return n_known > 0 and (
            histogram.cells[0].rank != histogram.cells[n_known - 1].rank
            or self.missing_branch and n_known < histogram.n_cells
        )
