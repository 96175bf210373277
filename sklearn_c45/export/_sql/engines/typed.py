"""DuckDB and PostgreSQL."""

import math

from ...._schema import Kind
from .portable import Engine, numbered_arms, rounded_up

_MOST_ARMS = 100
_ARMS_COMPILED_TOGETHER = 8


class Typed(Engine):
    """An engine that has arrays, and whose columns have types."""

    materialized = "MATERIALIZED "
    bytewise = ' COLLATE "C"'

    def pick(self, position: str, options: list[str]) -> str:
        if len(options) <= _MOST_ARMS:
            return super().pick(position, options)
        return f"(ARRAY[{', '.join(options)}])[{position} + 1]"

    def twin(self, threshold: float) -> float | None:
        return rounded_up(threshold)


class DuckDB(Typed):
    def known_number(self, column: str) -> str:
        return f"CASE WHEN NOT ISNAN({column}) THEN {column} END"

    def is_float32(self, value: str) -> str:
        return f"TYPEOF({value}) = 'FLOAT'"


class PostgreSQL(Typed):
    dialect = "postgres"
    double = "FLOAT8"
    case_sensitive = True
    fence = " OFFSET 0"

    def number(self, number: float) -> str:
        literal = super().number(number)
        return f"{literal}::FLOAT8" if math.isfinite(number) else literal

    def known_number(self, column: str) -> str:
        return f"CASE WHEN CAST({column} AS FLOAT8) <> 'NaN' THEN {column} END"

    def microseconds(self, column: str, kind: Kind) -> str:
        return f"CAST(EXTRACT(EPOCH FROM {column}) * 1000000 AS FLOAT8)"

    def look_up(self, key: str, codes: dict[str, int], common: int) -> str:
        # Compiling a CASE of 10,000 arms just in time takes 40 s. In an array, though,
        # a literal in quotes is text, and so cannot be compared with a date.
        comparable = key.endswith(self.bytewise) or not any("'" in x for x in codes)
        if len(set(codes.values())) <= _MOST_ARMS or not comparable:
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
