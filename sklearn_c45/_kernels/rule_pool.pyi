from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sample import Sample
from .tree import Tree

class Pool:
    def __init__(
        self, tree: Tree, sample: Sample, confidence: dict[str, Any]
    ) -> None: ...
    def describe(self) -> tuple[dict[str, NDArray[Any]], NDArray[np.int32]]: ...
