import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..model.tree import Tree

def destinations(
    tree: Tree, table: Table, first: int, max_leaves: int
) -> tuple[
    NDArray[np.int64],
    NDArray[np.int32],
    NDArray[np.float64],
    NDArray[np.int64],
    NDArray[np.int32],
]: ...
def shares_reaching(tree: Tree, table: Table, node: int) -> NDArray[np.float64]: ...
