import numpy as np
from numpy.typing import NDArray

from ..model.tree import Tree

def within_standard_error(tree: Tree) -> NDArray[np.bool_]: ...
