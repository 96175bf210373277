"""What decided each row, as arrays: its leaves, or its rule."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data import Values
from .._data.schema import Schema
from .._describing.conditions import Condition, branch_conditions, merge_conditions
from .._describing.rules import rule_conditions
from .._kernels.data.table import Table
from .._kernels.explaining.destinations import destinations
from .._kernels.model.tree import Tree
from .._model.models import Model, RuleModel, TreeModel

# A row with unknown values can reach every leaf, so the paths of all may not fit.
PATHS_AT_A_TIME = 1 << 20


@dataclass(frozen=True)
class Outcome:
    """A leaf or a rule, with its merged conditions and the position of its class."""

    name: str
    conditions: list[Condition]
    label: int
    cases: float
    probabilities: NDArray[np.float64]


@dataclass(frozen=True)
class Paths:
    """The outcomes of a run of rows, by number, and the share of the row at each.

    A row's entries run from its start to the next row's. ``unknown`` has the columns
    that made each row take several paths.
    """

    first_row: int
    starts: NDArray[np.int64]
    outcomes: NDArray[np.integer[Any]]
    weights: NDArray[np.float64]
    unknown_starts: NDArray[np.int64]
    unknown: NDArray[np.int32]

    @classmethod
    def one_each(cls, outcomes: NDArray[np.integer[Any]]) -> "Paths":
        """Return the paths of rows that have one outcome each."""
        starts = np.arange(len(outcomes) + 1, dtype=np.int64)
        none = np.zeros_like(starts), np.empty(0, np.int32)
        return cls(0, starts, outcomes, np.ones(len(outcomes)), *none)

    @property
    def rows(self) -> range:
        """The positions in X of the rows."""
        return range(self.first_row, self.first_row + len(self.starts) - 1)

    def of(self, row: int) -> slice:
        """Return the range of a row's outcomes and weights."""
        return slice(*self.starts[row - self.first_row :][:2].tolist())

    def unknown_in(self, row: int) -> list[int]:
        """Return the columns that made a row take several paths."""
        start, stop = self.unknown_starts[row - self.first_row :][:2].tolist()
        features: list[int] = self.unknown[start:stop].tolist()
        return features


@dataclass(frozen=True)
class Reasons:
    """What decided some rows; ``describe`` says what the number of an outcome means.

    If ``paths`` lacks some rows, ``find_paths`` takes a first row and a number of paths
    that is enough.
    """

    classes: NDArray[Any]
    predicted: NDArray[np.integer[Any]]
    probabilities: NDArray[np.float64]
    describe: Callable[[int], Outcome]
    paths: Paths
    find_paths: Callable[[int, int], Paths] | None = None


def find_reasons(model: Model, X: Any) -> Reasons:
    """Return the reasons for a fitted model's predictions."""
    if isinstance(model, RuleModel):
        return _of_rules(model, X)
    if (
        isinstance(model, TreeModel)
        and model.has_probabilities
        and not model.is_ensemble
    ):
        return _of_tree(model, X)
    raise TypeError(
        f"explain takes a single tree or a rule set, not a {model.name}. "
        "Use shap_values, or pass one of its trees, such as model.estimators_[0]."
    )


def _of_rules(model: RuleModel, X: Any) -> Reasons:
    indices, rule_set = model.apply(X), model.rule_set

    def describe(index: int) -> Outcome:
        is_rule = index < len(rule_set.label)
        return Outcome(
            f"rule {index}" if is_rule else "default",
            rule_conditions(model, index),
            int(rule_set.predicted_class[index]),
            rule_set.decided_totals[index],
            rule_set.probabilities_of([index])[0],
        )

    return Reasons(
        model.classes,
        rule_set.predicted_class.take(indices),
        rule_set.probabilities_of(indices),
        describe,
        Paths.one_each(indices),
    )


def _of_tree(model: TreeModel, X: Any) -> Reasons:
    tree, rows = model.tree, model.read(X, model.predictor.used)
    table, paths = Table(*rows), _find_paths(tree, rows, 0, PATHS_AT_A_TIME)
    is_whole = len(paths.rows) == table.n_rows
    return Reasons(
        np.asarray(model.classes),
        model.predicted_class(table),
        model.outputs(table),
        Nodes(tree, model.schema).outcome,
        paths,
        # A copy, since the caller may change X before the other rows are asked for.
        None if is_whole else partial(_find_paths, tree, deepcopy(rows)),
    )


def _find_paths(tree: Tree, rows: tuple[Values, int], first: int, enough: int) -> Paths:
    return Paths(first, *destinations(tree, Table(*rows), first, enough))


class Nodes:
    """Describes a tree's nodes on demand, so that one row costs one path."""

    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._tree, self._schema = tree, schema
        self._predicted_class = tree.predicted_class
        self._branches: dict[int, list[Condition]] = {}
        self._merged: dict[int, list[Condition]] = {0: []}

    def outcome(self, leaf: int) -> Outcome:
        """Return a leaf as an outcome."""
        return Outcome(
            f"leaf {leaf}",
            self.conditions(leaf),
            int(self._predicted_class[leaf]),
            float(self._tree.weighted_n_node_samples[leaf]),
            self._tree.output(leaf),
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
