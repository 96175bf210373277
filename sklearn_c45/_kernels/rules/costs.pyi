import numpy as np
from numpy.typing import NDArray

from .pool import Pool

def outcome_costs(
    pool: Pool, present_only: bool
) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...
