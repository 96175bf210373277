"""Quinlan's pruning of 1987, which charges each leaf half an error."""

from ..._kernels.model.tree import Tree
from ..._kernels.pruning.pessimistic import within_standard_error
from ..._utils.parameters import Allowed
from ..settings import TreeSettings
from ..validation import PruningData

PARAMETERS: dict[str, Allowed] = {}
NEEDS_VALIDATION = False


def prune(tree: Tree, pruning_data: PruningData, settings: TreeSettings) -> Tree:
    """Cut each subtree that a leaf comes within a standard error of."""
    return tree.cut(within_standard_error(tree))
