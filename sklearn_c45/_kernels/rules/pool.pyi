from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.weighted_dataset import WeightedDataset
from ..model.tree import Tree

class Pool:
    def __init__(
        self, tree: Tree, data: WeightedDataset, confidence: dict[str, Any]
    ) -> None: ...
    def describe(self) -> tuple[dict[str, NDArray[Any]], NDArray[np.int32]]: ...
