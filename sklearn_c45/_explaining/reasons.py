"""What decided each row, as arrays. Each kind of model registers its own way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._classifier import C45Classifier
from .._conditions import Condition, branch_conditions, merge_conditions
from .._kernels.destinations import destinations
from .._kernels.predict import leaf_verdicts
from .._kernels.tree import Tree
from .._schema import Schema
from .._threads import count_threads


@dataclass(frozen=True)
class Outcome:
    """A leaf or a rule, with its merged conditions and the position of its class."""

    name: str
    conditions: list[Condition]
    label: int
    cases: float
    probabilities: NDArray[np.float64]


@dataclass(frozen=True)
class Reasons:
    """The outcomes of some rows, by number; ``describe`` says what a number means.

    By default each row has one outcome. Otherwise a row's outcomes and their
    ``weights`` run from its entry in ``starts`` to the next, and ``unknown`` holds
    such starts and the columns that made each row take several.
    """

    predicted: NDArray[np.integer[Any]]
    probabilities: NDArray[np.float64]
    outcomes: NDArray[np.integer[Any]]
    describe: Callable[[int], Outcome]
    starts: NDArray[np.int64] | None = None
    weights: NDArray[np.float64] | None = None
    unknown: tuple[NDArray[np.int64], NDArray[np.int32]] | None = None


@singledispatch
def find_reasons(model: object, X: Any) -> Reasons:
    """Return the reasons for a fitted model's predictions."""
    raise TypeError(
        f"explain takes a single tree or a rule set, not a {type(model).__name__}. "
        "Use shap_values, or pass one of its trees, such as model.estimators_[0]."
    )


@find_reasons.register
def _(model: C45Classifier, X: Any) -> Reasons:
    table, n_threads = model._read_tested(X), count_threads(model.n_jobs)
    (starts, leaves, weights), unknown = destinations(model.tree_, table)
    return Reasons(
        model._predictor.predict(table, n_threads),
        model._predictor.predict_proba(table, n_threads),
        leaves,
        Nodes(model.tree_, model._schema).outcome,
        starts,
        weights,
        unknown,
    )


class Nodes:
    """Describes a tree's nodes on demand, so that one row costs one path."""

    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._tree, self._schema = tree, schema
        self._verdicts = leaf_verdicts(tree)
        self._branches: dict[int, list[Condition]] = {}
        self._merged: dict[int, list[Condition]] = {0: []}

    def outcome(self, leaf: int) -> Outcome:
        """Return a leaf as an outcome."""
        return Outcome(
            f"leaf {leaf}",
            self.conditions(leaf),
            int(self._verdicts[leaf]),
            float(self._tree.weighted_n_node_samples[leaf]),
            self._tree.probabilities(leaf),
        )

    def conditions(self, node: int) -> list[Condition]:
        """Return the merged conditions on the way to a node."""
        below = []
        while node not in self._merged:
            below.append(node)
            node = int(self._tree.parent[node])
        merged, pending = self._merged[node], []
        for child in reversed(below):
            pending.append(self._branch(node, child))
            node = child
            # Keeping a list only after as many steps as it is long makes both time
            # and memory linear, for many tests of one column and for many columns.
            if len(pending) >= len(merged):
                merged, pending = merge_conditions(merged + pending), []
                self._merged[node] = merged
        return merge_conditions(merged + pending)

    def _branch(self, node: int, child: int) -> Condition:
        if node not in self._branches:
            self._branches[node] = branch_conditions(self._tree, self._schema, node)
        return self._branches[node][child - int(self._tree.first_child[node])]
