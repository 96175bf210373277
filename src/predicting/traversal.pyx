"""Sends a block of rows down a tree together.

One row at a time, each test waits for the one before it and is a coin toss for the
processor. So the rows at a node, a *crowd*, are divided between its branches in one
pass, and those of a small crowd go on as *walkers*, which all take one step in turn.
Neither loop has a jump that depends on the data.
"""

cimport cython
from cython cimport floating
from libc.math cimport INFINITY, ldexp, nextafter, nextafterf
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
    # Taking only the newest walkers bounds memory when unknown values multiply them.
    MAX_MOVING = 1 << 14
    # With this many waiting, few move at once, so that depth adds little more.
    MANY_WAITING = 1 << 20
    FEW_MOVING = 64
    SMALLEST_CROWD = 8
    SMALLEST_SORTED_CROWD = 24
    MAX_TABLED = 128


cdef double widened(double threshold) noexcept nogil:
    """Return the largest double that, in single precision, is within the threshold."""
    cdef float single = <float>threshold
    cdef double low = single, high = nextafterf(single, INFINITY), limit
    if low == INFINITY:
        return low
    limit = (max(low, -ldexp(1, 128)) + min(high, ldexp(1, 128))) / 2
    return limit if <float>limit <= single else nextafter(limit, -INFINITY)


cdef Traversal new_traversal(Table table, const vector[int32_t]* features, bint rereads):
    cdef Traversal walk = Traversal.__new__(Traversal)
    cdef size_t slot
    walk.table, walk.features, walk.rereads = table, features, rereads
    walk.lanes.resize(features.size())
    walk.all_float32 = not rereads
    for slot in range(features.size()):
        walk.all_float32 &= table.columns[features[0][slot]].storage == FLOAT32
    return walk


cdef void run_walkers(
    const floating* _, const Step* steps, const ColumnView* lanes,
    RowCursor* moving, Py_ssize_t n_moving, RowCursor* stopped,
) noexcept nogil:
    """Move walkers until each meets a leaf, another kind of test or an unknown."""
    cdef Py_ssize_t index, n_going
    cdef RowCursor walker
    cdef const Step* step
    cdef const ColumnView* lane
    cdef double value
    cdef bint stops
    while n_moving:
        n_going = 0
        for index in range(n_moving):
            walker = moving[index]
            step = &steps[walker.node]
            lane = &lanes[step.slot]
            value = (<const floating*>(lane.data + walker.row * lane.stride))[0]
            stops = isunordered(value, step.pivot)
            stopped[index - n_going] = walker
            moving[n_going] = walker
            moving[n_going].node = step.first_child + (
                (value > step.pivot) | (step.by_category & (value < step.pivot))
            )
            n_going += not stops
        stopped += n_moving - n_going
        n_moving = n_going


cdef inline void disperse(
    Traversal walk, const int32_t* rows, Py_ssize_t count, int32_t node
) noexcept nogil:
    """Let rows go on from a node as walkers."""
    cdef RowCursor* walkers = walk.waiting.data() + walk.n_waiting
    cdef Py_ssize_t index
    for index in range(count):
        walkers[index] = RowCursor(1.0, rows[index], node)
    walk.n_waiting += count


cdef inline void put_aside(
    Traversal walk, int32_t* rows, Py_ssize_t count, int32_t node
) noexcept nogil:
    if count < SMALLEST_CROWD:
        disperse(walk, rows, count, node)
    else:
        walk.crowds[walk.n_crowds] = RowRange(node, rows - walk.rows.data(), count)
        walk.n_crowds += 1


cdef inline int32_t* other_half(Traversal walk, int32_t* rows) noexcept nogil:
    cdef bint in_first = rows - walk.rows.data() < walk.n_rows
    return rows + (walk.n_rows if in_first else -walk.n_rows)


