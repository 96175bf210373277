import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.table import Table
from ..model.tree import Tree

def labels_of(dataset: Dataset) -> NDArray[np.int32]: ...
def count_errors(
    tree: Tree,
    predicted_classes: NDArray[np.int32],
    table: Table,
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
) -> tuple[NDArray[np.float64], bool]: ...
def no_better_than_leaf(
    tree: Tree, errors: NDArray[np.float64], whole_subtree: bool
) -> NDArray[np.bool_]: ...
