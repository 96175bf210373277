from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sample import Sample
from .tree import Tree

def grow(
    sample: Sample, settings: dict[str, Any], n_threads: int = 1
) -> tuple[Tree, NDArray[np.int32]]: ...
