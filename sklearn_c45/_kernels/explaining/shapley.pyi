from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..model.tree import Tree

def table_values(table: Table) -> NDArray[np.float64]: ...

class Explainer:
    base_values: NDArray[np.float64]
    def __init__(
        self,
        trees: Iterable[Tree],
        weights: Sequence[float] | NDArray[np.float64] | None = None,
        sums_to_one: bool = True,
    ) -> None: ...
    def shap_values(
        self, table: Table, n_threads: int = 1, level: str | None = None
    ) -> NDArray[np.float64]: ...
