"""From weighted rows to a finished tree: hold out, grow, simplify and cut."""

from functools import cached_property
from typing import Any

from sklearn.utils import check_random_state

from .._data.schema import Schema
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import Tree
from .growing import grow_tree
from .lost_signal import warn_of_lost_signal
from .pruning import needs_validation, report, simplify
from .pruning.cost_complexity import WeakestLinks, chooses_alpha
from .settings import TreeSettings
from .validation import PruningData, Validation, folds, hold_out

N_INNER_FOLDS = 3


class GrownTree:
    """A tree as first grown, ready to be pruned in any number of ways.

    The settings given to the methods may differ from those that it was grown with in
    how they prune, so long as they hold out the same rows.
    """

    def __init__(
        self,
        data: WeightedDataset,
        schema: Schema,
        settings: TreeSettings,
        seed: int = 0,
        n_threads: int = 1,
        validation: Validation | None = None,
    ) -> None:
        self._schema, self.settings, self._seed = schema, settings, seed
        self._given_validation = validation
        if validation is None and needs_validation(settings):
            data, validation = hold_out(data, settings.validation_fraction, seed)
        order = grow_tree(data, schema, settings, seed, n_threads)
        self.tree = order.tree
        self._pruning_data = PruningData(data, order, validation, n_threads)
        report("grown", self.tree, settings)

    def simplified(self, settings: TreeSettings) -> Tree:
        """Return the tree that ``ccp_alpha`` and ``max_leaf_nodes`` receive."""
        return simplify(self.tree, self._pruning_data, settings)

    def finished(self, settings: TreeSettings) -> tuple[Tree, float]:
        """Return the final tree, and the alpha that it was pruned with."""
        tree = self.simplified(settings)
        if not cuts_links(settings):
            return tree, 0.0
        links = WeakestLinks(tree, settings)
        alpha = self.alpha(links, settings)
        tree = links.subtree(links.count_cuts(alpha, settings.max_leaf_nodes))
        report(f"weakest links (alpha {alpha:.3g})", tree, settings)
        return tree, alpha

    def check_signal(self, finished: Tree) -> None:
        """Warn if pruning removed a real signal, unless it was asked for that size."""
        if not (self.settings.ccp_alpha or self.settings.max_leaf_nodes):
            warn_of_lost_signal(self.tree, finished, self._pruning_data.data)

    def alpha(self, links: WeakestLinks, settings: TreeSettings) -> float:
        """Return the alpha for the links of the simplified tree, given or chosen."""
        if not chooses_alpha(settings):
            return float(settings.ccp_alpha or 0)
        if self._given_validation is not None:
            return links.validated_alpha(self._given_validation)
        if links.tree.node_count == 1:
            return 0.0
        quiet = settings._replace(verbose=0)
        return links.cross_validated_alpha(
            (WeakestLinks(grown_tree.simplified(quiet), quiet), held_out)
            for grown_tree, held_out in self._inner_folds
        )

    @cached_property
    def _inner_folds(self) -> list[tuple["GrownTree", Validation]]:
        data, _, validation, n_threads = self._pruning_data
        shared = (
            self._schema,
            self.settings._replace(verbose=0),
            self._seed,
            n_threads,
        )
        return [
            (GrownTree(rest, *shared, validation), held_out)
            for rest, held_out in folds(data, N_INNER_FOLDS)
        ]


def cuts_links(settings: TreeSettings) -> bool:
    """Tell whether the settings may cut the simplified tree further."""
    return bool(
        settings.ccp_alpha or settings.max_leaf_nodes or chooses_alpha(settings)
    )


def draw_seed(settings: TreeSettings, random_state: Any) -> int:
    """Return the seed of one fit; ``random_state`` is left alone if unneeded."""
    if settings.max_features is None and not needs_validation(settings):
        return 0
    return int(check_random_state(random_state).randint(2**31 - 1))
