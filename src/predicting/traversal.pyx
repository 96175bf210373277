"""Sends a block of rows down a tree together.

One row at a time, each test waits for the one before it, and the processor cannot
predict its branch. So rows move in two ways, neither with a jump on the data:

1. `start`: the rows at a node are a *range*, which one pass divides among the branches.
   This makes prediction 1.7 to 2.2 times as fast as cursors alone, on a million rows.
2. `advance`: the rows of a small range go on as *cursors*, which all descend one level
   in turn. A cursor whose value is unknown becomes one for each branch.

A *slot* is the position of a column among those that the trees test. The argument `_`
is always NULL; its type selects the precision for which a function is compiled.
"""

cimport cython
from cython cimport floating
from libc.math cimport INFINITY, isnan, ldexp, nextafter, nextafterf
from libc.string cimport memcpy, memset

from sklearn_c45._kernels.basics.buffer cimport prefetch
from sklearn_c45._kernels.basics.interrupts cimport poll
from sklearn_c45._kernels.data.table cimport (
    FLOAT32, FLOAT64, SPARSE, ColumnData, first_stored, value_at,
)
from sklearn_c45._kernels.model.tree cimport ALL_BRANCHES, Node, branch_of

cdef extern from "<cmath>" namespace "std" nogil:
    bint isgreater(double, double)
    bint islessgreater(double, double)
    bint isunordered(double, double)

cdef enum:
    # Taking only the newest cursors bounds memory when unknown values multiply them.
    MAX_MOVING = 1 << 14
    # With MANY_WAITING cursors, only FEW_MOVING move at once. Each further level of the
    # tree then adds few cursors.
    MANY_WAITING = 1 << 20
    FEW_MOVING = 64
    MAX_NEW_PER_MOVING = 4  # the new cursors of one round, for each that may move
    MIN_RANGE_SIZE = 8  # fewer rows go on as cursors
    MIN_SORTED_RANGE_SIZE = 24  # the same, at a test that needs a counting sort
    MAX_LOOKED_UP = 128  # the categories whose branches are put in a table


cdef double float32_threshold(double threshold) noexcept nogil:
    """Return the largest double whose float32 is at most the threshold's float32.

    Comparing a double with the result is the same as comparing it with the threshold
    after rounding both to single precision.
    """
    cdef float single = <float>threshold
    cdef double low = single, high = nextafterf(single, INFINITY), limit
    if low == INFINITY:
        return low
    # Halfway to the next float32, with infinity taken as 2 ** 128, as in rounding.
    limit = (max(low, -ldexp(1, 128)) + min(high, ldexp(1, 128))) / 2
    # The halfway point itself may round up, and the double before it is then the last.
    return limit if <float>limit <= single else nextafter(limit, -INFINITY)


cdef Traversal new_traversal(
    Table table, const vector[int32_t]* features, bint many_trees
):
    """Return a traversal of the table's columns that are listed in `features`.

    `features` must outlive it. `many_trees` says that each block will be read often
    enough to repay copying its columns.
    """
    cdef Traversal traversal = Traversal.__new__(Traversal)
    cdef size_t slot
    traversal.table, traversal.features = table, features
    traversal.many_trees = many_trees
    traversal.columns.resize(features.size())
    traversal.all_float32 = not many_trees
    for slot in range(features.size()):
        traversal.all_float32 &= table.columns[features[0][slot]].storage == FLOAT32
    return traversal


cdef void move_cursors(
    const floating* _, const PackedNode* nodes, const ColumnView* columns,
    RowCursor* moving, Py_ssize_t n_moving, RowCursor* stopped,
) noexcept nogil:
    """Move each cursor down until it meets a NaN pivot or an unknown value.

    It is then appended to `stopped`. `moving` is overwritten.
    """
    cdef Py_ssize_t index, n_going
    cdef RowCursor cursor
    cdef const PackedNode* packed
    cdef const ColumnView* column
    cdef double value
    cdef bint stops
    while n_moving:
        n_going = 0
        for index in range(n_moving):
            cursor = moving[index]
            packed = &nodes[cursor.node]
            column = &columns[packed.slot]
            value = (<const floating*>(column.data + cursor.row * column.stride))[0]
            stops = isunordered(value, packed.pivot)  # Either is NaN.
            # The cursor is written to both lists, and counted in one.
            stopped[index - n_going] = cursor
            moving[n_going] = cursor
            # Add 1 for the second branch: above the pivot, or unequal to a category.
            moving[n_going].node = packed.first_child + (
                (value > packed.pivot) | (packed.by_category & (value < packed.pivot))
            )
            n_going += not stops
        stopped += n_moving - n_going
        n_moving = n_going


