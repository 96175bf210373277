# C4.5's pessimistic estimate of the errors that a leaf will make on new cases.

from libc.math cimport expm1, sqrt

from sklearn_c45._kernels.basics.tolerances cimport at_least, larger

# Python passes it as a dict with these keys.
cdef struct Confidence:
    double log_factor  # the logarithm of the confidence factor
    double z  # its normal deviate
    double tolerance
    bint j48
    bint adds_nothing


cdef inline double added_for_some(
    const Confidence* confidence, double weight, double errors
) noexcept nogil:
    if at_least(errors + 0.5, weight, confidence.tolerance):
        if confidence.j48:
            return larger(weight - errors, 0.0)
        return 0.67 * (weight - errors)
    cdef double z = confidence.z, corrected = errors + 0.5
    cdef double spread = z * sqrt(corrected * (1 - corrected / weight) + z * z / 4)
    return weight * ((corrected + z * z / 2 + spread) / (weight + z * z)) - errors


cdef inline double estimated_errors(
    const Confidence* confidence, double weight, double errors
) noexcept nogil:
    """Return the upper confidence limit of the errors, given those in training."""
    if weight <= 0 or confidence.adds_nothing:
        return errors
    if errors >= 0.9999:
        return errors + added_for_some(confidence, weight, errors)
    cdef double for_none = -weight * expm1(confidence.log_factor / weight)
    if errors < 1e-6:
        return errors + for_none
    cdef double for_one = added_for_some(confidence, weight, 1.0)
    return errors + for_none + errors * (for_one - for_none)
