import numpy as np
from numpy.typing import NDArray

from ..data.table import Table
from ..model.tree import Tree

class Matcher:
    used: NDArray[np.bool_]
    def __init__(
        self, tree: Tree, counts: NDArray[np.int32], nodes: NDArray[np.int32]
    ) -> None: ...
    def match(self, table: Table, n_threads: int = 1) -> NDArray[np.intp]: ...
