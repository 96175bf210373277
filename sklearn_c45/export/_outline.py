"""A tree as readers see it: tidied, with like leaves merged, and cut to size.

Every view draws the ``Item`` that ``outline`` returns, so a new format needs only to
``walk`` it and to word each item.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from .._describing.conditions import (
    Condition,
    Relation,
    branch_conditions,
    merge_conditions,
)
from .._kernels.model.tree import TestKind
from .._kernels.predicting.predict import choose_classes
from .._model.models import TreeModel
from ._merging import alike_groups

# Below this depth, indented views give the depth as a number and indent no further.
DEEPEST_INDENT = 32


@dataclass(eq=False, slots=True)
class Item:
    """A test, a leaf, or a folded part of the tree that is drawn like a leaf."""

    nodes: list[int]  # More than one if siblings were merged
    depth: int
    condition: Condition | None  # Of the branch that leads here; None at the root
    weights: dict[int, float]  # By position in classes_; empty if no case came here
    label: int
    n_leaves: int  # Of the fitted tree, at and below this item
    folded: bool  # Whether it stands for tests or branches that are not shown
    # Its numbers, if the tree outputs no probabilities. Its weight is then under key 0.
    value: NDArray[np.float64] | None = None
    children: list["Item"] = field(default_factory=list, repr=False)
    # What the grouped tests above let through, by column.
    reachable: dict[int, Condition] = field(default_factory=dict, repr=False)

    @property
    def cases(self) -> float:
        return sum(self.weights.values())

    @property
    def class_weights(self) -> dict[int, float]:
        """The cases by class, of which there are none if the output is no class."""
        return self.weights if self.value is None else {}

    @property
    def errors(self) -> float:
        return sum(w for label, w in self.weights.items() if label != self.label)

    @property
    def leaf_errors(self) -> float:
        """The errors of an item that is drawn as a leaf; a test has none of its own."""
        return 0.0 if self.children else self.errors

    @property
    def branch(self) -> Condition:
        """The condition of an item that is not the root."""
        assert self.condition is not None
        return self.condition

    @property
    def feature(self) -> int:
        """The column that an item with children tests."""
        return self.children[0].branch.feature


def walk(root: Item) -> Iterator[Item]:
    """Yield each item before those below it, in branch order."""
    stack = [root]
    while stack:
        item = stack.pop()
        yield item
        stack.extend(reversed(item.children))


def outline(
    model: TreeModel,
    *,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    merge_leaves: bool = True,
    show_empty: bool = False,
) -> Item:
    """Return the root of a fitted tree's outline.

    Tests are unfolded, the heaviest first, while the limits allow.
    """
    depth_limit = check_limit(max_depth, "max_depth", 0)
    leaf_limit = check_limit(max_leaves, "max_leaves", 2)
    reader = _Reader(model, show_empty)
    root = reader.item(0, 0, None)
    waiting = [(0.0, 0, root)] if root.folded else []
    n_ends = 1
    while waiting:
        item = heapq.heappop(waiting)[-1]
        if item.depth >= depth_limit:
            continue
        children = reader.children(item)
        if merge_leaves and model.has_probabilities:
            children = _merge_like_leaves(children)
        room = leaf_limit - n_ends + 1
        if len(children) > leaf_limit:
            children = _fold_lightest(children, n_kept=int(room) // 2 - 1)
        if len(children) > room and item is not root:
            continue
        n_ends += len(children) - 1
        item.children, item.folded = children, False
        for child in children:
            if child.folded and len(child.nodes) == 1:
                heapq.heappush(waiting, (-child.cases, child.nodes[0], child))
    return root


def check_limit(limit: int | None, name: str, least: int) -> float:
    """Return a whole number of at least ``least``, or infinity for None."""
    if limit is None:
        return math.inf
    check_scalar(limit, name, Integral, min_val=least)
    return limit


class _Reader:
    """Makes the items of a fitted tree's nodes."""

    def __init__(self, model: TreeModel, show_empty: bool) -> None:
        self.tree, self.schema = model.tree, model.schema
        self.has_classes = model.has_probabilities
        self.show_empty = show_empty
        self.kind = self.tree.kind.tolist()
        self.predicted_class = self.tree.predicted_class.tolist()
        parent = self.tree.parent.tolist()
        filled = self.tree.weighted_n_node_samples > 0
        self.n_leaves = ((self.tree.feature < 0) & filled).astype(int).tolist()
        for node in range(self.tree.node_count - 1, 0, -1):
            self.n_leaves[parent[node]] += self.n_leaves[node]

    def item(self, node: int, depth: int, condition: Condition | None) -> Item:
        label, value = 0, None
        if self.has_classes:
            labels, by_class = self.tree.classes_at(node)
            weights = dict(zip(labels.tolist(), by_class.tolist(), strict=True))
            label = self.predicted_class[node]
        else:
            cases = float(self.tree.weighted_n_node_samples[node])
            weights, value = {0: cases} if cases else {}, self.tree.output(node)
        is_test = self.kind[node] != TestKind.LEAF
        n_leaves = self.n_leaves[node]
        return Item([node], depth, condition, weights, label, n_leaves, is_test, value)

    def children(self, item: Item) -> list[Item]:
        node = item.nodes[0]
        conditions = branch_conditions(self.tree, self.schema, node)
        children = []
        for number, condition in enumerate(conditions, self.tree.first_child[node]):
            child = self.item(number, item.depth + 1, condition)
            if not (child.weights or self.show_empty):
                continue
            child.reachable = item.reachable
            by_group = self.kind[node] in (TestKind.MULTIWAY, TestKind.GROUPED)
            if by_group and condition.relation is not Relation.MISSING:
                child.condition = condition = self._narrow(condition, item)
                if self._is_impossible(condition):
                    continue
                if self.kind[node] == TestKind.GROUPED:
                    child.reachable = item.reachable | {condition.feature: condition}
            children.append(child)
        return children

    def _narrow(self, condition: Condition, parent: Item) -> Condition:
        """Remove the categories that cannot take a branch."""
        if condition.relation is Relation.NOT_IN:
            unknown = self.tree.absent(condition.feature).tolist()
            condition = replace(condition, codes=condition.codes.union(unknown))
        above = parent.reachable.get(condition.feature)
        return merge_conditions([above, condition])[0] if above else condition

    def _is_impossible(self, condition: Condition) -> bool:
        if condition.or_missing:
            return False
        if condition.relation is Relation.IN:
            return not condition.codes
        return len(condition.codes) == self.schema.n_categories.item(condition.feature)


