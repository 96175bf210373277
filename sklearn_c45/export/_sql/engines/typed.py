"""DuckDB and PostgreSQL."""

import math
import re

from ...._data.schema import Kind
from .portable import Engine, ascii_lower, numbered_arms, rounded_up

_MAX_ARMS = 100
_ARMS_COMPILED_TOGETHER = 8
_MAX_NAME_BYTES = 63


class Typed(Engine):
    """An engine that has arrays, and whose columns have types."""

    materialized = "MATERIALIZED "
    has_float32 = True
    time_types = "'time without time zone', 'time with time zone', 'time'"

    def type_of(self, column: str) -> str:
        """Return the name of a column's type, in lower case."""
        raise NotImplementedError

    def text_if(self, column: str, types: str) -> str:
        """Return a column as text if it is of one of these types, or else NULL.

        A cast of that compiles whatever type the column has.
        """
        listed = f"{self.type_of(column)} IN ({types})"
        return f"CASE WHEN {listed} THEN CAST({column} AS TEXT) END"

    def exactly(self, text: str) -> str:
        return f'{text} COLLATE "C"'

    def microseconds(self, column: str, kind: Kind) -> str:
        # Python ignores the zone of a time of day.
        return self.epoch(f"CAST({column} AS TIME)" if kind is Kind.TIME else column)

    def epoch(self, times: str) -> str:
        """Return times of any kind in microseconds."""
        return f"CAST(EPOCH_US({times}) AS DOUBLE)"

    def elapsed(self, column: str, kind: Kind) -> str:
        time = self.text_if(column, self.time_types)
        span = self.text_if(column, "'interval'")
        interval = f"CAST({span} AS INTERVAL)"
        return f"COALESCE({self.microseconds(time, Kind.TIME)}, {self.epoch(interval)})"

    def pick(self, position: str, options: list[str]) -> str:
        if len(options) <= _MAX_ARMS:
            return super().pick(position, options)
        return f"(ARRAY[{', '.join(options)}])[{position} + 1]"

    def twin(self, threshold: float) -> float | None:
        return rounded_up(threshold)


class DuckDB(Typed):
    def folded(self, name: str) -> str:
        return ascii_lower(name)

    def type_of(self, column: str) -> str:
        return f"LOWER(TYPEOF({column}))"

    def as_hex(self, column: str) -> str:
        escaped = self.text_if(column, "'blob'")
        return f"HEX(CAST({escaped} AS BLOB))"

    def garbles(self, raw: bytes) -> bool:
        return bool(re.search(rb"""[^ -~]|['"\\]""", raw))

    def known_number(self, column: str) -> str:
        return f"CASE WHEN NOT ISNAN({column}) THEN {column} END"

    def is_float32(self, value: str) -> str:
        return f"TYPEOF({value}) = 'FLOAT'"


class PostgreSQL(Typed):
    dialect = "postgres"
    double = "FLOAT8"
    space = r"[\s\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
    fence = " OFFSET 0"

    def folded(self, name: str) -> str:
        return self.fitted_name(name)

    def fitted_name(self, name: str, suffix: str = "") -> str:
        kept = name.encode()[: _MAX_NAME_BYTES - len(suffix)]
        return kept.decode(errors="ignore") + suffix

    def number(self, number: float) -> str:
        literal = super().number(number)
        return f"{literal}::FLOAT8" if math.isfinite(number) else literal

    def known_number(self, column: str) -> str:
        return f"CASE WHEN CAST({column} AS FLOAT8) <> 'NaN' THEN {column} END"

    def epoch(self, times: str) -> str:
        return f"CAST(EXTRACT(EPOCH FROM {times}) * 1000000 AS FLOAT8)"

    def type_of(self, column: str) -> str:
        # COALESCE turns a domain into the type beneath it.
        return f"PG_TYPEOF(COALESCE({column}, NULL))"

    def text_if(self, column: str, types: str) -> str:
        listed = f"{self.type_of(column)} = ANY(ARRAY[{types}]::REGTYPE[])"
        return f"CASE WHEN {listed} THEN CAST({column} AS TEXT) END"

    def as_text(self, column: str, *, padded: bool = False, dates: bool = False) -> str:
        # A cast would strip a CHAR, add /32 to an address, and follow DateStyle.
        printed = f"NULLIF(CONCAT({column}), '')"
        texts = {"bytea": f"ENCODE({self._bytes(column)}, 'escape')", "inet": printed}
        if padded:
            texts["bpchar"] = printed
        if dates:
            iso = f"TO_JSON({column}) #>> '{{}}'"
            texts |= dict.fromkeys(["date", "timestamp", "timestamptz"], iso)
        arms = " ".join(f"WHEN '{t}'::REGTYPE THEN {x}" for t, x in texts.items())
        return f"CASE {self.type_of(column)} {arms} ELSE CAST({column} AS TEXT) END"

    def _bytes(self, column: str) -> str:
        escaped = self.text_if(column, "'bytea'")
        return f"CAST({escaped} AS BYTEA)"

    def as_hex(self, column: str) -> str:
        return f"UPPER(ENCODE({self._bytes(column)}, 'hex'))"

    def garbles(self, raw: bytes) -> bool:
        return not raw.isascii() or b"\0" in raw or b"\\" in raw

    def matches(self, text: str, pattern: str) -> str:
        # Regular expressions refuse a collation that ignores case.
        return f"{self.exactly(text)} ~ {self.text(pattern)}"

    def without(self, text: str, pattern: str) -> str:
        return super().without(self.exactly(text), pattern)

    def look_up(self, key: str, codes: dict[str, int], common: int) -> str:
        # Compiling a CASE of 10,000 arms just in time takes 40 s.
        if len(set(codes.values())) <= _MAX_ARMS:
            return super().look_up(key, codes, common)
        position = f"ARRAY_POSITION(ARRAY[{', '.join(codes)}], {key})"
        return f"(ARRAY[{', '.join(map(str, codes.values()))}])[{position}]"

    def first_true(self, conditions: list[str]) -> str:
        if len(conditions) <= _ARMS_COMPILED_TOGETHER:
            return super().first_true(conditions)
        # Subqueries are compiled apart, which for 346 rules took 20 s in place of 64.
        arms, size = numbered_arms(conditions), _ARMS_COMPILED_TOGETHER
        parts = [
            f"(SELECT CASE{''.join(arms[start : start + size])} END)"
            for start in range(0, len(arms), size)
        ]
        advice = (
            "/* Compiling many rules takes longer than running them: SET jit = off */"
        )
        return f"{advice}\n    COALESCE({', '.join(parts)}, {len(arms)})"

    def is_float32(self, value: str) -> str:
        return f"PG_TYPEOF({value}) = 'real'::REGTYPE"
