"""Places the items of an outline so that none overlaps another.

Levels follow each other *along* the picture, and siblings lie *across* it, whichever
way it is turned. Subtrees are pushed together until their contours touch, as in
Reingold and Tilford's method.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ._outline import Item, walk


@dataclass(frozen=True)
class Extent:
    """The room that an item needs."""

    before: float  # Across, on either side of the point where its branch arrives
    after: float
    along: float


@dataclass(frozen=True)
class Layout:
    """Where the items go, in a rectangle that starts at (0, 0)."""

    across: dict[Item, float]
    starts: list[float]  # Of each level along the picture, then the end of the last
    breadth: float


def lay_out(root: Item, extents: Mapping[Item, Extent]) -> Layout:
    """Centre each parent on its children, and pack the subtrees."""
    items = list(walk(root))
    # For each level of a subtree, its least and greatest position, from its root's.
    contours: dict[Item, NDArray[np.float64]] = {}
    offsets: dict[Item, float] = {}
    for item in reversed(items):
        contour = np.array([[-extents[item].before, extents[item].after]])
        if item.children:
            shifts, below = _pack([contours.pop(child) for child in item.children])
            middle = shifts[-1] / 2
            for child, shift in zip(item.children, shifts, strict=True):
                offsets[child] = shift - middle
            contour = np.vstack([contour, below - middle])
        contours[item] = contour

    whole = contours[root]
    across = {root: float(-whole.min())}
    lengths = [0.0] * len(whole)
    for item in items:
        across.update((child, across[item] + offsets[child]) for child in item.children)
        lengths[item.depth] = max(lengths[item.depth], extents[item].along)
    return Layout(across, [0.0, *accumulate(lengths)], float(np.ptp(whole)))


def _pack(
    contours: list[NDArray[np.float64]],
) -> tuple[list[float], NDArray[np.float64]]:
    """Return the position of each sibling, and the contour of them all."""
    shifts, packed = [0.0], contours[0]
    for contour in contours[1:]:
        shared = min(len(packed), len(contour))
        shifts.append(float(np.max(packed[:shared, 1] - contour[:shared, 0])))
        moved = contour + shifts[-1]
        packed[:shared, 1] = moved[:shared, 1]
        packed = np.vstack([packed, moved[shared:]])
    return shifts, packed
