from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..model.tree import Tree

@type_check_only
class Split(TypedDict):
    gain: float
    cost: float
    split_information: float
    stands: bool
    eligible: bool

@type_check_only
class NodeScores(TypedDict):
    offers: dict[int, Split]
    varying: set[int]
    tests: Tree
    best: int | None
    splits: bool
    mean_gain: float
    least_gain: float

def score_columns(
    data: WeightedDataset, weights: NDArray[np.float64], settings: dict[str, Any]
) -> NodeScores: ...
