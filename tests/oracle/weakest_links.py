"""Cost-complexity pruning. Alpha is a cost for each leaf, as a share of all weight."""

from copy import deepcopy

import numpy as np

from .information import impurity
from .prediction import reached_leaves
from .pruning import errors_as_leaf


def cost(node, settings):
    if settings.ccp_cost == "error":
        return node.errors
    return impurity(node.counts, settings.criterion)


def cuts(root, settings):
    """Yield the weakest link and its price for as long as the caller cuts them.

    A price is the cost, in units of weight, that a cut adds for each leaf it saves.
    """
    nodes = [root]
    for node in nodes:
        nodes.extend(child for child in node.children if not child.is_empty)
    costs = {node: cost(node, settings) for node in nodes}

    while root.split is not None:
        links = [root]  # breadth first
        for link in links:
            links.extend(child for child in link.children if child.split is not None)
        # The cost of each link's leaves, and their number.
        below = {}
        for link in reversed(links):
            parts = [
                below.get(child, (costs[child], 1))
                for child in link.children
                if child in costs
            ]
            below[link] = tuple(map(sum, zip(*parts, strict=True)))
        prices = np.array(
            [(costs[link] - below[link][0]) / (below[link][1] - 1) for link in links]
        )
        weakest = np.flatnonzero(settings.at_least(prices.min(), prices))[0]
        yield links[weakest], prices[weakest]


def cut_to_alpha(root, alpha, settings):
    for link, price in cuts(root, settings):
        if alpha == 0 or settings.exceeds(price, alpha * root.weight):
            return
        link.cut()


def cut_to_budget(root, settings):
    n_leaves = len(root.leaves())
    for link, _ in cuts(root, settings):
        if n_leaves <= settings.max_leaf_nodes:
            return
        n_leaves -= len(link.leaves()) - 1
        link.cut()


def path_alphas(root, settings):
    """Return 0, then the alpha of each cut on the way to a single leaf."""
    alphas = [0.0]
    for link, price in cuts(deepcopy(root), settings):
        alphas.append(price / root.weight if settings.exceeds(price, 0) else 0.0)
        link.cut()
    return alphas


def validation_errors(root, validation):
    return sum(errors_as_leaf(*reached) for reached in reached_leaves(root, validation))


def best_alpha(root, validation, settings):
    """Return the greatest alpha of the path with the fewest validation errors."""
    alphas = sorted(set(path_alphas(root, settings)))
    tree, errors = deepcopy(root), []
    for alpha in alphas:
        cut_to_alpha(tree, alpha, settings)
        errors.append(validation_errors(tree, validation))
    fewest = np.flatnonzero(settings.at_least(min(errors), np.array(errors)))
    return alphas[fewest[-1]]
