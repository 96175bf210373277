"""Translates the parameters of growth for the kernels."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._data.schema import Schema
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.growing.grouping import MAX_GROUPS, TooManyCategoriesError
from .._kernels.growing.grow import grow
from .._kernels.model.tree import Tree
from .._utils.parameters import BOOLEAN, MAX_FEATURES, NONE, integer, number, one_of
from .settings import TreeSettings

# All that decides the tree as first grown, besides the data and the seed.
GROWTH_PARAMETERS = {
    "criterion": one_of("gain_ratio", "entropy", "gini"),
    "variant": one_of("r8", "j48"),
    "categorical_split": one_of("multiway", "grouped", "binary", "auto"),
    "missing_strategy": one_of("fractional", "branch"),
    "split_point": one_of("observed", "midpoint"),
    "mdl_correction": BOOLEAN,
    "cardinality_correction": BOOLEAN,
    "min_cases": number(0, ends="()"),
    "min_samples_split": number(2),
    "max_depth": NONE | integer(1),
    "min_gain": number(0),
    "max_features": MAX_FEATURES,
}

_UNLIMITED = 2**31 - 1


def growth_settings(
    settings: TreeSettings, data: WeightedDataset, seed: int = 0
) -> dict[str, Any]:
    """Return the settings of growth in the form that the kernels take."""
    tolerance = 1e-6 if settings.variant == "j48" else 1e-9
    min_cases, min_samples_split = settings.min_cases, settings.min_samples_split
    if min_cases <= 1:  # One case is then enough, however light.
        min_cases = max(min(min_cases, data.least_unit), 10 * tolerance)
    if min_samples_split == 2:
        min_samples_split = 0
    return {
        "gain_ratio": settings.criterion == "gain_ratio",
        "gini": settings.criterion == "gini",
        "j48": settings.variant == "j48",
        "grouped": settings.categorical_split == "grouped",
        "binary": settings.categorical_split == "binary",
        "auto_split": settings.categorical_split == "auto",
        "missing_branch": settings.missing_strategy == "branch",
        "midpoint": settings.split_point == "midpoint",
        "threshold_cost": settings.mdl_correction and settings.criterion != "gini",
        "cardinality_correction": settings.cardinality_correction,
        "min_cases": min_cases,
        "min_samples_split": min_samples_split,
        "min_gain": settings.min_gain,
        "tolerance": tolerance,
        "max_depth": min(settings.max_depth or _UNLIMITED, _UNLIMITED),
        "max_features": count_features(settings.max_features, data.dataset.n_features),
        "seed": seed,
    }


def count_features(max_features: Any, n_features: int) -> int:
    """Return the number of columns that each node draws, as scikit-learn does."""
    if max_features is None:
        return n_features
    if isinstance(max_features, Integral):
        return min(int(max_features), n_features)
    if max_features == "sqrt":
        return math.isqrt(n_features)
    if max_features == "log2":
        return max(1, int(math.log2(n_features)))
    return max(1, int(max_features * n_features))


class RowOrder(NamedTuple):
    """A tree as first grown, and its rows in order of leaf, for subtree raising."""

    tree: Tree
    rows: NDArray[np.int32]
    n_rows: NDArray[np.int32]  # Of each node; 0 below a test that shares out cases


def grow_tree(
    data: WeightedDataset,
    schema: Schema,
    settings: TreeSettings,
    seed: int = 0,
    n_threads: int = 1,
) -> RowOrder:
    """Return the tree as first grown, and its rows in order of leaf.

    Only ``max_features`` uses the seed.
    """
    try:
        return RowOrder(*grow(data, growth_settings(settings, data, seed), n_threads))
    except TooManyCategoriesError as error:
        feature, count = error.args
        name = repr(schema.names[feature]) if schema.names else feature
        raise ValueError(
            f"Column {name} has {count:,} categories at one node, too many to group: "
            f"the limit is {MAX_GROUPS:,}, and less with thousands of classes. Use "
            "categorical_split='multiway' or 'binary', or merge its rare categories."
        ) from None
