from libc.stdint cimport int64_t

cdef enum:
    # This much work takes some tens of milliseconds. Checks are no more frequent
    # because taking the GIL from a busy thread can cost five milliseconds.
    WORK_BETWEEN_POLLS = 1 << 24

cdef int check_interrupts() except -1 with gil


cdef inline int poll(int64_t* work_done, int64_t work) except -1 nogil:
    """Add `work` values to the caller's counter, and now and then check for Ctrl-C.

    A number in a caller's `work`, like the 16 in `16 * n_rows`, is a rough relative
    cost. It affects how often the check is made, and no result.
    """
    work_done[0] += work
    if work_done[0] >= WORK_BETWEEN_POLLS:
        work_done[0] = 0
        check_interrupts()
    return 0
