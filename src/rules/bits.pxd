# Operations on the 64-bit words of a bit set.
#
# Item i is bit `i & 63` of word `i >> 6`, so word w holds the items from `64 * w` on.

from libc.stdint cimport int32_t, int64_t, uint64_t

cdef extern from "bits.h" namespace "c45" nogil:
    const uint64_t HASH_MULTIPLIER

    int count_bits(uint64_t) noexcept
    int lowest_bit(uint64_t) noexcept
    uint64_t bits_within(const int32_t*, int32_t, int32_t) noexcept


cdef inline uint64_t bit(int position) noexcept nogil:
    """Return a word with only this bit set. The position is from 0 to 63."""
    return <uint64_t>1 << position


cdef inline uint64_t bits_below(int64_t count) noexcept nogil:
    """Return a word with its lowest `count` bits set: none below 1, all from 64 up."""
    if count >= 64:
        return ~<uint64_t>0
    return bit(count) - 1 if count > 0 else 0


cdef inline int take_bit(uint64_t* word) noexcept nogil:
    """Clear the lowest bit that is set, and return its position."""
    cdef int position = lowest_bit(word[0])
    # Subtracting 1 flips the lowest set bit and the zeros below it.
    word[0] &= word[0] - 1
    return position
