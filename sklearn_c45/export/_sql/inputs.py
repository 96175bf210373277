"""The table's columns as the model sees them, and conditions on them.

Column j becomes ``xj``: a number, a time in microseconds, or the code of a category,
and NULL wherever the value is unknown.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..._conditions import Condition, Relation
from ..._schema import Category, Column, Kind, Schema
from .engines import Engine

# The code of every known category that no condition names.
_UNNAMED = -1
_DATE = re.compile(r"\d{4}-\d\d-\d\d( (?!00:00:00$)[\d:.+]+)?")


class Inputs:
    """The columns that some conditions test.

    ``absent`` gives the codes of a column's categories that count as unknown.
    """

    def __init__(
        self,
        engine: Engine,
        schema: Schema,
        conditions: Iterable[Condition],
        absent: Callable[[int], Iterable[int]],
    ) -> None:
        self.engine, self._columns, self._absent = engine, schema.columns, absent
        self._named: dict[int, set[int]] = {}
        for condition in conditions:
            self._named.setdefault(condition.feature, set()).update(condition.codes)
        self.features = sorted(self._named)

    def expressions(self, names: Sequence[str]) -> list[str]:
        """Return the select list that reads the columns from ``source``."""
        # Unqualified, SQLite would take the name of a missing column for a string.
        return [
            f"{self._read(j, f'source.{self.engine.name(names[j])}')} AS x{j}"
            for j in self.features
        ]

    def _read(self, feature: int, source: str) -> str:
        column = self._columns[feature]
        if column.kind is Kind.NUMBER:
            return self.engine.known_number(source)
        if column.kind not in (Kind.CATEGORY, Kind.LEVEL):
            return self.engine.microseconds(source, column.kind)
        key, codes = _keys(self.engine, column, source)
        absent, named = set(self._absent(feature)), self._named[feature]
        ordered = column.kind is Kind.LEVEL
        known = {
            literal: code if ordered or code in named else _UNNAMED
            for literal, code in codes.items()
            if code not in absent
        }
        return self.engine.look_up(key, known, _UNNAMED)

    def bound(self, feature: int, threshold: float) -> tuple[float, float | None]:
        """Return the largest double within a threshold, and its ``Engine.twin``."""
        column = self._columns[feature]
        if column.kind is not Kind.NUMBER:
            return threshold, None
        if column.float32:
            return _widened(threshold), None
        return threshold, self.engine.twin(threshold)

    def meets(self, condition: Condition) -> str:
        """Return a condition as SQL, which is true for no unknown value but MISSING."""
        value = f"x{condition.feature}"
        if condition.relation is Relation.MISSING:
            return f"{value} IS NULL"
        if condition.relation is Relation.KNOWN:
            return f"{value} IS NOT NULL"
        if condition.relation is Relation.INTERVAL:
            return " AND ".join(
                negation + self._at_most(condition.feature, end)
                for negation, end in (("NOT ", condition.low), ("", condition.high))
                if end is not None
            )
        codes = ", ".join(map(str, sorted(condition.codes)))
        return f"{value} {condition.relation.upper()} ({codes})"

    def _at_most(self, feature: int, threshold: float) -> str:
        bound, twin = self.bound(feature, threshold)
        value, number = f"x{feature}", self.engine.number
        if twin is None:
            return f"{value} <= {number(bound)}"
        is_twin = f"{value} = {number(twin)} AND {self.engine.is_float32(value)}"
        return f"({value} <= {number(bound)} OR {is_twin})"


def _keys(engine: Engine, column: Column, source: str) -> tuple[str, dict[str, int]]:
    """Return what to compare with the categories, and the code of each literal."""
    categories = column.categories
    if all(isinstance(category, bool) for category in categories):
        return f"CAST({source} AS INTEGER)", {
            str(int(category)): code for code, category in enumerate(categories)
        }
    if not any(isinstance(category, str) for category in categories):
        return source, _number_keys(engine, column)
    codes = {engine.text(str(value)): code for code, value in enumerate(categories)}
    if len(codes) < len(categories):
        raise ValueError(
            f"The column {source.removeprefix('source.')} has a number and a text "
            "that are written alike, which SQL cannot tell apart. Fit on text alone."
        )
    if all(_DATE.fullmatch(str(category)) for category in categories):
        return engine.time_key(source), codes
    return f"CAST({source} AS TEXT){engine.bytewise}", codes


def _number_keys(engine: Engine, column: Column) -> dict[str, int]:
    """Return the code of each number, which may be stored in either precision."""
    codes: dict[Category, int] = dict(column.codes)
    for category, code in column.codes.items():
        if isinstance(category, float):
            single = np.float32(category)
            codes.setdefault(float(str(single) if column.float32 else single), code)
    return {
        engine.number(value) if isinstance(value, float) else str(int(value)): code
        for value, code in codes.items()
    }


def _widened(threshold: float) -> float:
    """Return the largest double that, as a float32, is within the threshold."""
    with np.errstate(over="ignore"):
        single = np.float32(threshold)
        if single == np.inf:
            return math.inf
        above = float(np.nextafter(single, np.float32(np.inf)))
        middle = (max(float(single), -(2.0**128)) + min(above, 2.0**128)) / 2
        if np.float32(middle) <= single:
            return middle
    return math.nextafter(middle, -math.inf)