cdef inline void add_cursors(
    Traversal self, const int32_t* rows, Py_ssize_t count, int32_t node
) noexcept nogil:
    """Add a cursor of weight 1 at `node` to `waiting`, for each of these rows."""
    cdef RowCursor* cursors = self.waiting.data() + self.n_waiting
    cdef Py_ssize_t index
    for index in range(count):
        cursors[index] = RowCursor(1.0, rows[index], node)
    self.n_waiting += count


cdef inline void push_range(
    Traversal self, int32_t* rows, Py_ssize_t count, int32_t node
) noexcept nogil:
    """Leave rows at a node for later: as a range, or as cursors if they are few."""
    if count < MIN_RANGE_SIZE:
        add_cursors(self, rows, count, node)
    else:
        self.ranges[self.n_ranges] = RowRange(node, rows - self.rows.data(), count)
        self.n_ranges += 1


cdef inline int32_t* other_half(Traversal self, int32_t* rows) noexcept nogil:
    """Return the same position in the other half of `self.rows`.

    A range is divided from one half into the other, so no unread row is overwritten.
    """
    cdef bint in_first = rows - self.rows.data() < self.n_rows
    return rows + (self.n_rows if in_first else -self.n_rows)


cdef int divide_by_branch(
    const floating* _, Traversal self, Tree tree, ColumnView column,
    int32_t* rows, Py_ssize_t count, int32_t parent,
) except -1 nogil:
    """Divide a range at any kind of test by a counting sort, and push the parts.

    The `count` rows are at the node `parent`, which tests `column`. Rows that take all
    branches stay at that node, as cursors.
    """
    cdef const Node* node = &tree.nodes[parent]
    cdef int32_t[MAX_LOOKED_UP] lookup
    cdef int32_t branch, category, start = 0, n_looked_up = 0
    cdef Py_ssize_t index
    cdef double value
    # Tabulate the branches of the lowest category codes, up to the highest that is
    # listed, but no more of them than there are rows. False, here and below, is
    # `float32`, which matters only to thresholds; those go to `divide_in_two`.
    if node.n_categories:
        category = tree.categories[node.first_category + node.n_categories - 1].category
        n_looked_up = min(category + 1, count, <int32_t>MAX_LOOKED_UP)
    for category in range(n_looked_up):
        lookup[category] = branch_of(tree, node, category, False)
    self.branches.ensure_size(count)
    self.ends.ensure_size(node.n_children + 1)
    memset(self.ends.data(), 0, (node.n_children + 1) * sizeof(int32_t))
    cdef int32_t* branches = self.branches.data()
    cdef int32_t* ends = self.ends.data() + 1  # so that ALL_BRANCHES, -1, is an index
    cdef int32_t* target = other_half(self, rows)
    for index in range(count):
        value = (<const floating*>(column.data + rows[index] * column.stride))[0]
        branches[index] = branch = (
            lookup[<int32_t>value] if 0 <= value < n_looked_up
            else branch_of(tree, node, value, False)
        )
        ends[branch] += 1
    # Turn each branch's count into its start. Placing the rows then moves it to its
    # end.
    for branch in range(<int32_t>ALL_BRANCHES, node.n_children):
        ends[branch], start = start, start + ends[branch]
    for index in range(count):
        target[ends[branches[index]]] = rows[index]
        ends[branches[index]] += 1
    add_cursors(self, target, ends[<int32_t>ALL_BRANCHES], parent)
    for branch in range(node.n_children):
        start = ends[branch - 1]
        push_range(
            self, target + start, ends[branch] - start, node.first_child + branch
        )
    return 0


cdef inline (Py_ssize_t, Py_ssize_t) divide_in_two(
    const floating* _, Traversal self, bint by_category, double pivot,
    ColumnView column, const int32_t* rows, Py_ssize_t count, int32_t node,
    int32_t* target,
) noexcept nogil:
    """Divide rows at a pivot, and return the sizes of the two branches.

    The first branch fills `target` from the front, and the second from the back. Rows
    of unknown value become cursors.
    """
    cdef Py_ssize_t index, row, second, front = 0, back = count - 1
    cdef Py_ssize_t ahead = self.prefetch_rows * column.stride
    cdef const char* place
    cdef double value
    for index in range(count):
        row = rows[index]
        place = column.data + row * column.stride
        if ahead:
            # The same row of the next block. This makes prediction 1.3 to 1.5 times as
            # fast on a million rows of 20 columns.
            prefetch(place, ahead)
        value = (<const floating*>place)[0]
        if isunordered(value, pivot):
            add_cursors(self, rows + index, 1, node)
            continue
        # `second` is 1 for the second branch. `islessgreater` means not equal.
        second = islessgreater(value, pivot) if by_category else isgreater(value, pivot)
        # To avoid a jump, the row is written at both ends, and only one end moves.
        target[front] = target[back] = row
        front += 1 - second
        back -= second
    return front, count - 1 - back


