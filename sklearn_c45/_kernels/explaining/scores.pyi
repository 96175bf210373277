from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..growing.grow import StopReason
from ..model.tree import Tree

@type_check_only
class Split(TypedDict):
    gain: float
    cost: float
    split_information: float
    is_valid: bool  # It has enough gain to compete
    is_eligible: bool  # It also meets the conditions of gain ratio

@type_check_only
class NodeScores(TypedDict):
    stop_reason: StopReason | None  # Why the grower would search no column here
    splits: dict[int, Split]  # By feature, for those that have a test
    varying: set[int]  # The features that could divide the cases
    tests: Tree  # Node j holds the test of feature j
    best: int | None
    is_split: bool  # The best split is good enough to be made
    mean_gain: float
    least_gain: float  # That makes a split eligible

def score_columns(
    data: WeightedDataset,
    weights: NDArray[np.float64],
    depth: int,
    settings: dict[str, Any],
) -> NodeScores: ...
