# Lets Ctrl-C stop a loop that runs without the GIL.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

cdef enum:
    # Some tens of milliseconds: taking the GIL from a busy thread can cost five.
    WORK_BETWEEN_POLLS = 1 << 24


cdef inline int poll(int64_t* work_done, int64_t work) except -1 nogil:
    """Add work, counted in values handled, and now and then run signal handlers."""
    work_done[0] += work
    if work_done[0] >= WORK_BETWEEN_POLLS:
        work_done[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0
