"""Collects the offers of a node's columns, and chooses among them."""

cimport cython
from libc.math cimport INFINITY, M_LN2
from libc.string cimport memset
from libcpp.algorithm cimport sort

from sklearn_c45._kernels.cases cimport (
    UNKNOWN_RANK, Case, Histogram, SortedList, class_start,
)
from sklearn_c45._kernels.categories cimport (
    break_down, multiway_gain, offer_binary, offer_multiway,
)
from sklearn_c45._kernels.comparing cimport at_least, larger
from sklearn_c45._kernels.dataset cimport SPARSE_LIST
from sklearn_c45._kernels.interrupts cimport poll
from sklearn_c45._kernels.tree cimport LEAF

cdef extern from "<algorithm>" namespace "std" nogil:
    void rotate(Cell*, Cell*, Cell*)

cdef enum:
    MANY_CATEGORIES = 50  # from here on, the cardinality correction applies


cdef Cell* add_unlisted(
    Chooser self, const Cases* cases, int32_t rank, Cell* cell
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
    Chooser self, const Cases* cases, const SortedList* column, bint sparse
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


cdef double share_beyond_chance(
    Chooser self, const Cases* cases, const Histogram* histogram
) except? -1 nogil:
    """Return the part of the gain that a column of noise would not have had."""
    cdef Breakdown* column = &self.breakdown
    break_down(column, cases, histogram, False, self.settings.missing_branch)
    cdef int32_t index, n_classes = 0, n_cells = histogram.n_known
    if column.has_missing:
        n_cells = histogram.n_cells
    for index in range(n_cells):
        n_classes += not self.listed[histogram.cells[index].label].count
        self.listed[histogram.cells[index].label].count = 1
    for index in range(n_cells):
        self.listed[histogram.cells[index].label].count = 0
    cdef double n_branches = column.categories.size() + column.has_missing
    cdef double gain = multiway_gain(column)
    cdef double by_chance = (n_branches - 1) * (n_classes - 1) / (cases.weight * M_LN2)
    cdef double kept = gain - by_chance
    return kept / gain if kept > self.settings.tolerance else 0.0


cdef int offer_categories(
    Chooser self, const Cases* cases, const Histogram* histogram, Offer* offer
) except -1 nogil:
    cdef const Settings* settings = &self.settings
    cdef Breakdown* column = &self.breakdown
    cdef double share = 1.0
    cdef bint corrects = settings.cardinality_correction and (
        self.sample.n_present[offer.feature] >= MANY_CATEGORIES
    )
    if corrects:
        share = share_beyond_chance(self, cases, histogram)
        if share == 0 and not self.thorough:
            return 0
    if not corrects or settings.gini:
        break_down(column, cases, histogram, settings.gini, settings.missing_branch)
    offer.has_missing, offer.first_route = column.has_missing, self.routes.size()
    if settings.binary:
        offer_binary(column, settings, offer, self.routes, self.candidates)
    elif settings.grouped and self.sample.n_categories[offer.feature] >= 3 and share:
        self.grouper.make_offer(column, offer, self.routes)
    else:
        offer_multiway(column, settings, offer, self.routes)
    offer.n_routes = self.routes.size() - offer.first_route
    offer.cost = offer.gain * (1 - share)
    offer.gain *= share
    offer.stands = offer.kind != LEAF and share > 0
    return 0


cdef inline int32_t feature_of(const Cases* cases, size_t column) noexcept nogil:
    """Return the feature of a column; they are numbered lists first."""
    if column < cases.lists.size():
        return cases.lists[column].feature
    return cases.histograms[column - cases.lists.size()].feature


cdef int collect_offer(Chooser self, const Cases* cases, size_t column) except -1 nogil:
    cdef Offer offer
    cdef Histogram histogram
    memset(&offer, 0, sizeof(offer))
    offer.feature, offer.column = feature_of(cases, column), column
    cdef bint numeric = self.sample.n_categories[offer.feature] < 0
    if column >= cases.lists.size():
        offer.column -= cases.lists.size()
        histogram = cases.histograms[offer.column]
    elif numeric and self.sample.dataset.features[offer.feature].layout != SPARSE_LIST:
        histogram = Histogram(NULL, 0, cases.lists[column].length, offer.feature)
        self.cuts.offer_list(&cases.lists[column], &offer)
    else:
        self.cells.provide(cases.lists[column].length + cases.classes.size() + 1)
        histogram = cells_of(self, cases, &cases.lists[column], numeric)
    if not numeric:
        offer_categories(self, cases, &histogram, &offer)
    elif histogram.cells != NULL:
        self.cuts.offer_cells(&histogram, &offer)
    if offer.stands or self.thorough and offer.kind != LEAF:
        self.offers.push_back(offer)
    return poll(&self.work, 32 + 2 * <int64_t>histogram.n_cells)


cdef int collect_offers(
    Chooser self, const Cases* cases, uint64_t seed
) except -1 nogil:
    """Ask every column, or `max_features` random ones and more until one offers."""
    cdef size_t column, n_columns = cases.lists.size() + cases.histograms.size()
    cdef size_t n_wanted = self.settings.max_features
    self.offers.clear()
    self.routes.clear()
    self.cuts.enter(cases)
    if n_columns <= n_wanted:
        for column in range(n_columns):
            collect_offer(self, cases, column)
        return 0
    # The draw depends on the feature alone: its position varies with its layout.
    self.draws.resize(n_columns)
    for column in range(n_columns):
        self.draws[column].first = mix(seed, feature_of(cases, column))
        self.draws[column].second = column
    sort(self.draws.begin(), self.draws.end())
    for column in range(n_columns):
        if column >= n_wanted and not self.offers.empty():
            break
        collect_offer(self, cases, self.draws[column].second)
    return 0


cdef double least_eligible_gain(Chooser self) noexcept nogil:
    """Return the mean gain, without many-valued columns, less a little."""
    cdef double total = 0.0
    cdef int32_t count = 0
    cdef Offer offer
    for offer in self.offers:
        if offer.stands and not self.many_valued[offer.feature]:
            total += offer.gain
            count += 1
    return total / count - 0.001 - self.settings.tolerance if count else INFINITY


cdef inline double score_of(Chooser self, const Offer* offer) noexcept nogil:
    if not is_eligible(self, offer):
        return -INFINITY
    return offer.gain / (offer.split_information if self.settings.gain_ratio else 1.0)


@cython.final
cdef class Chooser:
    def __cinit__(self, Sample sample not None, Settings settings, bint thorough=False):
        cdef int32_t n_labels = sample.dataset.n_classes, n_categories
        cdef bint many_valued, all_many_valued = True
        self.sample, self.settings, self.thorough = sample, settings, thorough
        self.cuts = CutFinder(settings, n_labels, sample.n_classes, thorough)
        if settings.grouped:
            self.grouper = Grouper(settings)
        self.breakdown.known.resize(n_labels)
        self.listed.resize(n_labels)
        for n_categories in sample.n_categories:
            many_valued = n_categories >= 0 and at_least(
                10.0 * n_categories, 3 * sample.weight, settings.tolerance
            )
            self.many_valued.push_back(many_valued)
            all_many_valued &= many_valued
        if all_many_valued or settings.grouped:
            self.many_valued.assign(self.many_valued.size(), False)

    cdef int choose(
        self, const Cases* cases, uint64_t seed, Offer* winner
    ) except -1 nogil:
        """Find the best offer, and return whether it is worth taking."""
        cdef double best = -INFINITY, tolerance = self.settings.tolerance
        cdef const Offer* offer
        cdef size_t index
        collect_offers(self, cases, seed)
        self.least_gain = least_eligible_gain(self)
        for index in range(self.offers.size()):
            best = larger(score_of(self, &self.offers[index]), best)
        winner.feature = -1
        if best == -INFINITY:
            return False
        for index in range(self.offers.size()):
            offer = &self.offers[index]
            if score_of(self, offer) >= best - tolerance and (
                winner.feature < 0 or offer.feature < winner.feature
            ):
                winner[0] = offer[0]
        if self.settings.j48 and score_of(self, winner) <= tolerance:
            return False
        return winner.gain >= self.settings.min_gain - tolerance
