"""Decide what a column means at fit, and give its floats then and at predict."""

import re
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._schema import Category, Column, Kind
from . import accidents, text
from .cells import Cells, Coded, Measured, is_float32, measure, plain
from .intervals import as_durations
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
    from_text = False
    if isinstance(cells, Coded) and not cells.categorical:
        if not categorical and text.has_text(cells):
            cells, from_text = _read_text(cells)
        else:
            cells = cells if categorical else as_durations(cells, subject)
            cells = measure(cells) or cells
    float32 = isinstance(cells, Measured) and is_float32(cells.values.dtype)

    if isinstance(cells, Measured) and not categorical:
        floats = cells.floats()
        accidents.check_collisions(cells, floats, subject)
        if cells.kind is Kind.NUMBER and not from_text:
            return NUMBERS[float32], floats
        zone = cells.time_zone
        return Column(cells.kind, (), False, float32, zone, from_text), floats

    coded = _as_categories(cells)
    if not (categorical or coded.categorical):
        accidents.check_text(coded, subject)
    categories = list(dict.fromkeys(coded.distinct))
    if not coded.declared:
        mixed = len(set(map(type, categories))) > 1
        categories.sort(key=(lambda c: (isinstance(c, str), c)) if mixed else None)
    kind = Kind.LEVEL if coded.ordered and not categorical else Kind.CATEGORY
    column = Column(
        kind,
        tuple(categories),
        coded.declared,
        float32,
        from_text=from_text,
        open_ended=accidents.is_open_ended(coded),
    )
    return column, _spread(_look_up(coded, column), coded, column)


def _read_text(cells: Coded) -> tuple[Cells, bool]:
    """Return undeclared text as what it spells, and ``Column.from_text`` for it."""
    known = text.without_gaps(cells)
    had_gaps = len(known.distinct) < len(cells.distinct)
    if measured := text.infer(known, had_gaps):
        return measured, True
    if had_gaps and known.distinct:
        cells = _as_categories(cells)
        if "" in cells.distinct:  # Among words, the empty string is a value.
            kept = [value == "" or not text.is_gap(value) for value in cells.distinct]
            return cells.keep(kept), False
    return known, True


def convert_column(
    cells: Cells, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    """Check a column against its meaning at fit; return its floats if it is used."""
    if column.kind in (Kind.CATEGORY, Kind.LEVEL):
        return _match_categories(cells, column, subject, used)
    expected = _CONTENTS[column.kind]
    if isinstance(cells, Coded):
        cells = cells.without_absent() if cells.declared else cells
        if text.has_text(cells):
            if column.from_text and not used:
                return None
            cells = text.without_gaps(cells)
        if column.kind is Kind.NUMBER and set(map(type, cells.distinct)) == {bool}:
            cells = replace(cells, distinct=list(map(int, cells.distinct)))
        if text.has_text(cells):
            measured = _parse_text(cells, column, subject)
        else:
            measured = measure(as_durations(cells, subject))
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


def _parse_text(cells: Coded, column: Column, subject: str) -> Measured | None:
    """Return text as the numbers or dates that the column held in fit, if it is so."""
    if measured := text.parse(cells, column.kind):
        return measured
    readable, others = text.split_unreadable(cells, column.kind)
    if not (others and readable.distinct):
        return None
    expected = _CONTENTS[column.kind]
    if not column.from_text:
        raise _kind_changed(subject, expected, cells, others)
    # The column is still text, and a fold may have lacked its few words.
    warn(
        f"The text of {subject} was read as {expected} in fit, so {others[0]!r} counts "
        f"as unknown. Convert the column to {expected}, or if its values are "
        "categories, list it in categorical_features."
    )
    return text.parse(readable, column.kind)


def _match_categories(
    cells: Cells, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    if isinstance(cells, Coded) and not cells.categorical:
        cells = measure(cells) or cells
    coded = _as_categories(cells)
    codes = _look_up(coded, column)
    if -1 in codes and column.categories:
        coded = _spelled_as_in_fit(coded, column)
        codes = _look_up(coded, column)
        present = coded.counts().tolist() if coded.declared else repeat(1)
        found = [
            (value, code)
            for value, code, count in zip(coded.distinct, codes, present, strict=False)
            if count and (code >= 0 or not text.is_gap(value))
        ]
        unseen = [value for value, code in found if code < 0]
        if column.trimmed:  # fit may have seen them.
            unseen = []
        if unseen:
            _check_unseen_kind(cells, unseen, len(unseen) < len(found), column, subject)
        if column.float32 or (
            isinstance(cells, Measured) and is_float32(cells.values.dtype)
        ):
            codes = _look_up_in_float32(coded, column)
        if unseen and used:
            accidents.check_unseen(unseen, coded, codes, column, subject)
    return _spread(codes, coded, column) if used else None


def _spelled_as_in_fit(cells: Coded, column: Column) -> Coded:
    """Match booleans or numbers with the text that a gap mark in a file makes them."""
    if not isinstance(column.categories[0], str):
        types = set(map(type, column.categories))
        if str in types or not text.has_text(cells):
            return cells
        if types == {bool}:
            return replace(cells, distinct=list(map(text.as_boolean, cells.distinct)))
        known = text.without_gaps(cells)
        if 0 < len(known.distinct) < len(cells.distinct):
            return _as_categories(text.parse(known, Kind.NUMBER) or cells)
    elif column.from_text and set(map(type, cells.distinct)) == {bool}:
        words = {text.as_boolean(word): word for word in column.categories}
        return replace(cells, distinct=[words.get(v, v) for v in cells.distinct])
    return cells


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
    words = [value for value in values if isinstance(value, str)]
    odd = (value for value in words if value.strip("-.0123456789"))
    value = next(odd, (words or values)[0])
    if isinstance(cells, Measured):
        found = f"{_CONTENTS[cells.kind]}, such as {value}"
    else:
        found = f"the {'text' if words else 'value'} {value!r}"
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
    return replace(cells, distinct=list(map(plain, cells.distinct)))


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
