"""Finds the sibling leaves whose class shares differ by no more than chance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, xlogy

Array = NDArray[Any]

_SIGNIFICANCE = 0.05

# Bounds the work. After so many divisions, only leaves of equal shares are grouped.
_MAX_DIVISIONS = 32


def alike_groups(leaves: Sequence[Mapping[int, float]]) -> list[list[int]]:
    """Return the positions of the leaves, given by their class weights, in groups.

    A group is divided in two for as long as the share of any class differs in it.
    """
    groups = []
    waiting = [(list(range(len(leaves))), 0)]
    while waiting:
        group, n_divisions = waiting.pop()
        members = [leaves[position] for position in group]
        parts = _of_equal_shares(members) if len(members) > 1 else [[0]]
        if len(parts) > 1 and n_divisions < _MAX_DIVISIONS:
            parts = _divide(members)
        parts = [[group[member] for member in part] for part in parts]
        if len(parts) > 1 and n_divisions < _MAX_DIVISIONS:
            waiting += ((part, n_divisions + 1) for part in parts)
        else:
            groups += parts
    return groups


def _of_equal_shares(leaves: Sequence[Mapping[int, float]]) -> list[list[int]]:
    groups = defaultdict(list)
    for position, leaf in enumerate(leaves):
        cases = sum(leaf.values())
        shares = tuple((label, weight / cases) for label, weight in leaf.items())
        groups[shares].append(position)
    return list(groups.values())


def _divide(leaves: Sequence[Mapping[int, float]]) -> list[list[int]]:
    """Return two parts if some class's share differs among the leaves, or else one."""
    sizes = np.array([sum(leaf.values()) for leaf in leaves])
    label = _differing_class(leaves, sizes)
    if label is None:
        return [list(range(len(leaves)))]
    weights = np.array([leaf.get(label, 0.0) for leaf in leaves])
    order = np.argsort(weights / sizes, kind="stable")
    below, cases = weights[order].cumsum(), sizes[order].cumsum()
    cut = 1 + _g_statistic(below[:-1], cases[:-1], below[-1], cases[-1]).argmax()
    return [sorted(order[:cut].tolist()), sorted(order[cut:].tolist())]


def _differing_class(leaves: Sequence[Mapping[int, float]], sizes: Array) -> int | None:
    """Return the class whose share differs most surely, if that is significant."""
    # Sparse, since there may be thousands of both leaves and classes.
    size = sizes.repeat([len(leaf) for leaf in leaves])
    weights = np.array([weight for leaf in leaves for weight in leaf.values()])
    labels, classes = np.unique(
        [label for leaf in leaves for label in leaf], return_inverse=True
    )
    totals = np.bincount(classes, weights)

    # Each leaf against the rest finds one that stands out among very many.
    largest = np.zeros(len(labels))
    np.maximum.at(
        largest, classes, _g_statistic(weights, size, totals[classes], sizes.sum())
    )
    p_values = chdtrc(1, largest)
    if len(leaves) > 2:
        squares = np.bincount(classes, weights * (weights / size))
        p_values = np.fmin(len(leaves) * p_values, _spread(squares, totals, sizes))
    # With two classes, the test of one is the test of the other.
    n_tests = len(labels) if len(labels) > 2 else 1
    best = p_values.argmin()
    return int(labels[best]) if n_tests * p_values[best] < _SIGNIFICANCE else None


def _g_statistic(weight: Array, size: Array, total: Any, cases: float) -> Array:
    """Return G for a class's weight in some cases, against that in all the others."""

    def log_likelihood(part: Any, whole: Any) -> Any:
        part, rest = np.maximum(part, 0), np.maximum(whole - part, 0)
        return xlogy(part, part) + xlogy(rest, rest) - xlogy(part + rest, part + rest)

    apart = log_likelihood(weight, size) + log_likelihood(total - weight, cases - size)
    statistic: Array = 2 * (apart - log_likelihood(total, cases))
    return statistic


def _spread(squares: Array, totals: Array, sizes: Array) -> Array:
    """Return each class's p-value by Pearson's test of equal shares in all leaves.

    It finds differences among leaves that are too small to show them one by one.
    """
    cases, freedom = sizes.sum(), len(sizes) - 1
    shares = totals / cases
    with np.errstate(all="ignore"):
        variances = shares * (1 - shares)
        statistics = (squares - totals * shares) / variances
        # A rare class in small leaves widens the statistic's distribution, so the
        # chi-squared one is scaled to the same mean and variance.
        excess = (1 / variances - 6) * ((1 / sizes).sum() - len(sizes) ** 2 / cases)
        scales = 1 + np.maximum(excess, 0) / (2 * freedom)
        p_values: Array = chdtrc(freedom / scales, statistics / scales)
    return np.where(variances > 1e-12, p_values, 1.0)