cdef int descend_range(
    const floating* _, Traversal self, Tree tree, const PackedNode* nodes,
    RowRange row_range,
) except -1 nogil:
    """Take a range down its first branches, pushing the rows that take others."""
    cdef int32_t* rows = &self.rows[row_range.first]
    cdef int32_t* target
    cdef Py_ssize_t count = row_range.count, n_first, n_second
    cdef int32_t node = row_range.node
    cdef PackedNode packed = nodes[node]
    cdef ColumnView column
    while count >= MIN_RANGE_SIZE and not isnan(packed.pivot):
        column, target = self.columns[packed.slot], other_half(self, rows)
        if packed.by_category:  # two calls, so that each loop is compiled for its case
            n_first, n_second = divide_in_two(
                _, self, True, packed.pivot, column, rows, count, node, target
            )
        else:
            n_first, n_second = divide_in_two(
                _, self, False, packed.pivot, column, rows, count, node, target
            )
        node = packed.first_child
        push_range(self, target + count - n_second, n_second, node + 1)
        rows, count, packed = target, n_first, nodes[node]
    if (
        # A test without a pivot is worth a counting sort if it has enough rows.
        # `first_child` is 0 at a leaf.
        packed.first_child and count >= MIN_SORTED_RANGE_SIZE
        and count >= tree.nodes[node].n_children
    ):
        column = self.columns[packed.slot]
        return divide_by_branch(_, self, tree, column, rows, count, node)
    add_cursors(self, rows, count, node)
    return 0


cdef void copy_rows(
    const ColumnData* column, Py_ssize_t first_row, Py_ssize_t n_rows, double* values
) noexcept nogil:
    """Copy a block of a column's values, as doubles."""
    cdef Py_ssize_t index
    if column.storage != SPARSE:
        for index in range(n_rows):
            values[index] = value_at(column, first_row + index)
        return
    memset(values, 0, n_rows * sizeof(double))
    index = first_stored(column, first_row)
    while index < column.n_stored and column.rows[index] < first_row + n_rows:
        values[column.rows[index] - first_row] = (<const double*>column.data)[index]
        index += 1


cdef inline double read_value(
    Traversal self, const PackedNode* packed, int32_t row
) noexcept nogil:
    """Return a row's value in the column that a node tests."""
    cdef const ColumnView* column = &self.columns[packed.slot]
    cdef const char* place = column.data + row * column.stride
    return (<const float*>place)[0] if self.all_float32 else (<const double*>place)[0]


cdef inline Py_ssize_t separate_arrivals(
    Traversal self, const PackedNode* nodes, Py_ssize_t count
) except -1 nogil:
    """Move the stopped cursors that are not at leaves from `arrivals` to `at_tests`.

    Return the number left in `arrivals`.
    """
    self.at_tests.ensure_size(count)
    cdef RowCursor* arrivals = self.arrivals.data()
    cdef RowCursor* at_tests = self.at_tests.data()
    cdef RowCursor cursor
    cdef Py_ssize_t index, n_arrived = 0
    for index in range(count):
        cursor = arrivals[index]
        # The cursor is written to both lists and counted in one. Only at a leaf is
        # `first_child` 0.
        at_tests[index - n_arrived] = cursor
        arrivals[n_arrived] = cursor
        n_arrived += nodes[cursor.node].first_child == 0
    return n_arrived


cdef inline int pass_tests(
    Traversal self, Tree tree, const PackedNode* nodes, Py_ssize_t count,
    Py_ssize_t max_new,
) except -1 nogil:
    """Take the `count` cursors in `at_tests` through their tests, and to `waiting`.

    They are taken from the last to the first. To bound memory, once they have made
    `max_new` cursors the rest go back to `waiting` unmoved.
    """
    self.branches.ensure_size(count)
    cdef int32_t* branches = self.branches.data()
    cdef const RowCursor* at_tests = self.at_tests.data()
    cdef Py_ssize_t index, n_waiting = self.n_waiting, n_unmoved = count, n_new = 0
    cdef const Node* node
    cdef RowCursor cursor
    cdef int32_t branch, child
    cdef double value, weight
    while n_unmoved and n_new < max_new:
        n_unmoved -= 1
        cursor = at_tests[n_unmoved]
        node = &tree.nodes[cursor.node]
        value = read_value(self, &nodes[cursor.node], cursor.row)
        # False is `float32`. A known value never stops at a threshold, so it has no
        # effect.
        branches[n_unmoved] = branch = branch_of(tree, node, value, False)
        n_new += node.n_children if branch == ALL_BRANCHES else 1
    if self.waiting.size() < <size_t>(n_waiting + n_unmoved + n_new):
        self.waiting.resize(2 * (n_waiting + n_unmoved + n_new))
    memcpy(self.waiting.data() + n_waiting, at_tests, n_unmoved * sizeof(RowCursor))
    n_waiting += n_unmoved

    for index in range(n_unmoved, count):
        cursor, branch = at_tests[index], branches[index]
        node = &tree.nodes[cursor.node]
        if branch != ALL_BRANCHES:
            cursor.node = node.first_child + branch
            self.waiting[n_waiting] = cursor
            n_waiting += 1
            continue
        for child in range(node.first_child, node.first_child + node.n_children):
            weight = tree.nodes[child].weight
            self.waiting[n_waiting] = RowCursor(
                cursor.weight * (weight / node.weight), cursor.row, child
            )
            # A cursor to an empty leaf is not counted, and so is dropped.
            n_waiting += weight > 0
    self.n_waiting = n_waiting
    return 0


