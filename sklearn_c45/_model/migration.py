"""Brings the stored trees of earlier format versions up to date."""

from typing import Any

import numpy as np

from .._kernels.model.tree import ALL_BRANCHES, Tree, tree_from_state

_RENAMED_IN_VERSION_2 = {
    "n_classes": "n_values",
    "tallies": "class_weights",
    "n_tallies": "n_class_weights",
    "routes": "categories",
    "n_routes": "n_categories",
}


def stored_tree(state: dict[str, Any], version: int) -> Tree:
    """Return the tree of an untrusted state in any released format."""
    if version == 1:
        state = _renamed(state)
        nodes = state["nodes"] = _renamed(state["nodes"])
        nodes["default_branch"] = np.full(len(nodes["kind"]), ALL_BRANCHES)
    return tree_from_state(state)


def _renamed(entries: dict[str, Any]) -> dict[str, Any]:
    return {_RENAMED_IN_VERSION_2.get(k, k): value for k, value in entries.items()}
