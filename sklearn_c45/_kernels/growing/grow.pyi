from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..model.tree import Tree

StopReason: TypeAlias = Literal[
    "no_cases", "one_class", "max_depth", "min_cases", "min_samples_split"
]

def stop_reason(
    class_weights: Sequence[float], depth: int, settings: dict[str, Any]
) -> StopReason | None: ...
def grow(
    data: WeightedDataset, settings: dict[str, Any], n_threads: int = 1
) -> tuple[Tree, NDArray[np.int32], NDArray[np.int32]]: ...
