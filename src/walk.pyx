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

from sklearn_c45._kernels.interrupts cimport poll
from sklearn_c45._kernels.table cimport (
    FLOAT32, FLOAT64, SPARSE, Column, first_stored, value_at,
)
from sklearn_c45._kernels.tree cimport SPREAD, Node, branch_of

cdef extern from "<cmath>" namespace "std" nogil:
    bint islessgreater(double, double)
    bint isunordered(double, double)

cdef enum:
    # Taking only the newest walkers bounds memory when unknown values multiply them.
    MOST_MOVING = 1 << 14
    SMALLEST_CROWD = 8


cdef double widened(double threshold) noexcept nogil:
    """Return the largest double that, in single precision, is within the threshold."""
    cdef float single = <float>threshold
    cdef double low = single, high = nextafterf(single, INFINITY), limit
    if low == INFINITY:
        return low
    limit = (max(low, -ldexp(1, 128)) + min(high, ldexp(1, 128))) / 2
    return limit if <float>limit <= single else nextafter(limit, -INFINITY)


cdef Walk new_walk(Table table, const vector[int32_t]* features, bint rereads):
    cdef Walk walk = Walk.__new__(Walk)
    cdef size_t slot
    walk.table, walk.features, walk.rereads = table, features, rereads
    walk.lanes.resize(features.size())
    walk.all_float32 = not rereads
    for slot in range(features.size()):
        walk.all_float32 &= table.columns[features[0][slot]].storage == FLOAT32
    return walk


cdef void run_walkers(
    const floating* _, const Step* steps, const Lane* lanes,
    Walker* moving, Py_ssize_t n_moving, Walker* stopped,
) noexcept nogil:
    """Move walkers until each meets a leaf, another kind of test or an unknown."""
    cdef Py_ssize_t index, n_going
    cdef Walker walker
    cdef const Step* step
    cdef const Lane* lane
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


cdef inline Walker* disperse(
    const int32_t* rows, int32_t count, int32_t node, Walker* alone
) noexcept nogil:
    cdef int32_t index
    for index in range(count):
        alone[index] = Walker(1.0, rows[index], node)
    return alone + count


cdef void run_crowds(const floating* _, Walk walk, const Step* steps) noexcept nogil:
    """Divide the rows test by test, and leave each as a walker where that ends."""
    cdef Crowd* crowds = walk.crowds.data()
    cdef Walker* alone = walk.waiting.data()
    cdef int32_t* rows = walk.rows.data()
    cdef Py_ssize_t n_rows = walk.n_rows, n_crowds = 0, index, front, back, second
    cdef Py_ssize_t first = 0, count = n_rows
    cdef int32_t node = 0, row
    cdef int32_t* target
    cdef Crowd crowd
    cdef Step step
    cdef Lane lane
    cdef double value, pivot
    cdef bint by_category
    while True:
        step = steps[node]
        pivot, by_category = step.pivot, step.by_category
        if count < SMALLEST_CROWD or pivot != pivot:
            alone = disperse(rows + first, count, node, alone)
            if not n_crowds:
                return
            n_crowds -= 1
            crowd = crowds[n_crowds]
            node, first, count = crowd.node, crowd.first, crowd.count
            continue
        # The branches fill the same range of the other half, one from each end.
        lane, front, back = walk.lanes[step.slot], 0, count - 1
        target = rows + first + (n_rows if first < n_rows else -n_rows)
        for index in range(first, first + count):
            row = rows[index]
            value = (<const floating*>(lane.data + row * lane.stride))[0]
            if isunordered(value, pivot):
                alone = disperse(&row, 1, node, alone)
                continue
            second = islessgreater(value, pivot) if by_category else value > pivot
            target[front] = target[back] = row
            front += 1 - second
            back -= second
        first, count, node = target - rows, count - 1 - back, step.first_child
        if count < SMALLEST_CROWD:
            alone = disperse(target + back + 1, count, node + 1, alone)
        else:
            crowds[n_crowds] = Crowd(node + 1, first + back + 1, count)
            n_crowds += 1
        count = front


