"""The cardinality correction, which leaves out one case at a time."""

import numpy as np
import pandas as pd

from .information import information


def count_categories(feature, training, settings):
    declared = training.table.columns[feature].n_categories
    if declared is None or not settings.cardinality_correction:
        return declared or 0
    return len(training.counts_by_value(feature)[0])


def is_corrected(feature, training, settings):
    count = count_categories(feature, training, settings)
    n_cases = (training.weights / training.table.units[training.rows]).sum()
    is_thin = count >= 10 and not settings.at_least(n_cases, 100 * count)
    return settings.cardinality_correction and (count >= 50 or is_thin)


def share_beyond_chance(attribute, cases):
    """Return the part of the information gain that holds for new cases."""
    values, counts = cases.values(attribute.feature), attribute.counts
    totals, units = counts.sum(axis=0), cases.table.units[cases.rows]
    cells = []  # of those with other cases in their category
    for position, label in zip(*counts.nonzero(), strict=True):
        members = (values == attribute.values[position]) & (cases.labels == label)
        weight = counts[position, label]
        unit = min(weight, np.average(units[members], weights=cases.weights[members]))
        others = counts[position].sum() - unit
        if others > 1e-6 * counts[position].sum():
            cells.append((weight, unit, others, totals[label] - unit))
    if not cells:
        return 0.0
    weights, units, others, of_class = np.transpose(cells)
    alike, shares = weights - units, of_class / (totals.sum() - units)

    within = np.average(alike / others, weights=weights)
    anywhere = np.average(shares, weights=weights)
    if 1 - anywhere <= 1e-6 or (kappa := (within - anywhere) / (1 - anywhere)) <= 1e-6:
        return 0.0
    unit = np.average(units, weights=weights)
    prior = unit * max(1 / kappa - 1, 0.01)
    predicted = (alike + prior * shares) / (others + prior)
    can_tell = of_class > 1e-6 * units
    saved = weights[can_tell] @ np.log2(predicted[can_tell] / shares[can_tell]) - unit
    if saved <= 0:
        return 0.0

    if attribute.has_missing:
        saved += information(totals + attribute.unknown)
        saved -= information(totals) + information(attribute.unknown)
    saved += 2 * unit * (np.count_nonzero(cases.counts) - 1) * np.log2(len(counts))
    return saved / max(saved, attribute.gain(counts, "entropy") * attribute.weight)


def is_identifier(feature, training):
    """Tell a column whose categories nearly all hold a few copies of one row."""
    n_columns, categories = len(training.table.columns), training.values(feature)
    n_cases = (training.weights / training.table.units[training.rows]).sum()
    known = ~np.isnan(categories)
    if n_columns < 3 or n_cases > 10 * len(set(categories[known])) * (1 + 1e-6):
        return False
    rows = np.column_stack([*map(training.values, range(n_columns)), training.labels])
    distinct = np.unique(np.nan_to_num(rows[known], nan=1e300), axis=0)[:, feature]
    varied = np.isin(categories, distinct[pd.Index(distinct).duplicated()])
    weights = training.weights
    return 10 * weights[varied].sum() <= weights[known].sum() * (1 + 1e-6)
