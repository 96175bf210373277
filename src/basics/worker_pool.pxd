from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic

# A task does the items from `first` up to, but not including, `last`. `context` is the
# caller's data. `part` is below `n_threads`, and differs between the calls of one
# `parallel_for`, so it can select scratch space.
ctypedef int (*Task)(
    void* context, int part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil


cdef class WorkerPool:
    cdef readonly int n_threads
    cdef readonly int64_t least_work  # the fewest values worth handing to a thread
    cdef atomic[int] n_idle
    cdef object pool, stop
    cdef list futures

    cdef int _parallel_for(
        self, Task task, void* context, Py_ssize_t n_items
    ) except -1


cdef inline bint has_idle_worker(WorkerPool workers, int64_t work) noexcept nogil:
    """Tell whether a thread is idle, and this many values are worth handing over."""
    return work >= workers.least_work and workers.n_idle.load() > 0


cdef inline int parallel_for(
    WorkerPool workers, Task task, void* context, Py_ssize_t n_items, int64_t work
) except -1 nogil:
    """Do a task's `n_items` items, sharing them with any idle threads.

    `work` is the number of values that all the items handle together.
    """
    # The loop is shared only if its work is at least four times `least_work`.
    if n_items > 1 and has_idle_worker(workers, work // 4):
        with gil:
            return workers._parallel_for(task, context, n_items)
    return task(context, 0, 0, n_items)
