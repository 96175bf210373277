"""Gain and split information. Class weights lie along an array's last axis."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from .settings import Settings
from .tree import Split


def xlog2x(x):
    return xlogy(x, x) / np.log(2)


def information(weights):
    """Return the total weight times the entropy, in bits."""
    return xlog2x(weights.sum(axis=-1)) - xlog2x(weights).sum(axis=-1)


def gini(weights):
    """Return the total weight times the Gini index."""
    total = weights.sum(axis=-1)
    return total - (weights**2).sum(axis=-1) / np.where(total > 0, total, 1)


def impurity(weights, criterion):
    return gini(weights) if criterion == "gini" else information(weights)


@dataclass
class Candidate:
    split: Split
    gain: float
    split_information: float
    may_dominate: bool = False


@dataclass
class Attribute:
    """One column, as the cases at one node see it."""

    feature: int
    values: np.ndarray  # the known values present, in order
    counts: np.ndarray  # values × classes
    unknown: np.ndarray  # the class weights of the cases with no value
    settings: Settings

    @property
    def known_weight(self):
        return self.counts.sum()

    @property
    def weight(self):
        return self.known_weight + self.unknown.sum()

    @property
    def has_missing(self):
        """Whether the unknown cases have a branch of their own."""
        return self.settings.missing_strategy == "branch" and bool(self.unknown.any())

    def gain(self, branches, criterion=None):
        """Return the gain of branches × classes, or of each of a stack of such."""
        criterion = criterion or self.settings.criterion
        before = self.counts.sum(axis=0)
        after = impurity(branches, criterion).sum(axis=-1)
        if self.has_missing:
            before = before + self.unknown
            after = after + impurity(self.unknown, criterion)
        return (impurity(before, criterion) - after) / self.weight

    def split_information(self, branches):
        weights = np.append(branches.sum(axis=-1), self.unknown.sum())
        return information(weights) / self.weight

    def branch_weights(self, branches):
        """Return the weight of each branch, that for missing values included."""
        weights = branches.sum(axis=-1)
        return np.append(weights, self.unknown.sum()) if self.has_missing else weights

    def two_branches_reach(self, branches, bound):
        return self.settings.two_reach(self.branch_weights(branches), bound)

    def candidate(self, kind, branches, **test):
        split = Split(kind, self.feature, has_missing=self.has_missing, **test)
        return Candidate(split, self.gain(branches), self.split_information(branches))
