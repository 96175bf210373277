import numpy as np
from numpy.typing import NDArray

from .pool import Pool

MAX_TRIED_IN_FULL: int
MAX_MOVED_SINGLY: int

class Selector:
    def __init__(self, pool: Pool) -> None: ...
    def choose(
        self,
        rules: NDArray[np.int32],
        costs: NDArray[np.float64],
        starts: NDArray[np.bool_] | None,
    ) -> NDArray[np.bool_]: ...
