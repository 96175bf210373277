"""The grid that is searched when none is given."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data import Values
from .._data.training import Training
from .._kernels.data.weighted_dataset import WeightedDataset

# Grouping is cubic in a column's categories, and binary tests peel them off one by one.
# At 500, either took over 30 times as long as multiway tests.
MAX_CATEGORIES_TO_DIVIDE = 200
# With more cases, leaves of one case make a tree half as large again, for little gain.
MAX_CASES_FOR_LONE_LEAVES = 2000


def default_grid(training: Training, sample: WeightedDataset) -> dict[str, list[Any]]:
    """Return the choices that can matter for these data.

    The first of equal scores wins, so the values that give simpler trees come first.
    """
    weights, n_categories = training.weights, training.schema.n_categories
    if weights is None:
        weights = np.ones(len(training.labels))
    grid: dict[str, list[Any]] = {
        "confidence_factor": [0.01, 0.1, 0.25, 0.5],
        "min_cases": [15, 5, 2],
    }
    if weights.sum() <= MAX_CASES_FOR_LONE_LEAVES:
        grid["min_cases"].append(1)
    if n_categories.min() < 0:
        grid["mdl_correction"] = [True, False]
    if 2 < sample.most_categories <= MAX_CATEGORIES_TO_DIVIDE:
        grid["categorical_split"] = ["binary", "grouped", "multiway"]
    if _has_unknown(training.values, weights):
        grid["missing_strategy"] = ["fractional", "branch"]
    return grid


def _has_unknown(values: Values, weights: NDArray[np.float64]) -> bool:
    """Tell whether any row of positive weight has an unknown value."""
    if isinstance(values, list):
        return any(_has_unknown(column, weights) for column in values)
    if isinstance(values, np.ndarray):
        rows = np.isnan(values).nonzero()[0]
    else:
        rows = values.indices[np.isnan(values.data)]
    return bool(weights[rows].any())
