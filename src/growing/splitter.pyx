"""Finds the best split of each column at a node, and chooses among them.

A node's *columns* are the features that still vary there. They are numbered with the
sorted lists first, and then the histograms. cuts.pyx searches a numeric column;
categories.pyx, two_groups.pyx and grouping.pyx search a categorical one.
"""

cimport cython
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport uint32_t
from libc.string cimport memset
from libcpp.algorithm cimport sort

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.basics.worker_pool cimport parallel_for
from sklearn_c45._kernels.data.dataset cimport SPARSE_LIST
from sklearn_c45._kernels.data.weighted_dataset cimport counted_categories
from sklearn_c45._kernels.growing.cases cimport (
    UNKNOWN_RANK, Case, ClassRun, Histogram, SortedList, class_start,
)
from sklearn_c45._kernels.growing.categories cimport (
    errors_saved, find_binary_split, find_multiway_split, multiway_gain,
    summarize_categories,
)
from sklearn_c45._kernels.growing.chance cimport is_identifier, share_beyond_chance
from sklearn_c45._kernels.growing.two_groups cimport find_two_group_split
from sklearn_c45._kernels.model.tree cimport LEAF

cdef extern from "<algorithm>" namespace "std" nogil:
    void rotate(HistogramCell*, HistogramCell*, HistogramCell*)

cdef enum:
    # The cardinality correction applies to a column of many categories, and to one of
    # several that have few cases each.
    MANY_CATEGORIES = 50
    SEVERAL_CATEGORIES = 10
    FEW_CASES = 100
    FEW_DRAWS = 8  # the random columns that are picked before the rest are sorted

# What error-based pruning charges a leaf of one case, at the default confidence.
cdef double ERRORS_FOR_A_BRANCH = 0.75
# Release 8 accepts a gain this far below the mean.
cdef double MEAN_GAIN_MARGIN = 0.001


cdef HistogramCell* add_unlisted(
    Splitter self, const NodeCases* cases, int32_t rank, HistogramCell* cell
) noexcept nogil:
    """Write a cell for each class that has cases which a sorted list leaves out.

    The cells get this `rank`, and are written from `cell` on. Returns the place after
    the last. `class_totals` must hold the list's weight and count of each class, and is
    reset to 0.
    """
    cdef HistogramCell* listed
    cdef ClassRun run
    cdef size_t position
    for position in range(cases.classes.size()):
        run = cases.classes[position]
        listed = &self.class_totals[run.label]
        # The last two fields, `slot` and `count`, are not used in these cells.
        cell[0] = HistogramCell(
            larger(run.weight - listed.weight, 0.0), rank, run.label, 0, 0
        )
        # Keep the cell only if the class has unlisted cases. If not, it is overwritten.
        cell += listed.count < run.stop - class_start(cases, position)
        listed.weight = listed.count = 0
    return cell


cdef Histogram histogram_of_list(
    Splitter self, const NodeCases* cases, const SortedList* column, bint sparse
) noexcept nogil:
    """Return a list as a histogram, which is valid until the next call.

    The cases that the list leaves out are zeros if it is sparse, and else unknown.

    The list must not be empty. Equal values in it are in order of class, so a cell's
    cases are neighbours. `self.cells` must already have room for the result.
    """
    cdef const int32_t* ranks = column.entries.ranks
    cdef HistogramCell* first = self.cells.data()
    cdef HistogramCell* cell = first
    cdef int32_t index, n_negative = 0
    cdef double weight = 0.0
    cdef Case case, following = cases.members[column.entries.ids[0]]
    cdef bint ends_cell
    for index in range(column.length):
        case = following
        ends_cell = index + 1 == column.length
        if not ends_cell:
            following = cases.members[column.entries.ids[index + 1]]
            ends_cell = ranks[index + 1] != ranks[index]
            ends_cell |= following.label != case.label
        weight += case.weight
        self.class_totals[case.label].weight += case.weight
        self.class_totals[case.label].count += 1
        # Each case overwrites the current cell, and the pointer advances only after the
        # cell's last case. Adding and multiplying by booleans here avoids jumps.
        cell.weight, cell.rank, cell.label = weight, ranks[index], case.label
        cell += ends_cell
        # In a sparse list, a rank has the sign of its value.
        n_negative += ends_cell & (ranks[index] < 0)
        # The sum starts again after a cell's last case.
        weight *= not ends_cell
    cdef int32_t unlisted_rank = 0 if sparse else UNKNOWN_RANK
    cdef HistogramCell* last = add_unlisted(self, cases, unlisted_rank, cell)
    if sparse:  # The zeros belong between the negative and the positive values.
        rotate(first + n_negative, cell, last)
        cell = last
    return Histogram(first, cell - first, last - first, column.feature)


