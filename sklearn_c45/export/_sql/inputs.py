"""The table's columns as the model sees them, and conditions on them.

Column j becomes ``xj``: a number, a time in microseconds, or the code of a category,
and NULL wherever the value is unknown. A column that was parsed from text takes two
steps, so that its text is computed once.
"""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..._data.schema import Kind, Schema
from ..._describing.conditions import Condition, Relation
from .categories import UNNAMED, category_code
from .engines import Engine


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
        self._parsed = {
            j
            for j in self.features
            if schema.columns[j].from_text and not schema.columns[j].categories
        }
        # A parsed number is a double, so ``fj`` says whether it came from a float32.
        self._flagged = {
            j
            for j in self._parsed
            if engine.has_float32 and schema.columns[j].kind is Kind.NUMBER
        }
        self._flags = [f"f{j}" for j in sorted(self._flagged)]
        self.aliases = [*(f"x{j}" for j in self.features), *self._flags]

    def expressions(self, names: Sequence[str]) -> list[str]:
        """Return the select list that reads the columns from ``source``."""
        # Unqualified, SQLite would take the name of a missing column for a string.
        sources = {j: f"source.{self.engine.name(names[j])}" for j in self.features}
        return [
            *(f"{self._read(j, sources[j])} AS x{j}" for j in self.features),
            *(
                f"{self.engine.is_float32(sources[j])} AS f{j}"
                for j in sorted(self._flagged)
            ),
        ]

    def _read(self, feature: int, source: str) -> str:
        column = self._columns[feature]
        if feature in self._parsed:
            return self.engine.stripped(source, dates=column.kind is not Kind.NUMBER)
        if column.kind is Kind.NUMBER:
            return self.engine.known_number(source)
        if column.kind not in (Kind.CATEGORY, Kind.LEVEL):
            return self.engine.microseconds(source, column.kind)
        absent, named = set(self._absent(feature)), self._named[feature]
        ordered = column.kind is Kind.LEVEL
        codes = {
            code: code if ordered or code in named else UNNAMED
            for code in range(len(column.categories))
            if code not in absent
        }
        return category_code(self.engine, column, source, codes)

    def parsing(self) -> list[str]:
        """Return the select list that follows ``expressions``, if one is needed."""
        if not self._parsed:
            return []
        columns = [
            f"{self._parse(j)} AS x{j}" if j in self._parsed else f"x{j}"
            for j in self.features
        ]
        return [*columns, *self._flags]

    def _parse(self, feature: int) -> str:
        engine, text = self.engine, f"x{feature}"
        if self._columns[feature].kind is not Kind.NUMBER:
            return engine.parsed_time(text)
        number = engine.parsed_number(text)
        if feature not in self._flagged:
            return number
        single = f"CAST(CAST({text} AS FLOAT4) AS {engine.double})"
        is_single = f"f{feature} AND LOWER({text}) NOT LIKE '%nan'"
        return f"CASE WHEN {is_single} THEN {single} ELSE {number} END"

    def is_float32(self, feature: int) -> str:
        """Return the condition that the table holds a column in single precision."""
        if feature in self._flagged:
            return f"f{feature}"
        return self.engine.is_float32(f"x{feature}")

    def literal(self, feature: int, bound: float) -> str:
        """Return a ``bound`` as SQL."""
        if feature in self._parsed and self._columns[feature].kind is Kind.NUMBER:
            return self.engine.parsed_threshold(bound)
        return self.engine.number(bound)

    def is_below_all(self, feature: int, bound: float) -> bool:
        """Tell a bound that no value is within, and that has no literal."""
        possible = self.engine.has_infinity or feature in self._parsed
        return bound == -math.inf and not possible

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
        if self.is_below_all(feature, bound):
            return f"{value} < {number(bound)}"
        within = f"{value} <= {self.literal(feature, bound)}"
        if twin is None:
            return within
        return f"({within} OR {value} = {number(twin)} AND {self.is_float32(feature)})"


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
