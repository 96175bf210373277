"""Divides a node's cases in two: the lighter side is copied out, the heavier stays.

A *route* gives each case's position in its new home. One look-up in it both sends a
list's entry to its side and renumbers it, and the lists stay sorted.
"""

cimport cython
from libc.float cimport DBL_MIN
from libcpp.algorithm cimport copy_n
from libcpp.vector cimport vector

from sklearn_c45._kernels.growing.cases cimport Case, ClassRun, SortedList, is_whole
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.basics.worker_pool cimport parallel_for
from sklearn_c45._kernels.data.dataset cimport BINS, SPARSE_LIST, Feature
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.weighted_dataset cimport weight_of
from sklearn_c45._kernels.basics.simd cimport LIST_PADDING, Entries, simd
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES

cdef Entries NOWHERE = Entries(NULL, NULL)

# Lists to be sent along routes, as `simd.partition` does it.
cdef struct Transfer:
    const SortedList* sources
    SortedList* kept
    SortedList* moved  # or NULL
    const int32_t* route  # or NULL to keep every entry as it is


cdef inline size_t room_for(Entries entries, int32_t length) noexcept nogil:
    return <size_t>(length + LIST_PADDING) * (1 if entries.ranks == entries.ids else 2)


cdef inline Entries place_like(
    Entries entries, int32_t length, int32_t** free
) noexcept nogil:
    """Take room for a list of at most this length, with ranks if these have them."""
    cdef int32_t* ids = free[0]
    free[0] += room_for(entries, length)
    return Entries(ids, free[0] - length - LIST_PADDING)


