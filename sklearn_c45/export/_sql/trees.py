"""A tree's probabilities in SQL.

A row reaches a leaf with the product of a factor for each branch on the way: 1 or 0 for
a known value, and the branch's share for an unknown one. A small tree is that formula
written out. In a large one it would cost every row every leaf and pass the engines'
limits on columns and depth, so there the tree is a table that a recursive step walks.
"""

import numpy as np

from ..._kernels.model.tree import Tree
from ..._model.models import TreeModel
from .branches import Branch, branches_of, leaf_values
from .inputs import Inputs
from .query import Query
from .walk import add_walk

# On the adult data, the two forms take about as long at this size.
MAX_FLAT_FACTORS = 300


def add_tree(query: Query, model: TreeModel) -> str:
    """Add the steps of a tree's prediction, and return the name of the last."""
    tree, schema = model.tree, model.schema
    branches = list(branches_of(tree, schema))
    conditions = (branch.condition for branch in branches)
    inputs = Inputs(query.engine, schema, conditions, lambda j: tree.absent(j).tolist())
    if tree.depth[tree.n_children == 0].sum() <= MAX_FLAT_FACTORS:
        source, carried = _add_formula(query, tree, branches, inputs), []
    else:
        source, carried = add_walk(query, tree, branches, inputs), ["row_id"]
    if model.classes is None:
        return source
    return query.choose_class(source, tree.n_values, tree.tolerance, carried)


def _add_formula(
    query: Query, tree: Tree, branches: list[Branch], inputs: Inputs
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
    terms: list[list[str]] = [[] for _ in range(tree.n_values)]
    for leaf, label, probability in leaf_values(tree):
        terms[label].append(f"leaf{leaf} * {number(probability)}")
    sums = [f"{' + '.join(t or [number(0)])} AS p{i}" for i, t in enumerate(terms)]
    source = query.derive("leaves", reach, query.read(inputs))
    return query.derive("probabilities", sums, source)
