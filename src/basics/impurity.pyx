"""Fills the tables of logarithms."""

from libc.math cimport log2


cdef void fill_tables() noexcept:
    cdef int index
    cdef double middle
    for index in range(1 << LOG_BITS):
        middle = 1 + (index + 0.5) / (1 << LOG_BITS)
        LOG_PIECES[index] = LogPiece(1 / middle, log2(middle))
    # The terms of 0 and 1 are both 0, which the tables hold from the start.
    for index in range(2, XLOGX_TABLE_SIZE):
        XLOGX_TABLE[index] = xlog2x(index)
        XLOGX_STEPS[index - 1] = XLOGX_TABLE[index] - XLOGX_TABLE[index - 1]


fill_tables()
