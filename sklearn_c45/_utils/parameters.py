"""Checks of estimators' parameters, at a small part of the cost of a small fit."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np


class InvalidParameterError(ValueError, TypeError):
    """A parameter has a value or a type that it does not accept."""


@dataclass(frozen=True)
class Allowed:
    """The values that a parameter accepts. ``a | b`` accepts those of both."""

    accepts: Callable[[Any], bool]
    description: str

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(
            lambda value: self.accepts(value) or other.accepts(value),
            f"{self.description}, or {other.description}",
        )


def one_of(*options: str | None) -> Allowed:
    """Allow these strings, or None."""
    return Allowed(
        lambda value: (value is None or isinstance(value, str)) and value in options,
        ", ".join(map(repr, options)),
    )


def instance_of(*types: type, description: str) -> Allowed:
    """Allow any value of these types."""
    return Allowed(lambda value: isinstance(value, types), description)


def integer(low: float = -math.inf, high: float = math.inf) -> Allowed:
    """Allow the integers from low to high."""
    return Allowed(
        lambda value: _is_a(value, (int, Integral)) and low <= value <= high,
        f"an integer in [{low}, {high}]".replace("inf]", "inf)"),
    )


def number(low: float, high: float = math.inf, ends: str = "[)") -> Allowed:
    """Allow an interval of real numbers, whose ends are written as in mathematics."""
    closed = [low] * (ends[0] == "[") + [high] * (ends[1] == "]")
    return Allowed(
        lambda value: (
            _is_a(value, (float, int, Real)) and (low < value < high or value in closed)
        ),
        f"a number in {ends[0]}{low}, {high}{ends[1]}",
    )


def _is_a(value: Any, types: tuple[type, ...]) -> bool:
    return isinstance(value, types) and not isinstance(value, bool)


NONE = one_of(None)
BOOLEAN = instance_of(bool, np.bool_, description="True or False")
VERBOSE = integer(0) | BOOLEAN
N_JOBS = NONE | integer(1) | integer(high=-1)
RANDOM_STATE = (
    NONE
    | integer(0, 2**32 - 1)
    | instance_of(np.random.RandomState, description="a RandomState")
)
CLASS_WEIGHT = one_of(None, "balanced") | instance_of(Mapping, description="a dict")
SAMPLE_WEIGHT_TYPE = one_of("auto", "frequency", "importance")
MAX_FEATURES = one_of(None, "sqrt", "log2") | integer(1) | number(0, 1, "(]")


@cache
def parameter_defaults(cls: type) -> dict[str, Any]:
    """Return the defaults of a class's parameters. Don't change the result."""
    parameters = inspect.signature(cls).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def check_parameters(estimator: Any, allowed: Mapping[str, Allowed]) -> None:
    """Raise an error that names the first parameter with a value not allowed."""
    cls: type = type(estimator)
    # Our own defaults are valid. Not checking them saves 5% of a fit on 200 rows.
    valid = parameter_defaults(cls) if cls.__module__.startswith("sklearn_c45.") else {}
    for name, values in allowed.items():
        value = getattr(estimator, name)
        is_default = name in valid and value is valid[name]
        if not (is_default or values.accepts(value)):
            raise InvalidParameterError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{values.description}. Got {value!r} instead."
            )
