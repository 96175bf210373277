"""Decide what a column means at fit, and give its floats then and at predict."""

import re
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._utils.messages import warn
from . import data_warnings, text
from .intervals import as_durations
from .raw_columns import (
    CategoricalColumn,
    NumericColumn,
    RawColumn,
    is_float32,
    measure,
    plain,
)
from .schema import Category, Column, Kind

NUMBERS = Column(), Column(float32=True)  # Indexed by whether it is float32

# Below this, float32 holds every code and every midpoint of two codes.
_MAX_FLOAT32_CODES = 2**23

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
    raw: RawColumn, subject: str, categorical: bool, ignored: NDArray[np.bool_] | None
) -> tuple[Column, NDArray[Any]]:
    """Return the meaning and the floats of a training column.

    ``categorical`` says that the user asked for categories. The ``ignored`` rows have
    no say in the meaning.
    """
    if ignored is not None:
        raw = _blank(raw, ignored)
    from_text = False
    if isinstance(raw, CategoricalColumn) and not raw.categorical:
        if not categorical and text.has_text(raw):
            raw, from_text = _read_text(raw)
        else:
            raw = raw if categorical else as_durations(raw, subject)
            raw = measure(raw) or raw
    float32 = isinstance(raw, NumericColumn) and is_float32(raw.values.dtype)

    if isinstance(raw, NumericColumn) and not categorical:
        floats = raw.floats()
        data_warnings.check_collisions(raw, floats, subject)
        if raw.kind is Kind.NUMBER and not from_text:
            return NUMBERS[float32], floats
        zone = raw.time_zone
        return Column(raw.kind, (), False, float32, zone, from_text), floats

    coded = _as_categories(raw)
    if not (categorical or coded.categorical):
        data_warnings.check_text(coded, subject)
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
        open_ended=data_warnings.is_open_ended(coded),
    )
    return column, _spread(_look_up(coded, column), coded, column)


def _read_text(raw: CategoricalColumn) -> tuple[RawColumn, bool]:
    """Return undeclared text as what it spells, and ``Column.from_text`` for it."""
    known = text.without_gaps(raw)
    had_gaps = len(known.distinct) < len(raw.distinct)
    if measured := text.infer(known, had_gaps):
        return measured, True
    if had_gaps and known.distinct:
        raw = _as_categories(raw)
        if "" in raw.distinct:  # Among words, the empty string is a value.
            kept = [value == "" or not text.is_gap(value) for value in raw.distinct]
            return raw.keep(kept), False
    return known, True


