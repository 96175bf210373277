// The loops over sorted lists that vector instructions speed up, chosen at run time.
// Every level gives the same result. Against AVX-512, a fit of 100,000 × 20 takes 4%
// longer with AVX2, and 1.2 times as long with the portable loops (1.4 with weights).
#pragma once

#include <cstdint>

#include "plain_loops.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#define C45_X86 1
#include <immintrin.h>
#endif

namespace c45 {

// A list must have room for this many entries after its last.
constexpr int LIST_PADDING = 16;

// A sorted list: the numbers of cases in order of value, and ranks that are equal where
// the values are. If no values tie, `ranks` points to `ids`, to save a second array.
struct Entries {
    int32_t* ids;
    int32_t* ranks;
};

// The loops of one level, that is, of one set of vector instructions. The structs
// Portable, Avx2 and Avx512 implement them. A lane is one element of a vector.
struct Simd {
    // Divides a list in two, keeping its order, and returns the number kept.
    // `positions` is the position map. With p = positions[id], an entry goes to `kept`
    // (which may be the source) with the id p if p >= 0. Otherwise it goes to `moved`
    // with the id ~p, which is -p - 1, or is dropped if `moved.ids` is null.
    int32_t (*partition)(Entries source, int32_t count, const int32_t* positions,
                         Entries kept, Entries moved);
    // The number of values less than the bound.
    int32_t (*count_below)(const int32_t* values, int32_t count, int32_t bound);
    // The number of i < count with ranks[i] != ranks[i + 1].
    int32_t (*count_changes)(const int32_t* ranks, int32_t count);
    decltype(&plain::xlog2x) xlog2x;
    decltype(&plain::pack_keys) pack_keys;
    decltype(&plain::unpack_ids) unpack_ids;
};

struct Portable {
    C45_PLAIN_LOOPS()

    // See Simd::partition. `Ranks` says that the list has its own array of ranks, and
    // `Moves` that the moved entries are wanted.
    template <bool Ranks, bool Moves>
    static int32_t partition(Entries source, int32_t count, const int32_t* positions,
                             Entries kept, Entries moved) {
        int32_t n_kept = 0;
        for (int32_t i = 0; i < count; ++i) {
            const int32_t id = positions[source.ids[i]], rank = source.ranks[i];
            // To avoid a jump, the entry is written to both sides and counted on one.
            // The uncounted copy is overwritten, or lies past the end.
            kept.ids[n_kept] = id;
            if (Ranks) kept.ranks[n_kept] = rank;
            if (Moves) moved.ids[i - n_kept] = ~id;
            if (Moves && Ranks) moved.ranks[i - n_kept] = rank;
            n_kept += id >= 0;
        }
        return n_kept;
    }

    static int32_t count_below(const int32_t* values, int32_t count, int32_t bound) {
        int32_t below = 0;
        for (int32_t i = 0; i < count; ++i) below += values[i] < bound;
        return below;
    }

    static int32_t count_changes(const int32_t* ranks, int32_t count) {
        int32_t changes = 0;
        for (int32_t i = 0; i < count; ++i) changes += ranks[i] != ranks[i + 1];
        return changes;
    }
};

#ifdef C45_X86
#define C45_AVX2 __attribute__((target("avx2,popcnt")))
#define C45_AVX512 __attribute__((target("avx512f,avx512dq,popcnt,bmi2")))

// For each 8-bit mask, the positions of its set bits.
struct SetBits {
    uint8_t positions[256][8] = {};
    constexpr SetBits() {
        for (int mask = 0; mask < 256; ++mask)
            for (int bit = 0, found = 0; bit < 8; ++bit)
                if (mask >> bit & 1) positions[mask][found++] = bit;
    }
};

struct Avx2 : Portable {
    C45_PLAIN_LOOPS(C45_AVX2)

    static C45_AVX2 __m256i load(const int32_t* place) {
        return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(place));
    }

    // Returns a mask with a bit set for each negative lane.
    static C45_AVX2 int signs(__m256i lanes) {
        return _mm256_movemask_ps(_mm256_castsi256_ps(lanes));
    }

    // Returns all ones in the first `count` lanes, and 0 in the others.
    static C45_AVX2 __m256i first_lanes(int32_t count) {
        return _mm256_cmpgt_epi32(_mm256_set1_epi32(count),
                                  _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    }

    // Stores the lanes that the mask selects side by side. It writes all 8 places.
    static C45_AVX2 void pack(int32_t* place, int mask, __m256i lanes) {
        static constexpr SetBits set_bits;
        const __m256i order = _mm256_cvtepu8_epi32(
            _mm_loadl_epi64(reinterpret_cast<const __m128i*>(set_bits.positions[mask])));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(place),
                            _mm256_permutevar8x32_epi32(lanes, order));
    }

