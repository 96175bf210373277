"""A tree's branches and leaves, as both of its forms in SQL need them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._data.schema import Schema
from ..._describing.conditions import Condition, Relation, branch_conditions
from ..._kernels.model.tree import ALL_BRANCHES, Tree

# PostgreSQL raises an error if a product underflows, so smaller shares count as 0.
_NEGLIGIBLE = 1e-100


@dataclass(frozen=True, slots=True)
class Branch:
    parent: int
    child: int
    condition: Condition
    share: float  # Of a row whose value is unknown


def branches_of(tree: Tree, schema: Schema) -> Iterator[Branch]:
    """Yield the branch to each node but the root, in the order of the nodes."""
    weights = tree.weighted_n_node_samples.tolist()
    for node in np.flatnonzero(tree.n_children).tolist():
        conditions = branch_conditions(tree, schema, node)
        for child, condition in enumerate(conditions, int(tree.first_child[node])):
            if tree.has_missing[node]:
                share = float(condition.relation is Relation.MISSING)
            elif tree.default_branch[node] != ALL_BRANCHES:
                share = float(condition.or_missing)
            elif weights[child] / weights[0] > _NEGLIGIBLE:
                share = weights[child] / weights[node]
            else:
                share = 0.0
            yield Branch(node, child, condition, share)


def leaf_values(tree: Tree) -> Iterator[tuple[int, int, float]]:
    """Yield each leaf with each of its values that is not 0, and that value's place."""
    for leaf in np.flatnonzero(tree.n_children == 0).tolist():
        values = tree.output(leaf)
        for label in np.flatnonzero(abs(values) > _NEGLIGIBLE).tolist():
            yield leaf, label, float(values[label])
