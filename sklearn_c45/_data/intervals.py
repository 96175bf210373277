"""Read SQL's intervals, as Arrow hands them over, as durations."""

from dataclasses import replace
from typing import Any

import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow

from .raw_columns import CategoricalColumn

_FIXED_UNITS = {
    "weeks": "W",
    "days": "D",
    "hours": "h",
    "minutes": "m",
    "seconds": "s",
    "milliseconds": "ms",
    "microseconds": "us",
    "nanoseconds": "ns",
}


def as_durations(raw: CategoricalColumn, subject: str) -> CategoricalColumn:
    """Return the cells, with durations in place of intervals if they hold only those.

    An interval is Arrow's ``MonthDayNano``, or the ``DateOffset`` it becomes in pandas.
    """
    if not raw.distinct or isinstance(raw.distinct[0], str):
        return raw
    pa, pd, types = get_pyarrow(), get_pandas(), set(map(type, raw.distinct))
    if pa and types == {pa.MonthDayNano}:
        intervals = [
            {"months": months, "days": days, "nanoseconds": nanoseconds}
            for months, days, nanoseconds in raw.distinct
        ]
    elif pd and types == {pd.DateOffset}:
        intervals = [
            {unit: n * offset.n for unit, n in (offset.kwds or {"days": 1}).items()}
            for offset in raw.distinct
        ]
    else:
        return raw
    return replace(raw, distinct=[_duration(parts, subject) for parts in intervals])


def _duration(parts: dict[str, Any], subject: str) -> np.timedelta64:
    total = np.timedelta64(0, "us")
    for unit, count in parts.items():
        if count and unit not in _FIXED_UNITS:
            raise ValueError(
                f"Cannot use {subject}, which holds an interval with {unit}={count}: "
                "that has no fixed length. Convert the column to days or seconds, as "
                "with epoch() in DuckDB."
            )
        if count:
            total += np.timedelta64(count, _FIXED_UNITS[unit])  # type: ignore[call-overload]
    return total