    template <bool Ranks, bool Moves>
    static C45_AVX2 int32_t partition(Entries source, int32_t count,
                                      const int32_t* positions, Entries kept, Entries moved) {
        const __m256i ones = _mm256_set1_epi32(-1);
        int32_t n_kept = 0;
        for (int32_t i = 0; i < count; i += 8) {
            // As in Portable::partition, for 8 entries at once. Lanes past the end get
            // -1, so they are not kept. The 4 is the size of a position in bytes, and
            // XOR with `ones` is ~p.
            const __m256i ids = _mm256_mask_i32gather_epi32(
                ones, positions, load(source.ids + i), first_lanes(count - i), 4);
            const __m256i ranks = load(source.ranks + i);
            const int moves = signs(ids), stays = moves ^ 0xFF;
            pack(kept.ids + n_kept, stays, ids);
            if (Ranks) pack(kept.ranks + n_kept, stays, ranks);
            if (Moves) pack(moved.ids + i - n_kept, moves, _mm256_xor_si256(ids, ones));
            if (Moves && Ranks) pack(moved.ranks + i - n_kept, moves, ranks);
            n_kept += __builtin_popcount(stays);
        }
        return n_kept;
    }

    static C45_AVX2 int32_t count_below(const int32_t* values, int32_t count,
                                        int32_t bound) {
        const __m256i bounds = _mm256_set1_epi32(bound);
        int32_t below = 0, i = 0;
        for (; i + 8 <= count; i += 8)
            below += __builtin_popcount(signs(_mm256_cmpgt_epi32(bounds, load(values + i))));
        return below + Portable::count_below(values + i, count - i, bound);
    }
};

struct Avx512 {
    C45_PLAIN_LOOPS(C45_AVX512)

    // Returns a mask of the first `count` of the 16 lanes.
    static C45_AVX512 __mmask16 first_lanes(int32_t count) {
        return _bzhi_u32(0xFFFF, count < 16 ? count : 16);
    }

    // Stores the lanes that the mask selects side by side. It writes all 16 places,
    // because compressing straight to memory is very slow on AMD processors.
    static C45_AVX512 void pack(int32_t* place, __mmask16 mask, __m512i lanes) {
        _mm512_storeu_si512(place, _mm512_mask_compress_epi32(lanes, mask, lanes));
    }

    template <bool Ranks, bool Moves>
    static C45_AVX512 int32_t partition(Entries source, int32_t count,
                                        const int32_t* positions, Entries kept,
                                        Entries moved) {
        const __m512i ones = _mm512_set1_epi32(-1);
        int32_t n_kept = 0;
        for (int32_t i = 0; i < count; i += 16) {
            // As in Avx2::partition, for 16 entries at once.
            const __m512i ids = _mm512_mask_i32gather_epi32(
                ones, first_lanes(count - i), _mm512_loadu_si512(source.ids + i),
                positions, 4);
            const __m512i ranks = _mm512_loadu_si512(source.ranks + i);
            const __mmask16 moves = _mm512_movepi32_mask(ids), stays = ~moves;
            pack(kept.ids + n_kept, stays, ids);
            if (Ranks) pack(kept.ranks + n_kept, stays, ranks);
            if (Moves) pack(moved.ids + i - n_kept, moves, _mm512_xor_si512(ids, ones));
            if (Moves && Ranks) pack(moved.ranks + i - n_kept, moves, ranks);
            n_kept += __builtin_popcount(stays);
        }
        return n_kept;
    }

    static C45_AVX512 int32_t count_below(const int32_t* values, int32_t count,
                                          int32_t bound) {
        const __m512i bounds = _mm512_set1_epi32(bound);
        int32_t below = 0;
        for (int32_t i = 0; i < count; i += 16) {
            // Lanes past the end are given the bound itself, so they are not counted.
            const __m512i lanes =
                _mm512_mask_loadu_epi32(bounds, first_lanes(count - i), values + i);
            below += __builtin_popcount(_mm512_cmplt_epi32_mask(lanes, bounds));
        }
        return below;
    }

    static C45_AVX512 int32_t count_changes(const int32_t* ranks, int32_t count) {
        int32_t changes = 0;
        for (int32_t i = 0; i < count; i += 16)
            changes += __builtin_popcount(_mm512_mask_cmpneq_epi32_mask(
                first_lanes(count - i), _mm512_loadu_si512(ranks + i),
                _mm512_loadu_si512(ranks + i + 1)));
        return changes;
    }
};
#endif

// Calls the version of Level::partition<Ranks, Moves> that suits these arguments.
template <class Level>
int32_t partition(Entries source, int32_t count, const int32_t* positions, Entries kept,
                  Entries moved) {
    const bool ranks = source.ranks != source.ids;
    if (ranks && moved.ids)
        return Level::template partition<true, true>(source, count, positions, kept, moved);
    if (moved.ids)
        return Level::template partition<false, true>(source, count, positions, kept, moved);
    if (ranks)
        return Level::template partition<true, false>(source, count, positions, kept, moved);
    return Level::template partition<false, false>(source, count, positions, kept, moved);
}

template <class Level>
Simd loops() {
    return {partition<Level>, Level::count_below, Level::count_changes,
            Level::xlog2x,    Level::pack_keys,   Level::unpack_ids};
}

// Returns the best level that this processor has: 0 is portable, 1 AVX2 and 2 AVX-512.
inline int highest_level() {
#ifdef C45_X86
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("bmi2")) return 2;
    if (__builtin_cpu_supports("avx2")) return 1;
#endif
    return 0;
}

inline Simd loops_of_level(int level) {
#ifdef C45_X86
    if (level == 2) return loops<Avx512>();
    if (level == 1) return loops<Avx2>();
#endif
    return loops<Portable>();
}

}  // namespace c45
