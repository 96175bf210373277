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
    double min_cases  # the weight that at least two branches of a test must get
    double min_samples_split
    double min_gain
    double tolerance  # for comparisons: see basics/tolerances.pxd
    int32_t max_depth
    int32_t max_features  # the number of columns to search at a node
    uint64_t seed


cdef inline double min_split_information(const Settings* settings) noexcept nogil:
    """Return the split information that a test must exceed to have a gain ratio.

    The ratio divides by it. J48 uses the tolerance, and Release 8 a fixed 0.001.
    """
    return settings.tolerance if settings.j48 else 0.001
