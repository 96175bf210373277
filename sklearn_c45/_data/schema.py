"""What each column of the training data means, as plain data.

The kernels see every value as a float: a number as it is, a category or a level as its
position in ``Column.categories``, and a time in microseconds.
"""

import datetime as dt
import math
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

Category = str | bool | int | float

# What stands for a missing value in text, once its outer spaces are stripped.
GAP_MARKS = frozenset({"", "?"})


class Kind(StrEnum):
    """The meaning of a column's numbers. All but CATEGORY are split by thresholds."""

    NUMBER = "number"
    CATEGORY = "category"  # Position among the categories
    LEVEL = "level"  # Position among the categories, which are ordered
    DATETIME = "datetime"  # Microseconds since 1970-01-01, in UTC if it has a zone
    DATE = "date"  # Microseconds since 1970-01-01
    TIME = "time"  # Microseconds since midnight
    DURATION = "duration"  # Microseconds


@dataclass(frozen=True)
class Column:
    """One column of the training data.

    Attributes
    ----------
    kind : Kind
    categories : tuple of str, bool, int or float
        The categories or levels in the order of their codes; empty for other kinds.
        A column that showed neither a value nor a type is a CATEGORY with none.
    declared : bool
        Whether the categories came from the dtype, and so count even if no row has
        them.
    float32 : bool
        Whether the column held float32 numbers.
    time_zone : str or None
        The zone of a DATETIME column: an IANA name, or an offset such as "+02:00".
    from_text : bool
        Whether the column was text in fit, and not declared categorical. ``GAP_MARKS``
        in it are unknown, and if its kind is a number or a time, it was parsed.
        False if the empty string is one of its categories.
    open_ended : bool
        Whether the categories were many and seldom repeated, so that new ones are to
        be expected.
    trimmed : bool
        Whether categories that no prediction needs were left out in saving.
    """

    kind: Kind = Kind.NUMBER
    categories: tuple[Category, ...] = ()
    declared: bool = False
    float32: bool = False
    time_zone: str | None = None
    from_text: bool = False
    open_ended: bool = False
    trimmed: bool = False

    @cached_property
    def codes(self) -> dict[Category, int]:
        """The code of each category."""
        return dict(zip(self.categories, range(len(self.categories)), strict=True))

    def decode(self, number: float) -> Any:
        """Return the user's value for a code or a threshold.

        A threshold between two levels or two dates gives the lower one. A fraction
        of a microsecond is rounded up, so that the value itself still passes "<=".
        """
        if self.kind is Kind.NUMBER:
            # The shortest decimal of a float32 is 5.1, not 5.099999904632568.
            return float(str(np.float32(number)) if self.float32 else number)
        if self.kind in (Kind.CATEGORY, Kind.LEVEL):
            return self.categories[int(number)]
        microseconds = math.ceil(number)
        try:
            return self._decode_time(dt.timedelta(microseconds=microseconds))
        except OverflowError:  # Python's years end at 9999, a common mark for "never".
            return np.datetime64(microseconds, "us")

    def _decode_time(self, elapsed: dt.timedelta) -> Any:
        if self.kind is Kind.DURATION:
            return elapsed
        moment = dt.datetime(1970, 1, 1) + elapsed
        if self.kind is Kind.DATE:
            return moment.date()
        if self.kind is Kind.TIME:
            return moment.time()
        if self.time_zone is None:
            return moment
        return moment.replace(tzinfo=dt.UTC).astimezone(zone_of(self.time_zone))

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out the cache, so that using a model does not change its pickle.
        return Column, tuple(getattr(self, field.name) for field in fields(self))


@dataclass(frozen=True)
class Schema:
    """The columns of the training data, and their names if they had any.

    ``labels`` are a frame's column names, written out, if they were not text. They are
    empty for pandas' default of 0, 1, 2...
    """

    columns: tuple[Column, ...]
    names: tuple[str, ...] | None = None
    labels: tuple[str, ...] | None = None

    @cached_property
    def all_numbers(self) -> bool:
        """Whether every column is a NUMBER."""
        return set(map(attrgetter("kind"), self.columns)) == {Kind.NUMBER}

    @cached_property
    def n_categories(self) -> NDArray[np.int32]:
        """The number of categories of each CATEGORY column, and -1 for the others."""
        if self.all_numbers:
            return np.full(len(self.columns), -1, np.int32)
        return np.array(
            [
                len(c.categories) if c.kind is Kind.CATEGORY else -1
                for c in self.columns
            ],
            np.int32,
        )

    @cached_property
    def declared(self) -> NDArray[np.uint8]:
        """``Column.declared`` of each column."""
        return np.fromiter(map(attrgetter("declared"), self.columns), np.uint8)

    @cached_property
    def float32(self) -> NDArray[np.uint8]:
        """``Column.float32`` of each column."""
        return np.fromiter(map(attrgetter("float32"), self.columns), np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self.columns, self.names, self.labels)


def standard_zone(name: str) -> str:
    """Return "UTC" for Arrow's "utc" or "Z", and "+02:00" for its "+02" or "+0200"."""
    if name.startswith(("+", "-")):
        digits = name[1:].replace(":", "").ljust(4, "0")
        offset = ":".join(filter(None, (digits[:2], digits[2:4], digits[4:])))
        return name[0] + offset if digits.strip("0") else "UTC"
    return "UTC" if name.upper() in ("UTC", "Z") else name


def zone_of(name: str) -> dt.tzinfo:
    """Return the zone of this name, or UTC if there is none: Arrow takes any name."""
    name = standard_zone(name)
    try:
        if name.startswith(("+", "-")):
            return dt.datetime.strptime(name, "%z").tzinfo or dt.UTC
        return dt.UTC if name == "UTC" else ZoneInfo(name)
    except (ValueError, ZoneInfoNotFoundError):
        return dt.UTC
