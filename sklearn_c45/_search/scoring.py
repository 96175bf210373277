"""Scores a candidate's tree: accuracy on class codes, and all else by its scorer."""

import warnings
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from numbers import Number
from traceback import format_exc
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import check_scoring

from .._classifier import C45Classifier
from .._data.training import Training
from .._fitting.pruning.cost_complexity import WeakestLinks
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import Predictor
from .._kernels.pruning.validation import count_errors
from .data import Rows

SINGLE = "score"  # The name of the metric when there is one


class Subtrees:
    """A simplified tree and, if any candidate cuts them, its weakest links."""

    def __init__(self, tree: Tree, links: WeakestLinks | None) -> None:
        self.tree, self.links = tree, links
        self._errors: dict[int, NDArray[np.float64] | None] = {}

    def errors(self, rows: Rows) -> NDArray[np.float64] | None:
        """Return the number of rows that each subtree gets wrong, from one pass.

        Return None if there is only one subtree, or if a row is shared among leaves,
        since its class is then no single node's.
        """
        if self.links is None:
            return None
        if id(rows) not in self._errors:
            tree, weights = self.tree, np.ones(len(rows.labels))
            errors, shared = count_errors(
                tree, tree.predicted_class, rows.table, rows.labels, weights
            )
            self._errors[id(rows)] = None if shared else self.links.totals(errors)
        return self._errors[id(rows)]


@dataclass
class Fitted:
    """A candidate's model for one fold, built only as far as its scorers need."""

    estimator: C45Classifier
    training: Training
    subtrees: Subtrees
    n_cuts: int = 0
    alpha: float = 0.0

    @cached_property
    def tree(self) -> Tree:
        links = self.subtrees.links
        return self.subtrees.tree if links is None else links.subtree(self.n_cuts)

    @cached_property
    def model(self) -> C45Classifier:
        schema, classes = self.training.schema, self.training.classes
        return copy(self.estimator)._set_tree(schema, classes, self.tree, self.alpha)

    @property
    def n_leaves(self) -> int:
        links = self.subtrees.links
        return self.tree.n_leaves if links is None else links.n_leaves[self.n_cuts]

    def accuracy(self, rows: Rows, sample_weight: Any = None) -> float:
        """Return exactly what ``accuracy_score`` would, so that the same scores tie."""
        n_rows = len(rows.labels)
        if sample_weight is None and (errors := self.subtrees.errors(rows)) is not None:
            return float(n_rows - errors[self.n_cuts]) / n_rows
        is_right = Predictor([self.tree]).predict(rows.table) == rows.labels
        if sample_weight is None:
            return int(np.count_nonzero(is_right)) / n_rows
        return float(np.average(is_right, weights=sample_weight))


@dataclass
class Metric:
    """A scorer, and the metadata for all rows that it is to be given."""

    scorer: Callable[..., Any]
    is_accuracy: bool
    metadata: dict[str, Any]

    def pass_weights(self, sample_weight: Any) -> None:
        """Pass on the weights if the scorer takes them, as happens without routing."""
        if self.is_accuracy or _takes_weights(self.scorer):
            self.metadata = {"sample_weight": sample_weight}
        else:
            warnings.warn(
                f"The scoring {self.scorer} does not support sample_weight, so the "
                "folds are fitted with weights but scored without.",
                stacklevel=2,
            )

    def __call__(self, fitted: Fitted, rows: Rows) -> Any:
        metadata = rows.select(self.metadata)
        if self.is_accuracy:
            return fitted.accuracy(rows, **metadata)
        return self.scorer(fitted.model, rows.X, rows.y, **metadata)


def _takes_weights(scorer: Callable[..., Any]) -> bool:
    # make_scorer's scorers all take weights, so GridSearchCV too asks their metric.
    function = getattr(scorer, "_score_func", scorer)
    return "sample_weight" in signature(function).parameters


def names_several(scoring: Any) -> bool:
    """Tell whether a value of ``scoring`` is a collection of metrics."""
    return isinstance(scoring, (list, tuple, set, dict))


def read_metrics(estimator: C45Classifier, scoring: Any) -> dict[str, Metric]:
    """Return each metric that ``scoring`` names."""
    named = {SINGLE: scoring}
    if names_several(scoring):
        check_scoring(estimator, scoring)
        named = scoring if isinstance(scoring, dict) else {key: key for key in scoring}
    # The kernels stand in for predict and score only if no subclass has changed them.
    plain_predict = type(estimator).predict is C45Classifier.predict
    plain_score = type(estimator).score is C45Classifier.score
    return {
        name: Metric(
            check_scoring(estimator, given),
            is_accuracy=plain_predict
            and (plain_score if given is None else given == "accuracy"),
            metadata={},
        )
        for name, given in named.items()
    }


def score_all(
    metrics: dict[str, Metric], fitted: Fitted, rows: Rows, error_score: Any
) -> dict[str, Any]:
    """Return the scores by name. A metric that fails is left out, with a warning."""
    scores: dict[str, Any] = {}
    for name, metric in metrics.items():
        try:
            score = metric(fitted, rows)
        except Exception as error:
            if error_score == "raise" or isinstance(error, MemoryError):
                raise
            warnings.warn(
                "Scoring failed. The score on this train-test partition for these "
                f"parameters will be set to {error_score}. Details: \n{format_exc()}",
                stacklevel=2,
            )
            continue
        is_several = name == SINGLE and isinstance(score, Mapping)
        scores |= score if is_several else {name: score}
    return {name: _as_number(score, name) for name, score in scores.items()}


def _as_number(score: Any, name: str) -> Any:
    number = (
        score.item() if isinstance(score, np.ndarray) and score.size == 1 else score
    )
    if not isinstance(number, (float, Number, np.bool_)):
        raise ValueError(f"scoring must return a number, but {name} is {score!r}.")
    return number
