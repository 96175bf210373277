"""Warns when counting errors has removed what the columns say of a rare class."""

from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.importances import information_beyond_chance, information_gained
from .._kernels.model.tree import Tree
from .._utils.messages import warn

# Less is no proof of a signal.
_MIN_BITS = 5


def has_lost_signal(grown: Tree, data: WeightedDataset, bits_kept: float) -> bool:
    """Tell whether a model has under half the sure information of the grown tree."""
    unit = max(data.greatest_unit, 1.0)
    return information_beyond_chance(grown, unit) > 2 * bits_kept + _MIN_BITS * unit


def warn_of_lost_signal(grown: Tree, pruned: Tree, data: WeightedDataset) -> None:
    """Name the settings that keep the tests which pruning should not have removed."""
    bits_kept, bits_left = information_gained(pruned)
    if bits_kept < bits_left and has_lost_signal(grown, data, bits_kept):
        size = "one leaf" if pruned.n_leaves == 1 else f"{pruned.n_leaves:,} leaves"
        warn(
            f"Pruning removed tests that do tell the classes apart, and left {size}. "
            "It counts errors, so it drops a test that changes the risks but not the "
            "likeliest class, as is usual with a rare class. To keep such tests, set "
            "pruning=None, collapse=False, min_cases=25. To predict a rare class "
            "more often, set class_weight='balanced'.",
            UserWarning,
        )
