"""Find a category's code in a column of whatever type the database gave it.

A model holds dates, durations and bytes as text, and so cannot tell them from text that
looks the same. The query tries each reading that the categories allow.
"""

import datetime as dt
import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ..._data.raw_columns import decode_bytes
from ..._data.schema import Category, Column, Kind
from ..._data.text import as_boolean
from .engines import Engine, Translated

# The code of every known category that no condition names.
UNNAMED = -1

_DATE = re.compile(r"\d{4}-\d\d-\d\d( (?!00:00:00$)[\d:.+]+)?")
_ELAPSED = re.compile(r"(?:(-?\d+) days?, )?(\d\d?):(\d\d):(\d\d)(?:\.(\d{6}))?")
_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)

# What to compare, and the category's position for each literal that it may equal.
_Reading = tuple[str | None, dict[str, int]]


def category_code(
    engine: Engine, column: Column, source: str, codes: dict[int, int]
) -> str:
    """Return a column's codes, given one for the position of each known category."""
    found = []
    for key, positions in _readings(engine, column, source):
        known = {literal: codes[i] for literal, i in positions.items() if i in codes}
        if key and known:
            found.append(engine.look_up(key, known, UNNAMED))
    if len(found) > 1:
        return f"COALESCE({', '.join(found)})"
    return found[0] if found else engine.look_up(source, {}, UNNAMED)


def _readings(engine: Engine, column: Column, source: str) -> Iterator[_Reading]:
    categories = column.categories
    types = set(map(type, categories))
    if types == {bool} and not column.from_text:
        keys = {str(int(category)): i for category, i in column.codes.items()}
        yield f"CAST({source} AS {engine.integer})", keys
        return
    if str not in types and not column.from_text:
        yield source, _number_keys(engine, column)
        return
    moments = None if column.from_text else _time_keys(engine, map(_moment, categories))
    if moments and isinstance(engine, Translated):
        yield source, _text_keys(engine, column, source)
        return
    if moments:
        yield engine.parsed_time(engine.as_text(source, dates=True)), moments
    if spans := not column.from_text and _time_keys(engine, map(_elapsed, categories)):
        of_day = all(str(category)[2] == ":" for category in categories)
        yield engine.elapsed(source, Kind.TIME if of_day else Kind.DURATION), spans
    yield engine.as_hex(source), _hex_keys(engine, column)
    padded = any(str(category).endswith(" ") for category in categories)
    text = engine.exactly(engine.as_text(source, padded=padded))
    yield text, _text_keys(engine, column, source)


def _text_keys(engine: Engine, column: Column, source: str) -> dict[str, int]:
    keys: dict[str, int] = {}
    for category, position in column.codes.items():
        # No literal can hold a NUL, so such a category is found by its bytes.
        if isinstance(category, str) and not (
            "\0" in category and engine.as_hex(source)
        ):
            keys[engine.text(category)] = position
    for category, position in column.codes.items():
        if isinstance(category, str):
            # The table may hold the words "true" and "false" as booleans.
            if column.from_text and isinstance(truth := as_boolean(category), bool):
                keys.setdefault(engine.text(engine.boolean_texts[truth]), position)
            continue
        spellings = engine.spellings(category)
        alike = spellings if isinstance(category, bool) else spellings[:1]
        if any(literal in keys for literal in alike):
            raise ValueError(
                f"The column {source.removeprefix('source.')} has both {category!r} "
                "and a text that a database may write alike, so SQL cannot tell them "
                "apart. Fit on text alone."
            )
        for literal in spellings:
            keys.setdefault(literal, position)
    return keys


def _hex_keys(engine: Engine, column: Column) -> dict[str, int]:
    """Return the keys of the bytes that the engine would not give as their category."""
    keys = {}
    for category, position in column.codes.items():
        if isinstance(category, str):
            plain = category.encode()
            raw = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), plain)
            for value in (plain, raw):
                if engine.garbles(value) and decode_bytes(value) == category:
                    keys[f"'{value.hex().upper()}'"] = position
    return keys


def _time_keys(engine: Engine, times: Iterable[dt.timedelta | None]) -> dict[str, int]:
    """Return each category's microseconds, or nothing unless all are distinct times."""
    keys: dict[str, int] = {}
    for position, time in enumerate(times):
        if time is None:
            return {}
        literal = engine.number(time // dt.timedelta(microseconds=1))
        if keys.setdefault(literal, position) != position:
            return {}
    return keys


def _moment(category: Category) -> dt.timedelta | None:
    if not _DATE.fullmatch(str(category)):
        return None
    try:
        moment = dt.datetime.fromisoformat(str(category))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or dt.UTC) - _EPOCH


def _elapsed(category: Category) -> dt.timedelta | None:
    if not (match := _ELAPSED.fullmatch(str(category))):
        return None
    days, hours, minutes, seconds, microseconds = map(int, match.groups("0"))
    return dt.timedelta(days, seconds, microseconds, minutes=minutes, hours=hours)


def _number_keys(engine: Engine, column: Column) -> dict[str, int]:
    """Return the position of each number, which may be stored in either precision."""
    codes: dict[Category, int] = dict(column.codes)
    for category, code in column.codes.items():
        if isinstance(category, float):
            single = np.float32(category)
            codes.setdefault(float(str(single) if column.float32 else single), code)
    return {
        engine.number(value) if isinstance(value, float) else str(int(value)): code
        for value, code in codes.items()
        if engine.has_infinity or value not in (math.inf, -math.inf)
    }
