"""Reads the trees of format version 1, whose own pickles name this module."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .model import tree

_RENAMED = {
    "n_classes": "n_values",
    "tallies": "class_weights",
    "n_tallies": "n_class_weights",
    "routes": "categories",
    "n_routes": "n_categories",
}


def tree_from_state(state: Mapping[str, Any]) -> tree.Tree:
    """Return the tree of an untrusted state of version 1."""
    entries = _renamed(state)
    nodes = entries["nodes"] = _renamed(entries["nodes"])
    nodes["default_branch"] = np.full(len(nodes["kind"]), tree.ALL_BRANCHES)
    return tree.tree_from_state(entries)


def _renamed(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {_RENAMED.get(name, name): value for name, value in entries.items()}