cdef void copy_rows(
    const Column* column, Py_ssize_t first_row, Py_ssize_t n_rows, double* values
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


@cython.final
cdef class Walk:
    cdef int load(self, Py_ssize_t first_row, Py_ssize_t n_rows) except -1 nogil:
        """Point the lanes at a block of rows: in place if they share a precision.

        If many trees will read them, columns with gaps are worth copying too.
        """
        cdef const Column* column
        cdef double* values
        cdef size_t slot
        self.first_row, self.n_rows = first_row, n_rows
        for slot in range(self.lanes.size()):
            column = &self.table.columns[self.features[0][slot]]
            if self.all_float32 or column.storage == FLOAT64 and (
                column.stride == sizeof(double) or not self.rereads
            ):
                self.lanes[slot] = Lane(
                    column.data + first_row * column.stride, column.stride
                )
            else:
                self.tile.provide(self.lanes.size() * n_rows)
                values = &self.tile[slot * n_rows]
                copy_rows(column, first_row, n_rows, values)
                self.lanes[slot] = Lane(<const char*>values, sizeof(double))
        return 0

    cdef int start(self, const Step* steps) except -1 nogil:
        """Take the loaded rows from the root, as far as they go in crowds."""
        cdef int32_t row
        self.waiting.provide(self.n_rows)
        self.rows.provide(2 * self.n_rows)
        self.crowds.provide(self.n_rows // SMALLEST_CROWD + 1)
        for row in range(self.n_rows):
            self.rows[row] = row
        if self.all_float32:
            run_crowds(<const float*>NULL, self, steps)
        else:
            run_crowds(<const double*>NULL, self, steps)
        self.n_waiting = self.n_rows
        return 0

    cdef Py_ssize_t advance(self, Tree tree, const Step* steps) except -1 nogil:
        """Move the waiting walkers on, and return how many arrived at leaves."""
        cdef Py_ssize_t n_moving = min(self.n_waiting, MOST_MOVING)
        cdef Py_ssize_t n_waiting = self.n_waiting - n_moving, n_arrived = 0, index
        cdef Walker* moving = &self.waiting[n_waiting]
        cdef const Lane* lanes = self.lanes.data()
        cdef const Lane* lane
        cdef const char* place
        cdef const Node* node
        cdef Walker walker
        cdef int32_t branch, child
        cdef double value, weight
        self.arrivals.provide(n_moving)
        cdef Walker* stopped = self.arrivals.data()
        if self.lanes.empty():
            memcpy(stopped, moving, n_moving * sizeof(Walker))
        elif self.all_float32:
            run_walkers(<const float*>NULL, steps, lanes, moving, n_moving, stopped)
        else:
            run_walkers(<const double*>NULL, steps, lanes, moving, n_moving, stopped)

        # Sort the stopped walkers into those at leaves and those at tests.
        self.moving.provide(n_moving)
        moving = self.moving.data()
        for index in range(n_moving):
            walker = stopped[index]
            moving[index - n_arrived] = walker
            stopped[n_arrived] = walker
            n_arrived += steps[walker.node].first_child == 0

        for index in range(n_moving - n_arrived):
            walker = moving[index]
            node = &tree.nodes[walker.node]
            if self.waiting.size() < <size_t>(n_waiting + node.n_children):
                self.waiting.resize(2 * (n_waiting + node.n_children))
            lane = &lanes[steps[walker.node].slot]
            place = lane.data + walker.row * lane.stride
            value = (
                (<const float*>place)[0] if self.all_float32
                else (<const double*>place)[0]
            )
            branch = branch_of(tree, node, value, False)
            if branch != SPREAD:
                walker.node = node.first_child + branch
                self.waiting[n_waiting] = walker
                n_waiting += 1
                continue
            for child in range(node.first_child, node.first_child + node.n_children):
                weight = tree.nodes[child].weight
                self.waiting[n_waiting] = Walker(
                    walker.weight * (weight / node.weight), walker.row, child
                )
                n_waiting += weight > 0
        self.n_waiting = n_waiting
        poll(&self.work, 16 * n_moving)
        return n_arrived
