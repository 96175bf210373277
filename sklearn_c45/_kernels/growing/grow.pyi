from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..model.tree import Tree

def grow(
    data: WeightedDataset, settings: dict[str, Any], n_threads: int = 1
) -> tuple[Tree, NDArray[np.int32], NDArray[np.int32]]: ...
