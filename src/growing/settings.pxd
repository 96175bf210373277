from libc.stdint cimport int32_t, uint64_t

# The parameters of growth. Python passes them as a dict with these keys.
cdef struct Settings:
    bint gain_ratio
    bint gini
    bint j48
    bint grouped  # this and the next two are values of categorical_split
    bint binary
    bint auto_split
    bint missing_branch  # missing values get a branch, not a share of every branch
    bint midpoint  # thresholds lie midway between values, not on a training value
    bint threshold_cost  # Release 8's MDL correction
    bint cardinality_correction
    double min_cases
    double min_samples_split
    double min_gain
    double tolerance
    int32_t max_depth
    int32_t max_features
    uint64_t seed


cdef inline double min_split_information(const Settings* settings) noexcept nogil:
    """Return what the divisor of a gain ratio must exceed, in J48 or in Release 8."""
    return settings.tolerance if settings.j48 else 0.001