def convert_column(
    raw: RawColumn, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    """Check a column against its meaning at fit; return its floats if it is used."""
    if column.kind in (Kind.CATEGORY, Kind.LEVEL):
        return _match_categories(raw, column, subject, used)
    expected = _CONTENTS[column.kind]
    if isinstance(raw, CategoricalColumn):
        raw = raw.without_absent() if raw.declared else raw
        if text.has_text(raw):
            if column.from_text and not used:
                return None
            raw = text.without_gaps(raw)
        if column.kind is Kind.NUMBER and set(map(type, raw.distinct)) == {bool}:
            raw = replace(raw, distinct=list(map(int, raw.distinct)))
        if text.has_text(raw):
            measured = _parse_text(raw, column, subject)
        else:
            measured = measure(as_durations(raw, subject))
    else:
        measured = raw
    if measured is None or _CONTENTS[measured.kind] != expected:
        coded = _as_categories(raw)
        if coded.distinct:
            raise _kind_changed(subject, expected, measured or raw, coded.distinct)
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


def _parse_text(
    raw: CategoricalColumn, column: Column, subject: str
) -> NumericColumn | None:
    """Return text as the numbers or dates that the column held in fit, if it is so."""
    if measured := text.parse(raw, column.kind):
        return measured
    readable, others = text.split_unreadable(raw, column.kind)
    if not (others and readable.distinct):
        return None
    expected = _CONTENTS[column.kind]
    if not column.from_text:
        raise _kind_changed(subject, expected, raw, others)
    # The column is still text, and a fold may have lacked its few words.
    warn(
        f"The text of {subject} was read as {expected} in fit, so {others[0]!r} counts "
        f"as unknown. Convert the column to {expected}, or if its values are "
        "categories, list it in categorical_features."
    )
    return text.parse(readable, column.kind)


def _match_categories(
    raw: RawColumn, column: Column, subject: str, used: bool
) -> NDArray[Any] | None:
    if isinstance(raw, CategoricalColumn) and not raw.categorical:
        raw = measure(raw) or raw
    coded = _as_categories(raw)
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
            _check_unseen_kind(raw, unseen, len(unseen) < len(found), column, subject)
        if column.float32 or (
            isinstance(raw, NumericColumn) and is_float32(raw.values.dtype)
        ):
            codes = _look_up_in_float32(coded, column)
        if unseen and used:
            data_warnings.check_unseen(unseen, coded, codes, column, subject)
    return _spread(codes, coded, column) if used else None


def _spelled_as_in_fit(raw: CategoricalColumn, column: Column) -> CategoricalColumn:
    """Match booleans or numbers with the text that a gap mark in a file makes them."""
    if not isinstance(column.categories[0], str):
        types = set(map(type, column.categories))
        if str in types or not text.has_text(raw):
            return raw
        if types == {bool}:
            return replace(raw, distinct=list(map(text.as_boolean, raw.distinct)))
        known = text.without_gaps(raw)
        if 0 < len(known.distinct) < len(raw.distinct):
            return _as_categories(text.parse(known, Kind.NUMBER) or raw)
    elif column.from_text and set(map(type, raw.distinct)) == {bool}:
        words = {text.as_boolean(word): word for word in column.categories}
        return replace(raw, distinct=[words.get(v, v) for v in raw.distinct])
    return raw


def _check_unseen_kind(
    raw: RawColumn,
    unseen: list[Category],
    some_seen: bool,
    column: Column,
    subject: str,
) -> None:
    """Raise if the unseen values are no new categories, but another kind of column."""
    before, now = set(map(type, column.categories)), set(map(type, unseen))
    times_for_text = (
        isinstance(raw, NumericColumn)
        and raw.kind is not Kind.NUMBER
        and not _PLAIN_TIME.fullmatch(str(column.categories[0]))
    )
    if before == {bool}:
        if odd := [value for value in unseen if value not in (0, 1)]:
            raise _kind_changed(subject, "booleans", raw, odd)
    elif some_seen:
        return
    elif str not in before and now == {str}:
        raise _kind_changed(subject, "numbers", raw, unseen)
    elif before == {str} and (str not in now or times_for_text):
        raise _kind_changed(subject, "text", raw, unseen)


def _kind_changed(
    subject: str, expected: str, raw: RawColumn, values: list[Category]
) -> ValueError:
    # Show the value most likely to have kept a reader from taking the text as numbers.
    words = [value for value in values if isinstance(value, str)]
    odd = (value for value in words if value.strip("-.0123456789"))
    value = next(odd, (words or values)[0])
    if isinstance(raw, NumericColumn):
        found = f"{_CONTENTS[raw.kind]}, such as {value}"
    else:
        found = f"the {'text' if words else 'value'} {value!r}"
    return ValueError(
        f"The kind of {subject} has changed: it held {expected} in fit, but now holds "
        f"{found}. Convert it to {expected}, with None or NaN where a value is missing."
    )


def _blank(raw: RawColumn, rows: NDArray[np.bool_]) -> RawColumn:
    if isinstance(raw, CategoricalColumn):
        raw = replace(raw, codes=np.where(rows, np.int32(-1), raw.codes))
        return raw if raw.declared else raw.without_absent()
    return replace(raw, missing=rows if raw.missing is None else rows | raw.missing)


def _as_categories(raw: RawColumn) -> CategoricalColumn:
    """Return the column with plain distinct values, which may now repeat."""
    if isinstance(raw, NumericColumn):
        codes, distinct = raw.factorize()
        if raw.kind is Kind.NUMBER:
            values = distinct.tolist()
        else:
            floats = NumericColumn(raw.kind, distinct).floats().tolist()
            column = Column(raw.kind, time_zone=raw.time_zone)
            values = list(map(column.decode, floats))
        raw = CategoricalColumn(codes, values)
    if set(map(type, raw.distinct)) <= {str, bool, int}:
        return raw
    return replace(raw, distinct=list(map(plain, raw.distinct)))


def _look_up(raw: CategoricalColumn, column: Column) -> list[int]:
    """Return the column's code for each distinct value, or -1."""
    return list(map(column.codes.get, raw.distinct, repeat(-1)))


def _look_up_in_float32(raw: CategoricalColumn, column: Column) -> list[int]:
    def rounded(value: Category) -> Category:
        return float(np.float32(value)) if isinstance(value, float) else value

    codes = {rounded(value): code for value, code in column.codes.items()}
    return [codes.get(rounded(value), -1) for value in raw.distinct]


def _spread(codes: list[int], raw: CategoricalColumn, column: Column) -> NDArray[Any]:
    """Return each row's float, given the code of each distinct value."""
    exact = len(column.categories) < _MAX_FLOAT32_CODES
    floats: NDArray[Any] = np.array([*codes, -1], np.float32 if exact else np.float64)
    floats[floats < 0] = np.nan
    return floats.take(raw.codes)
