"""The two forms in which a column is held, whatever library it came from.

``subject``, here and in the sibling modules, is how messages name the column.
"""

import datetime as dt
import math
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._kernels.data.factorize import factorize_fixed, factorize_objects, unbox_numbers
from .schema import Category, Kind

# Integers up to this size are exact in float64.
EXACT_INTEGERS = 2**53


@dataclass(slots=True)
class NumericColumn:
    """Numbers or times in their own dtype. NaN, NaT and ``missing`` are unknown."""

    kind: Kind
    values: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    time_zone: str | None = None

    def floats(self) -> NDArray[Any]:
        """Return the values as the kernels take them, with no copy if they are so."""
        if self.kind is Kind.NUMBER:
            floats = as_floats(self.values)
        else:
            floats = _microseconds(self.values)
        if self.missing is not None and self.missing.any():
            return np.where(self.missing, floats.dtype.type(np.nan), floats)
        return floats

    def factorize(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return each row's code (-1 if unknown) and the distinct values."""
        unknown = self.missing
        if self.values.dtype.kind in "fmM":
            nans = np.isnan(self.values)
            unknown = nans if unknown is None else nans | unknown
        if unknown is None or not unknown.any():
            return _factorize(self.values)
        codes = np.full(len(unknown), -1, np.int32)
        codes[~unknown], distinct = _factorize(self.values[~unknown])
        return codes, distinct


@dataclass(slots=True)
class CategoricalColumn:
    """Each row's position in ``distinct``, or -1 if its value is unknown."""

    codes: NDArray[Any]
    distinct: list[Any]
    categorical: bool = False  # The dtype says that these are categories,
    declared: bool = False  # and lists them, so that some may have no row,
    ordered: bool = False  # and orders them.

    def counts(self) -> NDArray[np.intp]:
        """Return the number of rows that have each distinct value."""
        shifted = np.add(self.codes, 1, dtype=np.intp)
        return np.bincount(shifted, minlength=len(self.distinct) + 1)[1:]

    def without_absent(self) -> "CategoricalColumn":
        """Drop the distinct values that no row has."""
        return self.keep(self.counts())

    def keep(self, mask: ArrayLike) -> "CategoricalColumn":
        """Keep these distinct values, and make the rows of the others unknown."""
        present = np.flatnonzero(mask)
        renumbered = np.full(len(self.distinct) + 1, -1, np.int32)
        renumbered[present] = np.arange(len(present))
        distinct = list(map(self.distinct.__getitem__, present.tolist()))
        return replace(
            self, codes=renumbered.take(self.codes), distinct=distinct, declared=False
        )


RawColumn = NumericColumn | CategoricalColumn


def is_float32(dtype: np.dtype[Any]) -> bool:
    """Tell float32, in either byte order."""
    return dtype.char == "f"


def as_floats(numbers: NDArray[Any]) -> NDArray[Any]:
    """Return native, aligned floats: float32 if the numbers are, else float64."""
    floats = np.asarray(
        numbers, np.float32 if is_float32(numbers.dtype) else np.float64
    )
    return floats if floats.flags.aligned else floats.copy()


def read_array(values: NDArray[Any], subject: str) -> RawColumn:
    """Read a 1-D NumPy array, which may be masked."""
    if type(values) is not np.ndarray and np.ma.isMaskedArray(values):
        return read_known(np.ma.compressed(values), np.ma.getmaskarray(values), subject)
    code = values.dtype.kind
    if code in "fiu":
        return NumericColumn(Kind.NUMBER, values)
    if code == "M":
        is_date = np.datetime_data(values.dtype)[0] in ("Y", "M", "W", "D")
        return NumericColumn(Kind.DATE if is_date else Kind.DATETIME, values)
    if code == "m":
        return NumericColumn(Kind.DURATION, values)
    if code in "bSU":
        codes, distinct = factorize_fixed(values)
        return CategoricalColumn(codes, distinct.tolist())
    if code in "OT":
        return _read_objects(values.astype(object, copy=False), subject)
    if code == "c":
        raise ValueError(f"Complex data not supported: {subject} is {values.dtype}.")
    raise unsupported(subject, f"values of type {values.dtype}")


def read_known(
    known: NDArray[Any], missing: NDArray[np.bool_], subject: str
) -> RawColumn:
    """Read a column from its known values and the mask of its missing rows."""
    raw = read_array(known, subject)
    if len(known) == len(missing):
        return raw
    if isinstance(raw, CategoricalColumn):
        codes = np.full(len(missing), -1, np.int32)
        codes[~missing] = raw.codes
        return replace(raw, codes=codes)
    values = np.zeros(len(missing), raw.values.dtype)
    values[~missing] = raw.values
    return replace(raw, values=values, missing=missing)


def measure(raw: CategoricalColumn) -> NumericColumn | None:
    """Return the column as numbers or times of one kind, if that is all it holds."""
    types = set(map(type, raw.distinct))
    if str in types or types <= {bool, np.bool_}:
        return None
    kinds = set(map(kind_of, types))
    if kinds == {Kind.DATE, Kind.DATETIME}:
        kinds = {Kind.DATETIME}
    kind, zone = kinds.pop(), None
    if kinds or kind is Kind.CATEGORY:
        return None
    if kind is Kind.NUMBER:
        exact = max(map(abs, raw.distinct)) <= EXACT_INTEGERS
        dtype = np.float32 if types == {np.float32} else np.float64 if exact else object
        distinct = np.array(raw.distinct, dtype)
    else:
        times = list(map(_numpy_time, raw.distinct))
        distinct = np.array(times)
        coarse = np.array(times, f"{distinct.dtype.kind}8[us]")
        if (distinct.astype(coarse.dtype) != coarse).any():
            distinct = coarse  # Nanoseconds, which end in the year 2262, overflowed.
        if kind is Kind.DATETIME:
            zone = zone_name(getattr(raw.distinct[0], "tzinfo", None))
    return NumericColumn(kind, distinct.take(raw.codes), raw.codes < 0, zone)


def kind_of(value_type: type) -> Kind:
    """Return the kind of a column that holds only values of this type."""
    # In this order because timedelta64 is an integer, and a datetime is a date.
    for bases, kind in (
        ((dt.timedelta, np.timedelta64), Kind.DURATION),
        ((dt.datetime, np.datetime64), Kind.DATETIME),
        ((dt.date,), Kind.DATE),
        ((dt.time,), Kind.TIME),
        ((Real, Decimal, np.bool_), Kind.NUMBER),
    ):
        if issubclass(value_type, bases):
            return kind
    return Kind.CATEGORY


def zone_name(zone: dt.tzinfo | None) -> str | None:
    """Return a zone's IANA name, else its fixed offset, else "UTC"."""
    if zone is None:
        return None
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)  # Of zoneinfo, or of the pytz that pandas 2 uses
    if not zone.utcoffset(None):
        return "UTC"
    return dt.time(tzinfo=zone).isoformat().removeprefix("00:00:00")


