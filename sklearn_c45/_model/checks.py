"""Checks of a loaded state, for the estimators' ``_restore``.

Each raises ValueError with the name of what is wrong.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._data.schema import Kind, Schema
from .._kernels.model.tree import TestKind, Tree


def require(condition: Any, what: str) -> None:
    """Raise unless the condition, or every entry of it, holds."""
    if not (condition is True or np.all(condition)):
        raise ValueError(f"Invalid {what}.")


def checked_array(
    array: Any, dtype: DTypeLike, shape: tuple[int | None, ...], what: str
) -> NDArray[Any]:
    """Return an array that has this dtype and shape, where None is any length."""
    require(isinstance(array, np.ndarray) and not np.ma.isMaskedArray(array), what)
    require(array.dtype == dtype and array.ndim == len(shape), what)
    require([n in (None, m) for n, m in zip(shape, array.shape, strict=True)], what)
    return np.asarray(array)


def checked_classes(classes: Any) -> NDArray[Any]:
    """Return an array of distinct labels."""
    labels = checked_array(classes, classes.dtype, (None,), "classes")
    require(0 < len(labels) == len(set(labels)), "classes")
    return labels


def checked_trees(
    trees: Any, schema: Schema, classes: NDArray[Any], *, of_rules: bool = False
) -> list[Tree]:
    """Return a list of one or more trees, all for these columns and classes.

    The branches that no rule takes may name categories that were not saved.
    """
    require(isinstance(trees, list) and len(trees) > 0, "list of trees")
    n_levels = np.array(
        [len(c.categories) if c.kind is Kind.LEVEL else -1 for c in schema.columns]
    )
    n_categories = schema.n_categories
    if of_rules:
        trimmed = np.array([column.trimmed for column in schema.columns])
        n_levels = np.where(trimmed, -1, n_levels)
        n_categories = np.where(trimmed & (n_categories >= 0), 2**31 - 1, n_categories)
    for tree in trees:
        require(isinstance(tree, Tree), "tree")
        require(tree.n_features == len(schema.columns), "number of columns in a tree")
        require(tree.n_values == len(classes), "number of classes in a tree")
        _check_tests(tree.state(), n_categories, n_levels)
    return list(trees)


def _check_tests(
    state: dict[str, Any], n_categories: NDArray[Any], n_levels: NDArray[Any]
) -> None:
    nodes, absent = state["nodes"], state["absent"]
    is_threshold = nodes["kind"] == TestKind.THRESHOLD
    features, cuts = nodes["feature"][is_threshold], nodes["threshold"][is_threshold]
    require(n_categories[features] < 0, "threshold on a column of categories")
    levels = n_levels[features]
    require((levels < 0) | ((cuts >= 0) & (cuts < levels)), "level in a test")
    listed = n_categories[np.repeat(nodes["feature"], nodes["n_categories"])]
    require(state["categories"]["category"] < listed, "category in a test")
    require(absent["category"] < n_categories[absent["feature"]], "absent category")
