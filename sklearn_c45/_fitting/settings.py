"""The parameters that decide a tree, frozen once in ``fit``."""

from operator import attrgetter
from typing import NamedTuple


class TreeSettings(NamedTuple):
    """The checked parameters of growing and pruning, named as in ``C45Classifier``.

    The defaults are not that estimator's. They are for learners that lack a parameter,
    and turn off random columns and all pruning.
    """

    criterion: str
    variant: str
    categorical_split: str
    missing_strategy: str
    split_point: str
    mdl_correction: bool
    cardinality_correction: bool
    min_cases: float
    min_samples_split: float
    max_depth: int | None
    min_gain: float
    max_features: int | float | str | None = None
    early_stopping: bool = False
    validation_fraction: float = 1 / 3
    collapse: bool = False
    pruning: str | None = None
    confidence_factor: float = 0.25
    subtree_raising: bool = False
    ccp_alpha: float | None = None
    ccp_cost: str = "error"
    max_leaf_nodes: int | None = None
    smoothing: float = 0.0
    verbose: int = 0

    @classmethod
    def of(cls, estimator: object) -> "TreeSettings":
        """Return the settings of an estimator that has all of these parameters."""
        return cls._make(_read_all(estimator))


_read_all = attrgetter(*TreeSettings._fields)
