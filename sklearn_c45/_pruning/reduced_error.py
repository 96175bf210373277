"""Reduced-error pruning: the smallest subtree with the fewest validation errors."""

from typing import Any

from .._kernels.tree import Tree
from .._kernels.validation import no_better_than_leaf
from .._parameters import Allowed
from .evidence import Evidence

PARAMETERS: dict[str, Allowed] = {}
NEEDS_VALIDATION = True


def prune(tree: Tree, evidence: Evidence, options: Any) -> Tree:
    """Cut, from the bottom up, each subtree that does no better than a leaf."""
    errors = evidence.validation_errors(tree)
    return tree.cut(no_better_than_leaf(tree, errors, whole_subtree=True))
