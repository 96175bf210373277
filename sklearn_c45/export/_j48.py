"""A tree in the layout that Weka's J48 prints, with its rounding."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from .._data.schema import Kind
from .._describing.conditions import Condition, Relation
from .._describing.wording import Wording
from .._kernels.model.tree import TestKind
from .._model.models import TreeModel
from ._labels import output_text
from ._outline import Item, outline, walk

_THRESHOLD_DECIMALS = 6
_NO_ERRORS = 1e-6  # Weka's tolerance: a leaf with no more errors prints none.


def j48_text(model: TreeModel, wording: Wording) -> str:
    """Return what ``J48.toString`` gives for the same tree."""
    kinds = model.tree.kind
    pruned = model.parameters.get("pruning")
    root = outline(model, merge_leaves=False, show_empty=True)
    parts = [f"J48 {'pruned' if pruned else 'unpruned'} tree\n", "-" * 18, "\n"]
    binary = model.parameters.get("categorical_split") == "binary"
    n_nodes = n_leaves = 0
    for item in walk(root):
        if kinds[item.nodes[0]] == TestKind.MULTIWAY:
            item.children = _branch_for_each_category(item, wording)
        if item is not root:
            test = _test(item.branch, wording, binary)
            parts += ["\n", "|   " * (item.depth - 1), test]
        if not item.children:
            parts.append(f": {output_text(item, wording)} ({_counts(item)})")
        n_nodes += 1
        n_leaves += not item.children
    parts.append(f"\n\nNumber of Leaves  : \t{n_leaves}\n")
    parts.append(f"\nSize of the tree : \t{n_nodes}\n")
    return "".join(parts)


def _branch_for_each_category(item: Item, wording: Wording) -> list[Item]:
    """Return a test's branches, with the shared empty leaf once for each category."""
    n_categories = len(wording.schema.columns[item.feature].categories)
    branches = []
    for child in item.children:
        if child.branch.relation is not Relation.NOT_IN:
            branches.append(child)
            continue
        for code in set(range(n_categories)) - child.branch.codes:
            condition = Condition(item.feature, Relation.IN, codes=frozenset([code]))
            branches.append(replace(child, condition=condition))
    return sorted(branches, key=lambda b: min(b.branch.codes, default=n_categories))


def _test(condition: Condition, wording: Wording, binary: bool) -> str:
    feature = condition.feature
    name, column = wording.feature(feature), wording.schema.columns[feature]
    if condition.or_missing:
        return wording.condition(condition)
    if binary and condition.relation is Relation.NOT_IN and len(condition.codes) == 1:
        return f"{name} != {wording.value(feature, *condition.codes)}"
    number = _java_double if binary else _threshold  # Weka's -B does not round.
    for sign, end in (("<=", condition.high), (">", condition.low)):
        if end is not None and column.kind is Kind.NUMBER:
            return f"{name} {sign} {number(column.decode(end))}"
        if end is not None:
            return f"{name} {sign} {wording.value(feature, end)}"
    return wording.condition(condition)


def _threshold(value: float) -> str:
    """Round half away from zero, unless the millionths overflow Java's long."""
    millionths = abs(value) * 10**_THRESHOLD_DECIMALS
    if millionths >= 2**63:
        return _java_double(value)
    rounded = int(millionths + 0.5) * (-1 if value < 0 else 1)
    return f"{Decimal(f'{rounded}e-{_THRESHOLD_DECIMALS}'):f}".rstrip("0").rstrip(".")


def _counts(item: Item) -> str:
    weights = [item.cases, item.errors] if item.errors > _NO_ERRORS else [item.cases]
    return "/".join(_java_double(math.floor(w * 100 + 0.5) / 100) for w in weights)


def _java_double(value: float) -> str:
    """Return a number as Java prints it."""
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    text = np.format_float_scientific(value, trim="0", exp_digits=1)
    return text.upper().replace("+", "")
