"""Collects the offers of a node's columns, and chooses among them."""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint32_t
from libc.string cimport memset
from libcpp.algorithm cimport sort

from sklearn_c45._kernels.growing.cases cimport (
    UNKNOWN_RANK, Case, Histogram, SortedList, class_start,
)
from sklearn_c45._kernels.growing.categories cimport (
    break_down, errors_saved, multiway_gain, offer_binary, offer_multiway,
)
from sklearn_c45._kernels.growing.chance cimport is_identifier, share_beyond_chance
from sklearn_c45._kernels.basics.tolerances cimport at_least, larger
from sklearn_c45._kernels.basics.worker_pool cimport parallel_for
from sklearn_c45._kernels.data.dataset cimport SPARSE_LIST
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.weighted_dataset cimport counted_categories
from sklearn_c45._kernels.model.tree cimport LEAF
from sklearn_c45._kernels.growing.two_groups cimport offer_two_groups

cdef extern from "<algorithm>" namespace "std" nogil:
    void rotate(Cell*, Cell*, Cell*)

cdef enum:
    # The cardinality correction applies to a column of many categories, and to one of
    # several that have few cases each.
    MANY_CATEGORIES = 50
    SEVERAL_CATEGORIES = 10
    FEW_CASES = 100
    FEW_DRAWS = 8

# What error-based pruning charges a leaf of one case, at the default confidence.
cdef double ERRORS_FOR_A_BRANCH = 0.75


cdef Cell* add_unlisted(
    Splitter self, const Cases* cases, int32_t rank, Cell* cell
) noexcept nogil:
    """Append cells for the cases that a list leaves out, and clear its totals."""
    cdef Cell* listed
    cdef size_t position
    for position in range(cases.classes.size()):
        listed = &self.listed[cases.classes[position].label]
        cell[0] = Cell(
            larger(cases.classes[position].weight - listed.weight, 0.0),
            rank, cases.classes[position].label, 0, 0,
        )
        listed.count += class_start(cases, position)
        cell += listed.count < cases.classes[position].stop
        listed.weight = listed.count = 0
    return cell


cdef Histogram cells_of(
    Splitter self, const Cases* cases, const SortedList* column, bint sparse
) noexcept nogil:
    """Return a list as a histogram. It leaves out zeros if sparse, else unknowns."""
    cdef const int32_t* ranks = column.entries.ranks
    cdef Cell* first = self.cells.data()
    cdef Cell* cell = first
    cdef int32_t index, n_negative = 0
    cdef double weight = 0.0
    cdef Case case, following = cases.members[column.entries.ids[0]]
    cdef bint ends
    for index in range(column.length):
        case = following
        ends = index + 1 == column.length
        if not ends:
            following = cases.members[column.entries.ids[index + 1]]
            ends = (ranks[index + 1] != ranks[index]) | (following.label != case.label)
        weight += case.weight
        self.listed[case.label].weight += case.weight
        self.listed[case.label].count += 1
        cell.weight, cell.rank, cell.label = weight, ranks[index], case.label
        cell += ends
        n_negative += ends & (ranks[index] < 0)
        weight *= not ends
    cdef Cell* last = add_unlisted(self, cases, 0 if sparse else UNKNOWN_RANK, cell)
    if sparse:
        rotate(first + n_negative, cell, last)
        cell = last
    return Histogram(first, cell - first, last - first, column.feature)


cdef int offer_groups_or_multiway(
    Splitter self, const Breakdown* column, double kept, Split* split
) except -1 nogil:
    """Offer two groups, unless they have less than half of the gain that is kept."""
    offer_two_groups(&self.ordering, column, &self.settings, split, self.routes)
    if 2 * split.gain < kept * multiway_gain(column) - self.settings.tolerance:
        self.routes.resize(split.first_category)
        split.kind = LEAF
        offer_multiway(column, &self.settings, split, self.routes)
    return 0