def decode_bytes(value: Any) -> Any:
    """Return bytes as text, escaping what is not UTF-8, and other values unchanged."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value


def plain(value: Any) -> Category:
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


def unsupported(subject: str, found: str) -> TypeError:
    """Return the error for a column whose entries are not single values."""
    return TypeError(
        f"Cannot use {subject}, which holds {found}. Each cell of the argument must be "
        "a string, a number, a boolean, a date, a time or missing."
    )


def _read_objects(values: NDArray[Any], subject: str) -> RawColumn:
    numbers = unbox_numbers(values)
    if numbers is not None:
        return NumericColumn(Kind.NUMBER, numbers)
    try:
        codes, distinct = factorize_objects(values)
    except TypeError as error:
        raise unsupported(subject, f"a container ({error})") from error
    if not {complex, np.complex64, np.complex128}.isdisjoint(map(type, distinct)):
        raise ValueError(f"Complex data not supported: {subject} holds some.")
    return CategoricalColumn(codes, distinct)


def _factorize(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if values.dtype.kind != "O":
        return factorize_fixed(values)
    codes, distinct = factorize_objects(values)
    return codes, np.array(distinct, object)


def _numpy_time(value: Any) -> Any:
    if hasattr(value, "to_numpy"):  # pandas' own scalars have nanoseconds.
        return value.to_numpy()
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value, None) - dt.datetime.min
    if isinstance(value, (dt.timedelta, np.timedelta64)):
        return np.timedelta64(value)
    if getattr(value, "tzinfo", None):
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    return np.datetime64(value)


def _microseconds(times: NDArray[Any]) -> NDArray[np.float64]:
    # Whole microseconds are converted apart from their fraction, so that an instant
    # gives the same float in every unit.
    whole = times.astype(f"{times.dtype.kind}8[us]", copy=False)
    floats = whole.view(np.int64).astype(np.float64)
    if np.datetime_data(times.dtype)[0] in ("ns", "ps", "fs", "as"):
        floats += (times - whole) / np.timedelta64(1, "us")
    floats[np.isnat(times)] = np.nan
    return floats
