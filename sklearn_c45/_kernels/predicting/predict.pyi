from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..model.tree import Tree

def choose_classes(
    probabilities: NDArray[np.float64], tolerance: float
) -> NDArray[np.intp]: ...

class Predictor:
    trees: tuple[Tree, ...]
    weights: Sequence[float] | NDArray[np.float64] | None
    used: NDArray[np.bool_]
    def __init__(
        self,
        trees: Iterable[Tree],
        weights: Sequence[float] | NDArray[np.float64] | None = None,
    ) -> None: ...
    def predict_proba(
        self, table: Table, n_threads: int = 1
    ) -> NDArray[np.float64]: ...
    def predict_values(
        self, table: Table, n_threads: int = 1
    ) -> NDArray[np.float64]: ...
    def predict(self, table: Table, n_threads: int = 1) -> NDArray[np.intp]: ...
    def sole_leaves(self, table: Table, n_threads: int = 1) -> NDArray[np.intp]: ...
    def apply(self, table: Table, n_threads: int = 1) -> NDArray[np.intp]: ...