cdef int divide_by_branch(
    const floating* _, Traversal walk, Tree tree, ColumnView lane,
    int32_t* rows, Py_ssize_t count, int32_t parent,
) except -1 nogil:
    """Divide a crowd at any test, by a counting sort."""
    cdef const Node* node = &tree.nodes[parent]
    cdef int32_t[MAX_TABLED] table
    cdef int32_t branch, start = 0, n_tabled = 0
    cdef Py_ssize_t index
    cdef double value
    if node.n_categories:
        branch = tree.categories[node.first_category + node.n_categories - 1].category
        n_tabled = min(branch + 1, count, <int32_t>MAX_TABLED)
    for branch in range(n_tabled):
        table[branch] = branch_of(tree, node, branch, False)
    walk.branches.ensure_size(count)
    walk.ends.ensure_size(node.n_children + 1)
    memset(walk.ends.data(), 0, (node.n_children + 1) * sizeof(int32_t))
    cdef int32_t* branches = walk.branches.data()
    cdef int32_t* ends = walk.ends.data() - ALL_BRANCHES
    cdef int32_t* target = other_half(walk, rows)
    for index in range(count):
        value = (<const floating*>(lane.data + rows[index] * lane.stride))[0]
        branches[index] = branch = (
            table[<int32_t>value] if 0 <= value < n_tabled
            else branch_of(tree, node, value, False)
        )
        ends[branch] += 1
    for branch in range(<int32_t>ALL_BRANCHES, node.n_children):
        ends[branch], start = start, start + ends[branch]
    for index in range(count):
        target[ends[branches[index]]] = rows[index]
        ends[branches[index]] += 1
    disperse(walk, target, ends[<int32_t>ALL_BRANCHES], parent)
    for branch in range(node.n_children):
        start = ends[branch - 1]
        put_aside(walk, target + start, ends[branch] - start, node.first_child + branch)
    return 0


cdef inline (Py_ssize_t, Py_ssize_t) divide_in_two(
    const floating* _, Traversal walk, bint by_category, double pivot, ColumnView lane,
    const int32_t* rows, Py_ssize_t count, int32_t node, int32_t* target,
) noexcept nogil:
    """Fill the target with one branch from each end, and return their sizes."""
    cdef Py_ssize_t index, row, second, front = 0, back = count - 1
    cdef Py_ssize_t ahead = walk.rows_ahead * lane.stride
    cdef const char* place
    cdef double value
    for index in range(count):
        row = rows[index]
        place = lane.data + row * lane.stride
        if ahead:
            prefetch(place, ahead)
        value = (<const floating*>place)[0]
        if isunordered(value, pivot):
            disperse(walk, rows + index, 1, node)
            continue
        second = islessgreater(value, pivot) if by_category else isgreater(value, pivot)
        target[front] = target[back] = row
        front += 1 - second
        back -= second
    return front, count - 1 - back


cdef int run_crowd(
    const floating* _, Traversal walk, Tree tree, const Step* steps, RowRange crowd
) except -1 nogil:
    """Follow a crowd's first branches, and put the others aside."""
    cdef int32_t* rows = &walk.rows[crowd.first]
    cdef int32_t* target
    cdef Py_ssize_t count = crowd.count, n_first, n_second
    cdef int32_t node = crowd.node
    cdef Step step = steps[node]
    cdef ColumnView lane
    while count >= SMALLEST_CROWD and step.pivot == step.pivot:
        lane, target = walk.lanes[step.slot], other_half(walk, rows)
        if step.by_category:  # two calls, so that each loop is compiled for its case
            n_first, n_second = divide_in_two(
                _, walk, True, step.pivot, lane, rows, count, node, target
            )
        else:
            n_first, n_second = divide_in_two(
                _, walk, False, step.pivot, lane, rows, count, node, target
            )
        node = step.first_child
        put_aside(walk, target + count - n_second, n_second, node + 1)
        rows, count, step = target, n_first, steps[node]
    if (
        step.first_child and count >= SMALLEST_SORTED_CROWD
        and count >= tree.nodes[node].n_children
    ):
        return divide_by_branch(_, walk, tree, walk.lanes[step.slot], rows, count, node)
    disperse(walk, rows, count, node)
    return 0


cdef void copy_rows(
    const ColumnData* column, Py_ssize_t first_row, Py_ssize_t n_rows, double* values
) noexcept nogil:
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


cdef inline double value_of(Traversal walk, const Step* step, int32_t row) noexcept nogil:
    cdef const ColumnView* lane = &walk.lanes[step.slot]
    cdef const char* place = lane.data + row * lane.stride
    return (<const float*>place)[0] if walk.all_float32 else (<const double*>place)[0]


