"""Everything that happens to a tree after it is grown.

A strategy is a module of this package, listed in ``STRATEGIES`` under its value of
``pruning``. It has ``prune(tree, pruning_data, settings)``, the ``PARAMETERS`` that it
reads, and ``NEEDS_VALIDATION``. "cost_complexity" is no strategy: it leaves the choice
of alpha to the data, and the cuts for an alpha come after every strategy.
"""

from types import ModuleType

from ..._kernels.model.tree import Tree
from ..._kernels.pruning.collapse import collapse
from ..._kernels.pruning.validation import no_better_than_leaf
from ..._utils.parameters import BOOLEAN, NONE, integer, number, one_of
from ..settings import TreeSettings
from ..validation import PruningData
from . import error_based, pessimistic, reduced_error

STRATEGIES: dict[str | None, ModuleType] = {
    "error_based": error_based,
    "pessimistic": pessimistic,
    "reduced_error": reduced_error,
}

PRUNING_PARAMETERS = {
    "early_stopping": BOOLEAN,
    "validation_fraction": number(0, 1, "()"),
    "collapse": BOOLEAN,
    "pruning": one_of(*STRATEGIES, "cost_complexity", None),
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


def needs_validation(settings: TreeSettings) -> bool:
    """Tell whether the settings cannot do without validation rows."""
    strategy = STRATEGIES.get(settings.pruning)
    return bool(settings.early_stopping or (strategy and strategy.NEEDS_VALIDATION))


def simplifying_parameters(settings: TreeSettings) -> list[str]:
    """Return the names of all the parameters that ``simplify`` reads."""
    strategy = STRATEGIES.get(settings.pruning)
    own = strategy.PARAMETERS if strategy else ()
    return ["early_stopping", "collapse", "pruning", *own, "smoothing"]


def simplify(tree: Tree, pruning_data: PruningData, settings: TreeSettings) -> Tree:
    """Return the tree that ``ccp_alpha`` and ``max_leaf_nodes`` receive."""
    if settings.early_stopping:
        errors = pruning_data.validation_errors(tree)
        tree = tree.cut(no_better_than_leaf(tree, errors, whole_subtree=False))
        report("early_stopping", tree, settings)
    if settings.collapse:
        tree = collapse(tree)
        report("collapse", tree, settings)
    if strategy := STRATEGIES.get(settings.pruning):
        tree = strategy.prune(tree, pruning_data, settings)
    if settings.pruning:
        report(settings.pruning, tree, settings)
    return tree.smoothed(settings.smoothing) if settings.smoothing else tree


def report(stage: str, tree: Tree, settings: TreeSettings) -> None:
    """Under ``verbose``, print the size of the tree that a stage leaves."""
    if settings.verbose:
        print(f"{stage}: {tree.n_leaves:,} leaves, depth {tree.max_depth:,}")
