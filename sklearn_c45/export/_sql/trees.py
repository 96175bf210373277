"""A tree's probabilities in SQL.

A row reaches a leaf with the product of a factor for each branch on the way: 1 or 0 for
a known value, and the branch's share for an unknown one. A small tree is that formula
written out. In a large one it would cost every row every leaf and pass the engines'
limits on columns and depth, so there the tree is a table that a recursive step walks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._conditions import Condition, Relation, branch_conditions
from ..._kernels.tree import Tree
from ..._schema import Schema
from .inputs import Inputs
from .query import Query, select

MOST_FLAT_FACTORS = 200

# PostgreSQL raises an error if a product underflows, so smaller shares count as 0.
_NEGLIGIBLE = 1e-100


@dataclass(frozen=True, slots=True)
class _Branch:
    parent: int
    child: int
    condition: Condition
    share: float  # Of a row whose value is unknown


def add_tree(query: Query, tree: Tree, schema: Schema) -> str:
    """Add the steps of a tree's prediction, and return the name of the last."""
    branches = list(_branches(tree, schema))
    conditions = (branch.condition for branch in branches)
    inputs = Inputs(query.engine, schema, conditions, lambda j: tree.absent(j).tolist())
    if tree.depth[tree.n_children == 0].sum() <= MOST_FLAT_FACTORS:
        source = _add_formula(query, tree, branches, inputs)
        return query.most_probable(source, tree.n_classes, tree.tolerance)
    source = _add_walk(query, tree, branches, inputs)
    return query.most_probable(source, tree.n_classes, tree.tolerance, ["row_id"])


def _branches(tree: Tree, schema: Schema) -> Iterator[_Branch]:
    """Yield the branch to each node but the root, in the order of the nodes."""
    weights = tree.weighted_n_node_samples.tolist()
    for node in np.flatnonzero(tree.n_children).tolist():
        conditions = branch_conditions(tree, schema, node)
        for child, condition in enumerate(conditions, int(tree.first_child[node])):
            if tree.has_missing[node]:
                share = float(condition.relation is Relation.MISSING)
            elif weights[child] / weights[0] > _NEGLIGIBLE:
                share = weights[child] / weights[node]
            else:
                share = 0.0
            yield _Branch(node, child, condition, share)


def _leaf_probabilities(tree: Tree) -> Iterator[tuple[int, int, float]]:
    """Yield each leaf with each class that it gives a probability."""
    for leaf in np.flatnonzero(tree.n_children == 0).tolist():
        probabilities = tree.probabilities(leaf)
        for label in np.flatnonzero(probabilities > _NEGLIGIBLE).tolist():
            yield leaf, label, float(probabilities[label])


def _add_formula(
    query: Query, tree: Tree, branches: list[_Branch], inputs: Inputs
) -> str:
    number = query.engine.number
    factors: list[list[str]] = [[]]
    for branch in branches:
        unknown = (
            f"WHEN x{branch.condition.feature} IS NULL THEN {number(branch.share)}"
        )
        factor = (
            f"CASE {unknown} WHEN {inputs.meets(branch.condition)} THEN 1 ELSE 0 END"
        )
        factors.append([*factors[branch.parent], factor])
    reach = [
        "\n      * ".join(factors[leaf] or ["1"]) + f" AS leaf{leaf}"
        for leaf in np.flatnonzero(tree.n_children == 0)
    ]
    terms: list[list[str]] = [[] for _ in range(tree.n_classes)]
    for leaf, label, probability in _leaf_probabilities(tree):
        terms[label].append(f"leaf{leaf} * {number(probability)}")
    sums = [f"{' + '.join(t or [number(0)])} AS p{i}" for i, t in enumerate(terms)]
    source = query.derive("leaves", reach, query.read(inputs))
    return query.derive("probabilities", sums, source)


