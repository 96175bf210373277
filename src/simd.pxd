from libc.stdint cimport int32_t

cdef extern from "simd.h" namespace "c45" nogil:
    const int LIST_PADDING

    cdef struct Entries:
        int32_t* ids
        int32_t* ranks

    cdef struct Simd:
        int32_t (*partition)(
            Entries, int32_t, const int32_t*, Entries, Entries
        ) noexcept nogil
        int32_t (*count_below)(const int32_t*, int32_t, int32_t) noexcept nogil
        int32_t (*count_changes)(const int32_t*, int32_t) noexcept nogil

cdef Simd simd
