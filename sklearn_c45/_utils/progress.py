"""The progress bar that ``verbose`` turns on."""

from collections.abc import Iterable
from typing import TypeVar

from .extras import import_extra

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item], total: int, unit: str, verbose: int
) -> Iterable[Item]:
    """Return the items; under ``verbose``, a bar advances as they are taken."""
    if not verbose:
        return items
    tqdm = import_extra("tqdm.auto", "progress", "The progress bar of verbose").tqdm
    bar: Iterable[Item] = tqdm(items, total=total, unit=unit)
    return bar
