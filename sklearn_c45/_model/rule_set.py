"""A fitted list of rules, as arrays."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._data.schema import Schema
from .._kernels.model.tree import Tree
from .._kernels.rules.matching import Matcher
from .checks import checked_array, checked_trees, require
from .trimming import named_by_rules

# The least ratio of the probability of a rule's class to that of any other.
_LEAD = 1 + 1e-6

_MAX_PROBABILITIES_KEPT = 1 << 20

_BY_RULE = {
    "n_conditions": np.int32,
    "label": np.int32,
    "cover": np.float64,
    "errors": np.float64,
    "confidence": np.float64,
}


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules in order. The default has the index after the last rule's.

    A condition is a node of ``tests``, and holds if the test at that node's parent
    leads there. ``nodes`` has the conditions of the first rule, then of the second, and
    so on. ``decided`` has the training weight of each rule and class.
    """

    tests: Tree
    nodes: NDArray[np.int32]
    n_conditions: NDArray[np.int32]
    label: NDArray[np.int32]
    cover: NDArray[np.float64]
    errors: NDArray[np.float64]
    confidence: NDArray[np.float64]
    default: int
    decided: csr_array

    @cached_property
    def matcher(self) -> Matcher:
        """The kernel that finds each row's rule."""
        return Matcher(self.tests, self.n_conditions, self.nodes)

    @cached_property
    def predicted_class(self) -> NDArray[np.intp]:
        """The class of each rule, and of the default."""
        return np.concatenate((self.label, [self.default]), dtype=np.intp)

    @cached_property
    def condition_starts(self) -> list[int]:
        """Where each rule's conditions start in ``nodes``. The default has none."""
        return [0, *np.cumsum(self.n_conditions).tolist(), len(self.nodes)]

    @cached_property
    def branches_taken(self) -> tuple[list[int], list[int]]:
        """The test of each condition, and which of its branches the condition is."""
        tests = self.tests.parent[self.nodes]
        return tests.tolist(), (self.nodes - self.tests.first_child[tests]).tolist()

    @cached_property
    def decided_totals(self) -> list[float]:
        """The training weight that each rule decides, and then the default."""
        return list(self.decided.sum(axis=1).tolist())

    @cached_property
    def prior(self) -> NDArray[np.float64]:
        """Each class's share of the training weight."""
        totals: NDArray[np.float64] = self.decided.sum(axis=0)
        return totals / float(totals.sum())

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        """The probability of each class, for each rule and for the default."""
        table = self._estimate(np.arange(len(self.predicted_class)))
        table.flags.writeable = False
        return table

    def probabilities_of(self, indices: Any) -> NDArray[np.float64]:
        """Return some rows of ``probabilities``, without making it if it is large."""
        if math.prod(self.decided.shape) <= _MAX_PROBABILITIES_KEPT:
            table, positions = self.probabilities, np.asarray(indices)
        else:
            distinct, positions = np.unique(indices, return_inverse=True)
            table = self._estimate(distinct)
        rows: NDArray[np.float64] = table.take(positions, axis=0)
        return rows

    def _estimate(self, indices: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the class shares of the cases that each rule decides.

        One case more, shared as the training set is, keeps every class possible. A
        rule's own class, if it does not then lead, is put one case ahead.
        """
        weights: NDArray[np.float64] = self.decided[indices].toarray() + self.prior
        own = np.arange(len(weights)), self.predicted_class[indices]
        own_weights = weights[own]
        weights[own] = 0
        rival = weights.max(axis=1)
        least = rival * _LEAD
        weights[own] = np.where(
            own_weights > least, own_weights, np.maximum(least, rival + 1)
        )
        weights /= weights.max(axis=1, keepdims=True)
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def information_gained(self) -> float:
        """Return the bits that the rules tell of the training cases' classes."""
        cells = self.decided.tocoo()
        by_rule = np.bincount(cells.row, cells.data).take(cells.row)
        expected = by_rule * self.prior.take(cells.col)
        return float(cells.data @ np.log2(cells.data / expected))

    def state(self) -> dict[str, Any]:
        """Return what a model file holds."""
        decided = self.decided.tocoo()
        return {
            "tests": self.tests,
            "conditions": self.nodes,
            "rules": {name: getattr(self, name) for name in _BY_RULE},
            "default": self.default,
            "decided": {
                "rule": decided.row.astype(np.int32),
                "label": decided.col.astype(np.int32),
                "weight": decided.data,
            },
        }

    @classmethod
    def from_state(
        cls, state: dict[str, Any], schema: Schema, classes: NDArray[Any]
    ) -> "RuleSet":
        """Return the rules of an untrusted state, after checking all of it."""
        [tests] = checked_trees([state["tests"]], schema, classes, of_rules=True)
        require(not len(tests.state()["absent"]["feature"]), "tests")
        nodes = checked_array(state["conditions"], np.int32, (None,), "conditions")
        require(np.all((nodes > 0) & (nodes < tests.node_count)), "conditions")
        for feature, codes in named_by_rules(tests, nodes).items():
            column = schema.columns[feature]
            is_saved = (
                max(codes) < len(column.categories) if codes else not column.trimmed
            )
            require(is_saved, "category in a condition")

        n_rules = len(state["rules"]["label"])
        rules = {
            name: checked_array(state["rules"][name], dtype, (n_rules,), name)
            for name, dtype in _BY_RULE.items()
        }
        counts, default = rules["n_conditions"], state["default"]
        require(
            np.all(counts > 0) and counts.sum(dtype=np.int64) == len(nodes),
            "numbers of conditions",
        )
        require(type(default) is int and 0 <= default < len(classes), "default class")
        require(np.all(np.isfinite(rules["cover"])), "cover")
        require(_within(rules["errors"], rules["cover"]), "errors")
        require(_within(rules["confidence"], 1), "confidence")

        decided = _checked_decided(state["decided"], n_rules + 1, len(classes))
        require(_within(rules["label"], len(classes) - 1), "classes of the rules")
        rule_set = cls(tests, nodes, **rules, default=default, decided=decided)
        require(np.all(rule_set.prior[rule_set.predicted_class] > 0), "decided cases")
        return rule_set


def _checked_decided(state: dict[str, Any], n_rows: int, n_classes: int) -> Any:
    weights = checked_array(state["weight"], np.float64, (None,), "decided cases")
    indices, labels = (
        checked_array(state[name], np.int32, weights.shape, "decided cases")
        for name in ("rule", "label")
    )
    with np.errstate(over="ignore"):
        require(
            _within(indices, n_rows - 1)
            and _within(labels, n_classes - 1)
            and np.all(weights > 0)
            and 0 < weights.sum() < np.inf,
            "decided cases",
        )
    return csr_array((weights, (indices, labels)), (n_rows, n_classes))


def _within(values: NDArray[Any], highest: Any) -> bool:
    return bool(np.all((values >= 0) & (values <= highest)))
