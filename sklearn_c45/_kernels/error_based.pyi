from typing import Any

from .sample import Sample
from .tree import Tree

def prune_by_estimates(
    tree: Tree,
    sample: Sample,
    confidence: dict[str, Any],
    raising: bool,
    n_threads: int = 1,
) -> Tree: ...
def estimate_errors(
    confidence: dict[str, Any], weight: float, errors: float
) -> float: ...