cdef int find_two_group_or_multiway_split(
    Splitter self, const CategorySummary* column, double gain_share, Split* split
) except -1 nogil:
    """Split into two groups, unless that loses over half of the multiway gain.

    The multiway gain is first multiplied by `gain_share`, to take out chance.
    """
    find_two_group_split(&self.ordering, column, &self.settings, split, self.branches)
    if 2 * split.gain < gain_share * multiway_gain(column) - self.settings.tolerance:
        self.branches.resize(split.first_category)
        split.kind = LEAF
        find_multiway_split(column, &self.settings, split, self.branches)
    return 0


cdef int split_categories(
    Splitter self, const NodeCases* cases, const Histogram* histogram,
    const SortedList* source, Split* split,
) except -1 nogil:
    """Fill in a categorical column's split, of the kind that the settings ask for.

    Any cardinality correction is taken off its gain. `source` is the list that the
    histogram was made from, or NULL for a binned column.
    """
    cdef const Settings* settings = &self.settings
    cdef CategorySummary* column = &self.summary
    cdef double gain_share = 1.0  # what the cardinality correction leaves of the gain
    # categorical_split="auto" tries two groups if there are enough categories.
    cdef bint may_group = (
        settings.auto_split and self.n_categories[split.feature] >= SEVERAL_CATEGORIES
    )
    cdef bint tests_chance = self.corrected[split.feature] or (
        may_group and settings.cardinality_correction
    )
    if self.identifier[split.feature]:
        gain_share, tests_chance = 0.0, False
    if tests_chance:
        # Chance is always measured by entropy, so `gini` is False.
        summarize_categories(column, cases, histogram, False, settings.missing_branch)
        gain_share = share_beyond_chance(
            &self.left_out, self.data, column, histogram, source
        )
        if gain_share == 0 and not self.corrected[split.feature]:
            # Groups would fit noise, but one category against the rest is still safe.
            gain_share, may_group = 1.0, False
    if gain_share == 0 and not self.keep_all:
        return 0
    if not tests_chance or settings.gini:  # The summary above is by entropy.
        summarize_categories(
            column, cases, histogram, settings.gini, settings.missing_branch
        )
    split.has_missing, split.first_category = column.has_missing, self.branches.size()
    if may_group and column.categories.size() > 2:
        find_two_group_or_multiway_split(self, column, gain_share, split)
    elif settings.binary or settings.auto_split:
        find_binary_split(column, settings, split, self.branches, self.candidates)
    # With under three categories there is nothing to group.
    elif settings.grouped and self.n_categories[split.feature] >= 3 and gain_share:
        self.grouper.find_split(column, split, self.branches)
    else:
        find_multiway_split(column, settings, split, self.branches)
    split.n_categories = self.branches.size() - split.first_category
    split.cost = split.gain * (1 - gain_share)
    split.gain *= gain_share
    split.is_valid = split.kind != LEAF and gain_share > 0
    if split.is_valid and self.corrected[split.feature]:
        # Pruning is likely to keep a test that saves more errors than its branches
        # cost.
        split.may_dominate = at_least(
            errors_saved(column), ERRORS_FOR_A_BRANCH * split.n_listed_branches,
            settings.tolerance,
        )
    return 0


