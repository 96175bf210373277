"""The data of a search, encoded once, and its folds as weights on that encoding."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing, indexable

from .._data import (
    are_counts,
    count_rows,
    encode_labels,
    for_metrics,
    read_labels,
    read_rows,
    read_weights,
    take_rows,
    weigh_rows,
)
from .._data.training import DataSettings, Training, check_lengths
from .._fitting.validation import Validation, read_validation
from .._kernels.data.table import Table
from .._kernels.data.weighted_dataset import WeightedDataset
from .candidates import key_of

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


class Encoding:
    """Training data with their encoding, which another process makes afresh."""

    def __init__(self, training: Training) -> None:
        self.training, self.dataset = training, training.encode()

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.training,)


@dataclass
class Data:
    """The arguments of the search's ``fit``."""

    X: Any
    y: Any
    classes: NDArray[Any]
    labels: NDArray[np.int32]
    sample_weight: NDArray[np.float64] | None
    validation_data: dict[str, Any]
    encodings: dict[Hashable, Encoding] = field(default_factory=dict)

    @classmethod
    def of(
        cls, X: Any, y: Any, owner: str, sample_weight: Any = None, **validation: Any
    ) -> "Data":
        """Check the labels and weights, and put X in a form whose rows can be taken."""
        n_rows = count_rows(X)
        classes, labels = read_labels(y, owner=owner)
        check_lengths(n_rows, len(labels))
        weights = read_weights(sample_weight, len(labels))
        X, y = indexable(X, y)
        return cls(X, y, classes, labels, weights, validation)

    def splits(self, cv: Any, metadata: dict[str, Any]) -> list[Split]:
        """Return the positions of the training and test rows of each fold."""
        splitter = check_cv(cv, self.labels, classifier=True)
        # scikit-learn's splitters divide codes as they would labels, and much faster.
        y = self.labels if type(splitter).__module__.startswith("sklearn.") else self.y
        rows = np.arange(len(self.labels))
        return [
            (rows[np.asarray(train)], rows[np.asarray(test)])
            for train, test in splitter.split(self.X, y, **metadata)
        ]

    def check_weights(self, settings: DataSettings) -> None:
        """Ask what the weights mean, if that is unclear, before every fold does."""
        if self.sample_weight is not None:
            are_counts(self.sample_weight, settings.sample_weight_type)

    def weighted(self, settings: DataSettings) -> tuple[Training, WeightedDataset]:
        """Return all the rows, weighted as a candidate would weigh them."""
        encoding = self.read(settings)
        rows = np.arange(len(self.labels))
        training = _reweigh(encoding.training, rows, self.sample_weight, settings)
        return training, training.weighted(encoding.dataset)

    def read(self, settings: DataSettings) -> Encoding:
        """Return all the rows, read once for each choice of categorical columns."""
        key = key_of([settings.categorical_features])
        if key not in self.encodings:
            # A row that is negligible among all may count in a fold.
            unweighted = settings._replace(
                class_weight=None, sample_weight_type="frequency"
            )
            self.encodings[key] = Encoding(
                Training.read(unweighted, self.X, self.y, self.sample_weight)
            )
        return self.encodings[key]


@dataclass
class Rows:
    """Rows to score on, in whichever form a scorer asks for."""

    data: Data
    positions: NDArray[np.intp]
    training: Training

    @cached_property
    def X(self) -> Any:
        return take_rows(self.data.X, self.positions)

    @cached_property
    def y(self) -> Any:
        return for_metrics(_safe_indexing(self.data.y, self.positions))

    @cached_property
    def table(self) -> Table:
        return Table(*read_rows(self.X, self.training.schema, owner="C45Classifier"))

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """Each row's position among the fold's classes, or -1."""
        positions = encode_labels(self.data.classes, self.training.classes)
        return positions[self.data.labels[self.positions]]

    def select(self, metadata: dict[str, Any]) -> dict[str, Any]:
        """Return these rows' part of each value that has an entry for every row."""
        return {
            name: _safe_indexing(value, self.positions)
            if np.shape(value)[:1] == self.data.labels.shape
            else value
            for name, value in metadata.items()
        }


class Fold:
    """One split of the data, read by a candidate's columns and class weights."""

    def __init__(self, data: Data, split: Split, settings: DataSettings) -> None:
        train, test = split
        given = None if data.sample_weight is None else data.sample_weight[train]
        if _can_be_weights(train, data):
            encoding = data.read(settings)
            self.training = _reweigh(encoding.training, train, given, settings)
            dataset = encoding.dataset
        else:
            X, y = take_rows(data.X, train), _safe_indexing(data.y, train)
            self.training = Training.read(settings, X, y, given)
            dataset = self.training.encode()
        self.weighted = self.training.weighted(dataset)
        self.validation: Validation | None = read_validation(
            self.training, "C45Classifier", **data.validation_data
        )
        self.train = Rows(data, train, self.training)
        self.test = Rows(data, test, self.training)


def _can_be_weights(train: NDArray[np.intp], data: Data) -> bool:
    """Tell whether giving the other rows weight 0 is the same as taking these.

    It is not if rows repeat, if their order (which a hold-out depends on) has changed,
    or if a class is lost from ``classes_``.
    """
    counts = np.bincount(data.labels[train], minlength=len(data.classes))
    return bool(counts.all() and (np.diff(train) > 0).all())


def _reweigh(
    training: Training,
    train: NDArray[np.intp],
    given: NDArray[np.float64] | None,
    settings: DataSettings,
) -> Training:
    sample_weight = np.zeros(len(training.labels))
    sample_weight[train] = 1 if given is None else read_weights(given, len(train))
    weights, units = weigh_rows(
        sample_weight,
        settings.sample_weight_type,
        training.labels,
        training.classes,
        settings.class_weight,
    )
    return replace(training, sample_weight=sample_weight, weights=weights, units=units)
