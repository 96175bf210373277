"""A large tree in SQL: a table of branches, and a recursive step that walks it."""

import itertools
import math
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from ..._describing.conditions import Condition, Relation
from ..._kernels.model.tree import Tree
from .branches import Branch, leaf_values
from .engines import Engine
from .inputs import Inputs
from .query import Query, select

# A row tries every edge of its node, so a wider test is divided into steps.
_MAX_EDGES = 24


class _Edge(NamedTuple):
    """The way from a node for values in low < value <= high; None is an open end."""

    parent: int
    child: int
    next_feature: int
    low: float | None
    high: float | None
    twin: float | None
    fraction: float  # Of a row whose value is unknown
    feature: int  # That the parent tests; no column of the table


def add_walk(query: Query, tree: Tree, branches: list[Branch], inputs: Inputs) -> str:
    """Add the steps that give each ``row_id`` its probabilities."""
    number = query.engine.number
    rows = query.read(inputs, numbered=True)
    ways = list(_all_edges(tree, branches, inputs))
    _check_steps(ways, query.engine)
    edges = query.values("branches", " ".join(_Edge._fields[:-1]), _rows(ways, inputs))
    leaves = query.values(
        "leaves",
        "leaf label probability",
        ((leaf, label, number(p)) for leaf, label, p in leaf_values(tree)),
    )
    walk = _add_recursion(query, inputs, int(tree.feature[0]), rows, edges)
    zero = number(0)
    shares = [f"p{label}" for label in range(tree.n_values)]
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


def _check_steps(edges: list[_Edge], engine: Engine) -> None:
    children: dict[int, set[int]] = {}
    for edge in edges:
        children.setdefault(edge.parent, set()).add(edge.child)
    level, steps = children[0], 0
    while level:
        level = {child for node in level for child in children.get(node, ())}
        steps += 1
    if steps > engine.most_steps:
        raise ValueError(
            f"The tree's longest path takes {steps} steps, but this database ends a "
            f"recursive query after {engine.most_steps}. Fit with a smaller max_depth."
        )


def _rows(edges: Iterable[_Edge], inputs: Inputs) -> Iterator[list[object]]:
    # The first row types the columns, some of which may hold nothing but NULL.
    null, number = f"CAST(NULL AS {inputs.engine.double})", inputs.engine.number
    for edge in edges:
        ends = (edge.low, edge.high)
        yield [
            *edge[:3],
            *(null if x is None else inputs.literal(edge.feature, x) for x in ends),
            null if edge.twin is None else number(edge.twin),
            number(edge.fraction),
        ]
        null = "NULL"


def _all_edges(tree: Tree, branches: list[Branch], inputs: Inputs) -> Iterator[_Edge]:
    new_nodes = itertools.count(tree.node_count)
    for node, siblings in itertools.groupby(branches, attrgetter("parent")):
        edges = [edge for branch in siblings for edge in _edges(branch, tree, inputs)]
        edges.sort(key=lambda edge: -math.inf if edge.low is None else edge.low)
        while len(edges) > _MAX_EDGES:
            groups = [
                edges[i : i + _MAX_EDGES] for i in range(0, len(edges), _MAX_EDGES)
            ]
            edges = []
            for group, step in zip(groups, new_nodes, strict=False):
                yield from (edge._replace(parent=step) for edge in group)
                highs = [edge.high for edge in group if edge.high is not None]
                high = max(highs) if len(highs) == len(group) else None
                fraction = float(any(edge.fraction for edge in group))
                feature = int(tree.feature[node])
                low = group[0].low
                edges.append(
                    _Edge(node, step, feature, low, high, None, fraction, feature)
                )
        yield from edges


def _edges(branch: Branch, tree: Tree, inputs: Inputs) -> Iterator[_Edge]:
    """Yield a branch as ranges low < value <= high; the first takes its share."""
    condition, twin = branch.condition, None
    ranges: list[tuple[float | None, float | None]]
    match condition:
        case Condition(feature, Relation.INTERVAL, None, float(threshold)):
            bound, twin = inputs.bound(feature, threshold)
            ranges = [(0, 0) if inputs.is_below_all(feature, bound) else (None, bound)]
        case Condition(feature, Relation.INTERVAL, float(threshold)):
            bound, twin = inputs.bound(feature, threshold)
            ranges = [(None if inputs.is_below_all(feature, bound) else bound, None)]
        case Condition(relation=Relation.IN):
            ranges = [(code - 1, code) for code in sorted(condition.codes)]
        case Condition(relation=Relation.MISSING):
            ranges = [(0, 0)]
        case _:  # Known, and none of the codes
            codes = sorted(condition.codes)
            gaps = zip([None, *codes], [*(c - 1 for c in codes), None], strict=True)
            ranges = [(low, high) for low, high in gaps if low is None or low != high]
    way = branch.parent, branch.child, int(tree.feature[branch.child])
    for position, (low, high) in enumerate(ranges):
        fraction = 0.0 if position else branch.share
        yield _Edge(*way, low, high, twin, fraction, condition.feature)


def _add_recursion(
    query: Query, inputs: Inputs, root: int, rows: str, edges: str
) -> str:
    """Add the share of each row that reaches each node, with the value tested there."""
    engine, walk = query.engine, query.name("walk")
    carried = inputs.aliases

    def tested(feature: str) -> list[str]:
        values = [
            f"WHEN {j} THEN CAST(x{j} AS {engine.double})" for j in inputs.features
        ]
        types = [
            f"WHEN {j} THEN CASE WHEN {inputs.is_float32(j)} THEN 1 END"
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
