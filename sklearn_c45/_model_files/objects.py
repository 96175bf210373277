"""The objects of other libraries that occur as labels or as parameters.

Each is stored as the arguments that make it. Only the types listed here are ever built
from a file.
"""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from .._model.checks import checked_array, require

# A longer range is saved as an array, lest a few bytes stand for a huge sequence.
LONGEST_RANGE = 256


@dataclass(frozen=True)
class Recipe:
    """How to take the objects of one type apart, and to make them again."""

    arguments: Callable[[Any], Any]
    # Called with the type and the arguments.
    make: Callable[..., Any] = lambda cls, *arguments: cls(*arguments)


def _fields(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [attrgetter(name)(value) for name in names]


def _text(value: Any) -> list[str]:
    return [str(value)]


def _range(cls: Any, *arguments: int) -> Any:
    require(len(cls(*arguments)) <= LONGEST_RANGE, "range")
    return cls(*arguments)


def _random_state_arguments(generator: np.random.RandomState) -> list[Any]:
    state: Any = generator.get_state(legacy=False)
    if state["bit_generator"] != "MT19937":
        raise TypeError(f"a RandomState that draws from {state['bit_generator']}")
    words = state["state"]
    return [words["key"], words["pos"], state["has_gauss"], state["gauss"]]


def _random_state(cls: Any, key: Any, position: int, *gauss: Any) -> Any:
    # NumPy would read outside the key at another position.
    key = checked_array(key, np.uint32, (624,), "random state")
    require(0 <= position <= 624 and key[1:].any(), "random state")
    generator = cls(0)
    generator.set_state(("MT19937", key, position, *gauss))
    return generator


def _splitter_arguments(splitter: Any) -> list[dict[str, Any]]:
    # The repeated splitters keep some of their arguments in `cvargs`.
    known = vars(splitter) | getattr(splitter, "cvargs", {})
    return [{key: known[key] for key in inspect.signature(type(splitter)).parameters}]


_SPLITTERS = (
    "GroupKFold",
    "GroupShuffleSplit",
    "KFold",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "LeavePGroupsOut",
    "LeavePOut",
    "PredefinedSplit",
    "RepeatedKFold",
    "RepeatedStratifiedKFold",
    "ShuffleSplit",
    "StratifiedGroupKFold",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "TimeSeriesSplit",
)
_DATE = "year", "month", "day"
_TIME = "hour", "minute", "second", "microsecond", "tzinfo"

RECIPES = {
    "builtins.bytes": Recipe(lambda b: [b.hex()], lambda cls, text: cls.fromhex(text)),
    "builtins.range": Recipe(_fields("start", "stop", "step"), _range),
    "datetime.date": Recipe(_fields(*_DATE)),
    "datetime.datetime": Recipe(
        _fields(*_DATE, *_TIME, "fold"), lambda cls, *a: cls(*a[:-1], fold=a[-1])
    ),
    "datetime.time": Recipe(_fields(*_TIME)),
    "datetime.timedelta": Recipe(_fields("days", "seconds", "microseconds")),
    "datetime.timezone": Recipe(lambda zone: [zone.utcoffset(None)]),
    "decimal.Decimal": Recipe(_text),
    "fractions.Fraction": Recipe(
        _fields("numerator", "denominator"), lambda cls, top, bottom: cls(top, +bottom)
    ),
    "uuid.UUID": Recipe(_text),
    "zoneinfo.ZoneInfo": Recipe(_fields("key")),
    "numpy.random.RandomState": Recipe(_random_state_arguments, _random_state),
    "pandas.Interval": Recipe(_fields("left", "right", "closed")),
    "pandas.Period": Recipe(
        _fields("ordinal", "freqstr"), lambda cls, n, freq: cls(ordinal=n, freq=freq)
    ),
    "pandas.Timedelta": Recipe(_fields("asm8")),
    "pandas.Timestamp": Recipe(
        _fields("asm8", "tzinfo"),
        lambda cls, utc, zone: cls(utc, tz="UTC").tz_convert(zone),
    ),
} | {
    f"sklearn.model_selection.{name}": Recipe(
        _splitter_arguments, lambda cls, arguments: cls(**arguments)
    )
    for name in _SPLITTERS
}
_NAMES = {(name.split(".")[0], name.split(".")[-1]): name for name in RECIPES}


def listed_name(value: Any) -> str | None:
    """Return the name of a value's type in ``RECIPES``, if it is there."""
    return _NAMES.get((type(value).__module__.split(".")[0], type(value).__name__))


def make_object(name: str, arguments: list[Any]) -> Any:
    """Return an object of a listed type."""
    recipe = RECIPES[name]
    module, _, type_name = name.rpartition(".")
    return recipe.make(getattr(importlib.import_module(module), type_name), *arguments)
