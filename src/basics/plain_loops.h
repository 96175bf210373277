// Loops that compilers vectorise unaided. simd.h compiles them for each level; the
// arithmetic is the same at all of them, and so is every bit of the result.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <cstring>

#ifdef __GNUC__
#define C45_INLINE inline __attribute__((always_inline))
#else
#define C45_INLINE inline
#endif

namespace c45 {

// The result of pack_keys.
struct Packing {
    int32_t n_known;
    bool exact;  // the bits that the ids replaced were all 0
};

namespace plain {

template <class To, class From>
C45_INLINE To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// Replaces x by x·log2(x), to 1e-13·x, with `count` rounded up to a multiple of 8.
C45_INLINE void xlog2x(double* values, int64_t count) {
    constexpr uint64_t one = 0x3FF0000000000000, root_half = 0x3FE6A09E667F3BCD;
    constexpr uint64_t two_to_52 = 0x4330000000000000, mantissa = (1ULL << 52) - 1;
    for (int64_t i = 0; i < (count + 7) / 8 * 8; ++i) {
        const double x = values[i] > DBL_MIN ? values[i] : DBL_MIN;
        // x = m·2^e with m between √½ and √2, and ln m = 2·(s + s³/3 + s⁵/5 + ...).
        const uint64_t bits = same_bits<uint64_t>(x) + (one - root_half);
        const double e = same_bits<double>(two_to_52 | bits >> 52) - (0x1p52 + 1023);
        const double m = same_bits<double>((bits & mantissa) + root_half);
        const double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2;
        const double low = (1 + s2 * (1. / 3)) + s4 * (1. / 5 + s2 * (1. / 7));
        const double high = (1. / 9 + s2 * (1. / 11)) + s4 * (1. / 13 + s2 * (1. / 15));
        values[i] = x * (e + s * 2.8853900817779268 * (low + s4 * s4 * high));
    }
}

// Stretches the keys over 64 bits and puts each row's id in the lowest `id_bits`.
// A key of all ones stands for unknown, and stays as it is.
C45_INLINE Packing pack_keys(const uint64_t* keys, const int32_t* ids, int32_t count,
                             int id_bits, uint64_t* packed) {
    uint64_t lowest = UINT64_MAX, beyond = 0, lost = 0, n_known = 0;
    for (int64_t i = 0; i < count; ++i) {
        lowest = std::min(lowest, keys[i]);
        beyond = std::max(beyond, keys[i] + 1);
    }
    uint64_t shift = 0;
    while (shift < 63 && !((beyond - 1 - lowest) << shift >> 63)) ++shift;
    const uint64_t id_mask = (uint64_t{1} << id_bits) - 1;
    for (int64_t i = 0; i < count; ++i) {
        const uint64_t key = (keys[i] - lowest) << shift, known = keys[i] != UINT64_MAX;
        lost |= key & (0 - known);
        n_known += known;
        packed[i] = (key & ~id_mask) | static_cast<uint32_t>(ids[i]) | (known - 1);
    }
    return {static_cast<int32_t>(n_known), !(lost & id_mask)};
}

// Takes the ids out of sorted keys, and tells whether two neighbours have the same key.
C45_INLINE bool unpack_ids(const uint64_t* packed, int32_t count, int id_bits,
                           int32_t* ids) {
    const uint64_t id_mask = (uint64_t{1} << id_bits) - 1;
    uint64_t alike = 0;
    for (int64_t i = 0; i < count; ++i) ids[i] = static_cast<int32_t>(packed[i] & id_mask);
    for (int64_t i = 1; i < count; ++i) alike |= (packed[i] ^ packed[i - 1]) <= id_mask;
    return alike;
}

}  // namespace plain
}  // namespace c45

#define C45_PLAIN_LOOPS(TARGET)                                                       \
    static TARGET void xlog2x(double* values, int64_t count) {                        \
        plain::xlog2x(values, count);                                                 \
    }                                                                                 \
    static TARGET Packing pack_keys(const uint64_t* keys, const int32_t* ids,         \
                                    int32_t count, int id_bits, uint64_t* packed) {   \
        return plain::pack_keys(keys, ids, count, id_bits, packed);                   \
    }                                                                                 \
    static TARGET bool unpack_ids(const uint64_t* packed, int32_t count, int id_bits, \
                                  int32_t* ids) {                                     \
        return plain::unpack_ids(packed, count, id_bits, ids);                        \
    }
