from libc.stdint cimport int32_t, uint64_t

# What the grower is asked for. Python passes it as a dict with these keys.
cdef struct Settings:
    bint gain_ratio
    bint gini
    bint j48
    bint grouped
    bint binary
    bint auto_split
    bint missing_branch
    bint midpoint
    bint threshold_cost
    bint cardinality_correction
    double min_cases
    double min_samples_split
    double min_gain
    double tolerance
    int32_t max_depth
    int32_t max_features
    uint64_t seed
