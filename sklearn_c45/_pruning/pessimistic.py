"""Quinlan's pruning of 1987, which charges each leaf half an error."""

from typing import Any

from .._kernels.pessimistic import within_standard_error
from .._kernels.tree import Tree
from .._parameters import Allowed
from .evidence import Evidence

PARAMETERS: dict[str, Allowed] = {}
NEEDS_VALIDATION = False


def prune(tree: Tree, evidence: Evidence, options: Any) -> Tree:
    """Cut each subtree that a leaf comes within a standard error of."""
    return tree.cut(within_standard_error(tree))
