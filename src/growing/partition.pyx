"""Divides a node's cases, and then its columns, in two.

The side with fewer cases is *moved* to other buffers, and the other is *kept* in place.
A *position map* gives each case's new position: p if it is kept, and ~p (which is
negative) if it is moved. One look-up in the map both sends an entry of a sorted list to
its side and renumbers it, and the lists stay sorted.

    case               a   b   c   d   e
    side               K   M   K   K   M
    kept_positions     0  ~0   1   2  ~1

If some cases go to both sides, each side has a map of its own, with -1 for absent.
"""

cimport cython
from libc.float cimport DBL_MIN
from libcpp.algorithm cimport copy_n
from libcpp.vector cimport vector

from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.basics.simd cimport LIST_PADDING, Entries, simd
from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.basics.worker_pool cimport parallel_for
from sklearn_c45._kernels.data.dataset cimport BINS, SPARSE_LIST, Feature
from sklearn_c45._kernels.data.weighted_dataset cimport weight_of
from sklearn_c45._kernels.growing.cases cimport Case, ClassRun, SortedList, is_whole
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES

# Given this as the moved side, `simd.partition` drops the moved entries.
cdef Entries DISCARD = Entries(NULL, NULL)

# The arguments of `simd.partition`, for each of several lists.
cdef struct ListTask:
    const SortedList* sources
    SortedList* kept
    SortedList* moved  # or NULL
    const int32_t* positions  # a position map, or NULL to copy every entry as it is


cdef inline size_t list_size(Entries entries, int32_t length) noexcept nogil:
    """Return the number of int32s that a list of this length needs, with padding.

    It needs an array of ids and one of ranks, unless `entries` uses its ids as ranks.
    """
    return <size_t>(length + LIST_PADDING) * (1 if entries.ranks == entries.ids else 2)


cdef inline Entries allocate_list(
    Entries entries, int32_t length, int32_t** free
) noexcept nogil:
    """Return room for a list of this length, and advance `free[0]` past it.

    The list gets a separate array of ranks only if `entries` has one.
    """
    cdef int32_t* ids = free[0]
    free[0] += list_size(entries, length)
    # The ranks are the last part of the room. Without ranks, that is `ids` itself.
    return Entries(ids, free[0] - length - LIST_PADDING)


