"""Lets Ctrl-C stop a loop that runs without the GIL, on any thread."""

from cpython.exc cimport PyErr_CheckSignals

from sklearn_c45._utils.threads import check_stopped


cdef int check_interrupts() except -1 with gil:
    """Raise if Ctrl-C was pressed, or if this thread's work was told to stop.

    Python handles signals only on the main thread, so the others need the second check.
    """
    PyErr_CheckSignals()
    check_stopped()
    return 0
