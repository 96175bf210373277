from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..model.tree import Tree

RAISING_BLOCK_SIZE: int

def prune_by_estimates(
    tree: Tree,
    data: WeightedDataset,
    row_order: tuple[Tree, NDArray[np.int32], NDArray[np.int32]],
    confidence: dict[str, Any],
    raising: bool,
    n_threads: int = 1,
) -> Tree: ...
