"""The one description of a tree's tests, from which every view and export works.

A ``Condition`` holds the kernels' numbers and codes; ``Wording`` turns it into the
user's names, categories and dates.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from .._data.schema import Schema
from .._kernels.model.tree import ALL_BRANCHES, TestKind, Tree


class Relation(StrEnum):
    """What a condition asks of a value."""

    INTERVAL = "interval"  # low < value <= high
    IN = "in"  # One of the codes
    NOT_IN = "not in"  # Known, and none of the codes
    MISSING = "missing"
    KNOWN = "known"


@dataclass(frozen=True, slots=True)
class Condition:
    """A condition on one column. An unknown value meets ``MISSING`` or ``or_missing``.

    A category that was never seen in ``fit``, or is in ``Tree.absent``, is unknown.

    Attributes
    ----------
    feature : int
        The position of the column.
    relation : Relation
    low, high : float or None
        The ends of an interval, ``low < value <= high``, in the units of
        ``Tree.threshold``. None leaves that end open.
    codes : frozenset of int
        Positions among the column's categories, for ``IN`` and ``NOT_IN``.
    or_missing : bool
        Whether an unknown value meets it as well.
    """

    feature: int
    relation: Relation
    low: float | None = None
    high: float | None = None
    codes: frozenset[int] = frozenset()
    or_missing: bool = False


def branch_conditions(tree: Tree, schema: Schema, node: int) -> list[Condition]:
    """Return the condition of each child of a node, in the order of the children."""
    kind, feature = int(tree.kind[node]), int(tree.feature[node])
    if kind == TestKind.LEAF:
        return []
    missing = Condition(feature, Relation.MISSING)
    if kind == TestKind.KNOWN:
        return [Condition(feature, Relation.KNOWN), missing]
    if kind == TestKind.THRESHOLD:
        threshold = float(tree.threshold[node])
        conditions = [
            Condition(feature, Relation.INTERVAL, high=threshold),
            Condition(feature, Relation.INTERVAL, low=threshold),
        ]
    else:
        conditions = _category_conditions(tree, node)
    if (default := tree.default_branch[node]) != ALL_BRANCHES:
        conditions[default] = replace(conditions[default], or_missing=True)
    return [*conditions, missing] if tree.has_missing[node] else conditions


def _category_conditions(tree: Tree, node: int) -> list[Condition]:
    feature = int(tree.feature[node])
    n_known = int(tree.n_children[node]) - int(tree.has_missing[node])
    groups: list[list[int]] = [[] for _ in range(n_known)]
    codes, branches = tree.listed(node)
    for code, branch in zip(codes.tolist(), branches.tolist(), strict=True):
        groups[branch].append(code)
    conditions = [Condition(feature, Relation.IN, codes=frozenset(g)) for g in groups]
    if tree.has_other[node]:
        elsewhere = frozenset().union(*groups[:-1])
        conditions[-1] = Condition(feature, Relation.NOT_IN, codes=elsewhere)
    return conditions


def merge_conditions(conditions: Iterable[Condition]) -> list[Condition]:
    """Return conditions that say the same with one for each column.

    The columns keep the order of their first mention. "Is missing" merges only with
    itself, so it stays beside any other condition on its column.
    """
    merged: dict[tuple[int, bool], Condition] = {}
    for condition in conditions:
        key = condition.feature, condition.relation is Relation.MISSING
        merged[key] = _both(merged[key], condition) if key in merged else condition
    return list(merged.values())


def _both(first: Condition, second: Condition) -> Condition:
    if first.or_missing != second.or_missing:
        first, second = (replace(each, or_missing=False) for each in (first, second))
    if first.relation in (Relation.KNOWN, Relation.MISSING):
        return second
    if second.relation is Relation.KNOWN:
        return first
    if first.relation is Relation.INTERVAL:
        lows = [end for end in (first.low, second.low) if end is not None]
        highs = [end for end in (first.high, second.high) if end is not None]
        return replace(
            first, low=max(lows, default=None), high=min(highs, default=None)
        )
    if first.relation is second.relation is Relation.NOT_IN:
        return replace(first, codes=first.codes | second.codes)
    if first.relation is second.relation:
        return replace(first, codes=first.codes & second.codes)
    kept, removed = (
        (first, second) if first.relation is Relation.IN else (second, first)
    )
    return replace(kept, codes=kept.codes - removed.codes)
