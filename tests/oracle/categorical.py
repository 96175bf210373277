"""The candidate test of a categorical attribute."""

import numpy as np

from .chance import count_categories, is_corrected, is_identifier, share_beyond_chance
from .grouping import grouped_candidate


def categorical_candidate(attribute, cases, training):
    settings, feature = attribute.settings, attribute.feature
    n_categories = training.table.columns[feature].n_categories
    n_counted = count_categories(feature, training, settings)
    may_group = settings.categorical_split == "auto" and n_counted >= 10
    corrected = is_corrected(feature, training, settings)
    if corrected and is_identifier(feature, training):
        return None
    kept = 1.0
    if corrected or (may_group and settings.cardinality_correction):
        kept = share_beyond_chance(attribute, cases)
        if not kept and corrected:
            return None
        if not kept:
            kept, may_group = 1.0, False

    if may_group and len(attribute.values) > 2:
        candidate = two_groups_candidate(attribute, n_categories)
        wanted = kept * attribute.gain(attribute.counts) - settings.tolerance
        if 2 * (candidate.gain if candidate else 0) < wanted:
            candidate = multiway_candidate(attribute, n_categories)
    elif settings.categorical_split in ("binary", "auto"):
        candidate = binary_candidate(attribute, n_categories)
    elif settings.categorical_split == "grouped" and n_counted >= 3:
        candidate = grouped_candidate(attribute, n_categories)
    else:
        candidate = multiway_candidate(attribute, n_categories)
    if candidate:
        candidate.gain *= kept
    if candidate and corrected:
        counts, groups = attribute.counts, candidate.split.groups
        saved = counts.max(axis=1).sum() - counts.sum(axis=0).max()
        n_listed = len(counts) if candidate.split.kind == "MULTIWAY" else 1
        if settings.categorical_split == "grouped":
            heavy = attribute.values[settings.exceeds(counts.sum(axis=1), 0.5)]
            n_listed = sum(group[0] in heavy for group in groups)
        candidate.may_dominate = settings.at_least(saved, 0.75 * n_listed)
    return candidate


def multiway_candidate(attribute, n_categories):
    if not attribute.two_branches_reach(attribute.counts, attribute.settings.min_cases):
        return None
    groups = [[category] for category in range(n_categories)]
    return attribute.candidate("MULTIWAY", attribute.counts, groups=groups)


def binary_candidate(attribute, n_categories):
    settings = attribute.settings
    options, scores = [], []
    for category, counts in zip(attribute.values, attribute.counts, strict=True):
        rest = attribute.counts[attribute.values != category].sum(axis=0)
        branches = np.array([counts, rest])
        if attribute.two_branches_reach(branches, settings.min_cases):
            score = attribute.gain(branches)
            if settings.criterion == "gain_ratio":
                score /= attribute.split_information(branches)
            options.append((int(category), branches))
            scores.append(score)
    if not options:
        return None
    chosen, branches = options[settings.first_best(scores)]
    rest = [category for category in range(n_categories) if category != chosen]
    groups = [[chosen], rest] if rest else [[chosen]]
    return attribute.candidate("BINARY", branches, groups=groups)


def order_categories(attribute):
    """Return the positions of the categories, by their share of some of the classes."""
    counts, settings = attribute.counts, attribute.settings
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    marked, seen = np.zeros((2, len(totals)), bool)
    at_node = np.flatnonzero(totals + attribute.unknown)
    for label in at_node:
        sides = totals[marked].sum(), totals[seen & ~marked].sum()
        marked[label], seen[label] = not settings.at_least(*sides), True
    scores = np.rint(2**24 * counts[:, marked].sum(axis=1) / sizes)
    if len(at_node) > 2:
        marked = (scores - np.average(scores, weights=sizes) - 1) @ counts > 0
        scores = np.rint(2**24 * counts[:, marked].sum(axis=1) / sizes)
    return np.argsort(scores, kind="stable")


def two_groups_candidate(attribute, n_categories):
    settings, order = attribute.settings, order_categories(attribute)
    candidates = []
    for cut in range(1, len(order)):
        parts = order[:cut], order[cut:]
        branches = np.array([attribute.counts[part].sum(axis=0) for part in parts])
        if attribute.two_branches_reach(branches, settings.min_cases):
            lighter = parts[0 if settings.at_least(*branches.sum(axis=1)[::-1]) else 1]
            listed = sorted(map(int, attribute.values[lighter]))
            rest = [code for code in range(n_categories) if code not in listed]
            candidates.append(
                attribute.candidate("GROUPED", branches, groups=[listed, rest])
            )
    if not candidates:
        return None
    return candidates[settings.first_best([candidate.gain for candidate in candidates])]
