"""From the caller's data to weighted cases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass
class Column:
    values: np.ndarray  # numbers or positions of categories; NaN is unknown
    n_categories: int | None  # None if the column is tested by thresholds
    is_float32: bool


@dataclass
class Table:
    columns: list[Column]
    labels: np.ndarray
    n_classes: int
    units: np.ndarray | None = None  # by row, of the training rows


@dataclass
class Cases:
    """Rows of a table, each with a positive weight."""

    table: Table
    rows: np.ndarray
    weights: np.ndarray

    @cached_property
    def labels(self):
        return self.table.labels[self.rows]

    @cached_property
    def counts(self):
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.table.n_classes)

    @cached_property
    def weight(self):
        return self.weights.sum()

    def values(self, feature):
        return self.table.columns[feature].values[self.rows]

    def counts_by_value(self, feature):
        """Return the known values, the class weights of each, and those of the rest."""
        values = self.values(feature)
        known = ~np.isnan(values)
        distinct, positions = np.unique(values[known], return_inverse=True)
        counts = np.zeros((len(distinct), self.table.n_classes))
        np.add.at(counts, (positions, self.labels[known]), self.weights[known])
        unknown = np.zeros(self.table.n_classes)
        np.add.at(unknown, self.labels[~known], self.weights[~known])
        return distinct, counts, unknown


def as_frame(X):
    return pd.DataFrame(X.toarray() if sparse.issparse(X) else X)


class Schema:
    """What each column means, as learned from the rows that have weight."""

    def __init__(self, X, has_weight, categorical_features):
        frame = as_frame(X)[has_weight]
        declared = declared_categorical(frame.columns, categorical_features)
        self.levels, self.is_categorical = [], []
        self.is_float32 = (frame.dtypes == np.float32).tolist()
        for name, column in frame.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                levels = list(column.cat.categories)
                is_categorical = name in declared or not column.cat.ordered
            else:
                is_categorical = name in declared or column.dtype.kind in "Ob"
                levels = sorted(set(column.dropna())) if is_categorical else None
            self.levels.append(levels)
            self.is_categorical.append(is_categorical)

    def encode(self, X, labels, n_classes):
        columns = [
            self._encode_column(feature, column)
            for feature, (_, column) in enumerate(as_frame(X).items())
        ]
        return Table(columns, labels, n_classes)

    def _encode_column(self, feature, column):
        levels = self.levels[feature]
        if levels is None:
            is_float32 = self.is_float32[feature] or column.dtype == np.float32
            values = column.to_numpy(np.float32 if is_float32 else np.float64)
            return Column(values.astype(np.float64), None, is_float32)
        positions = {level: position for position, level in enumerate(levels)}
        values = np.array([positions.get(value, np.nan) for value in column], float)
        n_categories = len(levels) if self.is_categorical[feature] else None
        return Column(values, n_categories, is_float32=False)


def declared_categorical(names, categorical_features):
    if isinstance(categorical_features, str):
        return set()
    chosen = np.asarray(categorical_features)
    return set(names[chosen] if chosen.dtype.kind in "bi" else chosen)


def weights_of_classes(class_weight, classes, labels, sample_weight):
    if class_weight == "balanced":
        totals = np.bincount(labels, sample_weight, len(classes))
        even_share = totals.sum() / np.count_nonzero(totals)
        return np.array([even_share / total if total else 1.0 for total in totals])
    return np.array([(class_weight or {}).get(label, 1.0) for label in classes])


def training_weights(sample_weight, class_weight_of_rows, sample_weight_type):
    """Return each row's weight, and the weight of one independent case of it."""
    are_counts = sample_weight_type == "frequency" or (
        sample_weight_type == "auto" and not (sample_weight % 1).any()
    )
    total = sample_weight.sum()
    if not are_counts:
        total = total**2 / (sample_weight**2).sum()
    weights = sample_weight * class_weight_of_rows
    scale = total / weights.sum()
    weights = weights * scale
    return weights, class_weight_of_rows * scale if are_counts else weights


def negligible_rows(weights):
    """Mark the lightest rows, as many as together weigh at most 0.001."""
    return np.array([w > 0 and weights[weights <= w].sum() <= 0.001 for w in weights])
