from typing import Any

from .sample import Sample
from .tree import Tree

def grow(sample: Sample, settings: dict[str, Any], n_threads: int = 1) -> Tree: ...
