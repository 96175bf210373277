"""The stages from a tree to a list of rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import entr, gammaln

from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import TestKind, Tree
from .._kernels.rules.costs import outcome_costs
from .._kernels.rules.ordering import RuleList
from .._kernels.rules.pool import Pool
from .._kernels.rules.selection import MAX_TRIED_IN_FULL, Selector
from .._model.rule_set import RuleSet

Array = NDArray[Any]

# The chance that each local search gives a rule of being in its first subset.
_START_SHARES = np.arange(11)[:, None] / 10

# Costs are multiples of this, so that their sums do not depend on the order of moves.
_COST_UNIT = 2.0**-30


def induce_rules(
    tree: Tree,
    data: WeightedDataset,
    confidence: dict[str, Any],
    redundancy: float,
    random_state: np.random.RandomState,
    present_only: bool,
) -> RuleSet:
    """Return the rules of an unpruned tree and the data that it was grown on.

    With ``present_only``, categories that have no cases add nothing to a rule's cost.
    """
    pool = Pool(tree, data, confidence)
    rules, nodes = pool.describe()
    labels, counts = rules["label"], rules["n_conditions"]
    costs = rule_costs(pool, tree, counts, nodes, redundancy, present_only)
    chosen = _choose(pool, labels, costs, random_state)

    ranks = RuleList(pool, chosen).order_classes()
    chosen = chosen[np.lexsort((-rules["confidence"][chosen], ranks[labels[chosen]]))]
    ordered = RuleList(pool, chosen)
    default = ordered.default_class()
    kept = ordered.sift(default)
    chosen = chosen[kept]

    places, classes, weights = ordered.decisions()
    n_kept_before = np.append([0], np.cumsum(kept))
    places = n_kept_before.astype(np.int32)[places]
    decided = csr_array((weights, (places, classes)), (len(chosen) + 1, tree.n_values))
    tests, nodes = _trim(tree, nodes[_ranges(counts, chosen)])
    return RuleSet(
        tests=tests,
        nodes=nodes,
        **{name: values[chosen] for name, values in rules.items()},
        default=default,
        decided=decided,
    )


def rule_costs(
    pool: Pool,
    tree: Tree,
    counts: Array,
    nodes: Array,
    redundancy: float,
    present_only: bool,
) -> Array:
    """Return the bits that it takes to state each rule of a pool."""
    if not len(counts):
        return np.empty(0)
    outcome, n_categories = outcome_costs(pool, present_only)
    naming = entr(outcome / (outcome.sum() or 1)).sum() / np.log(2)
    tests = tree.parent[nodes]
    features = tree.feature[tests]
    n_known = tree.n_children[tests] - tree.has_missing[tests]
    is_known = nodes - tree.first_child[tests] < n_known
    grouped = is_known & (tree.kind[tests] == TestKind.GROUPED)
    conditions = np.where(grouped, n_categories[features], outcome[features])
    costs: Array = (
        np.add.reduceat(_rounded(conditions), np.cumsum(counts) - counts)
        + counts * (naming / redundancy)
        - gammaln(counts) / np.log(2)  # The order of the conditions says nothing.
    )
    return _rounded(costs)


def _rounded(costs: Array) -> Array:
    multiples: Array = np.rint(costs / _COST_UNIT) * _COST_UNIT
    return multiples


def _choose(
    pool: Pool, labels: Array, costs: Array, random_state: np.random.RandomState
) -> Array:
    """Return the numbers of the rules that each class keeps, in order of class."""
    selector = Selector(pool)
    by_class = np.argsort(labels, kind="stable").astype(np.int32)
    chosen = [by_class[:0]]
    for rules in np.split(by_class, np.flatnonzero(np.diff(labels[by_class])) + 1):
        starts = None
        if len(rules) > MAX_TRIED_IN_FULL:
            draws = random_state.random_sample((len(_START_SHARES), len(rules)))
            starts = draws < _START_SHARES
        if len(rules):
            chosen.append(rules[selector.choose(rules, costs[rules], starts)])
    return np.concatenate(chosen)


def _ranges(counts: Array, chosen: Array) -> Array:
    """Return the positions of the chosen rules' conditions among those of all rules."""
    shifts = np.cumsum(counts)[chosen] - np.cumsum(counts[chosen])
    positions: Array = np.repeat(shifts, counts[chosen])
    return positions + np.arange(len(positions))


def _trim(tree: Tree, nodes: Array) -> tuple[Tree, Array]:
    """Return the smallest tree that has these nodes, and their numbers in it."""
    parents = tree.parent.tolist()
    needed = [False] * tree.node_count
    for node in nodes.tolist():
        while (node := parents[node]) >= 0 and not needed[node]:
            needed[node] = True
    is_test = np.array(needed)
    numbers = np.append([0], np.cumsum(is_test[tree.parent[1:]]))
    return tree.cut(~is_test), numbers[nodes].astype(np.int32)
