"""The parameters, and the rules for comparing numbers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Settings:
    criterion: str = "gain_ratio"
    variant: str = "r8"
    categorical_features: object = "auto"
    categorical_split: str = "multiway"
    missing_strategy: str = "fractional"
    split_point: str = "observed"
    mdl_correction: bool = True
    cardinality_correction: bool = True
    min_cases: float = 2
    min_samples_split: float = 2
    max_depth: int | None = None
    min_gain: float = 0.0
    early_stopping: bool = False
    collapse: bool = True
    pruning: str | None = "error_based"
    confidence_factor: float = 0.25
    subtree_raising: bool = True
    ccp_alpha: float | None = None
    ccp_cost: str = "error"
    max_leaf_nodes: int | None = None
    smoothing: float = 0.0
    sample_weight_type: str = "auto"
    class_weight: object = None

    @property
    def is_j48(self):
        return self.variant == "j48"

    @property
    def tolerance(self):
        """Scores this close are equal, and a positive score is above it."""
        return 1e-6 if self.is_j48 else 1e-9

    @property
    def split_information_floor(self):
        return self.tolerance if self.is_j48 else 0.001

    def at_least(self, a, b):
        """Compare weights, so that three thirds make a whole case."""
        return a >= b - self.tolerance * np.maximum(1, np.maximum(a, b))

    def exceeds(self, a, b):
        return ~self.at_least(b, a)

    def two_reach(self, weights, bound):
        return np.count_nonzero(self.at_least(np.asarray(weights), bound)) >= 2

    def heaviest(self, weights):
        """Return the positions that tie for the most weight."""
        return np.flatnonzero(self.at_least(weights, weights.max()))

    def first_best(self, scores):
        scores = np.asarray(scores)
        return np.flatnonzero(scores >= scores.max() - self.tolerance)[0]
