from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALL_BRANCHES: int

class TestKind(IntEnum):
    LEAF = 0
    THRESHOLD = 1
    MULTIWAY = 2
    GROUPED = 3
    BINARY = 4
    KNOWN = 5

class Tree:
    n_features: int
    n_values: int
    tolerance: float
    smoothing: float
    node_count: int
    n_leaves: int
    max_depth: int
    kind: NDArray[np.uint8]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    weighted_n_node_samples: NDArray[np.float64]
    label: NDArray[np.int32]
    has_other: NDArray[np.bool_]
    has_missing: NDArray[np.bool_]
    default_branch: NDArray[np.int32]
    predicted_class: NDArray[np.int32]
    first_child: NDArray[np.int32]
    n_children: NDArray[np.int32]
    value: NDArray[np.float64]
    errors: NDArray[np.float64]
    parent: NDArray[np.intp]
    depth: NDArray[np.intp]
    def state(self) -> dict[str, Any]: ...
    def cut(self, mask: ArrayLike) -> Tree: ...
    def smoothed(self, smoothing: float) -> Tree: ...
    def with_values(
        self, values: ArrayLike, n_values: int = 0, first: int = 0
    ) -> Tree: ...
    def children(self, node: int) -> NDArray[np.intp]: ...
    def listed(self, node: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
    def classes_at(
        self, node: int
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
    def output(self, node: int) -> NDArray[np.float64]: ...
    def absent(self, feature: int) -> NDArray[np.int64]: ...

def tree_from_state(state: Mapping[str, Any]) -> Tree: ...
