import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..model.tree import Tree

def calibrated(
    tree: Tree,
    table: Table,
    leaves: NDArray[np.intp],
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
) -> Tree: ...
