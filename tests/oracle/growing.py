"""Growing: every column has a candidate, and the best one divides the cases."""

from dataclasses import replace

import numpy as np

from .categorical import categorical_candidate
from .chance import count_categories, is_corrected
from .information import Attribute
from .numeric import numeric_candidate
from .tree import Node


def grow(training, settings):
    if settings.min_cases <= 1:
        lightest = training.table.units[training.rows].min()
        least = max(min(settings.min_cases, lightest), 10 * settings.tolerance)
        settings = replace(settings, min_cases=least)
    many_valued = many_valued_features(training, settings)
    n_features = len(training.table.columns)
    corrected = {f for f in range(n_features) if is_corrected(f, training, settings)}

    def grow_node(cases, depth):
        node = Node(cases.counts, settings.heaviest(cases.counts)[0])
        if must_be_leaf(cases, depth, settings):
            return node
        candidates = collect_candidates(cases, training, settings)
        winner = choose(candidates, many_valued | corrected, settings)
        if winner is None or winner.gain < settings.min_gain - settings.tolerance:
            return node
        node.split = winner.split
        node.children = [
            grow_node(part, depth + 1)
            if len(part.rows)
            else Node(part.counts, node.label, inherited=node.counts)
            for part in node.split.divide(cases)
        ]
        return node

    return grow_node(training, depth=0)


def must_be_leaf(cases, depth, settings):
    return (
        depth == settings.max_depth
        or settings.at_least(cases.counts.max(), cases.weight)
        or not settings.at_least(cases.weight, 2 * settings.min_cases)
        or (
            settings.min_samples_split > 2
            and not settings.at_least(cases.weight, settings.min_samples_split)
        )
    )


def collect_candidates(cases, training, settings):
    candidates = []
    for feature, column in enumerate(cases.table.columns):
        attribute = Attribute(feature, *cases.counts_by_value(feature), settings)
        if column.n_categories is None:
            candidate = numeric_candidate(attribute, training)
        else:
            candidate = categorical_candidate(attribute, cases, training)
        if candidate:
            candidates.append(candidate)
    return candidates


def many_valued_features(training, settings):
    """Return the columns whose gain is kept out of the average."""
    columns = training.table.columns
    features = {
        feature
        for feature, column in enumerate(columns)
        if column.n_categories is not None
        and settings.at_least(
            10 * count_categories(feature, training, settings), 3 * training.weight
        )
    }
    if settings.categorical_split == "grouped" or len(features) == len(columns):
        return set()
    return features


def choose(candidates, many_valued, settings):
    if settings.criterion == "gain_ratio":
        candidates = eligible_candidates(candidates, many_valued, settings)
        scores = [
            candidate.gain / candidate.split_information for candidate in candidates
        ]
    else:
        scores = [candidate.gain for candidate in candidates]
    if not candidates:
        return None
    best = settings.first_best(scores)
    if settings.is_j48 and scores[best] <= settings.tolerance:
        return None
    return candidates[best]


def eligible_candidates(candidates, many_valued, settings):
    gains = [
        candidate.gain
        for candidate in candidates
        if candidate.split.feature not in many_valued
    ]
    dominant = 2 * sum(gains) + settings.tolerance
    gains += [o.gain for o in candidates if o.may_dominate and o.gain > dominant]
    if not gains and not settings.cardinality_correction:
        return []
    least_gain = np.mean(gains or [-np.inf]) - 0.001 - settings.tolerance
    return [
        candidate
        for candidate in candidates
        if candidate.gain >= least_gain
        and candidate.split_information > settings.split_information_floor
    ]
