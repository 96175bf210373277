"""Sends a block of rows down a tree together.

One row at a time, each test waits for the one before it and is a coin toss for the
processor. Here all rows take one step in turn, without a jump that depends on the data.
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
    bint isunordered(double, double)

cdef enum:
    # Taking only the newest walkers bounds memory when unknown values multiply them.
    MOST_MOVING = 1 << 14


cdef double widened(double threshold) noexcept nogil:
    """Return the largest double that, in single precision, is within the threshold."""
    cdef float single = <float>threshold
    cdef double low = single, high = nextafterf(single, INFINITY), limit
    if low == INFINITY:
        return low
    limit = (max(low, -ldexp(1, 128)) + min(high, ldexp(1, 128))) / 2
    return limit if <float>limit <= single else nextafter(limit, -INFINITY)


cdef Walk new_walk(Table table, const vector[int32_t]* features):
    cdef Walk walk = Walk.__new__(Walk)
    cdef size_t slot
    walk.table, walk.features = table, features
    walk.lanes.resize(features.size())
    walk.all_float32 = True
    for slot in range(features.size()):
        walk.all_float32 &= table.columns[features[0][slot]].storage == FLOAT32
    return walk


cdef void run_thresholds(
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
            stops = isunordered(value, step.threshold)
            stopped[index - n_going] = walker
            moving[n_going] = walker
            moving[n_going].node = step.first_child + (value > step.threshold)
            n_going += not stops
        stopped += n_moving - n_going
        n_moving = n_going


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
        """Point the lanes at a block of rows: in place if they share a precision."""
        cdef const Column* column
        cdef double* values
        cdef size_t slot
        self.first_row, self.n_rows = first_row, n_rows
        for slot in range(self.lanes.size()):
            column = &self.table.columns[self.features[0][slot]]
            if self.all_float32 or column.storage == FLOAT64:
                self.lanes[slot] = Lane(
                    column.data + first_row * column.stride, column.stride
                )
            else:
                self.tile.provide(self.lanes.size() * n_rows)
                values = &self.tile[slot * n_rows]
                copy_rows(column, first_row, n_rows, values)
                self.lanes[slot] = Lane(<const char*>values, sizeof(double))
        return 0

    cdef int start(self) except -1 nogil:
        """Put the loaded rows at the root."""
        cdef int32_t row
        self.waiting.provide(self.n_rows)
        for row in range(self.n_rows):
            self.waiting[row] = Walker(1.0, row, 0)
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
            run_thresholds(<const float*>NULL, steps, lanes, moving, n_moving, stopped)
        else:
            run_thresholds(<const double*>NULL, steps, lanes, moving, n_moving, stopped)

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