@cython.final
cdef class Traversal:
    """One thread's scratch space.

    Call `load` for each block. Then, for each tree, call `start`, and `advance` until
    `n_waiting` is 0, reading `arrivals` after each.
    """

    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil:
        """Point `columns` at a block of rows, and make all its rows active.

        Columns are read in place if they share a precision. If many trees will read
        them, strided ones are copied too.
        """
        cdef const ColumnData* column
        cdef double* values
        cdef size_t slot
        cdef int32_t row
        self.first_row, self.n_rows, self.n_active = first_row, n_rows, n_rows
        self.active.ensure_size(n_rows)
        for row in range(n_rows):
            self.active[row] = row
        self.prefetch_rows = 0 if self.many_trees else n_rows
        for slot in range(self.columns.size()):
            column = &self.table.columns[self.features[0][slot]]
            if self.all_float32 or (
                column.storage == FLOAT64
                and (column.stride == sizeof(double) or not self.many_trees)
            ):
                self.columns[slot] = ColumnView(
                    column.data + first_row * column.stride, column.stride
                )
            else:
                self.copied_values.ensure_size(self.columns.size() * n_rows)
                values = &self.copied_values[slot * n_rows]
                copy_rows(column, first_row, n_rows, values)
                self.columns[slot] = ColumnView(<const char*>values, sizeof(double))
        return 0

    cdef int start(self, Tree tree, const PackedNode* nodes) except -1 nogil:
        """Take the active rows from the root, as far as they go in ranges."""
        cdef RowRange row_range
        self.waiting.ensure_size(self.n_rows)
        self.rows.ensure_size(2 * self.n_rows)
        # Ranges do not overlap, and each has at least MIN_RANGE_SIZE rows.
        self.ranges.ensure_size(self.n_rows // MIN_RANGE_SIZE + 1)
        memcpy(self.rows.data(), self.active.data(), self.n_active * sizeof(int32_t))
        self.n_ranges = self.n_waiting = 0
        push_range(self, self.rows.data(), self.n_active, 0)  # Node 0 is the root.
        while self.n_ranges:
            self.n_ranges -= 1
            row_range = self.ranges[self.n_ranges]
            if self.all_float32:
                descend_range(<const float*>NULL, self, tree, nodes, row_range)
            else:
                descend_range(<const double*>NULL, self, tree, nodes, row_range)
        return 0

    cdef Py_ssize_t advance(self, Tree tree, const PackedNode* nodes) except -1 nogil:
        """Move the newest waiting cursors on, and return how many arrived at leaves."""
        cdef Py_ssize_t max_moving = (
            MAX_MOVING if self.n_waiting < MANY_WAITING else FEW_MOVING
        )
        cdef Py_ssize_t n_moving = min(self.n_waiting, max_moving)
        # The cursors are popped, and moved where they lie on the stack.
        self.n_waiting -= n_moving
        self.arrivals.ensure_size(n_moving)
        cdef RowCursor* moving = &self.waiting[self.n_waiting]
        cdef RowCursor* stopped = self.arrivals.data()
        cdef const ColumnView* columns = self.columns.data()
        if self.columns.empty():  # Every tree is a single leaf.
            memcpy(stopped, moving, n_moving * sizeof(RowCursor))
        elif self.all_float32:
            move_cursors(<const float*>NULL, nodes, columns, moving, n_moving, stopped)
        else:
            move_cursors(<const double*>NULL, nodes, columns, moving, n_moving, stopped)
        cdef Py_ssize_t n_arrived = separate_arrivals(self, nodes, n_moving)
        pass_tests(
            self, tree, nodes, n_moving - n_arrived, MAX_NEW_PER_MOVING * max_moving
        )
        poll(&self.work, 16 * n_moving)
        return n_arrived
