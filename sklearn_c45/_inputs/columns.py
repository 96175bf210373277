"""Decide what a column means at fit, and give its floats then and at predict."""

import datetime as dt
import math
import re
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._schema import Category, Column, Kind
from . import accidents
from .cells import (
    Cells,
    Coded,
    Measured,
    decode_bytes,
    is_float32,
    kind_of,
    measure,
)
from .messages import warn

NUMBERS = Column(), Column(float32=True)  # Indexed by whether it is float32

# Below this, float32 holds every code and every midpoint of two codes.
_MOST_FLOAT32_CODES = 2**23

# How a date, a time or a duration is written when it stands as a category.
_PLAIN_TIME = re.compile(r"\d{4}-\d\d-\d\d( [\d:.+]+)?|(-?\d+ days?, )?\d+:[\d:.]+")

_CONTENTS = {
    Kind.NUMBER: "numbers",
    Kind.DATETIME: "dates",
    Kind.DATE: "dates",
    Kind.TIME: "times of day",
    Kind.DURATION: "durations",
}


def learn_column(
    cells: Cells, subject: str, categorical: bool, ignored: NDArray[np.bool_] | None
) -> tuple[Column, NDArray[Any]]:
    """Return the meaning and the floats of a training column.

    ``categorical`` says that the user asked for categories. The ``ignored`` rows have
    no say in the meaning.
    """
    if ignored is not None:
        cells = _blank(cells, ignored)
    if isinstance(cells, Coded) and not cells.categorical:
        cells = measure(cells) or cells
    float32 = isinstance(cells, Measured) and is_float32(cells.values.dtype)

    if isinstance(cells, Measured) and not categorical:
        floats = cells.floats()
        accidents.check_collisions(cells, floats, subject)
        if cells.kind is Kind.NUMBER:
            return NUMBERS[float32], floats
        return Column(cells.kind, time_zone=cells.time_zone), floats

    coded = _as_categories(cells)
    if not (categorical or coded.categorical):
        accidents.check_text(coded, subject)
    categories = list(dict.fromkeys(coded.distinct))
    if not coded.declared:
        mixed = len(set(map(type, categories))) > 1
        categories.sort(key=(lambda c: (isinstance(c, str), c)) if mixed else None)
    kind = Kind.LEVEL if coded.ordered and not categorical else Kind.CATEGORY
    column = Column(kind, tuple(categories), coded.declared, float32)
    return column, _spread(_look_up(coded, column), coded, column)


