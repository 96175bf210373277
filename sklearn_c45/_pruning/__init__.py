"""Everything that happens to a tree after it is grown."""

from typing import Any

from .._kernels.collapse import collapse
from .._kernels.sample import Sample
from .._kernels.tree import Tree
from .._parameters import BOOLEAN, number, one_of
from .error_based import prune_error_based

STRATEGIES = {"error_based": prune_error_based}

PRUNING_PARAMETERS = {
    "collapse": BOOLEAN,
    "pruning": one_of(*STRATEGIES, None),
    "confidence_factor": number(0, 1, "(]"),
    "subtree_raising": BOOLEAN,
    "smoothing": number(0),
}


def prune_tree(tree: Tree, sample: Sample, options: Any, n_threads: int = 1) -> Tree:
    """Return the final tree, for an object with the PRUNING_PARAMETERS."""
    if options.collapse:
        tree = collapse(tree)
    if options.pruning is not None:
        tree = STRATEGIES[options.pruning](tree, sample, options, n_threads)
    return tree.smoothed(options.smoothing) if options.smoothing else tree