cdef int transfer_lists(
    void* context, int _part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    cdef const Transfer* transfer = <Transfer*>context
    cdef SortedList source
    cdef SortedList* kept
    cdef Py_ssize_t index
    cdef int64_t work = 0
    for index in range(first, last):
        source, kept = transfer.sources[index], &transfer.kept[index]
        if transfer.route == NULL:
            copy_n(source.entries.ids, source.length, kept.entries.ids)
            if source.entries.ranks != source.entries.ids:
                copy_n(source.entries.ranks, source.length, kept.entries.ranks)
        else:
            kept.length = simd.partition(
                source.entries, source.length, transfer.route, kept.entries,
                NOWHERE if transfer.moved == NULL else transfer.moved[index].entries,
            )
        if transfer.moved != NULL:
            transfer.moved[index].length = source.length - kept.length
        poll(&work, source.length)
    return 0


cdef int make_room(Cases* cases, vector[SortedList]& sources) except -1 nogil:
    """Give the cases a list for each source, long enough for its share of them."""
    cdef SortedList column
    cdef size_t index, room = 0
    for column in sources:
        room += room_for(column.entries, min(column.length, cases.count))
    cases.entries.ensure_size(room)
    cases.lists = sources
    cdef int32_t* free = cases.entries.data()
    for index in range(sources.size()):
        column = sources[index]
        cases.lists[index].entries = place_like(
            column.entries, min(column.length, cases.count), &free
        )
    return 0


cdef void weigh_classes(Cases* cases, bint unweighted) noexcept nogil:
    cdef const Case* members = cases.members.data()
    cdef int32_t start = 0, index
    cdef double even, odd
    cdef size_t position
    cdef ClassRun* run
    for position in range(cases.classes.size()):
        run = &cases.classes[position]
        if unweighted:
            run.weight = run.stop - start
        else:
            even = odd = 0.0  # two sums, so that one need not wait for the other
            for index in range(start, run.stop - 1, 2):
                even += members[index].weight
                odd += members[index + 1].weight
            if (run.stop - start) & 1:
                even += members[run.stop - 1].weight
            run.weight = even + odd
        start = run.stop


cdef void add_up(Cases* cases, bint whole) noexcept nogil:
    """Total the weighed classes, dropping those that have no cases."""
    cdef const Case* members = cases.members.data()
    cdef size_t n_classes = 0
    cdef int32_t start = 0, index
    cdef ClassRun run
    cases.weight = 0.0
    for run in cases.classes:
        cases.weight += run.weight
        cases.classes[n_classes] = run
        n_classes += run.stop > start
        start = run.stop
    cases.classes.resize(n_classes)
    cases.count = start
    index = start if whole else 0
    while index < start and is_whole(members[index].weight):
        index += 1
    cases.whole = index == start


@cython.final
cdef class Partitioner:
    def __cinit__(self, Dataset dataset not None, bint missing_branch, WorkerPool workers=None):
        self.dataset, self.missing_branch = dataset, missing_branch
        self.workers = workers or WorkerPool(1)
        self.counter = Counter(dataset, missing_branch)

    cdef int start(self, WeightedDataset data, Cases* root) except -1 nogil:
        """Make the root from the rows of positive weight."""
        cdef const int32_t* starts = self.dataset.class_starts.data()
        cdef const int32_t* rows = self.dataset.rows.data()
        cdef int32_t label, id, count = 0
        cdef double weight
        self.heavy_route.ensure_size(self.dataset.n_rows)
        root.members.ensure_size(data.n_cases + 1)
        root.child_of_case.ensure_size(data.n_cases + 1)
        for label in range(self.dataset.n_classes):
            for id in range(starts[label], starts[label + 1]):
                weight = weight_of(data, rows[id])
                root.members[count] = Case(weight, rows[id], label)
                root.child_of_case[count] = 0
                self.heavy_route[id] = count if weight > 0 else -1
                count += weight > 0
            root.classes.push_back(ClassRun(0, label, count))
        weigh_classes(root, data.row_weights == NULL)
        add_up(root, data.row_weights == NULL)

        cdef const Feature* feature
        cdef vector[SortedList] sources
        cdef size_t index
        for index in range(self.dataset.features.size()):
            feature = &self.dataset.features[index]
            if feature.layout != BINS:
                sources.push_back(SortedList(feature.entries, feature.length, index))
        make_room(root, sources)
        cdef Transfer transfer = Transfer(sources.data(), root.lists.data(), NULL, NULL)
        if count < self.dataset.n_rows:
            transfer.route = self.heavy_route.data()
        self._transfer(&transfer, sources.size(), count)
        self._drop_constant_lists(root)
        return self.counter.start(root)

    cdef int divide_cases(
        self, Halving halving, Cases* light, int32_t most_light, Cases* heavy
    ) except -1 nogil:
        """Move the light side's cases out of `heavy`, and lay the routes."""
        light.members.ensure_size(most_light + 1)
        light.child_of_case.ensure_size(most_light + 1)
        light.classes = heavy.classes
        self.heavy_route.ensure_size(heavy.count)
        self.spreads = halving.spreads
        if halving.spreads:
            self.light_route.ensure_size(heavy.count)
        cdef Case* stayers = heavy.members.data()
        cdef Case* movers = light.members.data()
        cdef int32_t* stayer_targets = heavy.child_of_case.data()
        cdef int32_t* mover_targets = light.child_of_case.data()
        cdef int32_t* heavy_route = self.heavy_route.data()
        cdef int32_t* light_route = self.light_route.data()
        cdef Py_ssize_t start = 0, stop, index, n_light = 0, n_heavy = 0, moves, stays
        cdef Py_ssize_t is_spread
        cdef double light_factors[2]
        cdef double heavy_factors[2]
        light_factors[0], light_factors[1] = 1.0, halving.light_share
        heavy_factors[0], heavy_factors[1] = 1.0, halving.heavy_share
        cdef int32_t target
        cdef size_t position
        cdef Case case
        for position in range(heavy.classes.size()):
            stop = heavy.classes[position].stop
            for index in range(start, stop):
                case, target = stayers[index], stayer_targets[index]
                moves = (target < halving.middle) == halving.light_is_low
                if not halving.spreads:
                    movers[n_light], stayers[n_heavy] = case, case
                    if halving.keeps_targets:
                        mover_targets[n_light], stayer_targets[n_heavy] = target, target
                    heavy_route[index] = n_heavy ^ ((n_heavy ^ ~n_light) & -moves)
                    n_light += moves
                    n_heavy += 1 - moves
                    continue
                is_spread = target == ALL_BRANCHES
                stays, moves = is_spread | (1 - moves), is_spread | moves
                movers[n_light], stayers[n_heavy] = case, case
                mover_targets[n_light], stayer_targets[n_heavy] = target, target
                # A weight that underflowed to 0 would count as no case at all.
                movers[n_light].weight = larger(
                    case.weight * light_factors[is_spread], DBL_MIN
                )
                stayers[n_heavy].weight = larger(
                    case.weight * heavy_factors[is_spread], DBL_MIN
                )
                light_route[index] = n_light | (moves - 1)
                heavy_route[index] = n_heavy | (stays - 1)
                n_light += moves
                n_heavy += stays
            light.classes[position].stop = n_light
            heavy.classes[position].stop = n_heavy
            start = stop
        cdef bint whole = heavy.whole and not halving.spreads
        weigh_classes(light, whole and heavy.weight == heavy.count)
        if whole:  # subtraction is then exact
            for position in range(heavy.classes.size()):
                heavy.classes[position].weight -= light.classes[position].weight
        else:
            weigh_classes(heavy, False)
        add_up(light, whole)
        add_up(heavy, whole)
        return 0

    cdef int divide_columns(
        self, Cases* light, bint keep_light, Cases* heavy, bint keep_heavy
    ) except -1 nogil:
        """Let the columns follow their cases, to the sides that still need them."""
        light.lists.clear()
        if not keep_light and not keep_heavy:
            light.histograms.clear()
            heavy.histograms.clear()
            heavy.lists.clear()
            return 0
        poll(&self.work, (1 + light.count) * (1 + heavy.histograms.size()))
        self.counter.divide(light, keep_light, heavy, keep_heavy)

        cdef size_t n_lists = heavy.lists.size()
        cdef int32_t n_cases = light.count + heavy.count
        cdef SortedList* lists = heavy.lists.data()
        cdef Transfer transfer = Transfer(lists, lists, NULL, self.heavy_route.data())
        cdef Transfer copying
        if keep_light:
            make_room(light, heavy.lists)
            if self.spreads:
                copying = Transfer(
                    lists, light.lists.data(), NULL, self.light_route.data()
                )
                self._transfer(&copying, n_lists, n_cases)
            else:
                transfer.moved = light.lists.data()
        if keep_heavy or not self.spreads:
            self._transfer(&transfer, n_lists, n_cases)
        if not keep_heavy:
            heavy.lists.clear()
        self._drop_constant_lists(light)
        self._drop_constant_lists(heavy)
        return 0

    cdef int _transfer(
        self, void* transfer, size_t n_lists, int64_t n_cases
    ) except -1 nogil:
        parallel_for(self.workers, transfer_lists, transfer, n_lists, n_cases * n_lists)
        return poll(&self.work, n_cases * n_lists)

    cdef int _drop_constant_lists(self, Cases* cases) except -1 nogil:
        """Keep the lists that can still divide the cases."""
        cdef size_t n_kept = 0
        cdef SortedList column
        for column in cases.lists:
            cases.lists[n_kept] = column
            n_kept += column.length > 0 and (
                column.entries.ranks[0] != column.entries.ranks[column.length - 1]
                or column.length < cases.count and (
                    self.missing_branch
                    or self.dataset.features[column.feature].layout == SPARSE_LIST
                )
            )
        cases.lists.resize(n_kept)
        return 0
