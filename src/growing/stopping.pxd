# The rules that make a node a leaf before any column is searched.

from libc.stdint cimport int32_t

from sklearn_c45._kernels.basics.tolerances cimport at_least
from sklearn_c45._kernels.growing.settings cimport Settings

cdef enum StopReason:
    MAY_SPLIT
    NO_CASES
    ONE_CLASS
    MAX_DEPTH
    MIN_CASES
    MIN_SAMPLES_SPLIT


cdef inline StopReason check_limits(
    double weight, int32_t depth, const Settings* settings
) noexcept nogil:
    """Return the first limit on depth or weight that forbids a split, if any."""
    if depth >= settings.max_depth:
        return MAX_DEPTH
    # A test needs two branches that get `min_cases` each.
    if not at_least(weight, 2 * settings.min_cases, settings.tolerance):
        return MIN_CASES
    if not at_least(weight, settings.min_samples_split, settings.tolerance):
        return MIN_SAMPLES_SPLIT
    return MAY_SPLIT


cdef inline StopReason check_node(
    double weight, double majority_weight, int32_t depth, const Settings* settings
) noexcept nogil:
    """Return why a node may not be split, or MAY_SPLIT.

    `majority_weight` is the weight of the node's heaviest class.
    """
    if weight == 0:
        return NO_CASES
    if at_least(majority_weight, weight, settings.tolerance):
        return ONE_CLASS
    return check_limits(weight, depth, settings)
