"""Everything that happens to a tree after it is grown.

A strategy is a module of this package, named for its value of ``pruning`` and listed in
``_STRATEGY_NAMES``. It has ``prune(tree, evidence, options)``, the ``PARAMETERS`` that
it reads, and ``NEEDS_VALIDATION``. ``options`` is an unfitted ``C45Classifier``.
"""

from importlib import import_module
from typing import Any

from ..._data.validation import PruningData
from ..._kernels.model.tree import Tree
from ..._kernels.pruning.collapse import collapse
from ..._kernels.pruning.validation import no_better_than_leaf
from ..._utils.parameters import BOOLEAN, NONE, integer, number, one_of

_STRATEGY_NAMES = ("error_based", "pessimistic", "reduced_error", "cost_complexity")
STRATEGIES = {name: import_module(f".{name}", __name__) for name in _STRATEGY_NAMES}

PRUNING_PARAMETERS = {
    "early_stopping": BOOLEAN,
    "validation_fraction": number(0, 1, "()"),
    "collapse": BOOLEAN,
    "pruning": one_of(*STRATEGIES, None),
    **{
        name: allowed
        for strategy in STRATEGIES.values()
        for name, allowed in strategy.PARAMETERS.items()
    },
    "ccp_alpha": NONE | number(0),
    "ccp_cost": one_of("error", "impurity"),
    "max_leaf_nodes": NONE | integer(1),
    "smoothing": number(0, 1e100),  # Its sum over all classes must stay finite.
}


def needs_validation(options: Any) -> bool:
    """Tell whether the options cannot do without validation rows."""
    return bool(
        options.early_stopping
        or (options.pruning and STRATEGIES[options.pruning].NEEDS_VALIDATION)
    )


def simplifying_parameters(options: Any) -> list[str]:
    """Return the names of all the parameters that ``simplify`` reads."""
    own = STRATEGIES[options.pruning].PARAMETERS if options.pruning else ()
    return ["early_stopping", "collapse", "pruning", *own, "smoothing"]


def simplify(tree: Tree, pruning_data: PruningData, options: Any) -> Tree:
    """Return the tree that ``ccp_alpha`` and ``max_leaf_nodes`` receive."""
    if options.early_stopping:
        errors = pruning_data.validation_errors(tree)
        tree = tree.cut(no_better_than_leaf(tree, errors, whole_subtree=False))
        report("early_stopping", tree, options)
    if options.collapse:
        tree = collapse(tree)
        report("collapse", tree, options)
    if options.pruning is not None:
        tree = STRATEGIES[options.pruning].prune(tree, pruning_data, options)
        report(options.pruning, tree, options)
    return tree.smoothed(options.smoothing) if options.smoothing else tree


def report(stage: str, tree: Tree, options: Any) -> None:
    """Under ``verbose``, print the size of the tree that a stage leaves."""
    if options.verbose:
        print(f"{stage}: {tree.n_leaves:,} leaves, depth {tree.max_depth:,}")