def _can_join(item: Item) -> bool:
    branch = item.branch
    return (
        branch.relation is Relation.IN and not branch.or_missing and bool(item.weights)
    )


def _merge_like_leaves(siblings: list[Item]) -> list[Item]:
    groups: defaultdict[Item | int, list[Item]] = defaultdict(list)
    for item in siblings:
        groups[item.label if _can_join(item) and not item.folded else item].append(item)
    if len(groups) == 1:  # The branches differ in their probabilities alone.
        return siblings
    merged = [
        _join([group[position] for position in alike])
        for group in groups.values()
        for alike in alike_groups([item.weights for item in group])
    ]
    return sorted(merged, key=lambda item: item.nodes[0])


def _fold_lightest(siblings: list[Item], n_kept: int) -> list[Item]:
    by_weight = sorted(filter(_can_join, siblings), key=lambda item: -item.cases)
    lightest = dict.fromkeys(by_weight[max(n_kept, 1) :])
    if len(lightest) < 2:
        return siblings
    rest = _join(list(lightest))
    rest.folded = True
    if rest.value is not None:
        values = np.array([item.value for item in lightest])
        rest.value = np.average(values, 0, [item.cases for item in lightest])
    labels = sorted({item.label for item in lightest})
    weights = np.array([[rest.weights.get(label, 0.0) for label in labels]])
    rest.label = labels[choose_classes(weights, 0.0)[0]]
    return [*(item for item in siblings if item not in lightest), rest]


def _join(items: list[Item]) -> Item:
    if len(items) == 1:
        return items[0]
    weights: Counter[int] = Counter()
    for item in items:
        weights.update(item.weights)
    codes = frozenset().union(*(item.branch.codes for item in items))
    return replace(
        items[0],
        nodes=[node for item in items for node in item.nodes],
        condition=replace(items[0].branch, codes=codes),
        weights=dict(sorted(weights.items())),
        n_leaves=sum(item.n_leaves for item in items),
    )
