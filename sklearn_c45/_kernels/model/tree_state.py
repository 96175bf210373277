"""A tree as plain numbers and arrays, and the checks that such a state must pass.

Kernels trust a tree's indices, so nothing becomes a tree without passing here.
"""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# The layouts of the kernels' structs.
NODE = np.dtype(
    [
        ("threshold", "f8"),
        ("weight", "f8"),
        ("first_class_weight", "i8"),
        ("first_category", "i8"),
        ("n_class_weights", "i4"),
        ("n_categories", "i4"),
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("feature", "i4"),
        ("label", "i4"),
        ("default_branch", "i4"),
        ("kind", "u1"),
        ("has_other", "?"),
        ("has_missing", "?"),
        ("float32", "?"),
    ],
    align=True,
)
CLASS_WEIGHT = np.dtype([("weight", "f8"), ("label", "i4")], align=True)
CATEGORY_BRANCH = np.dtype([("category", "i4"), ("branch", "i4")])
_ABSENT = np.dtype([("feature", "i4"), ("category", "i4")])
_VALUE = np.dtype([("value", "f8"), ("position", "i4")], align=True)
_VALUE_COUNT = np.dtype([("count", "i4")])

_SCALARS = ("n_features", "n_values", "tolerance", "smoothing")


class Records(NamedTuple):
    """The vectors of the kernels' ``Tree``, as arrays."""

    nodes: Array
    categories: Array
    absent_keys: Array
    class_weights: Array
    values: Array
    value_starts: Array


def _stored_fields(dtype: np.dtype[Any]) -> list[str]:
    # Where a range starts follows from the counts.
    return [name for name in dtype.names or () if not name.startswith("first_")]


def pack_state(tree: Any, records: Records) -> dict[str, Any]:
    """Return a tree's scalars, and a group of equally long arrays for each record."""
    absent = np.empty(len(records.absent_keys), _ABSENT)
    absent["feature"], absent["category"] = np.divmod(records.absent_keys, 1 << 32)
    groups = {
        "nodes": records.nodes,
        "categories": records.categories,
        "absent": absent,
        "class_weights": records.class_weights,
    }
    if len(records.value_starts):
        counts = np.diff(records.value_starts).astype(np.int32)
        groups["value_counts"] = counts.view(_VALUE_COUNT)
        groups["values"] = records.values.view(_VALUE)
    return {name: getattr(tree, name) for name in _SCALARS} | {
        group: {name: array[name].copy() for name in _stored_fields(array.dtype)}
        for group, array in groups.items()
    }


def unpack_state(state: Mapping[str, Any], test_kinds: type[IntEnum]) -> Records:
    """Return the records of a state, or raise ValueError if it is not a tree."""
    for name in ("n_features", "n_values"):
        _require(type(state[name]) is int and 0 < state[name] < 2**31, name)
    _require(0 <= state["tolerance"] < 0.01, "tolerance")
    _require(0 <= state["smoothing"] < math.inf, "smoothing")
    nodes = _records(state["nodes"], NODE)
    categories = _records(state["categories"], CATEGORY_BRANCH)
    absent = _records(state["absent"], _ABSENT)
    classes = _records(state["class_weights"], CLASS_WEIGHT)

    nodes["first_child"] = 1 + _starts(nodes["n_children"], len(nodes) - 1, "children")
    nodes["first_class_weight"] = _starts(
        nodes["n_class_weights"], len(classes), "class weights"
    )
    nodes["first_category"] = _starts(
        nodes["n_categories"], len(categories), "categories"
    )
    _check_tests(nodes, categories, state["n_features"], test_kinds)
    with np.errstate(over="ignore", invalid="ignore"):
        _check_weights(nodes)
        if len(classes) or "values" not in state:
            _check_classes(nodes, classes, state["n_values"])
    _require(_within(nodes["label"], state["n_values"]), "label")

    absent_keys = (absent["feature"].astype(np.int64) << 32) + absent["category"]
    _require(
        _within(absent["feature"], state["n_features"])
        and np.all(absent["category"] >= 0)
        and np.all(np.diff(absent_keys) > 0),
        "absent categories",
    )
    return Records(nodes, categories, absent_keys, classes, *_values(state, len(nodes)))


