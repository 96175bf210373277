"""The rows that pruning may consult: those grown on, and those held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._data import encode_labels, read_rows, read_weights
from .._data.training import Training, check_lengths
from .._kernels.data.table import Table
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import Tree
from .._kernels.pruning.validation import count_errors, labels_of
from .growing import RowOrder


@dataclass(frozen=True)
class Validation:
    """Rows that a tree was not grown on. Those of weight 0 take no part."""

    table: Table
    labels: NDArray[np.int32]
    weights: NDArray[np.float64]

    def errors(self, tree: Tree) -> NDArray[np.float64]:
        """Return the weight that each node would misclassify as a leaf."""
        return count_errors(tree, tree.label, self.table, self.labels, self.weights)[0]


class PruningData(NamedTuple):
    """What a strategy is given besides the tree and the parameters."""

    data: WeightedDataset  # that the tree was grown on
    order: RowOrder
    validation: Validation | None
    n_threads: int

    def validation_errors(self, tree: Tree) -> NDArray[np.float64]:
        """Return the validation weight that each node would misclassify as a leaf."""
        if self.validation is None:
            raise ValueError("This pruning needs validation rows, but there are none.")
        return self.validation.errors(tree)


def read_validation(
    training: Training,
    owner: str,
    X_val: Any = None,
    y_val: Any = None,
    sample_weight_val: Any = None,
) -> Validation | None:
    """Return the validation rows given to ``fit``, with class weights applied."""
    if X_val is None and y_val is None and sample_weight_val is None:
        return None
    if X_val is None or y_val is None:
        lacking = "X_val" if X_val is None else "y_val"
        raise ValueError(f"Validation needs both X_val and y_val; {lacking} is None.")
    try:
        table = Table(*read_rows(X_val, training.schema, owner=owner))
        labels = encode_labels(y_val, training.classes)
        check_lengths(table.n_rows, len(labels))
        weights = read_weights(sample_weight_val, len(labels))
    except ValueError as error:
        raise ValueError(f"In X_val, y_val or sample_weight_val: {error}") from error
    # A class that training lacks is an error of every tree alike, so it can weigh 0.
    factors = np.append(_class_factors(training), 0.0)[labels]
    weights = factors if weights is None else factors * (weights / weights.max())
    if not weights.any():
        raise ValueError(
            "No row of y_val with a positive weight has a class that has weight in y."
        )
    # Tolerances are meant for weights of about a case.
    return Validation(table, labels, weights / weights[weights > 0].mean())


def _class_factors(training: Training) -> NDArray[np.float64]:
    """Return what each class's sample weights were multiplied by."""
    before = np.bincount(training.labels, training.sample_weight)
    after = np.bincount(training.labels, training.weights)
    factors = np.zeros(len(before))
    np.divide(after, before, out=factors, where=before > 0)
    return factors


def hold_out(
    data: WeightedDataset, fraction: float, seed: int
) -> tuple[WeightedDataset, Validation]:
    """Set aside a share of each class's rows, but never its last."""
    rows, sizes = _shuffled_by_class(data, seed)
    stops = sizes.cumsum()
    # Rounding the running total keeps the share right when classes are many and small.
    n_held = np.diff(np.ceil(stops * fraction - 1e-9), prepend=0)
    first_held = stops - np.minimum(n_held, sizes - 1)
    return _divide(data, rows[np.arange(len(rows)) >= first_held.repeat(sizes)])


def folds(
    data: WeightedDataset, n_folds: int
) -> Iterator[tuple[WeightedDataset, Validation]]:
    """Yield stratified folds, the same ones at every call."""
    rows, _ = _shuffled_by_class(data, seed=0)
    n_folds = min(n_folds, len(rows))
    for fold in range(n_folds if n_folds > 1 else 0):
        yield _divide(data, rows[fold::n_folds])


def _shuffled_by_class(
    data: WeightedDataset, seed: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the rows that have weight, a class after another, and each class's count.

    Rows of weight 0 do not change the draw.
    """
    labels = labels_of(data.dataset)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(_weights(data)))
    labels = labels[rows]
    sizes = np.bincount(labels)
    # NumPy sorts integers of up to 16 bits by radix, several times faster.
    order = labels.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
    return rows[order], sizes[sizes > 0]


def _divide(
    data: WeightedDataset, held: NDArray[np.intp]
) -> tuple[WeightedDataset, Validation]:
    dataset, weights = data.dataset, _weights(data)
    held_weights = np.zeros(len(weights))
    held_weights[held] = weights[held]
    validation = Validation(dataset.table, labels_of(dataset), held_weights)
    return WeightedDataset(dataset, weights - held_weights, data.units), validation


def _weights(data: WeightedDataset) -> NDArray[np.float64]:
    return np.ones(data.dataset.n_rows) if data.weights is None else data.weights
