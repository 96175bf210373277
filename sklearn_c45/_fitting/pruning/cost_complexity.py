"""Breiman's cost-complexity pruning. Alpha is a leaf's cost, as a share of weight."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Bunch

from ..._kernels.model.importances import weighted_impurities
from ..._kernels.model.tree import Tree
from ..._kernels.pruning.weakest_links import order_cuts, sum_over_leaves
from ..settings import TreeSettings
from ..validation import Validation


def chooses_alpha(settings: TreeSettings) -> bool:
    """Tell whether alpha is left to the data."""
    return settings.pruning == "cost_complexity" and settings.ccp_alpha is None


class WeakestLinks:
    """The nested subtrees of a tree, each known by its number of cuts."""

    def __init__(self, tree: Tree, settings: TreeSettings) -> None:
        self.tree = tree
        self._by_errors = settings.ccp_cost == "error"
        self._costs = (
            tree.errors
            if self._by_errors
            else weighted_impurities(tree, settings.criterion == "gini")
        )
        self._weight = float(tree.weighted_n_node_samples[0])
        # These alphas are in cases, not in shares of the weight.
        self._cut_order, self._effective_alphas, self._alpha_thresholds = order_cuts(
            tree, self._costs
        )

    def subtree(self, n_cuts: int) -> Tree:
        """Return the tree after so many cuts."""
        return self.tree.cut(self._cut_order <= n_cuts) if n_cuts else self.tree

    def totals(self, amounts: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return, for each subtree, the sum over its leaves of the nodes' amounts."""
        return sum_over_leaves(self.tree, self._cut_order, amounts)

    @cached_property
    def n_leaves(self) -> NDArray[np.intp]:
        """The leaves of each subtree, not counting empty ones."""
        return self.totals(np.sign(self.tree.weighted_n_node_samples)).astype(np.intp)

    def count_cuts(self, alpha: float | None, max_leaf_nodes: int | None) -> int:
        """Return the cuts that an alpha makes, with more if leaves are over budget."""
        n_cuts = int(self._cuts_for(float(alpha))) if alpha else 0
        if max_leaf_nodes is None:
            return n_cuts
        return max(n_cuts, int(np.count_nonzero(self.n_leaves > max_leaf_nodes)))

    def _cuts_for(self, alphas: ArrayLike) -> Any:
        # No effective alpha is above log2(classes), and the cap avoids overflow.
        costs_of_leaf = np.minimum(alphas, 64.0) * self._weight
        return self._alpha_thresholds.searchsorted(costs_of_leaf, "right") * (
            costs_of_leaf > 0
        )

    def _alphas(self) -> NDArray[np.float64]:
        return np.append(0.0, self._effective_alphas / self._weight)

    def _reachable(self) -> NDArray[np.intp]:
        """Return the subtrees that their own alpha gives: the last of each tie."""
        n_cuts = self._cuts_for(self._alphas())
        return np.flatnonzero(n_cuts == np.arange(len(n_cuts)))

    def path(self) -> Bunch:
        """Return the alphas, costs and leaves of the subtrees.

        Breiman cuts links that tie in one step; scikit-learn lists each of them.
        """
        steps = self._reachable() if self._by_errors else slice(None)
        return Bunch(
            ccp_alphas=self._alphas()[steps],
            impurities=self.totals(self._costs)[steps].clip(0) / self._weight,
            n_leaves=self.n_leaves[steps],
        )

    def validated_alpha(self, validation: Validation) -> float:
        """Return the greatest of the alphas with the fewest validation errors."""
        steps = self._reachable()
        errors = self.totals(validation.errors(self.tree))[steps]
        return self._best(self._alphas()[steps], errors)

    def cross_validated_alpha(
        self, folds: Iterable[tuple["WeakestLinks", Validation]]
    ) -> float:
        """Return the greatest of the alphas with the fewest errors in the folds.

        Each subtree is best for a range of alphas. As in CART, the folds' trees are
        judged at the geometric middle of that range.
        """
        alphas = self._alphas()[self._reachable()]
        middles = np.append(np.sqrt(alphas[:-1] * alphas[1:]), np.inf)
        errors = np.zeros(len(alphas))
        for links, held_out in folds:
            errors += links.totals(held_out.errors(links.tree))[
                links._cuts_for(middles)
            ]
        return self._best(alphas, errors)

    def _best(self, alphas: NDArray[np.float64], errors: NDArray[np.float64]) -> float:
        slack = self.tree.tolerance * np.maximum(errors, 1)
        return float(alphas[errors - slack <= errors.min()][-1])
