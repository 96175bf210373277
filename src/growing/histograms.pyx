"""Builds the histograms of binned columns, and updates them as the cases divide.

As in LightGBM, only the smaller side of a split is summed, and the larger side's
histograms are found by subtraction. The sums go to a table with a *slot* for each class
and bin, at `label * n_bins + bin`. The table is read and cleared through the parent's
cells, so the work depends on the cells in use, not on the size of the table.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memset

from sklearn_c45._kernels.basics.buffer cimport prefetch
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.data.dataset cimport BINS, Feature
from sklearn_c45._kernels.growing.cases cimport (
    UNKNOWN_RANK, Case, ClassRun, HistogramCell,
)
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES

cdef enum:
    # How far ahead a row's codes are fetched. Without that, fitting 100,000 rows of
    # binned columns takes 3 to 5% longer.
    PREFETCH_CASES = 8

# Subtraction keeps the rounding errors of the weight that was first summed. Building
# the histograms again at this share of it holds the errors far below the tolerance.
cdef double REBUILD_SHARE = 1e-4


cdef void sum_whole_weights(
    HistogramBuilder self, const NodeCases* cases
) noexcept nogil:
    """Add each case's weight to its slot in `whole_sums`, for each of the columns.

    Cases go two at a time, to read `columns` half as often. One at a time, fitting 100
    binary columns takes up to 5% longer.

    `code_rows` holds the bin codes row by row, `width` to a row.
    """
    cdef const BinnedColumn* columns = self.columns.data()
    cdef const Case* members = &cases.members[0]
    cdef const uint8_t* code_rows = self.dataset.code_rows.data()
    cdef int64_t width = self.dataset.n_binned, n_bins = self.dataset.n_bins
    cdef const uint8_t* codes[2]
    cdef int64_t* sums[2]
    cdef int64_t weights[2]
    cdef Py_ssize_t first, index, bin, i, count = cases.count
    cdef Py_ssize_t n_columns = self.columns.size()
    cdef BinnedColumn column
    cdef Case case
    for first in range(0, count, 2):
        for i in range(2):
            # Start loading the codes of a later case into the cache.
            case = members[min(first + i + PREFETCH_CASES, count - 1)]
            prefetch(code_rows, case.row * width)
            # An odd last case is paired with itself, at weight 0.
            case = members[min(first + i, count - 1)]
            codes[i] = code_rows + case.row * width
            sums[i] = self.whole_sums.data() + case.label * n_bins
            weights[i] = <int64_t>case.weight if first + i < count else 0
        for index in range(n_columns):
            column = columns[index]
            for i in range(2):
                bin = column.first_bin + codes[i][column.position]
                sums[i][bin] += weights[i]


cdef void sum_fractional_weights(
    HistogramBuilder self, const NodeCases* cases
) noexcept nogil:
    """Add each case to its slot in `fractional_sums`, for each of the columns.

    Shared cases are counted apart, because they also stay on the kept side.
    """
    cdef const BinnedColumn* columns = self.columns.data()
    cdef const uint8_t* code_rows = self.dataset.code_rows.data()
    cdef int64_t width = self.dataset.n_binned, n_bins = self.dataset.n_bins
    cdef Py_ssize_t position, index, n_columns = self.columns.size()
    cdef const uint8_t* codes
    cdef FractionalSum* sums
    cdef FractionalSum* total
    cdef Py_ssize_t is_shared
    cdef Case case
    for position in range(cases.count):
        case = cases.members[position]
        codes = code_rows + case.row * width
        sums = self.fractional_sums.data() + case.label * n_bins
        is_shared = cases.child_of_case[position] == ALL_BRANCHES
        for index in range(n_columns):
            total = &sums[columns[index].first_bin + codes[columns[index].position]]
            total.weight += case.weight
            total.n_cases[is_shared] += 1


cdef int sum_cases(
    HistogramBuilder self, const NodeCases* cases, vector[Histogram]& histograms,
    bint fractional,
) except -1 nogil:
    """Add the cases to one of the tables, for the columns of these histograms.

    The table is `fractional_sums` if `fractional`, and else `whole_sums`. The caller
    must read the sums and reset them to 0.
    """
    cdef const Feature* feature
    cdef size_t index
    if histograms.empty():
        return 0
    self.columns.resize(histograms.size())
    for index in range(histograms.size()):
        feature = &self.dataset.features[histograms[index].feature]
        self.columns[index] = BinnedColumn(feature.position, feature.first_bin)
    if fractional:
        self.fractional_sums.resize(self.whole_sums.size())
        sum_fractional_weights(self, cases)
    else:
        sum_whole_weights(self, cases)
    return 0


cdef inline void subtract_whole(
    int64_t* sums, Histogram* parent, Histogram* moved, bint keep_empty
) noexcept nogil:
    """Move the table's `sums` into `moved`, and subtract them from `parent` in place.

    The sums are reset to 0. Cells that end up empty are dropped, except that
    `keep_empty` keeps those of `parent` for a later `rebuild`.

    Every cell is written to both sides, and a side's pointer advances only if the cell
    is to stay. So `moved` needs one spare cell, but there is no branch to mispredict.
    With one, fitting columns of counts takes 15% longer.
    """
    cdef HistogramCell* next_moved = moved.cells
    cdef HistogramCell* next_kept = parent.cells
    cdef HistogramCell cell
    cdef int64_t weight
    cdef int32_t index
    for index in range(parent.n_cells):
        cell = parent.cells[index]
        weight = sums[cell.slot]
        sums[cell.slot] = 0
        next_moved[0] = cell
        next_moved.weight = weight
        next_moved += weight != 0
        next_kept[0] = cell
        next_kept.weight = cell.weight - weight
        next_kept += (cell.weight > weight) | keep_empty
    moved.n_cells, parent.n_cells = next_moved - moved.cells, next_kept - parent.cells


cdef inline int32_t count_cases(const FractionalSum* total) noexcept nogil:
    """Return the number of cases in a sum, whether shared or not."""
    return total.n_cases[0] + total.n_cases[1]


cdef inline void subtract_fractional(
    FractionalSum* sums, Histogram* parent, Histogram* moved, bint keep_empty
) noexcept nogil:
    """Do as `subtract_whole`, for weights that need not be whole.

    Subtracting fractions may not give exactly 0, so a cell counts as empty when its
    count of cases is 0.
    """
    cdef HistogramCell* next_moved = moved.cells
    cdef HistogramCell* next_kept = parent.cells
    cdef HistogramCell cell
    cdef FractionalSum* total
    cdef double weight
    cdef int32_t index, n_kept, n_moved
    for index in range(parent.n_cells):
        cell = parent.cells[index]
        total = &sums[cell.slot]
        weight, n_moved = total.weight, count_cases(total)
        # Only the unshared cases, counted in n_cases[0], leave the kept side.
        n_kept = cell.count - total.n_cases[0]
        memset(total, 0, sizeof(FractionalSum))
        next_moved[0] = cell
        next_moved.weight, next_moved.count = weight, n_moved
        next_moved += n_moved != 0
        next_kept[0] = cell
        next_kept.weight, next_kept.count = larger(cell.weight - weight, 0.0), n_kept
        next_kept += (n_kept != 0) | keep_empty
    moved.n_cells, parent.n_cells = next_moved - moved.cells, next_kept - parent.cells


cdef inline bint can_subtract(
    const NodeCases* moved, const NodeCases* kept
) noexcept nogil:
    """Tell whether subtraction gives the kept side accurate histograms.

    If its weights turn from whole to fractional or back, they must be built again.

    So must fractional ones once the weight has shrunk to REBUILD_SHARE of what was
    summed. `kept.has_counts` still tells whether the parent's weights were fractional.
    """
    if kept.has_counts:
        return not kept.whole and kept.weight > REBUILD_SHARE * kept.weight_when_built
    return moved.whole and kept.whole


cdef inline int32_t count_known_cells(const Histogram* histogram) noexcept nogil:
    """Return the number of cells before those of unknown value, which come last."""
    cdef int32_t n_known = histogram.n_cells
    while n_known and histogram.cells[n_known - 1].rank == UNKNOWN_RANK:
        n_known -= 1
    return n_known


cdef inline bint varies(const Histogram* histogram, bint missing_branch) noexcept nogil:
    """Tell whether the column can still divide the cases.

    It can if it has two known values, or one and a branch for its missing values. Cells
    are in order of rank, so comparing the first and last known ones is enough.
    """
    return histogram.n_known > 0 and (
        histogram.cells[0].rank != histogram.cells[histogram.n_known - 1].rank
        or missing_branch and histogram.n_known < histogram.n_cells
    )


cdef int rebuild(HistogramBuilder self, NodeCases* cases) except -1 nogil:
    """Fill the histograms from the cases, and drop empty cells and constant columns.

    The histograms must already have a cell for every case.
    """
    cdef Histogram histogram
    cdef HistogramCell* next_cell
    cdef HistogramCell cell
    cdef int32_t index
    cdef size_t n_varying = 0
    cases.has_counts, cases.weight_when_built = not cases.whole, cases.weight
    sum_cases(self, cases, cases.histograms, cases.has_counts)
    for histogram in cases.histograms:
        next_cell = histogram.cells
        for index in range(histogram.n_cells):
            cell = histogram.cells[index]
            if cases.has_counts:
                cell.weight = self.fractional_sums[cell.slot].weight
                cell.count = count_cases(&self.fractional_sums[cell.slot])
                memset(&self.fractional_sums[cell.slot], 0, sizeof(FractionalSum))
            else:
                cell.weight = self.whole_sums[cell.slot]
                self.whole_sums[cell.slot] = 0
            next_cell[0] = cell
            # An empty cell does not advance the pointer, and so is dropped.
            next_cell += cell.weight > 0
        histogram.n_cells = next_cell - histogram.cells
        histogram.n_known = count_known_cells(&histogram)
        if varies(&histogram, self.missing_branch):
            cases.histograms[n_varying] = histogram
            n_varying += 1
    cases.histograms.resize(n_varying)
    return 0


@cython.final
cdef class HistogramBuilder:
    """Builds and divides the histograms of one Grower's nodes."""

    def __cinit__(self, Dataset dataset not None, bint missing_branch):
        """`missing_branch` tells whether missing values get a branch of their own."""
        self.dataset, self.missing_branch = dataset, missing_branch
        self.whole_sums.resize(<size_t>dataset.n_bins * dataset.n_classes)

    cdef int build_root(self, NodeCases* root) except -1 nogil:
        """Give the root a cell for every bin and class, and fill them."""
        cdef const Feature* feature
        cdef ClassRun run
        cdef int32_t index, bin, rank, n_known, n_bins = self.dataset.n_bins
        root.cells.ensure_size(n_bins * root.classes.size())
        cdef HistogramCell* cell = root.cells.data()
        for index in range(<int32_t>self.dataset.features.size()):
            feature = &self.dataset.features[index]
            if feature.layout != BINS:
                continue
            n_known = feature.values.size()
            # One more bin holds the unknown values. `rebuild` sets the histogram's
            # `n_known` and each cell's weight and count, which are all 0 until then.
            root.histograms.push_back(
                Histogram(cell, 0, (n_known + 1) * root.classes.size(), index)
            )
            for bin in range(n_known + 1):
                rank = UNKNOWN_RANK if bin == n_known else bin
                # A numeric feature has -1 categories. Any other is ranked by category.
                if bin < n_known and feature.n_categories >= 0:
                    rank = <int32_t>feature.values[bin]
                for run in root.classes:
                    cell[0] = HistogramCell(
                        0, rank, run.label,
                        run.label * n_bins + feature.first_bin + bin, 0,
                    )
                    cell += 1
        return rebuild(self, root)

    cdef int divide(
        self, NodeCases* moved, bint moved_may_split, NodeCases* kept,
        bint kept_may_split,
    ) except -1 nogil:
        """Divide the parent's histograms, which `kept` still holds, between the sides.

        A side gets those of the columns that vary in it, or none if it is not to split.
        """
        moved.histograms.clear()
        if kept.histograms.empty():
            return 0
        cdef bint fractional = kept.has_counts or not moved.whole
        cdef bint must_rebuild = kept_may_split and not can_subtract(moved, kept)
        cdef size_t n_cells = 1, n_varying = 0  # one spare cell is written past the end
        cdef Histogram parent, child
        for parent in kept.histograms:
            n_cells += parent.n_cells
        moved.cells.ensure_size(n_cells)
        moved.has_counts, moved.weight_when_built = not moved.whole, moved.weight
        sum_cases(self, moved, kept.histograms, fractional)

        cdef HistogramCell* free_cells = moved.cells.data()
        for parent in kept.histograms:
            # The child's two counts of cells start at 0, and are set below.
            child = Histogram(free_cells, 0, 0, parent.feature)
            if fractional:
                subtract_fractional(
                    self.fractional_sums.data(), &parent, &child, must_rebuild
                )
            else:
                subtract_whole(self.whole_sums.data(), &parent, &child, must_rebuild)
            free_cells += child.n_cells
            if moved_may_split:
                child.n_known = count_known_cells(&child)
                if varies(&child, self.missing_branch):
                    moved.histograms.push_back(child)
            if kept_may_split:
                parent.n_known = count_known_cells(&parent)
                if must_rebuild or varies(&parent, self.missing_branch):
                    kept.histograms[n_varying] = parent
                    n_varying += 1
        kept.histograms.resize(n_varying)
        if must_rebuild:
            rebuild(self, kept)
        return 0
