"""A tree as plain numbers and arrays, and the checks that such a state must pass.

Kernels trust a tree's indices, so nothing becomes a tree without passing here.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sklearn_c45._kernels.model.tree import Tree

Array = NDArray[Any]

# The layouts of the kernels' structs.
NODE = np.dtype(
    [
        ("threshold", "f8"),
        ("weight", "f8"),
        ("first_tally", "i8"),
        ("first_route", "i8"),
        ("n_tallies", "i4"),
        ("n_routes", "i4"),
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("feature", "i4"),
        ("label", "i4"),
        ("kind", "u1"),
        ("has_other", "?"),
        ("has_missing", "?"),
        ("float32", "?"),
        ("n_placed", "i4"),
    ],
    align=True,
)
CLASS_WEIGHT = np.dtype([("weight", "f8"), ("label", "i4")], align=True)
CATEGORY_BRANCH = np.dtype([("category", "i4"), ("branch", "i4")])
_ABSENT = np.dtype([("feature", "i4"), ("category", "i4")])

_SCALARS = ("n_features", "n_classes", "tolerance", "smoothing")


def _stored_fields(dtype: np.dtype[Any]) -> list[str]:
    # Where a range starts follows from the counts, and only fitting places rows.
    unstored = ("first_", "n_placed")
    return [name for name in dtype.names or () if not name.startswith(unstored)]


def pack_state(
    tree: Tree, nodes: Array, tallies: Array, routes: Array, absent_keys: Array
) -> dict[str, Any]:
    """Return a tree's scalars, and a group of equally long arrays for each record."""
    absent = np.empty(len(absent_keys), _ABSENT)
    absent["feature"], absent["category"] = np.divmod(absent_keys, 1 << 32)
    groups = {"nodes": nodes, "tallies": tallies, "routes": routes, "absent": absent}
    return {name: getattr(tree, name) for name in _SCALARS} | {
        group: {name: records[name].copy() for name in _stored_fields(records.dtype)}
        for group, records in groups.items()
    }


def unpack_state(state: Mapping[str, Any]) -> tuple[Array, Array, Array, Array]:
    """Return the records of a state, or raise ValueError if it is not a tree."""
    for name in ("n_features", "n_classes"):
        _require(type(state[name]) is int and 0 < state[name] < 2**31, name)
    _require(0 <= state["tolerance"] < 0.01, "tolerance")
    _require(0 <= state["smoothing"] < math.inf, "smoothing")
    nodes = _records(state["nodes"], NODE)
    tallies = _records(state["tallies"], CLASS_WEIGHT)
    routes = _records(state["routes"], CATEGORY_BRANCH)
    absent = _records(state["absent"], _ABSENT)

    nodes["first_child"] = 1 + _starts(nodes["n_children"], len(nodes) - 1, "children")
    nodes["first_tally"] = _starts(nodes["n_tallies"], len(tallies), "class weights")
    nodes["first_route"] = _starts(nodes["n_routes"], len(routes), "categories")
    _check_tests(nodes, routes, state["n_features"])
    with np.errstate(over="ignore", invalid="ignore"):
        _check_weights(nodes, tallies, state["n_classes"])

    absent_keys = (absent["feature"].astype(np.int64) << 32) + absent["category"]
    _require(
        _within(absent["feature"], state["n_features"])
        and np.all(absent["category"] >= 0)
        and np.all(np.diff(absent_keys) > 0),
        "absent categories",
    )
    return nodes, tallies, routes, absent_keys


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


def _check_tests(nodes: Array, routes: Array, n_features: int) -> None:
    from sklearn_c45._kernels.model.tree import TestKind

    kind, n_categories, other = nodes["kind"], nodes["n_routes"], nodes["has_other"]
    n_listed = nodes["n_children"] - other - nodes["has_missing"]
    numeric = (n_categories == 0) & ~other
    shapes = {
        TestKind.LEAF: numeric & (n_listed == 0) & ~nodes["has_missing"],
        TestKind.THRESHOLD: numeric & (n_listed == 2),
        TestKind.KNOWN: numeric & (n_listed == 1) & nodes["has_missing"],
        TestKind.MULTIWAY: (n_listed >= 1) & (n_categories == n_listed),
        TestKind.GROUPED: (n_listed >= 1) & (n_categories >= n_listed),
        TestKind.BINARY: (n_listed == 1) & (n_categories == 1),
    }
    fits = [(kind == test) & shape for test, shape in shapes.items()]
    _require(np.any(fits, axis=0), "tests")

    is_test = kind != TestKind.LEAF
    _require(nodes["first_child"][is_test] > np.flatnonzero(is_test), "children")
    _require(_within(nodes["feature"][is_test], n_features), "feature")
    _require(nodes["feature"][~is_test] == -1, "feature")
    _require(np.isnan(nodes["threshold"]) == (kind != TestKind.THRESHOLD), "threshold")
    _require(
        np.all(routes["category"] >= 0)
        and _ascends_in_each_node(routes["category"], n_categories)
        and _within(routes["branch"], np.repeat(n_listed, n_categories)),
        "categories",
    )
    targets = np.repeat(nodes["first_child"], n_categories) + routes["branch"]
    _require(len(np.unique(targets)) == n_listed[n_categories > 0].sum(), "categories")


def _check_weights(nodes: Array, tallies: Array, n_classes: int) -> None:
    weight, is_test = nodes["weight"], nodes["n_children"] > 0
    _require(_within(nodes["label"], n_classes), "label")
    _require(
        np.all(nodes["n_tallies"] > 0)
        and _within(tallies["label"], n_classes)
        and _ascends_in_each_node(tallies["label"], nodes["n_tallies"])
        and _within(tallies["weight"], np.inf),
        "class weights",
    )
    totals = np.add.reduceat(tallies["weight"], nodes["first_tally"])
    _require((totals > 0) & (totals < np.inf), "class weights")
    is_empty_leaf = (weight == 0) & ~is_test
    _require(weight[0] > 0, "weight")
    _require(is_empty_leaf | np.isclose(weight, totals, atol=0), "weight")
    below = np.add.reduceat(weight, nodes["first_child"][is_test])
    _require(np.isclose(below, weight[is_test], atol=0), "weight")
