"""The test that a categorical attribute offers."""

import numpy as np

from .grouping import grouped_offer

MANY_CATEGORIES = 50


def categorical_offer(attribute, training):
    settings = attribute.settings
    n_categories = training.table.columns[attribute.feature].n_categories
    if settings.categorical_split == "binary":
        offer = binary_offer(attribute, n_categories)
    elif settings.categorical_split == "grouped" and n_categories >= 3:
        offer = grouped_offer(attribute, n_categories)
    else:
        offer = multiway_offer(attribute, n_categories)

    if offer and settings.cardinality_correction:
        seen, _, _ = training.counts_by_value(attribute.feature)
        if len(seen) >= MANY_CATEGORIES:
            return discount_chance(offer, attribute)
    return offer


def multiway_offer(attribute, n_categories):
    if not attribute.two_branches_reach(attribute.counts, attribute.settings.min_cases):
        return None
    groups = [[category] for category in range(n_categories)]
    return attribute.offer("MULTIWAY", attribute.counts, groups=groups)


def binary_offer(attribute, n_categories):
    settings = attribute.settings
    candidates, scores = [], []
    for category, counts in zip(attribute.values, attribute.counts, strict=True):
        rest = attribute.counts[attribute.values != category].sum(axis=0)
        branches = np.array([counts, rest])
        if attribute.two_branches_reach(branches, settings.min_cases):
            score = attribute.gain(branches)
            if settings.criterion == "gain_ratio":
                score /= attribute.split_information(branches)
            candidates.append((int(category), branches))
            scores.append(score)
    if not candidates:
        return None
    chosen, branches = candidates[settings.first_best(scores)]
    rest = [category for category in range(n_categories) if category != chosen]
    groups = [[chosen], rest] if rest else [[chosen]]
    return attribute.offer("BINARY", branches, groups=groups)


def discount_chance(offer, attribute):
    """Keep the part of the gain that a column of noise would not have had."""
    counts = attribute.counts
    if attribute.has_missing:
        counts = np.vstack([counts, attribute.unknown])
    freedom = (len(counts) - 1) * (np.count_nonzero(counts.sum(axis=0)) - 1)
    charge = freedom / (attribute.weight * np.log(2))
    gain = attribute.gain(attribute.counts, "entropy")
    if gain - charge <= attribute.settings.tolerance:
        return None
    offer.gain *= (gain - charge) / gain
    return offer