cdef inline int32_t feature_of(const NodeCases* cases, size_t column) noexcept nogil:
    """Return the feature of one of a node's columns."""
    if column < cases.lists.size():
        return cases.lists[column].feature
    return cases.histograms[column - cases.lists.size()].feature


cdef int search_column(
    Splitter self, const NodeCases* cases, size_t column
) except -1 nogil:
    """Find one column's best split, and add it to `column_splits` if it is valid.

    With `keep_all`, a split that is not valid is added too.
    """
    cdef Split split
    cdef Histogram histogram
    cdef const SortedList* source = NULL
    memset(&split, 0, sizeof(split))
    split.feature, split.column = feature_of(cases, column), column
    # A numeric feature has -1 in place of a number of categories.
    cdef bint numeric = self.data.n_categories[split.feature] < 0
    if self.identifier[split.feature] and not self.keep_all:
        return 0
    if column >= cases.lists.size():
        split.column -= cases.lists.size()
        histogram = cases.histograms[split.column]
    elif numeric and self.data.dataset.features[split.feature].layout != SPARSE_LIST:
        # A histogram without cells, only to count the work below.
        histogram = Histogram(NULL, 0, cases.lists[column].length, split.feature)
        self.cuts.split_list(&cases.lists[column], &split)
    else:
        source = &cases.lists[column]
        # Allow a cell for each entry, one for each class's unlisted cases, and a spare.
        self.cells.ensure_size(source.length + cases.classes.size() + 1)
        # A numeric list gets here only if it is sparse, so `numeric` stands for that.
        histogram = histogram_of_list(self, cases, source, numeric)
    if not numeric:
        split_categories(self, cases, &histogram, source, &split)
    elif histogram.cells != NULL:
        self.cuts.split_histogram(&histogram, &split)
    if split.is_valid or self.keep_all and split.kind != LEAF:
        self.column_splits.push_back(split)
    return poll(&self.work, 32 + 2 * <int64_t>histogram.n_cells)


