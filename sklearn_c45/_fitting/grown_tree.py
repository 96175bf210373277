"""From a sample to a finished tree: hold out, grow, simplify, cut the weakest links."""

from functools import cached_property
from types import SimpleNamespace
from typing import Any

from sklearn.utils import check_random_state

from .._data.schema import Schema
from .._data.validation import PruningData, Validation, folds, hold_out
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import Tree
from .growing import grow_tree
from .lost_signal import warn_of_lost_signal
from .pruning import needs_validation, report, simplify
from .pruning.cost_complexity import WeakestLinks, chooses_alpha

N_INNER_FOLDS = 3


class GrownTree:
    """A tree as first grown, ready to be pruned in any number of ways.

    ``options`` is an unfitted ``C45Classifier``. Those given to the methods may differ
    from it in how they prune, so long as they hold out the same rows.
    """

    def __init__(
        self,
        data: WeightedDataset,
        schema: Schema,
        options: Any,
        seed: int = 0,
        n_threads: int = 1,
        validation: Validation | None = None,
    ) -> None:
        self._schema, self._options, self._seed = schema, options, seed
        self._given_validation = validation
        if validation is None and needs_validation(options):
            data, validation = hold_out(data, options.validation_fraction, seed)
        order = grow_tree(data, schema, options, seed, n_threads)
        self.tree = order.tree
        self._pruning_data = PruningData(data, order, validation, n_threads)
        report("grown", self.tree, options)

    def simplified(self, options: Any) -> Tree:
        """Return the tree that ``ccp_alpha`` and ``max_leaf_nodes`` receive."""
        return simplify(self.tree, self._pruning_data, options)

    def finished(self, options: Any) -> tuple[Tree, float]:
        """Return the final tree, and the alpha that it was pruned with."""
        tree = self.simplified(options)
        if not cuts_links(options):
            return tree, 0.0
        links = WeakestLinks(tree, options)
        alpha = self.alpha(links, options)
        tree = links.subtree(links.count_cuts(alpha, options.max_leaf_nodes))
        report(f"weakest links (alpha {alpha:.3g})", tree, options)
        return tree, alpha

    def check_signal(self, finished: Tree) -> None:
        """Warn if pruning removed a real signal, unless it was asked for that size."""
        if not (self._options.ccp_alpha or self._options.max_leaf_nodes):
            warn_of_lost_signal(self.tree, finished, self._pruning_data.data)

    def alpha(self, links: WeakestLinks, options: Any) -> float:
        """Return the alpha for the links of the simplified tree, given or chosen."""
        if not chooses_alpha(options):
            return float(options.ccp_alpha or 0)
        if self._given_validation is not None:
            return links.validated_alpha(self._given_validation)
        if links.tree.node_count == 1:
            return 0.0
        quiet = _quiet(options)
        return links.cross_validated_alpha(
            (WeakestLinks(grown_tree.simplified(quiet), quiet), held_out)
            for grown_tree, held_out in self._inner_folds
        )

    @cached_property
    def _inner_folds(self) -> list[tuple["GrownTree", Validation]]:
        data, _, validation, n_threads = self._pruning_data
        settings = (self._schema, _quiet(self._options), self._seed, n_threads)
        return [
            (GrownTree(rest, *settings, validation), held_out)
            for rest, held_out in folds(data, N_INNER_FOLDS)
        ]


def _quiet(options: Any) -> Any:
    return SimpleNamespace(**vars(options) | {"verbose": 0})


def cuts_links(options: Any) -> bool:
    """Tell whether the options may cut the simplified tree further."""
    return bool(options.ccp_alpha or options.max_leaf_nodes or chooses_alpha(options))


def draw_seed(options: Any) -> int:
    """Return the seed of one fit; ``random_state`` is left alone if unneeded."""
    if options.max_features is None and not needs_validation(options):
        return 0
    return int(check_random_state(options.random_state).randint(2**31 - 1))
