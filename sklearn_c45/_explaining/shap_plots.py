"""A ``shap.Explanation`` whose dates, times and durations are plotted on usual axes.

shap draws a tick for each distinct text, and takes all else as floats. So times are
given as numbers, and a single column of them as an array for which matplotlib's
registry of units supplies the ticks.
"""

# shap, and matplotlib's dates and units, have no annotations.
# mypy: disable-error-code="import-untyped, no-untyped-call"

import datetime as dt
from collections.abc import Sequence
from typing import Any

import numpy as np
import shap
from matplotlib import dates, ticker, units
from numpy.typing import NDArray

from .._data.schema import Column, Kind

_DAYS_IN_A_YEAR = 365.2425
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_UNITS = (("d", 86400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0), ("ms", 0.001))


class _Times(np.ndarray[Any, Any]):
    """Numbers in a unit that a colour bar can show as it is."""

    __array_priority__ = 1.0  # Keeps the type when shap adds a column for colour.
    seconds = 1.0  # In a unit


class _Years(_Times):
    seconds = _DAYS_IN_A_YEAR * 86400


class _TimesOfDay(_Times):
    seconds = 3600.0


class _Durations(_Times):
    pass


_ARRAYS: dict[Kind, type[_Times]] = {
    Kind.DATE: _Years,
    Kind.DATETIME: _Years,
    Kind.TIME: _TimesOfDay,
    Kind.DURATION: _Durations,
}


class _Time(float):
    """A time's number in the plots, with its text."""

    text: str
    kind: Kind

    def __str__(self) -> str:
        return self.text


class Explanation(shap.Explanation):
    """Gives a column of times its axis, and the times of a single row their text."""

    def __getitem__(self, item: Any) -> Any:
        part = super().__getitem__(item)
        part.__class__ = Explanation  # shap makes every slice of its own class.
        shown = part.display_data
        if np.ndim(shown) != 1 or not len(shown):
            return part
        if not isinstance(part.feature_names, str):
            words = [str(cell) if isinstance(cell, _Time) else cell for cell in shown]
            part.display_data = np.array(words, object)
        elif isinstance(shown[0], _Time):
            part.data = part.data.view(_ARRAYS[shown[0].kind])
        return part


def plotted_cells(
    values: NDArray[np.float64], column: Column
) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
    """Return a column of categories or times as shap's data and display data."""
    numbers, rows = np.unique(values, return_inverse=True)
    decoded = [None if np.isnan(n) else column.decode(n) for n in numbers]
    cells: list[Any] = ["unknown" if d is None else str(d) for d in decoded]
    if column.kind in _ARRAYS:
        array = _ARRAYS[column.kind]
        seconds = numbers / 1e6 + list(map(_seconds_ahead, decoded))
        numbers = seconds / array.seconds + (1970 if array is _Years else 0)
        texts, cells = cells, list(map(_Time, numbers))
        for cell, text in zip(cells, texts, strict=True):
            cell.text, cell.kind = text, column.kind
    return numbers[rows], np.array(cells, object)[rows]


def _seconds_ahead(moment: Any) -> float:
    offset = moment.utcoffset() if isinstance(moment, dt.datetime) else None
    return offset.total_seconds() if offset else 0.0


def _moment(years: float) -> dt.datetime:
    days = (min(max(years, 2), 9999) - 1970) * _DAYS_IN_A_YEAR
    return _EPOCH + dt.timedelta(milliseconds=round(days * 86_400_000))


class _DateTicks(ticker.Locator):
    def __init__(self) -> None:
        self.dates = dates.AutoDateLocator(dt.UTC, minticks=3, maxticks=9)

    def __call__(self) -> Any:
        assert self.axis is not None
        ends = map(_moment, sorted(self.axis.get_view_interval()))
        days = self.dates.tick_values(*ends) - dates.date2num(_EPOCH)
        return 1970 + days / _DAYS_IN_A_YEAR


class _DateLabels(ticker.Formatter):
    def __init__(self, ticks: _DateTicks) -> None:
        self.dates = dates.ConciseDateFormatter(ticks.dates, dt.UTC)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{_moment(x):%Y-%m-%d %H:%M:%S}"

    def format_ticks(self, values: Sequence[float]) -> Any:
        return self.dates.format_ticks(dates.date2num(list(map(_moment, values))))

    def get_offset(self) -> Any:
        return self.dates.get_offset()


class _ClockTicks(ticker.Locator):
    """Round numbers of the largest unit that the axis spans a few times."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.unit = seconds, _UNITS[0]

    def __call__(self) -> Any:
        assert self.axis is not None
        low, high = np.sort(self.axis.get_view_interval()) * self.seconds
        self.unit = next((u for u in _UNITS if high - low >= 3 * u[1]), _UNITS[-1])
        length = self.unit[1]
        round_numbers = ticker.MaxNLocator(7, steps=[1, 2, 3, 5, 10], integer=True)
        ticks = round_numbers.tick_values(low / length, high / length)
        return np.array(ticks) * length / self.seconds

    def duration(self, seconds: float, pos: int | None) -> str:
        return f"{seconds / self.unit[1]:,.10g} {self.unit[0]}"

    def time_of_day(self, hours: float, pos: int | None) -> str:
        time = _EPOCH + dt.timedelta(seconds=round(hours * 3600, 3))
        precision = {"s": "seconds", "ms": "milliseconds"}.get(self.unit[0], "minutes")
        return time.time().isoformat(precision)


class _Converter(units.ConversionInterface):
    @staticmethod
    def default_units(x: Any, axis: Any) -> Any:
        return type(x)

    @staticmethod
    def convert(obj: Any, unit: Any, axis: Any) -> Any:
        return np.asarray(obj)

    @staticmethod
    def axisinfo(unit: Any, axis: Any) -> units.AxisInfo:
        if unit is _Years:
            days = _DateTicks()
            return units.AxisInfo(days, majfmt=_DateLabels(days))
        clock = _ClockTicks(unit.seconds)
        label = clock.time_of_day if unit is _TimesOfDay else clock.duration
        return units.AxisInfo(clock, majfmt=ticker.FuncFormatter(label))


units.registry[_Times] = _Converter()
