"""What a learner hands to prediction, explanations, views and exports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from .._data import Values, read_rows
from .._data.schema import Schema
from .._kernels.data.table import Table
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import Predictor, choose_classes
from .rule_set import RuleSet


class Link(StrEnum):
    """What turns the weighted sum of the trees' values into a model's output."""

    MEAN = "mean"  # The sum is the output: probabilities, or a number.
    LOGISTIC = "logistic"  # It is the log-odds of the second of two classes.
    SOFTMAX = "softmax"  # It has a score for each class.


@dataclass(eq=False, slots=True)
class Model:
    """The columns and classes of a fitted model."""

    name: str  # Of the estimator's class, for messages
    schema: Schema
    classes: NDArray[Any] | None  # None if the output is a number
    n_threads: int

    def read(self, X: Any, used: NDArray[np.bool_] | None = None) -> tuple[Values, int]:
        """Check X against the training columns, and convert those that are used."""
        return read_rows(X, self.schema, owner=self.name, used=used)


@dataclass(eq=False, slots=True)
class TreeModel(Model):
    """Weighted trees and a link."""

    predictor: Predictor
    link: Link = Link.MEAN
    is_ensemble: bool = False
    # The learner's, as they were in fit. Views word a tree by them; any may be absent.
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def tree(self) -> Tree:
        """The first tree, which is the only one unless this is an ensemble."""
        return self.predictor.trees[0]

    @property
    def has_probabilities(self) -> bool:
        """Whether the nodes' values are class probabilities."""
        return self.classes is not None and self.link is Link.MEAN

    def table(self, X: Any) -> Table:
        """Return the columns of X that some tree tests."""
        used = self.predictor.used
        return Table(*read_rows(X, self.schema, owner=self.name, used=used))

    def outputs(self, table: Table) -> NDArray[np.float64]:
        """Return each row's class probabilities, or its number in one column."""
        if self.has_probabilities:
            return self.predictor.predict_proba(table, self.n_threads)
        sums = self.predictor.predict_values(table, self.n_threads)
        if self.link is Link.LOGISTIC:
            sums = expit(sums * [-1, 1])
        elif self.link is Link.SOFTMAX:
            sums = softmax(sums, axis=1)
        return sums

    def predicted_class(self, table: Table) -> NDArray[np.intp]:
        """Return the position of each row's class."""
        if self.has_probabilities:  # This skips the matrix of probabilities.
            return self.predictor.predict(table, self.n_threads)
        return choose_classes(self.outputs(table), self.tree.tolerance)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class label, or its number."""
        table = self.table(X)
        if self.classes is None:
            return self.outputs(table)[:, 0]
        return self.classes.take(self.predicted_class(table))

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Return the leaf of each tree that a row reaches, or that gets most of it."""
        return self.predictor.apply(self.table(X), self.n_threads)


@dataclass(eq=False, slots=True)
class RuleModel(Model):
    """An ordered list of rules."""

    classes: NDArray[Any]
    rule_set: RuleSet
    listed: list[Any]  # Holds the rules as the user reads them, once they are made

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Return the index of the rule that decides each row."""
        matcher = self.rule_set.matcher
        return matcher.match(Table(*self.read(X, matcher.used)), self.n_threads)


class Learner:
    """An estimator that the views and exports take."""

    def _fitted_model(self) -> Model:
        """Return what was learned, or raise NotFittedError."""
        raise NotImplementedError
