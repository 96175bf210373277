import numpy as np
from numpy.typing import NDArray

from .table import Table

class Dataset:
    table: Table
    n_rows: int
    n_features: int
    n_classes: int
    def __init__(
        self,
        table: Table,
        labels: NDArray[np.int32],
        n_classes: int,
        n_categories: NDArray[np.int32],
        declared: NDArray[np.uint8],
        float32: NDArray[np.uint8],
        n_threads: int = 1,
    ) -> None: ...