cdef int offer_categories(
    Splitter self, const Cases* cases, const Histogram* histogram,
    const SortedList* source, Split* split,
) except -1 nogil:
    """Make a categorical column's offer, from the histogram of a list or of bins."""
    cdef const Settings* settings = &self.settings
    cdef Breakdown* column = &self.breakdown
    cdef double kept = 1.0
    cdef bint may_group = (
        settings.auto_split and self.n_categories[split.feature] >= SEVERAL_CATEGORIES
    )
    cdef bint measures = self.corrected[split.feature] or (
        may_group and settings.cardinality_correction
    )
    if self.identifier[split.feature]:
        kept, measures = 0.0, False
    if measures:
        break_down(column, cases, histogram, False, settings.missing_branch)
        kept = share_beyond_chance(
            &self.left_out, self.data, column, histogram, source
        )
        if kept == 0 and not self.corrected[split.feature]:
            kept, may_group = 1.0, False  # one category against the rest is still safe
    if kept == 0 and not self.keep_all:
        return 0
    if not measures or settings.gini:
        break_down(column, cases, histogram, settings.gini, settings.missing_branch)
    split.has_missing, split.first_category = column.has_missing, self.routes.size()
    if may_group and column.categories.size() > 2:
        offer_groups_or_multiway(self, column, kept, split)
    elif settings.binary or settings.auto_split:
        offer_binary(column, settings, split, self.routes, self.candidates)
    elif settings.grouped and self.n_categories[split.feature] >= 3 and kept:
        self.grouper.make_offer(column, split, self.routes)
    else:
        offer_multiway(column, settings, split, self.routes)
    split.n_categories = self.routes.size() - split.first_category
    split.cost = split.gain * (1 - kept)
    split.gain *= kept
    split.is_valid = split.kind != LEAF and kept > 0
    if split.is_valid and self.corrected[split.feature]:
        split.may_dominate = at_least(
            errors_saved(column), ERRORS_FOR_A_BRANCH * split.n_listed,
            settings.tolerance,
        )
    return 0


cdef inline int32_t feature_of(const Cases* cases, size_t column) noexcept nogil:
    """Return the feature of a column; they are numbered lists first."""
    if column < cases.lists.size():
        return cases.lists[column].feature
    return cases.histograms[column - cases.lists.size()].feature


cdef int collect_offer(Splitter self, const Cases* cases, size_t column) except -1 nogil:
    cdef Split split
    cdef Histogram histogram
    cdef const SortedList* source = NULL
    memset(&split, 0, sizeof(split))
    split.feature, split.column = feature_of(cases, column), column
    cdef bint numeric = self.data.n_categories[split.feature] < 0
    if self.identifier[split.feature] and not self.keep_all:
        return 0
    if column >= cases.lists.size():
        split.column -= cases.lists.size()
        histogram = cases.histograms[split.column]
    elif numeric and self.data.dataset.features[split.feature].layout != SPARSE_LIST:
        histogram = Histogram(NULL, 0, cases.lists[column].length, split.feature)
        self.cuts.offer_list(&cases.lists[column], &split)
    else:
        source = &cases.lists[column]
        self.cells.ensure_size(source.length + cases.classes.size() + 1)
        histogram = cells_of(self, cases, source, numeric)
    if not numeric:
        offer_categories(self, cases, &histogram, source, &split)
    elif histogram.cells != NULL:
        self.cuts.offer_cells(&histogram, &split)
    if split.is_valid or self.keep_all and split.kind != LEAF:
        self.column_splits.push_back(split)
    return poll(&self.work, 32 + 2 * <int64_t>histogram.n_cells)


cdef int ask_columns(Splitter self, Py_ssize_t first, Py_ssize_t last) except -1 nogil:
    cdef Py_ssize_t column
    self.cuts.enter(self.cases)
    for column in range(first, last):
        collect_offer(self, self.cases, column)
    return 0