cdef int search_columns(
    Splitter self, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    """Search the current node's columns from first up to last."""
    cdef Py_ssize_t column
    self.cuts.start_node(self.cases)
    for column in range(first, last):
        search_column(self, self.cases, column)
    return 0


cdef int search_part(
    void* context, int part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    """Search the columns from `first` up to `last`, as one part of a `parallel_for`.

    `context` is the main Splitter, which does part 0. Every other part has a Splitter
    of its own, so that threads share no working space.
    """
    if part == 0:
        return search_columns(<Splitter>context, first, last)
    cdef void* other
    with gil:
        other = thread_splitter(<Splitter>context, part)
    return search_columns(<Splitter>other, first, last)


cdef void* thread_splitter(Splitter self, int part) except NULL:
    """Return the Splitter for a part of a parallel search, set to this node.

    It is a bare pointer, for use without the GIL. `thread_splitters` keeps it alive.
    """
    if self.thread_splitters[part] is None:
        self.thread_splitters[part] = Splitter(self.data, self.settings, self.keep_all)
    cdef Splitter other = self.thread_splitters[part]
    other.cases = self.cases
    self.used_threads = True
    return <void*>other


cdef int gather_thread_splits(Splitter self) except -1 with gil:
    """Move the splits that other threads found, and their categories, to this one."""
    cdef Splitter other
    cdef Split split
    for other in filter(None, self.thread_splitters):
        for split in other.column_splits:
            split.first_category += self.branches.size()
            self.column_splits.push_back(split)
        self.branches.insert(
            self.branches.end(), other.branches.begin(), other.branches.end()
        )
        other.column_splits.clear()
        other.branches.clear()
    self.used_threads = False
    return 0


cdef inline void bring_next_draw(
    uint64_t* draws, size_t n_used, size_t n_draws
) noexcept nogil:
    """Put the smallest unused draw at position `n_used`.

    A *draw* is a column's random sort key. Calls must come with `n_used` = 0, 1, 2 and
    so on. The first FEW_DRAWS calls each scan for the minimum, the next sorts the rest,
    and later ones have nothing to do. A forest fits about 5% faster than if all were
    sorted at once.
    """
    cdef uint64_t draw
    cdef size_t other
    if n_used < FEW_DRAWS:
        for other in range(n_used + 1, n_draws):
            draw = draws[other]
            draws[other] = max(draw, draws[n_used])
            draws[n_used] = min(draw, draws[n_used])
    elif n_used == FEW_DRAWS:
        sort(draws + n_used, draws + n_draws)


cdef int search_random_columns(Splitter self, uint64_t seed) except -1 nogil:
    """Search `max_features` random columns, and then more until one has a split.

    The node must have more than `max_features` columns.
    """
    cdef const NodeCases* cases = self.cases
    cdef size_t column, n_columns = cases.lists.size() + cases.histograms.size()
    cdef size_t n_wanted = self.settings.max_features, n_searched = 0
    self.draws.resize(n_columns)
    cdef uint64_t* draws = self.draws.data()
    # The random bits come from the feature's number, not the column's, so that the
    # choice does not depend on which features are stored as lists and which as bins.
    for column in range(n_columns):
        # The high 32 bits are random, and the low 32 carry the column through the sort.
        draws[column] = mix_seed(seed, feature_of(cases, column)) >> 32 << 32 | column
    self.cuts.start_node(cases)
    while n_searched < n_wanted or (
        self.column_splits.empty() and n_searched < n_columns
    ):
        bring_next_draw(draws, n_searched, n_columns)
        # The cast keeps the low 32 bits, which are the column.
        search_column(self, cases, <uint32_t>draws[n_searched])
        n_searched += 1
    return 0


cdef int search_node(
    Splitter self, const NodeCases* cases, uint64_t seed
) except -1 nogil:
    """Fill `column_splits` and `branches` for a node.

    `seed` picks the columns to search, if there are more than `max_features`.
    """
    cdef Py_ssize_t n_columns = cases.lists.size() + cases.histograms.size()
    self.cases = cases
    self.column_splits.clear()
    self.branches.clear()
    if n_columns > self.settings.max_features:
        return search_random_columns(self, seed)
    cdef int64_t work = cases.count * cases.lists.size()
    parallel_for(self.workers, search_part, <void*>self, n_columns, work)
    if self.used_threads:
        gather_thread_splits(self)
    return 0


cdef double mean_gain(Splitter self) noexcept nogil:
    """Return the mean gain of the valid splits, or NaN if none counts in it.

    Many-valued columns are normally left out. One is counted if its split has
    `may_dominate` set, and gains more than twice as much as the ordinary columns
    together. That raises the mean, which tends to make the ordinary columns ineligible.
    The many-valued column is then tested first, before other tests scatter the few
    cases of each of its categories.
    """
    cdef double total = 0.0
    cdef int32_t count = 0
    cdef Split split
    for split in self.column_splits:
        if split.is_valid and not self.many_valued[split.feature]:
            total += split.gain
            count += 1
    cdef double dominant = 2 * total + self.settings.tolerance
    if self.any_corrected:
        for split in self.column_splits:
            if split.may_dominate and split.gain > dominant:
                total += split.gain
                count += 1
    return total / count if count else NAN


cdef double least_eligible_gain(Splitter self) noexcept nogil:
    """Return the gain that a split needs in order to compete by gain ratio."""
    if not isnan(self.mean_gain):
        return self.mean_gain - MEAN_GAIN_MARGIN - self.settings.tolerance
    # With nothing to average, Release 8 makes a leaf, so no gain is enough. With the
    # cardinality correction, any valid split may compete instead.
    return -INFINITY if self.settings.cardinality_correction else INFINITY


cdef inline double score_of(Splitter self, const Split* split) noexcept nogil:
    """Return a split's gain ratio or gain, or -infinity if it is not eligible."""
    if not is_eligible(self, split):
        return -INFINITY
    return split.gain / (split.split_information if self.settings.gain_ratio else 1.0)


cdef int classify_columns(Splitter self) except -1:
    """Fill `n_categories`, `corrected`, `many_valued` and `identifier` by feature.

    A feature is `many_valued` if C4.5's rule says so, or if it is `corrected`. A
    numeric feature has a count of -1, and is neither.
    """
    cdef Settings settings = self.settings
    cdef WeightedDataset data = self.data
    cdef bint corrected, many_valued, all_many_valued = True
    cdef int32_t count
    cdef size_t feature
    for feature in range(data.n_categories.size()):
        count = counted_categories(data, feature, settings.cardinality_correction)
        corrected = count >= MANY_CATEGORIES or count >= SEVERAL_CATEGORIES and (
            not at_least(data.n_independent, FEW_CASES * count, settings.tolerance)
        )
        # C4.5's rule: at least 0.3 categories for each case.
        many_valued = count >= 0 and at_least(
            10.0 * count, 3 * data.weight, settings.tolerance
        )
        self.n_categories.push_back(count)
        self.corrected.push_back(corrected & settings.cardinality_correction)
        self.many_valued.push_back(many_valued & (not settings.grouped))
        self.identifier.push_back(False)
        if self.corrected.back():
            self.identifier[feature] = is_identifier(data, feature)
        self.any_corrected |= self.corrected.back()
        all_many_valued &= many_valued
    # C4.5 waives its rule if every column has so many.
    for feature in range(data.n_categories.size()):
        self.many_valued[feature] &= not all_many_valued
        self.many_valued[feature] |= self.corrected[feature]
    return 0


@cython.final
cdef class Splitter:
    """Chooses the tests of one tree's nodes, one node at a time."""

    def __cinit__(
        self, WeightedDataset data not None, Settings settings, bint keep_all=False,
        WorkerPool workers=None,
    ):
        """Make the working space, and classify the columns by their categories.

        `keep_all` also keeps the splits that are not valid, to explain a node.
        """
        cdef int32_t n_labels = data.dataset.n_classes
        self.data, self.settings, self.keep_all = data, settings, keep_all
        self.workers = workers or WorkerPool(1)
        self.thread_splitters = [None] * self.workers.n_threads
        self.cuts = CutFinder(settings, n_labels, data.n_classes, keep_all)
        if settings.grouped:
            self.grouper = Grouper(settings)
        self.summary.known.resize(n_labels)
        self.class_totals.resize(n_labels)
        classify_columns(self)

    cdef int choose(
        self, const NodeCases* cases, uint64_t seed, Split* winner
    ) except -1 nogil:
        """Put a node's best split in `winner`, and return whether it should be made.

        Ties go to the first feature. `winner.feature` is -1 if no split is eligible.
        `seed` picks the columns to search, if there are more than `max_features`.
        """
        cdef double best = -INFINITY, tolerance = self.settings.tolerance
        cdef const Split* split
        cdef size_t index
        search_node(self, cases, seed)
        self.mean_gain = mean_gain(self)
        self.least_gain = least_eligible_gain(self)
        for index in range(self.column_splits.size()):
            best = larger(score_of(self, &self.column_splits[index]), best)
        winner.feature = -1
        if best == -INFINITY:
            return False
        for index in range(self.column_splits.size()):
            split = &self.column_splits[index]
            if score_of(self, split) >= best - tolerance and (
                winner.feature < 0 or split.feature < winner.feature
            ):
                winner[0] = split[0]
        if self.settings.j48 and score_of(self, winner) <= tolerance:
            return False
        return winner.gain >= self.settings.min_gain - tolerance
