"""C4.5's own pruning, by an upper confidence limit on each leaf's errors."""

import math
from bisect import bisect_left
from statistics import NormalDist
from typing import Any

from ..._kernels.model.tree import Tree
from ..._kernels.pruning.error_based import prune_by_estimates
from ..._utils.parameters import BOOLEAN, number
from ..settings import TreeSettings
from ..validation import PruningData

PARAMETERS = {"confidence_factor": number(0, 1, "(]"), "subtree_raising": BOOLEAN}
NEEDS_VALIDATION = False

# Release 8 interpolates the normal deviate in this table, so it prunes a little more
# than its confidence factor says.
_FACTORS = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)


def confidence(factor: float, variant: str, tolerance: float) -> dict[str, Any]:
    """Return what the kernels need to estimate errors at a confidence factor."""
    is_j48 = variant == "j48"
    if is_j48:
        z = -NormalDist().inv_cdf(min(factor, 0.5))
    else:
        above = bisect_left(_FACTORS, factor)
        share = (_FACTORS[above] - factor) / (_FACTORS[above] - _FACTORS[above - 1])
        z = _DEVIATES[above] + share * (_DEVIATES[above - 1] - _DEVIATES[above])
    return {
        "log_factor": math.log(factor),
        "z": z,
        "tolerance": tolerance,
        "j48": is_j48,
        "adds_nothing": is_j48 and factor > 0.5,
    }


def prune(tree: Tree, pruning_data: PruningData, settings: TreeSettings) -> Tree:
    """Cut or raise each subtree where that lowers the estimated errors."""
    limit = confidence(settings.confidence_factor, settings.variant, tree.tolerance)
    data, order, _, n_threads = pruning_data
    return prune_by_estimates(
        tree, data, order, limit, settings.subtree_raising, n_threads
    )
