// The inner loop of shapley.pyx: one pass over a tree for a block of rows.
//
// Each row has a lane of its own, so every level of vector instructions gives the same
// bits. Frames are indexed by depth, and describe the branches that are now open.
// Cover, reach, factor, slope and channel are defined at the top of shapley.pyx.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd.h"

namespace c45 {

constexpr int N_LANES = 16;
constexpr int MAX_POINTS = 16;  // in one pass, which bounds the memory of a frame

// Keeps a factor from 0, so that it can be divided out of a product again.
constexpr double MIN_FACTOR = 1e-100;

// One number for each row of the block.
struct alignas(64) Lanes {
    double of[N_LANES];
};

// A branch of the tree. They are listed depth first, after one that leads to the root.
struct Branch {
    double share;  // of its test's training weight
    double cover;  // the product of the shares of its column, down to here
    size_t first_channel, n_channels;
    size_t first_sum;  // its place on the stack of sums, counted in channels
    int32_t depth;
    int32_t previous;  // the depth of the last branch on the same column, or 0
    int32_t test, position;  // its test's number, and its place among the branches
    int32_t slot;            // of its test's column
    bool to_leaf;
};

// A class that occurs below a branch.
struct Channel {
    double probability;  // at a leaf
    int32_t label;
    int32_t in_parent;  // the position of the same class among the parent's channels
    bool starts;  // no earlier branch of the test has the class
};

// The state of the open branch at one depth. A branch is open while the pass is below
// it.
struct Frame {
    Lanes reach;  // as `cover`, for a row whose value in the column is given
    Lanes slope;
    const Branch* branch;
};

// The inputs and scratch space of one pass.
struct Pass {
    const Branch *branches, *stop;
    const Channel* channels;
    const int32_t* taken;  // tests × lanes: a branch's position, or negative for all
    const double *points, *weights;  // of the quadrature
    int32_t n_points;
    Frame* frames;
    Lanes *products, *inverses;  // depth × points
    Lanes* sums;                 // channels of the open branches × points
    Lanes* values;               // slots × labels
    size_t n_labels;
};

// Repeats a statement for each `lane`. The pragma keeps the compiler from unrolling the
// loop completely, after which it would not be vectorised.
#define C45_EACH_LANE _Pragma("GCC unroll 4") for (int lane = 0; lane < N_LANES; ++lane)

inline void add_multiple(Lanes& __restrict sum, const Lanes& __restrict term, double by) {
    C45_EACH_LANE sum.of[lane] += term.of[lane] * by;
}

inline void add_product(Lanes& __restrict sum, const Lanes& a, const Lanes& b) {
    C45_EACH_LANE sum.of[lane] += a.of[lane] * b.of[lane];
}

// Finds a branch's reach and slope from those of the last branch on the same column.
// That branch's frame is `before`. `taken` has each lane's branch at this test.
inline void set_reach(const int32_t* taken, const Branch branch,
                      const Frame& __restrict before, Frame& __restrict frame) {
    const double cover_before = before.branch->cover;
    C45_EACH_LANE {
        // Each is 0 or 1. A row of unknown value (negative `taken`) passes in the
        // branch's share; any other passes wholly or not at all.
        const double shared = taken[lane] < 0, chosen = taken[lane] == branch.position;
        const double reach = before.reach.of[lane] * (shared * branch.share + chosen);
        frame.reach.of[lane] = reach;
        frame.slope.of[lane] = reach * cover_before - before.reach.of[lane] * branch.cover;
    }
}

// As multiply_at_test, but adds this point's term, product / (f·f'), to `integral`. The
// leaf's own factor f cancels in that term, so no division is needed.
inline void multiply_at_leaf(double base, double point, const Lanes& reach,
                             const Lanes& above, const Lanes& inverse_before,
                             Lanes& __restrict product, Lanes& __restrict integral) {
    C45_EACH_LANE {
        const double others = above.of[lane] * inverse_before.of[lane];
        product.of[lane] = others * (base + point * reach.of[lane]);
        integral.of[lane] += others * inverse_before.of[lane];
    }
}

// At one quadrature point, replaces the column's earlier factor f' in the product by
// its new one, f = base + point·reach. `above` is the product at the parent, and
// `inverse_before` is 1 / f'. Writes the new product, and 1 / f to `inverse`.
inline void multiply_at_test(double base, double point, const Lanes& reach,
                             const Lanes& above, const Lanes& inverse_before,
                             Lanes& __restrict product, Lanes& __restrict inverse) {
    C45_EACH_LANE {
        const double factor = base + point * reach.of[lane];
        product.of[lane] = above.of[lane] * inverse_before.of[lane] * factor;
        inverse.of[lane] = 1 / factor;
    }
}

inline void multiply(Lanes& __restrict product, const Lanes& factor) {
    C45_EACH_LANE product.of[lane] *= factor.of[lane];
}

// Adds `by` times a branch's terms to its test's sums, at each point. If `starts`, the
// sums hold nothing valid yet, and are overwritten instead.
inline void pass_up(Lanes* __restrict sums, const Lanes* __restrict terms, size_t n_points,
                    double by, bool starts) {
    if (starts)
        for (size_t i = 0; i < n_points; ++i)
            C45_EACH_LANE sums[i].of[lane] = terms[i].of[lane] * by;
    else
        for (size_t i = 0; i < n_points; ++i) add_multiple(sums[i], terms[i], by);
}

// Returns the sums, one for each point, of the branch's channel at this position.
inline Lanes* sums_of(const Pass& pass, const Branch& branch, size_t channel) {
    return pass.sums + (branch.first_sum + channel) * pass.n_points;
}

// Returns the Shapley values of the branch's column for the channel's class.
inline Lanes& value_of(const Pass& pass, const Branch& branch, const Channel& channel) {
    return pass.values[branch.slot * pass.n_labels + channel.label];
}

// Extends the product of factors by a branch. A leaf is finished at once: its terms go to
// its test's sums, and its part to the column's Shapley values.
inline void open_branch(const Pass& pass, const Branch& branch) {
    const size_t n = pass.n_points;
    Frame& frame = pass.frames[branch.depth];
    frame.branch = &branch;
    set_reach(pass.taken + size_t(branch.test) * N_LANES, branch,
              pass.frames[branch.previous], frame);
    Lanes* const products = pass.products + branch.depth * n;
    const Lanes* const above = products - n;
    const Lanes* const before = pass.inverses + branch.previous * n;
    // The part of the factor at point i that is the same for all rows.
    const auto base = [&](size_t i) {
        return (1 - pass.points[i]) * branch.cover + MIN_FACTOR;
    };
    if (!branch.to_leaf) {
        for (size_t i = 0; i < n; ++i)
            multiply_at_test(base(i), pass.points[i], frame.reach, above[i], before[i],
                             products[i], pass.inverses[branch.depth * n + i]);
        return;
    }
    Lanes integral{}, value{};
    for (size_t i = 0; i < n; ++i)
        multiply_at_leaf(base(i), pass.points[i], frame.reach, above[i], before[i],
                         products[i], integral);
    add_product(value, integral, frame.slope);
    const Branch& parent = *pass.frames[branch.depth - 1].branch;
    for (size_t index = 0; index < branch.n_channels; ++index) {
        const Channel channel = pass.channels[branch.first_channel + index];
        pass_up(sums_of(pass, parent, channel.in_parent), products, n,
                channel.probability, channel.starts);
        add_multiple(value_of(pass, branch, channel), value, channel.probability);
    }
}

// Finishes the open branch at this depth, whose sums now hold all the leaves below it:
// adds its part to the column's Shapley values, and passes the sums up.
inline void close_branch(const Pass& pass, int32_t depth) {
    const size_t n = pass.n_points;
    const Frame& frame = pass.frames[depth];
    const Branch &branch = *frame.branch, &parent = *pass.frames[depth - 1].branch;
    Lanes* const inverses = pass.inverses + depth * n;
    const Lanes* const before = pass.inverses + branch.previous * n;
    // This turns 1 / f into 1 / (f·f').
    for (size_t i = 0; i < n; ++i) multiply(inverses[i], before[i]);
    for (size_t index = 0; index < branch.n_channels; ++index) {
        const Channel channel = pass.channels[branch.first_channel + index];
        const Lanes* const sums = sums_of(pass, branch, index);
        Lanes integral{};
        for (size_t i = 0; i < n; ++i) add_product(integral, sums[i], inverses[i]);
        // The multiple is 1, because the sums already include the leaves'
        // probabilities.
        pass_up(sums_of(pass, parent, channel.in_parent), sums, n, 1, channel.starts);
        add_product(value_of(pass, branch, channel), integral, frame.slope);
    }
}

// Opens and closes every branch, depth first.
inline void run_portable(const Pass pass) {
    // Depth 0 is the root, where every factor is 1. The products start as the
    // quadrature's weights, so that a plain sum over the points is the integral.
    pass.frames[0].branch = pass.branches;
    C45_EACH_LANE pass.frames[0].reach.of[lane] = 1;
    for (int32_t i = 0; i < pass.n_points; ++i) {
        C45_EACH_LANE pass.products[i].of[lane] = pass.weights[i];
        C45_EACH_LANE pass.inverses[i].of[lane] = 1;
    }
    int32_t deepest = 0;  // of the open branches that lead to a test
    for (const Branch* branch = pass.branches + 1; branch < pass.stop; ++branch) {
        while (deepest >= branch->depth) close_branch(pass, deepest--);
        open_branch(pass, *branch);
        deepest += !branch->to_leaf;
    }
    while (deepest > 0) close_branch(pass, deepest--);
}

#ifdef C45_X86
// `flatten` inlines the whole pass, so that all of it is compiled for these
// instructions.
C45_AVX2 __attribute__((flatten)) inline void run_avx2(const Pass pass) {
    run_portable(pass);
}

C45_AVX512 __attribute__((flatten)) inline void run_avx512(const Pass pass) {
    run_portable(pass);
}
#endif

// Level 1 is AVX2, 2 AVX-512. On a tree of 100,000 rows, AVX2 is 1.9 times as fast as the
// portable code, and AVX-512 2.7 times.
inline void run_pass(const Pass& pass, int level) {
#ifdef C45_X86
    if (level == 2) return run_avx512(pass);
    if (level == 1) return run_avx2(pass);
#endif
    run_portable(pass);
}

}  // namespace c45
