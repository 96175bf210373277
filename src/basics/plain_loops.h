// Loops that compilers vectorise unaided. simd.h compiles them for each level, that is,
// each set of vector instructions. Every level gives the same result, bit for bit.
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

// Reads the bits of a value as another type of the same size.
template <class To, class From>
C45_INLINE To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// Replaces each value x by x·log2(x), to within 1e-13·x. `count` is rounded up to a
// multiple of 8, so the array must have room for that many.
C45_INLINE void xlog2x(double* values, int64_t count) {
    // The bits of the doubles 1, √½ and 2^52, and a mask of a double's 52 mantissa
    // bits.
    constexpr uint64_t one = 0x3FF0000000000000, root_half = 0x3FE6A09E667F3BCD;
    constexpr uint64_t two_to_52 = 0x4330000000000000, mantissa = (1ULL << 52) - 1;
    for (int64_t i = 0; i < (count + 7) / 8 * 8; ++i) {
        const double x = values[i] > DBL_MIN ? values[i] : DBL_MIN;
        // Write x = m·2^e with m between √½ and √2. This addition carries into the
        // exponent exactly when the mantissa is √2 or more.
        const uint64_t bits = same_bits<uint64_t>(x) + (one - root_half);
        // Placing the exponent's bits in the mantissa of 2^52 converts them to a
        // double. Then 2^52 and the exponent's bias, 1023, are subtracted.
        const double e = same_bits<double>(two_to_52 | bits >> 52) - (0x1p52 + 1023);
        const double m = same_bits<double>((bits & mantissa) + root_half);
        // ln m = 2·(s + s³/3 + s⁵/5 + ...). `low` and `high` hold four terms each.
        const double s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2;
        const double low = (1 + s2 * (1. / 3)) + s4 * (1. / 5 + s2 * (1. / 7));
        const double high = (1. / 9 + s2 * (1. / 11)) + s4 * (1. / 13 + s2 * (1. / 15));
        // The constant is 2 / ln 2.
        values[i] = x * (e + s * 2.8853900817779268 * (low + s4 * s4 * high));
    }
}

// Writes to `packed` one integer for each row, with its key in the high bits and its id
// in the lowest `id_bits`. A key is an integer that sorts as the row's value does. To
// lose as little of it as possible, the lowest key is subtracted and the rest is
// shifted left. A key of all ones stands for unknown, and stays as it is.
C45_INLINE Packing pack_keys(const uint64_t* keys, const int32_t* ids, int32_t count,
                             int id_bits, uint64_t* packed) {
    uint64_t lowest = UINT64_MAX, beyond = 0, lost = 0, n_known = 0;
    for (int64_t i = 0; i < count; ++i) {
        lowest = std::min(lowest, keys[i]);
        // An unknown key wraps to 0, so `beyond` ends as the highest known key plus 1.
        beyond = std::max(beyond, keys[i] + 1);
    }
    uint64_t shift = 0;
    // Find the shift that brings the largest difference of keys up to the top bit.
    while (shift < 63 && !((beyond - 1 - lowest) << shift >> 63)) ++shift;
    const uint64_t id_mask = (uint64_t{1} << id_bits) - 1;
    for (int64_t i = 0; i < count; ++i) {
        const uint64_t key = (keys[i] - lowest) << shift, known = keys[i] != UINT64_MAX;
        // 0 - known is all ones for a known key; known - 1 is all ones for an unknown
        // one.
        lost |= key & (0 - known);
        n_known += known;
        packed[i] = (key & ~id_mask) | static_cast<uint32_t>(ids[i]) | (known - 1);
    }
    return {static_cast<int32_t>(n_known), !(lost & id_mask)};
}

// Writes the ids of the sorted output of pack_keys to `ids`. Returns whether any two
// neighbours are equal above their id bits.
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

// Defines the loops above as members of a struct, compiled for the vector instructions
// that the attribute TARGET names.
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
