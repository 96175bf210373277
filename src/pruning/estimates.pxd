# C4.5's pessimistic estimate of the errors that a leaf will make on new cases.

from libc.math cimport expm1, sqrt

from sklearn_c45._kernels.basics.tolerances cimport at_least, larger

# Python passes it as a dict with these keys.
cdef struct Confidence:
    double log_factor  # the logarithm of the confidence factor
    double z  # its normal deviate
    double tolerance
    bint j48  # follow Weka where it differs from Release 8
    bint adds_nothing  # the estimate is just the training errors

cdef extern from *:
    """
    namespace c45 {
    constexpr double NO_ERRORS = 1e-6, ONE_ERROR = 0.9999;
    constexpr double NEARLY_ALL_WRONG_SHARE = 0.67;
    }
    """
    # Release 8's constants.
    const double NO_ERRORS "c45::NO_ERRORS"  # fewer than this count as none
    const double ONE_ERROR "c45::ONE_ERROR"  # this many count as a whole one
    # If at most half a case is classified correctly, this share of it counts as errors.
    const double NEARLY_ALL_WRONG_SHARE "c45::NEARLY_ALL_WRONG_SHARE"


cdef inline double added_errors(
    const Confidence* confidence, double weight, double errors
) noexcept nogil:
    """Return the upper confidence limit of the errors, less the training `errors`.

    It is for one error or more; `estimated_errors` handles fewer. The limit is that of
    Wilson's score interval, with a continuity correction of half a case.
    """
    if at_least(errors + 0.5, weight, confidence.tolerance):
        if confidence.j48:
            return larger(weight - errors, 0.0)
        return NEARLY_ALL_WRONG_SHARE * (weight - errors)
    cdef double z = confidence.z, corrected = errors + 0.5
    cdef double half_width = z * sqrt(corrected * (1 - corrected / weight) + z * z / 4)
    return weight * ((corrected + z * z / 2 + half_width) / (weight + z * z)) - errors


cdef inline double estimated_errors(
    const Confidence* confidence, double weight, double errors
) noexcept nogil:
    """Return the upper confidence limit of the errors, given those in training.

    It is the exact binomial limit for no errors, and is interpolated up to one.

    `weight` is that of all the leaf's cases, and `errors` that of the wrong ones.
    """
    if weight <= 0 or confidence.adds_nothing:
        return errors
    if errors >= ONE_ERROR:
        return errors + added_errors(confidence, weight, errors)
    # The limit p of the error rate solves (1 - p) ** weight = confidence factor.
    cdef double for_none = -weight * expm1(confidence.log_factor / weight)
    if errors < NO_ERRORS:
        return errors + for_none
    cdef double for_one = added_errors(confidence, weight, 1.0)
    return errors + for_none + errors * (for_one - for_none)
