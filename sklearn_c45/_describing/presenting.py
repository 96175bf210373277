"""Numbers in words, and tables as text or as frames."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw

from .._utils.extras import import_extra

MAX_CATEGORIES_SHOWN = 20
COUNT_DECIMALS = 2

_BACKENDS = ("pandas", "polars", "pyarrow")


def percent(share: float) -> str:
    """Return a share as a percentage that is 0 or 100 only if the share is."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def text_table(lines: Sequence[Sequence[str]], right_aligned: range) -> list[str]:
    """Return lines of cells padded into columns."""
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def pad(position: int, cell: str) -> str:
        spaces = " " * (widths[position] - _width(cell))
        return spaces + cell if position in right_aligned else cell + spaces

    return ["  ".join(map(pad, range(len(line)), line)).rstrip() for line in lines]


def _width(text: str) -> int:
    """Return the cells that a terminal gives to text; a Chinese character takes two."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if not unicodedata.combining(character)
    )


def make_frame(columns: Mapping[str, Any], backend: str) -> Any:
    """Return the columns as a frame of the named library."""
    if backend not in _BACKENDS:
        raise ValueError(f"backend must be one of {_BACKENDS}, not {backend!r}.")
    library = import_extra(backend, backend, "to_frame")
    return nw.from_dict(columns, backend=library).to_native()
