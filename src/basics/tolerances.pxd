# How numbers are compared, so that a tree does not depend on the order of additions.
#
# The tolerance is 1e-9, or 1e-6 for J48. It is relative for weights and error counts,
# and absolute for scores. The best candidate is the first within it of the maximum,
# except in `best_merger`, where as in Release 8 it is the last.


cdef inline double larger(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline double smaller(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline double least_to_reach(double bound, double tolerance) noexcept nogil:
    """Return the smallest weight that counts as reaching the bound.

    The tolerance is relative to the bound, but absolute for bounds below 1.
    """
    return bound - tolerance * larger(1.0, bound)


cdef inline bint at_least(double weight, double bound, double tolerance) noexcept nogil:
    return weight >= least_to_reach(bound, tolerance)


cdef inline bint exceeds(double weight, double bound, double tolerance) noexcept nogil:
    """Tell whether the weight is above the bound by more than the tolerance."""
    return not at_least(bound, weight, tolerance)
