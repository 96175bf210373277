"""The candidate test of a numeric attribute."""

import numpy as np


def numeric_candidate(attribute, training):
    candidates = [known_candidate(attribute), threshold_candidate(attribute, training)]
    candidates = [candidate for candidate in candidates if candidate]
    if not candidates:
        return None
    return candidates[
        attribute.settings.first_best([candidate.gain for candidate in candidates])
    ]


def known_candidate(attribute):
    settings = attribute.settings
    known = attribute.counts.sum(axis=0, keepdims=True)
    if not attribute.two_branches_reach(known, settings.min_cases):
        return None
    candidate = attribute.candidate("KNOWN", known)
    return candidate if candidate.gain > settings.tolerance else None


def threshold_candidate(attribute, training):
    settings = attribute.settings
    if not settings.at_least(attribute.known_weight, 2 * settings.min_cases):
        return None

    # Cut i lies between values i and i + 1.
    below = np.cumsum(attribute.counts, axis=0)[:-1]
    above = np.cumsum(attribute.counts[::-1], axis=0)[::-1][1:]
    cuts = np.stack([below, above], axis=1)
    lighter_side = cuts.sum(axis=2).min(axis=1)
    is_candidate = settings.at_least(lighter_side, least_side(attribute, training))
    allowed = is_candidate & settings.at_least(lighter_side, settings.min_cases)
    if not allowed.any():
        return None

    best = settings.first_best(np.where(allowed, attribute.gain(cuts), -np.inf))
    low, high = attribute.values[best : best + 2]
    threshold = place_threshold(low, high, attribute.feature, training, settings)
    candidate = attribute.candidate("THRESHOLD", cuts[best], threshold=float(threshold))
    if settings.criterion == "gini":
        return candidate
    if settings.mdl_correction:
        candidate.gain -= np.log2(is_candidate.sum()) / attribute.weight
    return candidate if candidate.gain > settings.tolerance else None


def least_side(attribute, training):
    """Return the weight that a candidate cut leaves on either side."""
    settings = attribute.settings
    share = 0.1 * attribute.known_weight / np.count_nonzero(training.counts)
    if settings.criterion == "gini" or settings.at_least(settings.min_cases, share):
        return settings.min_cases
    return min(share, 25)


def place_threshold(low, high, feature, training, settings):
    middle = float(low) / 2 + float(high) / 2
    if settings.split_point == "midpoint":
        is_float32 = training.table.columns[feature].is_float32
        as_compared = float(np.float32(middle)) if is_float32 else middle
        return middle if low <= as_compared < high else low

    values = training.values(feature)
    between = values[(low < values) & (values < high)]
    accepted = between <= middle
    if not settings.is_j48:
        # Release 8 settles a value on the midpoint in single precision.
        on_middle = abs(between - middle) <= 2.0**-50 * max(abs(low), abs(high))
        rounded_middle = (np.float32(low) + np.float32(high)) / np.float32(2)
        accepted[on_middle] = between[on_middle].astype(np.float32) <= rounded_middle
    return between[accepted].max(initial=low)