def _add_walk(query: Query, tree: Tree, branches: list[_Branch], inputs: Inputs) -> str:
    number = query.engine.number
    rows = query.read(inputs, numbered=True)
    edges = query.values(
        "branches",
        "parent child next_feature low high twin fraction",
        (row for branch in branches for row in _edges(branch, tree, inputs)),
    )
    leaves = query.values(
        "leaves",
        "leaf label probability",
        ((leaf, label, number(p)) for leaf, label, p in _leaf_probabilities(tree)),
    )
    walk = _add_recursion(query, inputs, int(tree.feature[0]), rows, edges)
    zero = number(0)
    shares = [f"p{label}" for label in range(tree.n_classes)]
    sums = [
        f"SUM(CASE label WHEN {i} THEN weight * probability ELSE {zero} END) AS {p}"
        for i, p in enumerate(shares)
    ]
    arrivals = f"{walk} JOIN {leaves} ON leaf = node GROUP BY row_id"
    totals = query.add("probabilities", select(["row_id", *sums], arrivals))
    if not query.kept:
        return totals
    joined = f"{totals} JOIN {rows} USING (row_id)"
    return query.derive("rows", ["row_id", *shares], joined)


def _edges(branch: _Branch, tree: Tree, inputs: Inputs) -> Iterator[list[object]]:
    """Yield a branch as ranges low < value <= high; the first takes its share."""
    condition, twin = branch.condition, None
    ranges: list[tuple[float | None, float | None]]
    match condition:
        case Condition(feature, Relation.INTERVAL, None, float(threshold)):
            bound, twin = inputs.bound(feature, threshold)
            ranges = [(None, bound)]
        case Condition(feature, Relation.INTERVAL, float(threshold)):
            bound, twin = inputs.bound(feature, threshold)
            ranges = [(bound, None)]
        case Condition(relation=Relation.IN):
            ranges = [(code - 1, code) for code in sorted(condition.codes)]
        case Condition(relation=Relation.MISSING):
            ranges = [(0, 0)]
        case _:  # Known, and none of the codes
            codes = sorted(condition.codes)
            gaps = zip([None, *codes], [*(c - 1 for c in codes), None], strict=True)
            ranges = [(low, high) for low, high in gaps if low is None or low != high]
    null = f"CAST(NULL AS {inputs.engine.double})" if branch.child == 1 else "NULL"
    for position, (low, high) in enumerate(ranges):
        numbers = low, high, twin, 0.0 if position else branch.share
        yield [
            branch.parent,
            branch.child,
            tree.feature[branch.child],
            *(null if x is None else inputs.engine.number(x) for x in numbers),
        ]


def _add_recursion(
    query: Query, inputs: Inputs, root: int, rows: str, edges: str
) -> str:
    """Add the share of each row that reaches each node, with the value tested there."""
    engine, walk = query.engine, query.name("walk")
    carried = [f"x{feature}" for feature in inputs.features]

    def tested(feature: str) -> list[str]:
        values = [
            f"WHEN {j} THEN CAST(x{j} AS {engine.double})" for j in inputs.features
        ]
        types = [
            f"WHEN {j} THEN CASE WHEN {engine.is_float32(f'x{j}')} THEN 1 END"
            for j in inputs.features
        ]
        return [f"CASE {feature} {' '.join(arms)} END" for arms in (values, types)]

    first = select(
        ["row_id", "0", engine.number(1), *tested(str(root)), *carried], rows
    )
    weight = "weight * CASE WHEN tested IS NULL THEN fraction ELSE 1 END"
    later = select(
        ["row_id", "child", weight, *tested("next_feature"), *carried],
        f"{walk} JOIN {edges} ON parent = node",
    )
    takes_branch = """CASE
    WHEN tested IS NULL THEN fraction > 0
    WHEN tested = twin AND is_float32 = 1 THEN low IS NULL
    ELSE (low IS NULL OR tested > low) AND (high IS NULL OR tested <= high)
  END"""
    return query.add(
        "walk",
        f"{first}\n  UNION ALL\n  {later}\n  WHERE {takes_branch}",
        ["row_id", "node", "weight", "tested", "is_float32", *carried],
        recursive=True,
    )
