"""Warns when counting errors has removed what the columns say of a rare class."""

from .._inputs.messages import warn
from .._kernels.importances import information_beyond_chance, information_gained
from .._kernels.sample import Sample
from .._kernels.tree import Tree

# Less is no proof of a signal.
_LEAST_BITS = 5


def has_lost_signal(grown: Tree, sample: Sample, bits_kept: float) -> bool:
    """Tell whether a model has under half the sure information of the grown tree."""
    unit = max(sample.greatest_unit, 1.0)
    return information_beyond_chance(grown, unit) > 2 * bits_kept + _LEAST_BITS * unit


def warn_of_lost_signal(grown: Tree, pruned: Tree, sample: Sample) -> None:
    """Name the settings that keep the tests which pruning should not have removed."""
    bits_kept, bits_left = information_gained(pruned)
    if bits_kept < bits_left and has_lost_signal(grown, sample, bits_kept):
        size = "one leaf" if pruned.n_leaves == 1 else f"{pruned.n_leaves:,} leaves"
        warn(
            f"Pruning removed tests that do tell the classes apart, and left {size}. "
            "It counts errors, so it drops a test that changes the risks but not the "
            "likeliest class, as is usual with a rare class. To keep such tests, set "
            "pruning=None, collapse=False, min_cases=25. To predict a rare class "
            "more often, set class_weight='balanced'.",
            UserWarning,
        )
