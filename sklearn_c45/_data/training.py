"""The arguments of ``fit``, checked and encoded once for any number of trees."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.data.dataset import Dataset
from .._kernels.data.table import Table
from .._kernels.data.weighted_dataset import WeightedDataset
from . import (
    Values,
    count_rows,
    read_labels,
    read_training,
    read_weights,
    weigh_rows,
)
from .schema import Schema


class DataSettings(NamedTuple):
    """The checked parameters that say how to read the columns and the weights."""

    owner: str  # The estimator's name, for messages
    categorical_features: Any
    sample_weight_type: str
    class_weight: Any

    @classmethod
    def of(cls, estimator: object) -> "DataSettings":
        """Return the settings of an estimator that has these parameters."""
        values = (getattr(estimator, name) for name in cls._fields[1:])
        return cls(type(estimator).__name__, *values)


@dataclass(frozen=True)
class Training:
    """Training data as the kernels take them.

    ``weights`` and ``units`` are those of ``Weighting``. A ``Dataset`` cannot be
    pickled; ``encode`` makes it again from ``values``.
    """

    schema: Schema
    values: Values
    classes: NDArray[Any]
    labels: NDArray[np.int32]
    sample_weight: NDArray[np.float64] | None
    weights: NDArray[np.float64] | None
    units: NDArray[np.float64] | None

    @classmethod
    def read(
        cls, settings: DataSettings, X: Any, y: Any, sample_weight: Any
    ) -> "Training":
        """Check and convert the arguments of ``fit``."""
        n_rows = count_rows(X)
        classes, labels = read_labels(y, owner=settings.owner)
        check_lengths(n_rows, len(labels))
        sample_weight = read_weights(sample_weight, len(labels))
        weights, units = weigh_rows(
            sample_weight,
            settings.sample_weight_type,
            labels,
            classes,
            settings.class_weight,
        )
        schema, values, _ = read_training(X, settings.categorical_features, weights)
        return cls(schema, values, classes, labels, sample_weight, weights, units)

    def weighted(self, dataset: Dataset) -> WeightedDataset:
        """Return the encoded rows with their weights."""
        return WeightedDataset(dataset, self.weights, self.units)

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
