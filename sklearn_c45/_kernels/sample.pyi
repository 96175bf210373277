import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dataset import Dataset

class Sample:
    dataset: Dataset
    weights: NDArray[np.float64] | None
    n_cases: int
    n_classes: int
    weight: float
    def __init__(
        self,
        dataset: Dataset,
        weights: ArrayLike | None = None,
        redundancy: float = 1.0,
    ) -> None: ...
