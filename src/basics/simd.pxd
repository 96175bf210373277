# The loops of simd.h. `simd` points to those of the level in use.

from libc.stdint cimport int32_t, int64_t, uint64_t

cdef extern from "simd.h" namespace "c45" nogil:
    const int LIST_PADDING

    # A sorted list. If no values tie, `ranks` may be the same pointer as `ids`.
    cdef struct Entries:
        int32_t* ids
        int32_t* ranks

    cdef struct Packing:
        int32_t n_known
        bint exact

    cdef struct Simd:
        int32_t (*partition)(
            Entries, int32_t, const int32_t*, Entries, Entries
        ) noexcept nogil
        int32_t (*count_below)(const int32_t*, int32_t, int32_t) noexcept nogil
        int32_t (*count_changes)(const int32_t*, int32_t) noexcept nogil
        void (*xlog2x)(double*, int64_t) noexcept nogil
        Packing (*pack_keys)(
            const uint64_t*, const int32_t*, int32_t, int, uint64_t*
        ) noexcept nogil
        bint (*unpack_ids)(const uint64_t*, int32_t, int, int32_t*) noexcept nogil

cdef Simd simd
