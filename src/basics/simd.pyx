"""Chooses the vector instructions that the kernels use."""

cdef extern from "simd.h" namespace "c45" nogil:
    int highest_level()
    Simd loops_of_level(int)

# The sets of instructions that this processor has. Their positions are simd.h's levels.
LEVELS = ("portable", "avx2", "avx512")[:highest_level() + 1]


def use_level(name):
    """Use one of LEVELS from now on, so that tests can reach them all."""
    global simd
    simd = loops_of_level(LEVELS.index(name))


use_level(LEVELS[len(LEVELS) - 1])
