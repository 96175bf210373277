"""The progress bar that ``verbose`` turns on."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item], total: int, unit: str, verbose: int
) -> Iterable[Item]:
    """Return the items; under ``verbose``, a bar advances as they are taken."""
    if not verbose:
        return items
    try:
        from tqdm.auto import tqdm
    except ImportError as error:
        raise ImportError(
            "The progress bar of verbose needs tqdm. Install it with "
            "pip install 'sklearn-c45[progress]'."
        ) from error
    bar: Iterable[Item] = tqdm(items, total=total, unit=unit)
    return bar
