import numpy as np
from numpy.typing import NDArray

from ..model.tree import Tree

def order_cuts(
    tree: Tree, costs: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]: ...
def sum_over_leaves(
    tree: Tree, cut_order: NDArray[np.intp], amounts: NDArray[np.float64]
) -> NDArray[np.float64]: ...
