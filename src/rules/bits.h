// Operations on the 64-bit words of a bit set.
#pragma once

#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace c45 {

// 2^64 over the golden ratio, as in Fibonacci hashing.
constexpr uint64_t HASH_MULTIPLIER = 0x9E3779B97F4A7C15;

// Returns the number of bits that are set. It counts them in each pair of bits, then in
// each four, then in each byte; the product sums the bytes in the highest one. The
// compilers' built-in is not used, because without a -march flag it is a call into
// their library.
inline int count_bits(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555;
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
    return int(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

// Returns the position of the lowest bit that is set. The word must not be 0.
inline int lowest_bit(uint64_t word) {
#ifdef _MSC_VER
    unsigned long position;
    _BitScanForward64(&position, word);
    return int(position);
#else
    return __builtin_ctzll(word);
#endif
}

// Bit i tells whether first <= values[i] < stop, for 64 values.
inline uint64_t bits_within(const int32_t* values, int32_t first, int32_t stop) {
    // One unsigned comparison tests both ends: a value below `first` wraps round to a
    // large number.
    uint8_t flags[64];
    for (int i = 0; i < 64; ++i)
        flags[i] = uint32_t(values[i] - first) < uint32_t(stop - first);
    uint64_t word = 0;
    for (int i = 0; i < 64; i += 8) {
        const uint8_t* f = flags + i;
        using U = uint64_t;
        const U eight = U(f[0]) | U(f[1]) << 8 | U(f[2]) << 16 | U(f[3]) << 24 |
                        U(f[4]) << 32 | U(f[5]) << 40 | U(f[6]) << 48 | U(f[7]) << 56;
        // The product gathers the lowest bit of each byte in its highest byte.
        word |= (eight * 0x0102040810204080 >> 56) << i;
    }
    return word;
}

}  // namespace c45
