from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic

# Does the items from first up to last. No two parts running at once share a number.
ctypedef int (*Task)(
    void* context, int part, Py_ssize_t first, Py_ssize_t last
) except -1 nogil


cdef class Crew:
    cdef readonly int n_threads
    cdef readonly int64_t least_work
    cdef atomic[int] n_idle
    cdef object pool, stop
    cdef list futures

    cdef int _share(self, Task task, void* context, Py_ssize_t n_items) except -1


cdef inline bint can_help(Crew crew, int64_t work) noexcept nogil:
    """Tell whether a thread is idle, and this many values are worth its while."""
    return work >= crew.least_work and crew.n_idle.load() > 0


cdef inline int share(
    Crew crew, Task task, void* context, Py_ssize_t n_items, int64_t work
) except -1 nogil:
    """Do a task, with the help of any idle threads."""
    if n_items > 1 and can_help(crew, work // 4):
        with gil:
            return crew._share(task, context, n_items)
    return task(context, 0, 0, n_items)
