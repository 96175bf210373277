"""Leaves out of a stored model the categories that its predictions do not need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.schema import Schema
from .._kernels.model.tree import Tree, tree_from_state

# By column, a mask of its categories. A column without an entry needs none.
Needed = dict[int, NDArray[np.bool_]]

# A tested column with fewer keeps them all, for the warnings of misspelled values.
_MANY_CATEGORIES = 50


def needed_by_trees(trees: Sequence[Tree], schema: Schema) -> Needed:
    """Return the categories that some test takes as known."""
    needed: Needed = {}
    if schema.all_numbers:
        return needed
    for tree in trees:
        for feature in np.unique(tree.feature[tree.feature >= 0]).tolist():
            known = np.ones(len(schema.columns[feature].categories), bool)
            known[tree.absent(feature)] = False
            needed[feature] = needed.get(feature, known) | known
    return needed


def named_by_rules(tests: Tree, nodes: NDArray[np.int32]) -> dict[int, set[int] | None]:
    """Return the codes that the conditions list, by column.

    None stands for all: a condition on order, on "any other" or on being missing
    depends on categories that it does not list.
    """
    named: dict[int, set[int] | None] = {}
    for node in np.unique(nodes).tolist():
        test = int(tests.parent[node])
        feature = int(tests.feature[test])
        codes, branches = tests.listed(test)
        own = codes[branches == node - tests.first_child[test]].tolist()
        if not own:
            named[feature] = None
        elif (so_far := named.setdefault(feature, set())) is not None:
            so_far.update(own)
    return named


def needed_by_rules(tests: Tree, nodes: NDArray[np.int32], schema: Schema) -> Needed:
    """Return the categories that a rule can tell from an unseen one."""
    needed = {}
    for feature, codes in named_by_rules(tests, nodes).items():
        needed[feature] = np.full(len(schema.columns[feature].categories), not codes)
        needed[feature][list(codes or ())] = True
    return needed


def trim(
    schema: Schema, trees: Sequence[Tree], needed: Needed
) -> tuple[Schema, list[Tree]]:
    """Return the schema with only the needed categories, and the trees in its codes."""
    columns, kept = list(schema.columns), {}
    for feature, column in enumerate(() if schema.all_numbers else schema.columns):
        mask = needed.get(feature, np.zeros(len(column.categories), bool))
        if mask.all() or (mask.any() and len(mask) < _MANY_CATEGORIES):
            continue
        categories = tuple(column.categories[code] for code in np.flatnonzero(mask))
        columns[feature] = replace(column, categories=categories, trimmed=True)
        kept[feature] = mask
    if not kept:
        return schema, list(trees)
    # The dropped categories come last: a rule set's unused branches still list them.
    new_codes = {
        feature: np.where(mask, mask.cumsum(), mask.sum() + (~mask).cumsum()) - 1
        for feature, mask in kept.items()
    }
    return replace(schema, columns=tuple(columns)), [
        _recoded(tree, kept, new_codes) for tree in trees
    ]


def _recoded(tree: Tree, kept: Needed, new_codes: dict[int, NDArray[Any]]) -> Tree:
    state = tree.state()
    categories, absent = state["categories"], state["absent"]
    owners = np.repeat(np.arange(tree.node_count), state["nodes"]["n_categories"])
    features = tree.feature[owners]
    stays = np.ones(len(absent["feature"]), bool)
    affected = new_codes.keys() & np.union1d(features, absent["feature"]).tolist()
    if not affected:
        return tree
    for feature in affected:
        codes = new_codes[feature]
        listed, unknown = features == feature, absent["feature"] == feature
        categories["category"][listed] = codes[categories["category"][listed]]
        stays[unknown] = kept[feature][absent["category"][unknown]]
        absent["category"][unknown] = codes[absent["category"][unknown]]
    order = np.lexsort((categories["category"], owners))
    state["categories"] = {name: values[order] for name, values in categories.items()}
    state["absent"] = {name: values[stays] for name, values in absent.items()}
    return tree_from_state(state)
