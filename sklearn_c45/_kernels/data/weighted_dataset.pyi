import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dataset import Dataset

class WeightedDataset:
    dataset: Dataset
    weights: NDArray[np.float64] | None
    units: NDArray[np.float64] | None
    least_unit: float
    greatest_unit: float
    most_categories: int
    n_cases: int
    n_classes: int
    weight: float
    def __init__(
        self,
        dataset: Dataset,
        weights: ArrayLike | None = None,
        units: ArrayLike | None = None,
    ) -> None: ...
