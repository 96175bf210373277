"""Release 8's search for groups of categories (its option -s).

Groups stand in a row, whose order settles ties and becomes that of the branches.
"""

from typing import NamedTuple

import numpy as np

from .information import impurity, xlog2x

WORTHLESS = -0.001


class Score(NamedTuple):
    gain: float
    split_information: float
    merit: float


class Row:
    """The categories of each group, and its class weights."""

    def __init__(self, categories, counts):
        self.groups = [[int(category)] for category in categories]
        self.counts = counts.copy()

    def __len__(self):
        return len(self.groups)

    def merge(self, i, j):
        """Leave the union at i, and move the last group to j."""
        self.groups[i] = sorted(self.groups[i] + self.groups[j])
        self.counts[i] += self.counts[j]
        self.groups[j], self.counts[j] = self.groups[-1], self.counts[-1]
        self.groups, self.counts = self.groups[:-1], self.counts[:-1]


def grouped_candidate(attribute, n_categories):
    settings = attribute.settings
    if not settings.at_least(attribute.known_weight, 0.001):
        return None
    heavy = settings.exceeds(attribute.counts.sum(axis=1), 0.5)
    row = Row(attribute.values[heavy], attribute.counts[heavy])

    merge_pure_groups(row, settings)
    merged_any = len(row) < heavy.sum()
    current = score(attribute, row.counts if merged_any else attribute.counts)
    current = merge_greedily(row, current, attribute)

    if current.merit <= settings.tolerance:
        return None
    if not attribute.two_branches_reach(row.counts, settings.min_cases):
        return None
    remainder = sorted(set(range(n_categories)).difference(*row.groups))
    groups = [*row.groups, remainder] if remainder else row.groups
    candidate = attribute.candidate("GROUPED", row.counts, groups=groups)
    candidate.split_information = current.split_information
    return candidate


def merge_pure_groups(row, settings):
    def is_pure(position, label):
        return settings.at_least(0.1, np.delete(row.counts[position], label).sum())

    i = 0
    while i < len(row):
        present = np.flatnonzero(settings.at_least(row.counts[i], 0.1))
        if len(present) and is_pure(i, present[0]):
            j = i + 1
            while j < len(row):
                if is_pure(j, present[0]):
                    row.merge(i, j)
                else:
                    j += 1
        i += 1


def merge_greedily(row, current, attribute):
    """Merge a pair at a time while that pays, and return the last score."""
    settings = attribute.settings
    gain_floor = current.gain / 2
    while len(row) > 2:
        weights = row.counts.sum(axis=1)
        n_large = settings.at_least(weights, settings.min_cases).sum()
        first, second = np.triu_indices(len(row), 1)
        if n_large < 3:
            heaviest = settings.heaviest(weights)[0]
            takes_part = (first != heaviest) & (second != heaviest)
            first, second = first[takes_part], second[takes_part]

        must_merge = settings.criterion != "gain_ratio" or n_large < 2
        mergers = score_mergers(attribute, row.counts, first, second)
        best = favourite(mergers, gain_floor, must_merge, settings.tolerance)
        if not must_merge and (
            best is None
            or mergers.merit[best] < current.merit + 1e-5 - settings.tolerance
        ):
            break
        row.merge(first[best], second[best])
        current = score(attribute, row.counts)
    return current


def favourite(mergers, gain_floor, must_merge, tolerance):
    """Return the merger that is left as favourite, which depends on their order."""
    reaches_floor = (mergers.gain >= gain_floor - tolerance).tolist()
    best, best_merit, best_reaches = None, 0.0, gain_floor - tolerance <= WORTHLESS
    for merger, merit in enumerate(mergers.merit.tolist()):
        if (
            merit >= best_merit - tolerance
            or (reaches_floor[merger] and not best_reaches)
            or (best is None and must_merge)
        ):
            best, best_merit, best_reaches = merger, merit, reaches_floor[merger]
    return best


def score(attribute, counts):
    gain = attribute.gain(counts)
    if not attribute.two_branches_reach(counts, 1):
        gain = WORTHLESS
    return with_merit(gain, attribute.split_information(counts), attribute.settings)


def score_mergers(attribute, counts, first, second):
    """Score the row as it would be after the merger of each pair of positions."""
    settings = attribute.settings
    weights = counts.sum(axis=1)

    def change(measure, parts):
        apart = measure(parts)
        return measure(parts[first] + parts[second]) - apart[first] - apart[second]

    def is_whole(weights):
        return settings.at_least(weights, 1).astype(int)

    loss = change(lambda parts: impurity(parts, settings.criterion), counts)
    gain = attribute.gain(counts) - loss / attribute.weight
    n_whole = is_whole(attribute.branch_weights(counts)).sum()
    gain[n_whole + change(is_whole, weights) < 2] = WORTHLESS
    split_information = (
        attribute.split_information(counts) - change(xlog2x, weights) / attribute.weight
    )
    return with_merit(gain, split_information, settings)


def with_merit(gain, split_information, settings):
    tolerance = settings.tolerance
    if settings.criterion == "gain_ratio":
        floor = settings.split_information_floor
        counts = (gain >= -tolerance) & (split_information > floor)
        merit = gain / np.maximum(split_information, floor)
    else:
        counts = (gain > WORTHLESS + tolerance) & (split_information > tolerance)
        merit = gain
    return Score(gain, split_information, np.where(counts, merit, WORTHLESS))
