"""The arguments of ``fit``, checked and encoded once for any number of trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import (
    Values,
    case_weights,
    count_rows,
    read_labels,
    read_training,
    read_weights,
)
from ._kernels.dataset import Dataset
from ._kernels.table import Table
from ._schema import Schema


@dataclass(frozen=True)
class Training:
    """Training data as the kernels take them.

    ``weights`` are the case weights, after class weights and scaling, or None if all
    are 1. ``dataset`` cannot be pickled; ``encode`` makes it again from ``values``.
    """

    schema: Schema
    values: Values
    classes: NDArray[Any]
    labels: NDArray[np.int32]
    sample_weight: NDArray[np.float64] | None
    weights: NDArray[np.float64] | None

    @classmethod
    def read(cls, estimator: Any, X: Any, y: Any, sample_weight: Any) -> "Training":
        """Read the data by an estimator's categorical_features and class_weight."""
        n_rows = count_rows(X)
        classes, labels = read_labels(y, owner=type(estimator).__name__)
        check_lengths(n_rows, len(labels))
        sample_weight = read_weights(sample_weight, len(labels))
        weights = case_weights(sample_weight, labels, classes, estimator.class_weight)
        schema, values, _ = read_training(X, estimator.categorical_features, weights)
        return cls(schema, values, classes, labels, sample_weight, weights)

    def encode(self, n_threads: int = 1) -> Dataset:
        """Bin or sort each column. This is the costly step: keep its result."""
        return Dataset(
            Table(self.values, len(self.labels)),
            self.labels,
            len(self.classes),
            self.schema.n_categories,
            self.schema.declared,
            self.schema.float32,
            n_threads,
        )


def check_lengths(n_rows: int, n_labels: int) -> None:
    """Refuse rows and labels that do not pair up."""
    if n_rows != n_labels:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"{[n_rows, n_labels]}"
        )
