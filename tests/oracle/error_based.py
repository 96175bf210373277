"""C4.5's own pruning, by estimated errors, with subtree raising."""

from math import inf, sqrt
from statistics import NormalDist

import numpy as np

from .tree import NO_BRANCH

R8_CONFIDENCES = [0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1]
R8_DEVIATES = [4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0]


def added_errors(weight, errors, settings):
    """Return what a leaf is charged beyond its training errors."""
    confidence = settings.confidence_factor
    if weight == 0 or (settings.is_j48 and confidence > 0.5):
        return 0.0
    if errors < 0.9999:
        with_none = weight * (1 - confidence ** (1 / weight))
        if errors < 1e-6:
            return with_none
        return with_none + errors * (added_errors(weight, 1, settings) - with_none)
    if settings.at_least(errors + 0.5, weight):
        return max(weight - errors, 0) if settings.is_j48 else 0.67 * (weight - errors)

    if settings.is_j48:
        z = NormalDist().inv_cdf(1 - confidence)
    else:
        z = np.interp(confidence, R8_CONFIDENCES, R8_DEVIATES)
    corrected = errors + 0.5
    spread = z * sqrt(corrected * (1 - corrected / weight) + z**2 / 4)
    return weight * (corrected + z**2 / 2 + spread) / (weight + z**2) - errors


def leaf_estimate(cases, label, settings):
    errors = cases.weight - cases.counts[label]
    return errors + added_errors(cases.weight, errors, settings)


def trial_estimate(node, cases, settings):
    """Return what the subtree would be charged for these cases, changing nothing."""
    if node.split is None:
        return leaf_estimate(cases, cases.counts.argmax(), settings)
    return sum(
        trial_estimate(child, part, settings)
        for child, part in zip(node.children, node.split.divide(cases), strict=True)
        if len(part.rows)
    )


def count_spreading(node):
    """Return the most tests on one path that share out a case."""
    if node.split is None:
        return 0
    return node.spreads + max(map(count_spreading, node.children))


def prune_by_estimates(node, cases, settings):
    """Prune the subtree in place, and return its estimated errors."""
    node.counts = cases.counts
    heaviest = settings.heaviest(node.counts)
    if settings.is_j48 or node.label not in heaviest:
        node.label = heaviest[0]
    as_leaf = leaf_estimate(cases, node.label, settings)
    if node.split is None:
        return as_leaf

    as_subtree = 0.0
    for child, part in zip(node.children, node.split.divide(cases), strict=True):
        if len(part.rows):
            as_subtree += prune_by_estimates(child, part, settings)
        elif settings.is_j48:
            child.label, child.inherited = node.label, node.counts

    largest = node.children[settings.heaviest(node.split.branch_weights(cases))[-1]]
    as_raised = inf
    may_raise = settings.subtree_raising and count_spreading(largest) <= 64
    node.spreads = (node.split.branches(cases) == NO_BRANCH).any()
    if may_raise:
        as_raised = trial_estimate(largest, cases, settings)

    if settings.at_least(min(as_raised, as_subtree) + 0.1, as_leaf):
        node.cut()
        return as_leaf
    if may_raise and settings.at_least(as_subtree + 0.1, as_raised):
        node.label = largest.label
        node.split, node.children = largest.split, largest.children
        return prune_by_estimates(node, cases, settings)
    return as_subtree