def convert_column(
    cells: Cells, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    """Check a column against its meaning at fit; return its floats if it is used."""
    if column.kind in (Kind.CATEGORY, Kind.LEVEL):
        return _match_categories(cells, column, subject, used)
    expected = _CONTENTS[column.kind]
    if isinstance(cells, Coded):
        cells = cells.without_absent() if cells.declared else cells
        if column.kind is Kind.NUMBER and set(map(type, cells.distinct)) == {bool}:
            cells = replace(cells, distinct=list(map(int, cells.distinct)))
        measured = measure(cells)
    else:
        measured = cells
    if measured is None or _CONTENTS[measured.kind] != expected:
        coded = _as_categories(cells)
        if coded.distinct:
            raise _kind_changed(subject, expected, measured or cells, coded.distinct)
        return np.full(len(coded.codes), np.nan) if used else None
    if not used:
        return None
    zones = {column.time_zone, measured.time_zone}
    if None in zones and zones - {None, "UTC"}:
        warn(
            f"The time zone of {subject} was {column.time_zone} in fit and is now "
            f"{measured.time_zone}. Times without a zone are taken to be UTC; give "
            "them their zone if they are not."
        )
    return measured.floats()


def _match_categories(
    cells: Cells, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    if isinstance(cells, Coded) and not cells.categorical:
        cells = measure(cells) or cells
    coded = _as_categories(cells)
    codes = _look_up(coded, column)
    if -1 in codes and column.categories:
        present = coded.counts().tolist() if coded.declared else repeat(1)
        found = [
            (value, code)
            for value, code, count in zip(coded.distinct, codes, present, strict=False)
            if count
        ]
        unseen = [value for value, code in found if code < 0]
        if column.trimmed:  # fit may have seen them.
            unseen = []
        if unseen:
            _check_unseen_kind(cells, unseen, len(unseen) < len(found), column, subject)
        if unseen and used:
            accidents.check_unseen(unseen, column.categories, subject)
        if column.float32 or (
            isinstance(cells, Measured) and is_float32(cells.values.dtype)
        ):
            codes = _look_up_in_float32(coded, column)
    return _spread(codes, coded, column) if used else None


def _check_unseen_kind(
    cells: Cells, unseen: list[Category], some_seen: bool, column: Column, subject: str
) -> None:
    """Raise if the unseen values are no new categories, but another kind of column."""
    before, now = set(map(type, column.categories)), set(map(type, unseen))
    times_for_text = (
        isinstance(cells, Measured)
        and cells.kind is not Kind.NUMBER
        and not _PLAIN_TIME.fullmatch(str(column.categories[0]))
    )
    if before == {bool}:
        if odd := [value for value in unseen if value not in (0, 1)]:
            raise _kind_changed(subject, "booleans", cells, odd)
    elif some_seen:
        return
    elif str not in before and now == {str}:
        raise _kind_changed(subject, "numbers", cells, unseen)
    elif before == {str} and (str not in now or times_for_text):
        raise _kind_changed(subject, "text", cells, unseen)


def _kind_changed(
    subject: str, expected: str, cells: Cells, values: list[Category]
) -> ValueError:
    # Show the value most likely to have kept a reader from taking the text as numbers.
    text = [value for value in values if isinstance(value, str)]
    odd = (value for value in text if value.strip("-.0123456789"))
    value = next(odd, (text or values)[0])
    if isinstance(cells, Measured):
        found = f"{_CONTENTS[cells.kind]}, such as {value}"
    else:
        found = f"the {'text' if text else 'value'} {value!r}"
    return ValueError(
        f"The kind of {subject} has changed: it held {expected} in fit, but now holds "
        f"{found}. Convert it to {expected}, with None or NaN where a value is missing."
    )


def _blank(cells: Cells, rows: NDArray[np.bool_]) -> Cells:
    if isinstance(cells, Coded):
        cells = replace(cells, codes=np.where(rows, np.int32(-1), cells.codes))
        return cells if cells.declared else cells.without_absent()
    return replace(
        cells, missing=rows if cells.missing is None else rows | cells.missing
    )


def _as_categories(cells: Cells) -> Coded:
    """Return the cells with plain distinct values, which may now repeat."""
    if isinstance(cells, Measured):
        codes, distinct = cells.factorize()
        if cells.kind is Kind.NUMBER:
            values = distinct.tolist()
        else:
            floats = Measured(cells.kind, distinct).floats().tolist()
            column = Column(cells.kind, time_zone=cells.time_zone)
            values = list(map(column.decode, floats))
        cells = Coded(codes, values)
    if set(map(type, cells.distinct)) <= {str, bool, int}:
        return cells
    return replace(cells, distinct=list(map(_plain, cells.distinct)))


def _plain(value: Any) -> Category:
    """Return the text, boolean or number that stands for a value as a category."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if kind_of(type(value)) is Kind.NUMBER:
        return int(value) if math.isfinite(value) and value % 1 == 0 else float(value)
    if isinstance(value, dt.datetime):
        if value.tzinfo:
            return str(value.astimezone(dt.UTC))
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, dt.timedelta):  # pandas prints its own subclass differently.
        return str(dt.timedelta(value.days, value.seconds, value.microseconds))
    return str(decode_bytes(value))


def _look_up(cells: Coded, column: Column) -> list[int]:
    """Return the column's code for each distinct value, or -1."""
    return list(map(column.codes.get, cells.distinct, repeat(-1)))


def _look_up_in_float32(cells: Coded, column: Column) -> list[int]:
    def rounded(value: Category) -> Category:
        return float(np.float32(value)) if isinstance(value, float) else value

    codes = {rounded(value): code for value, code in column.codes.items()}
    return [codes.get(rounded(value), -1) for value in cells.distinct]


def _spread(codes: list[int], cells: Coded, column: Column) -> NDArray[Any]:
    """Return each row's float, given the code of each distinct value."""
    exact = len(column.categories) < _MOST_FLOAT32_CODES
    floats: NDArray[Any] = np.array([*codes, -1], np.float32 if exact else np.float64)
    floats[floats < 0] = np.nan
    return floats.take(cells.codes)
