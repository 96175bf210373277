"""A slow, obvious C4.5 in NumPy, against which the kernels are tested.

It shares no code with the package. It takes the parameters of ``C45Classifier``,
except those that draw at random, so validation rows must be given to `fit`.
"""

import numpy as np

from . import pruning, weakest_links
from .error_based import prune_by_estimates
from .growing import grow
from .prediction import probabilities
from .settings import Settings
from .table import Cases, Schema, negligible_rows, training_weights, weights_of_classes


class Oracle:
    def __init__(self, **parameters):
        self.settings = Settings(**parameters)

    def fit(
        self,
        X,
        y,
        sample_weight=None,
        *,
        X_val=None,
        y_val=None,
        sample_weight_val=None,
    ):
        settings = self.settings
        self.classes = np.unique(y)
        labels = np.searchsorted(self.classes, y)
        given = np.ones(len(y)) if sample_weight is None else sample_weight
        while True:
            class_weights = weights_of_classes(
                settings.class_weight, self.classes, labels, given
            )
            weights, units = training_weights(
                given, class_weights[labels], settings.sample_weight_type
            )
            if units is not weights or not negligible_rows(weights).any():
                break
            given = given * ~negligible_rows(weights)
        self.schema = Schema(X, weights > 0, settings.categorical_features)
        self.training = self._cases(X, labels, weights)
        self.training.table.units = units

        self.validation = None
        if X_val is not None:
            assert np.isin(y_val, self.classes).all()
            labels = np.searchsorted(self.classes, y_val)
            given = 1.0 if sample_weight_val is None else sample_weight_val
            self.validation = self._cases(X_val, labels, given * class_weights[labels])

        self.root = self._prune(grow(self.training, settings))
        return self

    def predict_proba(self, X):
        cases = self._cases(X, np.zeros(X.shape[0], int), np.ones(X.shape[0]))
        smoothing = self.settings.smoothing * (self.training.counts > 0)
        return probabilities(self.root, cases, smoothing)

    def predict(self, X):
        best = [self.settings.first_best(row) for row in self.predict_proba(X)]
        return self.classes[best]

    def _cases(self, X, labels, weights):
        rows = np.flatnonzero(weights > 0)
        table = self.schema.encode(X, labels, len(self.classes))
        return Cases(table, rows, weights[rows])

    def _prune(self, root):
        settings = self.settings
        if settings.early_stopping:
            pruning.stop_early(root, self.validation, settings)
        if settings.collapse:
            pruning.collapse(root, settings)

        alpha = settings.ccp_alpha
        if settings.pruning == "error_based":
            prune_by_estimates(root, self.training, settings)
        elif settings.pruning == "pessimistic":
            pruning.prune_pessimistically(root, settings)
        elif settings.pruning == "reduced_error":
            pruning.reduce_errors(root, self.validation, settings)
        elif settings.pruning == "cost_complexity" and alpha is None:
            alpha = weakest_links.best_alpha(root, self.validation, settings)

        if alpha is not None:
            weakest_links.cut_to_alpha(root, alpha, settings)
        if settings.max_leaf_nodes is not None:
            weakest_links.cut_to_budget(root, settings)
        return root