@cython.final
cdef class Traversal:
    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil:
        """Point the lanes at a block of rows: in place if they share a precision.

        If many trees will read them, columns with gaps are worth copying too.
        """
        cdef const ColumnData* column
        cdef double* values
        cdef size_t slot
        cdef int32_t row
        self.first_row, self.n_rows, self.n_active = first_row, n_rows, n_rows
        self.active.ensure_size(n_rows)
        for row in range(n_rows):
            self.active[row] = row
        self.rows_ahead = 0 if self.rereads else n_rows
        for slot in range(self.lanes.size()):
            column = &self.table.columns[self.features[0][slot]]
            if self.all_float32 or column.storage == FLOAT64 and (
                column.stride == sizeof(double) or not self.rereads
            ):
                self.lanes[slot] = ColumnView(
                    column.data + first_row * column.stride, column.stride
                )
            else:
                self.tile.ensure_size(self.lanes.size() * n_rows)
                values = &self.tile[slot * n_rows]
                copy_rows(column, first_row, n_rows, values)
                self.lanes[slot] = ColumnView(<const char*>values, sizeof(double))
        return 0

    cdef int start(self, Tree tree, const Step* steps) except -1 nogil:
        """Take the active rows from the root, as far as they go in crowds."""
        cdef RowRange crowd
        self.waiting.ensure_size(self.n_rows)
        self.rows.ensure_size(2 * self.n_rows)
        self.crowds.ensure_size(self.n_rows // SMALLEST_CROWD + 1)
        memcpy(self.rows.data(), self.active.data(), self.n_active * sizeof(int32_t))
        self.n_crowds = self.n_waiting = 0
        put_aside(self, self.rows.data(), self.n_active, 0)
        while self.n_crowds:
            self.n_crowds -= 1
            crowd = self.crowds[self.n_crowds]
            if self.all_float32:
                run_crowd(<const float*>NULL, self, tree, steps, crowd)
            else:
                run_crowd(<const double*>NULL, self, tree, steps, crowd)
        return 0

    cdef Py_ssize_t advance(self, Tree tree, const Step* steps) except -1 nogil:
        """Move the waiting walkers on, and return how many arrived at leaves."""
        cdef Py_ssize_t most = (
            MAX_MOVING if self.n_waiting < MANY_WAITING else FEW_MOVING
        )
        cdef Py_ssize_t n_moving = min(self.n_waiting, most)
        cdef Py_ssize_t n_waiting = self.n_waiting - n_moving, n_arrived = 0, index
        cdef RowCursor* moving = &self.waiting[n_waiting]
        cdef const ColumnView* lanes = self.lanes.data()
        cdef const Node* node
        cdef RowCursor walker
        cdef int32_t branch, child
        cdef double value, weight
        self.arrivals.ensure_size(n_moving)
        cdef RowCursor* stopped = self.arrivals.data()
        if self.lanes.empty():
            memcpy(stopped, moving, n_moving * sizeof(RowCursor))
        elif self.all_float32:
            run_walkers(<const float*>NULL, steps, lanes, moving, n_moving, stopped)
        else:
            run_walkers(<const double*>NULL, steps, lanes, moving, n_moving, stopped)

        # Sort the stopped walkers into those at leaves and those at tests.
        self.moving.ensure_size(n_moving)
        self.branches.ensure_size(n_moving)
        moving = self.moving.data()
        cdef int32_t* moving_branches = self.branches.data()
        for index in range(n_moving):
            walker = stopped[index]
            moving[index - n_arrived] = walker
            stopped[n_arrived] = walker
            n_arrived += steps[walker.node].first_child == 0

        # Those whose branches might make too many new walkers wait for a later turn.
        cdef Py_ssize_t first = n_moving - n_arrived, n_new = 0
        while first and n_new < 4 * most:
            first -= 1
            walker = moving[first]
            node = &tree.nodes[walker.node]
            value = value_of(self, &steps[walker.node], walker.row)
            moving_branches[first] = branch = branch_of(tree, node, value, False)
            n_new += node.n_children if branch == ALL_BRANCHES else 1
        if self.waiting.size() < <size_t>(n_waiting + first + n_new):
            self.waiting.resize(2 * (n_waiting + first + n_new))
        memcpy(self.waiting.data() + n_waiting, moving, first * sizeof(RowCursor))
        n_waiting += first

        for index in range(first, n_moving - n_arrived):
            walker, branch = moving[index], moving_branches[index]
            node = &tree.nodes[walker.node]
            if branch != ALL_BRANCHES:
                walker.node = node.first_child + branch
                self.waiting[n_waiting] = walker
                n_waiting += 1
                continue
            for child in range(node.first_child, node.first_child + node.n_children):
                weight = tree.nodes[child].weight
                self.waiting[n_waiting] = RowCursor(
                    walker.weight * (weight / node.weight), walker.row, child
                )
                n_waiting += weight > 0
        self.n_waiting = n_waiting
        poll(&self.work, 16 * n_moving)
        return n_arrived