def _values(state: Mapping[str, Any], n_nodes: int) -> tuple[Array, Array]:
    """Return the values that a learner set, and where each node's start."""
    if "values" not in state:
        return np.empty(0, CLASS_WEIGHT), np.empty(0, np.int64)
    values = _records(state["values"], _VALUE)
    counts = _records(state["value_counts"], _VALUE_COUNT)["count"]
    _require(len(counts) == n_nodes and np.all(counts > 0), "values")
    starts = np.append(_starts(counts, len(values), "values"), len(values))
    _require(
        state["smoothing"] == 0
        and np.all(np.isfinite(values["value"]))
        and _within(values["position"], state["n_values"])
        and _ascends_in_each_node(values["position"], counts),
        "values",
    )
    return values, starts.astype(np.int64)


def _require(condition: Any, what: str) -> None:
    if not np.all(condition):
        raise ValueError(f"The tree is damaged: invalid {what}.")


def _within(values: Array, limit: Any) -> bool:
    return bool(np.all((values >= 0) & (values < limit)))


def _records(fields: Mapping[str, Any], dtype: np.dtype[Any]) -> Array:
    names = _stored_fields(dtype)
    records = np.zeros(len(fields[names[0]]), dtype)
    for name in names:
        values = np.asarray(fields[name])
        _require(values.shape == records.shape and values.dtype.kind in "biuf", name)
        with np.errstate(invalid="ignore"):
            records[name] = values
        _require(np.array_equal(records[name], values, equal_nan=True), name)
    return records


def _starts(counts: Array, total: int, what: str) -> Array:
    _require(np.all(counts >= 0) and counts.sum(dtype=np.int64) == total, what)
    starts: Array = np.cumsum(counts, dtype=np.int64) - counts
    return starts


def _ascends_in_each_node(values: Array, counts: Array) -> bool:
    owner = np.repeat(np.arange(len(counts)), counts)
    return bool(np.all((np.diff(values) > 0) | (np.diff(owner) > 0)))


def _check_tests(
    nodes: Array, categories: Array, n_features: int, kinds: type[IntEnum]
) -> None:
    kind, n_categories, other = nodes["kind"], nodes["n_categories"], nodes["has_other"]
    n_listed = nodes["n_children"] - other - nodes["has_missing"]
    numeric = (n_categories == 0) & ~other
    shapes = {
        "LEAF": numeric & (n_listed == 0) & ~nodes["has_missing"],
        "THRESHOLD": numeric & (n_listed == 2),
        "KNOWN": numeric & (n_listed == 1) & nodes["has_missing"],
        "MULTIWAY": (n_listed >= 1) & (n_categories == n_listed),
        "GROUPED": (n_listed >= 1) & (n_categories >= n_listed),
        "BINARY": (n_listed == 1) & (n_categories == 1),
    }
    fits = [(kind == kinds[name]) & shape for name, shape in shapes.items()]
    _require(np.any(fits, axis=0), "tests")

    is_test = kind != kinds["LEAF"]
    _require(nodes["first_child"][is_test] > np.flatnonzero(is_test), "children")
    _require(_within(nodes["feature"][is_test], n_features), "feature")
    _require(nodes["feature"][~is_test] == -1, "feature")
    _require(np.isnan(nodes["threshold"]) == (kind != kinds["THRESHOLD"]), "threshold")
    n_choices = 1 + nodes["n_children"] * ~nodes["has_missing"]
    _require(_within(nodes["default_branch"].astype(np.int64) + 1, n_choices), "tests")
    _require(
        np.all(categories["category"] >= 0)
        and _ascends_in_each_node(categories["category"], n_categories)
        and _within(categories["branch"], np.repeat(n_listed, n_categories)),
        "categories",
    )
    children = np.repeat(nodes["first_child"], n_categories) + categories["branch"]
    _require(len(np.unique(children)) == n_listed[n_categories > 0].sum(), "categories")


def _check_weights(nodes: Array) -> None:
    weight, is_test = nodes["weight"], nodes["n_children"] > 0
    _require(_within(weight, np.inf) and weight[0] > 0, "weight")
    _require(weight[is_test] > 0, "weight")
    below = np.add.reduceat(weight, nodes["first_child"][is_test])
    _require(np.isclose(below, weight[is_test], atol=0), "weight")


def _check_classes(nodes: Array, classes: Array, n_classes: int) -> None:
    counts, weight = nodes["n_class_weights"], nodes["weight"]
    _require(
        np.all(counts > 0)
        and _within(classes["label"], n_classes)
        and _ascends_in_each_node(classes["label"], counts)
        and _within(classes["weight"], np.inf),
        "class weights",
    )
    totals = np.add.reduceat(classes["weight"], nodes["first_class_weight"])
    _require((totals > 0) & (totals < np.inf), "class weights")
    _require((weight == 0) | np.isclose(weight, totals, atol=0), "weight")
