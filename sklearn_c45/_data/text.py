"""Read numbers, dates and gaps that are written as text.

One "?" makes a reader of files leave a whole column as text. Only spellings that have
a single meaning are parsed, each distinct one once.
"""

import re
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .raw_columns import (
    EXACT_INTEGERS,
    CategoricalColumn,
    NumericColumn,
    decode_bytes,
    measure,
)
from .schema import GAP_MARKS, Kind, standard_zone, zone_of

_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)",
    re.ASCII | re.IGNORECASE,
)
_DATE = re.compile(
    r"(\d{4}-\d\d-\d\d)"
    r"(?:([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)"
    r" ?(Z|UTC|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?",
    re.ASCII,
)

# These two search all the spellings of a column at once, each after a line break.
_LEADING_ZERO = re.compile(r"\n[-+]?0\d")
_NOT_WHOLE = re.compile(r"[.eEfF]")  # A point, an exponent or "inf"


def has_text(raw: CategoricalColumn) -> bool:
    """Tell whether any value is text or bytes."""
    return any(issubclass(t, (str, bytes)) for t in set(map(type, raw.distinct)))


def is_gap(value: Any) -> bool:
    """Tell a mark for a missing value."""
    return isinstance(value, str) and value.strip() in GAP_MARKS


def as_boolean(value: Any) -> Any:
    """Return "true" and "false", in any case, as booleans, and the rest unchanged."""
    if not isinstance(value, str):
        return value
    return {"true": True, "false": False}.get(value.strip().lower(), value)


def without_gaps(raw: CategoricalColumn) -> CategoricalColumn:
    """Return the cells with their bytes decoded, and their gap marks unknown."""
    if set(map(type, raw.distinct)) != {str}:
        raw = replace(raw, distinct=list(map(decode_bytes, raw.distinct)))
    elif GAP_MARKS.isdisjoint(map(str.strip, raw.distinct)):
        return raw
    return raw.keep([not is_gap(value) for value in raw.distinct])


def infer(raw: CategoricalColumn, had_gaps: bool) -> NumericColumn | None:
    """Return training cells, free of gap marks, as numbers or dates if they are such.

    Digits are codes if they have leading zeros or are too many for float64, or if
    nothing shows them to be numbers: no gap, point, minus sign or real number.
    """
    if not has_text(raw):
        return measure(raw)
    first = str(raw.distinct[0]).strip()
    if _DATE.fullmatch(first):
        return parse(raw, Kind.DATETIME)
    if not _NUMBER.fullmatch(first) or not (numbers := parse(raw, Kind.NUMBER)):
        return None
    lines = "\n" + "\n".join(_spellings(raw))
    if _LEADING_ZERO.search(lines) or not np.isfinite(numbers.values).any():
        return None
    if _NOT_WHOLE.search(lines):
        return numbers
    if np.nanmax(np.abs(numbers.values)) >= EXACT_INTEGERS:
        return None
    is_mixed = not all(isinstance(value, str) for value in raw.distinct)
    return numbers if had_gaps or is_mixed or "-" in lines else None


def parse(raw: CategoricalColumn, kind: Kind) -> NumericColumn | None:
    """Return the cells as numbers, or as dates, if all of them are written as such."""
    spellings = _spellings(raw)
    if kind is Kind.NUMBER:
        parsed = _numbers(spellings)
    else:
        parsed = _dates(spellings) if kind in (Kind.DATE, Kind.DATETIME) else None
    if parsed is None:
        return None
    values = parsed.values.take(raw.codes)
    return replace(parsed, values=values, missing=raw.codes < 0)


def split_unreadable(
    raw: CategoricalColumn, kind: Kind
) -> tuple[CategoricalColumn, list[Any]]:
    """Return the cells that are written as this kind, and the other values."""
    read = _numbers if kind is Kind.NUMBER else _dates
    readable = [read([spelling]) is not None for spelling in _spellings(raw)]
    others = list(compress(raw.distinct, np.logical_not(readable)))
    return raw.keep(readable), others


def _spellings(raw: CategoricalColumn) -> list[str]:
    return list(map(str.strip, map(str, raw.distinct)))


def _numbers(spellings: list[str]) -> NumericColumn | None:
    if not all(map(_NUMBER.fullmatch, spellings)):
        return None
    return NumericColumn(Kind.NUMBER, np.fromiter(map(float, spellings), np.float64))


def _dates(spellings: list[str]) -> NumericColumn | None:
    local, zones = [], []
    for match in map(_DATE.fullmatch, spellings):
        if match is None:
            return None
        local.append(match[1] + (match[2] or ""))
        zones.append(match[3])
    try:
        times = _local_times(local)
    except ValueError:  # No such day or hour
        return None
    names = {zone: standard_zone(zone) for zone in set(zones) if zone}
    if not names:
        is_date = np.datetime_data(times.dtype)[0] == "D"
        return NumericColumn(Kind.DATE if is_date else Kind.DATETIME, times)
    if (
        None in zones
    ):  # A time without a zone, beside others with one, has two readings.
        return None
    offsets = {
        zone: np.timedelta64(zone_of(name).utcoffset(None))
        for zone, name in names.items()
    }
    times = times - np.array(list(map(offsets.__getitem__, zones)))
    shared, *others = set(names.values())
    return NumericColumn(Kind.DATETIME, times, time_zone="UTC" if others else shared)


def _local_times(spellings: list[str]) -> NDArray[Any]:
    longest = max(map(len, spellings))
    if longest == len("2000-01-01"):
        return np.array(spellings, "M8[D]")
    times = np.array(spellings, "M8[us]")
    # Nanoseconds reach only from the year 1678 to 2262.
    has_nanoseconds = longest > len("2000-01-01 00:00:00.000000")
    if has_nanoseconds and min(spellings) > "1678" and max(spellings) < "2262":
        return np.array(spellings, "M8[ns]")
    return times
