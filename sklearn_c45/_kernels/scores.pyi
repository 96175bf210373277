from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from .sample import Sample
from .tree import Tree

@type_check_only
class Offer(TypedDict):
    gain: float
    cost: float
    split_information: float
    stands: bool
    eligible: bool

@type_check_only
class Ballot(TypedDict):
    offers: dict[int, Offer]
    varying: set[int]
    tests: Tree
    best: int | None
    splits: bool
    mean_gain: float
    least_gain: float

def score_columns(
    sample: Sample, weights: NDArray[np.float64], settings: dict[str, Any]
) -> Ballot: ...
