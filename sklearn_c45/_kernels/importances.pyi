import numpy as np
from numpy.typing import NDArray

from .tree import Tree

def impurity_masses(tree: Tree, gini: bool) -> NDArray[np.float64]: ...
def feature_importances(tree: Tree, gini: bool) -> NDArray[np.float64]: ...