cdef int ask_part(
    void* context, int part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    if part == 0:
        return ask_columns(<Splitter>context, first, last)
    cdef void* assistant
    with gil:
        assistant = find_assistant(<Splitter>context, part)
    return ask_columns(<Splitter>assistant, first, last)


cdef void* find_assistant(Splitter self, int part) except NULL:
    if self.assistants[part] is None:
        self.assistants[part] = Splitter(self.data, self.settings, self.keep_all)
    cdef Splitter assistant = self.assistants[part]
    assistant.cases = self.cases
    self.was_assisted = True
    return <void*>assistant


cdef int take_assistants_offers(Splitter self) except -1 with gil:
    cdef Splitter assistant
    cdef Split split
    for assistant in filter(None, self.assistants):
        for split in assistant.column_splits:
            split.first_category += self.routes.size()
            self.column_splits.push_back(split)
        self.routes.insert(
            self.routes.end(), assistant.routes.begin(), assistant.routes.end()
        )
        assistant.column_splits.clear()
        assistant.routes.clear()
    self.was_assisted = False
    return 0


cdef int ask_random_columns(Splitter self, uint64_t seed) except -1 nogil:
    """Ask `max_features` random columns, and then more until one makes an offer."""
    cdef const Cases* cases = self.cases
    cdef size_t column, n_columns = cases.lists.size() + cases.histograms.size()
    cdef size_t n_wanted = self.settings.max_features, n_asked = 0
    self.draws.resize(n_columns)
    cdef uint64_t* draws = self.draws.data()
    cdef uint64_t draw
    # The draw depends on the feature alone: its column varies with its layout.
    for column in range(n_columns):
        draws[column] = mix(seed, feature_of(cases, column)) >> 32 << 32 | column
    self.cuts.enter(cases)
    while n_asked < n_wanted or self.column_splits.empty() and n_asked < n_columns:
        if n_asked < FEW_DRAWS:  # cheaper than sorting, having no jumps
            for column in range(n_asked + 1, n_columns):
                draw = draws[column]
                draws[column] = max(draw, draws[n_asked])
                draws[n_asked] = min(draw, draws[n_asked])
        elif n_asked == FEW_DRAWS:
            sort(draws + n_asked, draws + n_columns)
        collect_offer(self, cases, <uint32_t>draws[n_asked])
        n_asked += 1
    return 0


cdef int collect_offers(
    Splitter self, const Cases* cases, uint64_t seed
) except -1 nogil:
    cdef Py_ssize_t n_columns = cases.lists.size() + cases.histograms.size()
    self.cases = cases
    self.column_splits.clear()
    self.routes.clear()
    if n_columns > self.settings.max_features:
        return ask_random_columns(self, seed)
    parallel_for(self.workers, ask_part, <void*>self, n_columns, cases.count * cases.lists.size())
    if self.was_assisted:
        take_assistants_offers(self)
    return 0


cdef double mean_gain(Splitter self) noexcept nogil:
    """Return the mean gain of the offers that count in it, or NaN if there are none.

    A many-valued column counts only if it may dominate, and gains more than twice as
    much as all the ordinary ones together. It then shuts those out, and is tested
    before they can divide its categories' few cases. Otherwise they may go first.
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
    if self.mean_gain == self.mean_gain:
        return self.mean_gain - 0.001 - self.settings.tolerance
    # With nothing to average, Release 8 makes a leaf.
    return -INFINITY if self.settings.cardinality_correction else INFINITY


cdef inline double score_of(Splitter self, const Split* split) noexcept nogil:
    if not is_eligible(self, split):
        return -INFINITY
    return split.gain / (split.split_information if self.settings.gain_ratio else 1.0)


cdef int classify_columns(Splitter self) except -1:
    """Find the columns that have many categories, by C4.5's rule and by our own."""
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
    for feature in range(data.n_categories.size()):
        self.many_valued[feature] &= not all_many_valued
        self.many_valued[feature] |= self.corrected[feature]
    return 0


@cython.final
cdef class Splitter:
    def __cinit__(
        self, WeightedDataset data not None, Settings settings, bint keep_all=False,
        WorkerPool workers=None,
    ):
        cdef int32_t n_labels = data.dataset.n_classes
        self.data, self.settings, self.keep_all = data, settings, keep_all
        self.workers = workers or WorkerPool(1)
        self.assistants = [None] * self.workers.n_threads
        self.cuts = CutFinder(settings, n_labels, data.n_classes, keep_all)
        if settings.grouped:
            self.grouper = Grouper(settings)
        self.breakdown.known.resize(n_labels)
        self.listed.resize(n_labels)
        classify_columns(self)

    cdef int choose(
        self, const Cases* cases, uint64_t seed, Split* winner
    ) except -1 nogil:
        """Find the best offer, and return whether it is worth taking."""
        cdef double best = -INFINITY, tolerance = self.settings.tolerance
        cdef const Split* split
        cdef size_t index
        collect_offers(self, cases, seed)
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
