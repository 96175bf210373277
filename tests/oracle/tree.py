"""Nodes, their tests, and how cases go down them."""

from dataclasses import dataclass, field

import numpy as np

from .table import Cases

NO_BRANCH = -1


@dataclass(frozen=True)
class Split:
    """A test. Unlike the kernels' tests, it lists every category."""

    kind: str  # THRESHOLD, MULTIWAY, GROUPED, BINARY or KNOWN
    feature: int
    threshold: float | None = None
    groups: list[list[int]] | None = None  # the categories of each branch
    has_missing: bool = False  # whether one more branch takes the unknown values

    @property
    def n_branches(self):
        if self.kind == "KNOWN":
            return 2
        return (2 if self.kind == "THRESHOLD" else len(self.groups)) + self.has_missing

    def branches(self, cases):
        """Return the branch of each case."""
        column = cases.table.columns[self.feature]
        values = cases.values(self.feature)
        unknown_branch = self.n_branches - 1 if self.has_missing else NO_BRANCH
        branches = np.full(len(values), unknown_branch)
        known = ~np.isnan(values)
        if self.kind == "KNOWN":
            branches[known] = 0
        elif self.kind == "THRESHOLD":
            precision = np.float32 if column.is_float32 else np.float64
            branches[known] = values[known] > precision(self.threshold)
        else:
            branch_of = {
                category: branch
                for branch, group in enumerate(self.groups)
                for category in group
            }
            branches[known] = [branch_of[value] for value in values[known]]
        return branches

    def branch_weights(self, cases):
        """Return the weight of the cases that belong to each branch outright."""
        branches = self.branches(cases)
        placed = branches != NO_BRANCH
        return np.bincount(branches[placed], cases.weights[placed], self.n_branches)

    def divide(self, cases, branch_weights=None):
        """Return each branch's cases; one with no branch is shared among them all."""
        if branch_weights is None:
            branch_weights = self.branch_weights(cases)
        branches = self.branches(cases)
        parts = []
        for branch, share in enumerate(branch_weights / branch_weights.sum()):
            fractions = np.where(branches == NO_BRANCH, share, branches == branch)
            weights = cases.weights * fractions
            arrives = weights > 0
            parts.append(Cases(cases.table, cases.rows[arrives], weights[arrives]))
        return parts


@dataclass(eq=False)
class Node:
    counts: np.ndarray  # the weight of each class
    label: int
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)
    inherited: np.ndarray | None = None  # at an empty leaf, its parent's counts
    spreads: bool = False  # whether its test shared out a case when last pruned

    @property
    def weight(self):
        return self.counts.sum()

    @property
    def errors(self):
        return self.weight - self.counts[self.label]

    @property
    def is_empty(self):
        return not self.counts.any()

    def cut(self):
        self.split, self.children = None, []

    def leaves(self):
        """Return the leaves at or below this node, but for the empty ones."""
        if self.split is None:
            return [] if self.is_empty else [self]
        return [leaf for child in self.children for leaf in child.leaves()]

    def send_down(self, cases):
        """Pair each child with its share of cases that the tree was not grown on."""
        weights = np.array([child.weight for child in self.children])
        return zip(self.children, self.split.divide(cases, weights), strict=True)
