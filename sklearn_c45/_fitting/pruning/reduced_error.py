"""Reduced-error pruning: the smallest subtree with the fewest validation errors."""

from ..._kernels.model.tree import Tree
from ..._kernels.pruning.validation import no_better_than_leaf
from ..._utils.parameters import Allowed
from ..settings import TreeSettings
from ..validation import PruningData

PARAMETERS: dict[str, Allowed] = {}
NEEDS_VALIDATION = True


def prune(tree: Tree, pruning_data: PruningData, settings: TreeSettings) -> Tree:
    """Cut, from the bottom up, each subtree that does no better than a leaf."""
    errors = pruning_data.validation_errors(tree)
    return tree.cut(no_better_than_leaf(tree, errors, whole_subtree=True))
