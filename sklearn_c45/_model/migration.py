"""Brings the stored trees of earlier format versions up to date."""

from typing import Any

from .._kernels.model.tree import Tree, tree_from_state
from .._kernels.tree import tree_from_state as tree_from_version_1


def stored_tree(state: dict[str, Any], version: int) -> Tree:
    """Return the tree of an untrusted state in any released format."""
    return tree_from_version_1(state) if version == 1 else tree_from_state(state)