cdef int partition_lists(
    void* context, int _part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    """Partition or copy the lists from `first` up to `last`, for `parallel_for`.

    `context` is a ListTask. A partition sets the new lengths; for a copy, the
    destination must already have the source's length.
    """
    cdef const ListTask* task = <ListTask*>context
    cdef SortedList source
    cdef SortedList* kept
    cdef Py_ssize_t index
    cdef int64_t work = 0
    for index in range(first, last):
        source, kept = task.sources[index], &task.kept[index]
        if task.positions == NULL:
            copy_n(source.entries.ids, source.length, kept.entries.ids)
            if source.entries.ranks != source.entries.ids:
                copy_n(source.entries.ranks, source.length, kept.entries.ranks)
        else:
            kept.length = simd.partition(
                source.entries, source.length, task.positions, kept.entries,
                DISCARD if task.moved == NULL else task.moved[index].entries,
            )
        if task.moved != NULL:
            task.moved[index].length = source.length - kept.length
        poll(&work, source.length)
    return 0


cdef int allocate_lists(NodeCases* cases, vector[SortedList]& sources) except -1 nogil:
    """Give the cases a list for each source, with room for their part of it."""
    cdef SortedList column
    cdef size_t index, room = 0
    for column in sources:
        room += list_size(column.entries, min(column.length, cases.count))
    cases.entries.ensure_size(room)
    cases.lists = sources
    cdef int32_t* free = cases.entries.data()
    for index in range(sources.size()):
        column = sources[index]
        cases.lists[index].entries = allocate_list(
            column.entries, min(column.length, cases.count), &free
        )
    return 0


cdef void weigh_classes(NodeCases* cases, bint unweighted) noexcept nogil:
    """Set the weight of each class run from its cases.

    `unweighted` promises that every case has weight 1, so that counting is enough.
    """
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
            # Two sums, so that additions overlap. That gains only about 1% of a
            # weighted fit, but another order would change the weights' last bits.
            even = odd = 0.0
            for index in range(start, run.stop - 1, 2):
                even += members[index].weight
                odd += members[index + 1].weight
            if (run.stop - start) & 1:  # An odd count leaves one case over.
                even += members[run.stop - 1].weight
            run.weight = even + odd
        start = run.stop


cdef bint all_whole(const NodeCases* cases) noexcept nogil:
    """Tell whether every case has a whole weight."""
    cdef int32_t index
    for index in range(cases.count):
        if not is_whole(cases.members[index].weight):
            return False
    return True


cdef void update_totals(NodeCases* cases, bint known_whole) noexcept nogil:
    """Set the count, weight and `whole` from the class runs, and drop empty runs.

    `known_whole` promises that all weights are whole, which saves checking them.
    """
    cdef size_t n_classes = 0
    cdef int32_t start = 0
    cdef ClassRun run
    cases.weight = 0.0
    for run in cases.classes:
        cases.weight += run.weight
        cases.classes[n_classes] = run
        # An empty run does not advance the count, so it is overwritten or cut off.
        n_classes += run.stop > start
        start = run.stop
    cases.classes.resize(n_classes)
    cases.count = start
    cases.whole = known_whole or all_whole(cases)


cdef inline Py_ssize_t select(
    Py_ssize_t condition, Py_ssize_t if_one, Py_ssize_t if_zero
) noexcept nogil:
    """Return `if_one` if the condition is 1, and `if_zero` if it is 0, without a jump.

    `-condition` has all bits set or none. With all, the two XORs with `if_zero` cancel
    and leave `if_one`. With none, `if_zero` is unchanged.
    """
    return if_zero ^ ((if_zero ^ if_one) & -condition)


cdef void move_cases(
    Partitioner self, Bisection bisection, NodeCases* moved, NodeCases* kept
) noexcept nogil:
    """Send each case to one side, and write the position map and the class runs.

    A case is written to both sides, and only its own side's count advances, so there is
    no branch to mispredict. With one, fitting columns of counts takes 4% longer.

    `kept` starts with all the cases, and is compacted in place. `moved` needs room for
    one case more than it gets.
    """
    cdef Case* kept_cases = kept.members.data()
    cdef Case* moved_cases = moved.members.data()
    cdef int32_t* kept_children = kept.child_of_case.data()
    cdef int32_t* moved_children = moved.child_of_case.data()
    cdef int32_t* positions = self.kept_positions.data()
    cdef Py_ssize_t start = 0, stop, index, n_moved = 0, n_kept = 0, moves
    cdef int32_t child
    cdef size_t run
    cdef Case case
    for run in range(kept.classes.size()):
        stop = kept.classes[run].stop
        for index in range(start, stop):
            case, child = kept_cases[index], kept_children[index]
            moves = (child < bisection.middle) == bisection.moves_low
            moved_cases[n_moved], kept_cases[n_kept] = case, case
            moved_children[n_moved], kept_children[n_kept] = child, child
            # ~n is -n - 1, so a moved case's entry is negative even at position 0.
            positions[index] = select(moves, ~n_moved, n_kept)
            n_moved += moves
            n_kept += 1 - moves
        moved.classes[run].stop, kept.classes[run].stop = n_moved, n_kept
        start = stop


cdef void move_and_share_cases(
    Partitioner self, Bisection bisection, NodeCases* moved, NodeCases* kept
) noexcept nogil:
    """Do as `move_cases`, but give each side its share of a case of unknown value.

    Each side gets its own position map, with -1 for a case that is not on that side.
    Conditions are used as the numbers 0 and 1, to avoid jumps.
    """
    cdef Case* kept_cases = kept.members.data()
    cdef Case* moved_cases = moved.members.data()
    cdef int32_t* kept_children = kept.child_of_case.data()
    cdef int32_t* moved_children = moved.child_of_case.data()
    cdef int32_t* kept_positions = self.kept_positions.data()
    cdef int32_t* moved_positions = self.moved_positions.data()
    cdef Py_ssize_t start = 0, stop, index, n_moved = 0, n_kept = 0
    cdef Py_ssize_t moves, stays, is_unknown
    cdef double moved_shares[2]  # by is_unknown
    cdef double kept_shares[2]
    moved_shares[0], moved_shares[1] = 1.0, bisection.moved_share
    kept_shares[0], kept_shares[1] = 1.0, bisection.kept_share
    cdef int32_t child
    cdef size_t run
    cdef Case case
    for run in range(kept.classes.size()):
        stop = kept.classes[run].stop
        for index in range(start, stop):
            case, child = kept_cases[index], kept_children[index]
            is_unknown = child == ALL_BRANCHES
            moves = (child < bisection.middle) == bisection.moves_low
            stays = is_unknown | (1 - moves)
            moves |= is_unknown
            moved_cases[n_moved], kept_cases[n_kept] = case, case
            moved_children[n_moved], kept_children[n_kept] = child, child
            # A weight that underflowed to 0 would count as no case at all.
            moved_cases[n_moved].weight = larger(
                case.weight * moved_shares[is_unknown], DBL_MIN
            )
            kept_cases[n_kept].weight = larger(
                case.weight * kept_shares[is_unknown], DBL_MIN
            )
            moved_positions[index] = select(moves, n_moved, -1)
            kept_positions[index] = select(stays, n_kept, -1)
            n_moved += moves
            n_kept += stays
        moved.classes[run].stop, kept.classes[run].stop = n_moved, n_kept
        start = stop


@cython.final
cdef class Partitioner:
    """Divides the cases and columns of one Grower's nodes."""

    def __cinit__(
        self, Dataset dataset not None, bint missing_branch, WorkerPool workers=None
    ):
        """`missing_branch` tells whether missing values get a branch of their own."""
        self.dataset, self.missing_branch = dataset, missing_branch
        self.workers = workers or WorkerPool(1)
        self.histogram_builder = HistogramBuilder(dataset, missing_branch)

    cdef int make_root(self, WeightedDataset data, NodeCases* root) except -1 nogil:
        """Fill the root with the rows of positive weight, and their columns."""
        cdef const int32_t* starts = self.dataset.class_starts.data()
        cdef const int32_t* rows = self.dataset.rows.data()
        cdef int32_t label, id, count = 0
        cdef double weight
        self.kept_positions.ensure_size(self.dataset.n_rows)
        # Every row is written, but `count` advances only for those of positive weight.
        # So one spare place is needed. The others get -1 in the position map.
        root.members.ensure_size(data.n_cases + 1)
        root.child_of_case.ensure_size(data.n_cases + 1)
        for label in range(self.dataset.n_classes):
            for id in range(starts[label], starts[label + 1]):
                weight = weight_of(data, rows[id])
                root.members[count] = Case(weight, rows[id], label)
                root.child_of_case[count] = 0
                self.kept_positions[id] = count if weight > 0 else -1
                count += weight > 0
            # The weight of 0 is filled in by `weigh_classes`.
            root.classes.push_back(ClassRun(0, label, count))
        weigh_classes(root, data.row_weights == NULL)
        update_totals(root, data.row_weights == NULL)

        cdef const Feature* feature
        cdef vector[SortedList] sources
        cdef size_t index
        for index in range(self.dataset.features.size()):
            feature = &self.dataset.features[index]
            if feature.layout != BINS:
                sources.push_back(SortedList(feature.entries, feature.length, index))
        allocate_lists(root, sources)
        # There is no moved side. The lists are copied whole, unless some rows have
        # weight 0 and a position map must drop them.
        cdef ListTask task = ListTask(sources.data(), root.lists.data(), NULL, NULL)
        if count < self.dataset.n_rows:
            task.positions = self.kept_positions.data()
        self._partition_lists(&task, sources.size(), count)
        self._drop_constant_lists(root)
        return self.histogram_builder.build_root(root)

    cdef int divide_cases(
        self, Bisection bisection, NodeCases* moved, int32_t max_moved, NodeCases* kept
    ) except -1 nogil:
        """Move one side's cases out of `kept`, and weigh both sides.

        `max_moved` is the most cases that can move. `divide_columns` must follow.
        """
        # A case is written to both sides before it is counted, which needs a spare
        # place.
        moved.members.ensure_size(max_moved + 1)
        moved.child_of_case.ensure_size(max_moved + 1)
        moved.classes = kept.classes
        self.kept_positions.ensure_size(kept.count)
        self.has_unknown = bisection.has_unknown
        if bisection.has_unknown:
            self.moved_positions.ensure_size(kept.count)
            move_and_share_cases(self, bisection, moved, kept)
        else:
            move_cases(self, bisection, moved, kept)

        # The totals of `kept` are still the parent's.
        cdef size_t position
        cdef bint whole = kept.whole and not bisection.has_unknown
        # If its whole weights sum to its count, they are all 1.
        weigh_classes(moved, whole and kept.weight == kept.count)
        if whole:  # subtraction is then exact
            for position in range(kept.classes.size()):
                kept.classes[position].weight -= moved.classes[position].weight
        else:
            weigh_classes(kept, False)  # False: the weights need not all be 1.
        update_totals(moved, whole)
        update_totals(kept, whole)
        return 0

    cdef int divide_columns(
        self, NodeCases* moved, bint moved_may_split, NodeCases* kept,
        bint kept_may_split,
    ) except -1 nogil:
        """Divide the lists and histograms as `divide_cases` last divided the cases.

        A side that is not to be split gets none.
        """
        moved.lists.clear()
        if not moved_may_split and not kept_may_split:
            moved.histograms.clear()
            kept.histograms.clear()
            kept.lists.clear()
            return 0
        poll(&self.work, (1 + moved.count) * (1 + kept.histograms.size()))
        self.histogram_builder.divide(moved, moved_may_split, kept, kept_may_split)

        cdef size_t n_lists = kept.lists.size()
        cdef int32_t n_cases = moved.count + kept.count
        cdef SortedList* lists = kept.lists.data()
        # This task compacts the kept lists in place. It drops the moved entries, unless
        # `task.moved` is set below.
        cdef ListTask task = ListTask(lists, lists, NULL, self.kept_positions.data())
        cdef ListTask copy_task
        if moved_may_split:
            allocate_lists(moved, kept.lists)
            if self.has_unknown:
                # Shared cases go to both sides, so the moved side needs a pass with its
                # own map. That must come first, as `task` overwrites the lists.
                copy_task = ListTask(
                    lists, moved.lists.data(), NULL, self.moved_positions.data()
                )
                self._partition_lists(&copy_task, n_lists, n_cases)
            else:
                task.moved = moved.lists.data()
        if kept_may_split or not self.has_unknown:
            self._partition_lists(&task, n_lists, n_cases)
        if not kept_may_split:
            kept.lists.clear()
        self._drop_constant_lists(moved)
        self._drop_constant_lists(kept)
        return 0

    cdef int _partition_lists(
        self, void* task, size_t n_lists, int64_t n_cases
    ) except -1 nogil:
        """Run a ListTask, shared with any idle threads.

        `n_cases` only estimates the work for each list.
        """
        parallel_for(self.workers, partition_lists, task, n_lists, n_cases * n_lists)
        return poll(&self.work, n_cases * n_lists)

    cdef int _drop_constant_lists(self, NodeCases* cases) except -1 nogil:
        """Keep only the lists that can still divide the cases."""
        cdef size_t n_kept = 0
        cdef SortedList column
        for column in cases.lists:
            cases.lists[n_kept] = column
            # The count advances, and so keeps the list, if its first and last values
            # differ. It also does if a test can set apart the cases that the list
            # leaves out: zeros of a sparse column, or missing values that get a branch.
            n_kept += column.length > 0 and (
                column.entries.ranks[0] != column.entries.ranks[column.length - 1]
                or column.length < cases.count and (
                    self.missing_branch
                    or self.dataset.features[column.feature].layout == SPARSE_LIST
                )
            )
        cases.lists.resize(n_kept)
        return 0
