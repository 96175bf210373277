"""What differs between databases. Quoting, and all other dialects, are sqlglot's."""

import math

import numpy as np
import sqlglot
from sqlglot import exp

from ..._inputs.messages import warn
from ..._schema import Kind

_MOST_ARMS = 100
_ARMS_COMPILED_TOGETHER = 8


class Engine:
    """Portable SQL in DuckDB's spelling, which sqlglot can translate."""

    dialect = "duckdb"
    double = "DOUBLE"
    greatest = "GREATEST"
    materialized = ""
    case_sensitive = False
    # Compares text exactly, whatever collation its column has.
    bytewise = ""
    # Ends a subquery whose expressions must not be copied into each of their uses.
    fence = ""

    def name(self, text: str) -> str:
        """Return a quoted identifier."""
        return exp.to_identifier(_storable(text), quoted=True).sql(self.dialect)

    def text(self, text: str) -> str:
        """Return a string literal."""
        return exp.Literal.string(_storable(text)).sql(self.dialect)

    def number(self, number: float) -> str:
        """Return a literal that is read as exactly this double."""
        if math.isinf(number):
            return f"CAST('{'-' * (number < 0)}Infinity' AS {self.double})"
        # SQLite misreads some shorter decimals, and without an exponent DuckDB would
        # take this for a DECIMAL.
        digits = f"{number:.17g}"
        return digits if "e" in digits else f"{digits}e0"

    def known_number(self, column: str) -> str:
        """Return a column's numbers, with NULL for NaN."""
        # Holds whether NaN is equal to itself, as in Spark, or to nothing.
        known = f"{column} = 0 OR {column} < -{column} OR {column} > -{column}"
        return f"CASE WHEN {known} THEN {column} END"

    def microseconds(self, column: str, kind: Kind) -> str:
        """Return a column's times as the tree's numbers."""
        return f"CAST(EPOCH_US({column}) AS DOUBLE)"

    def time_key(self, column: str) -> str:
        """Return a column of times in a form that equals their ISO text."""
        return column

    def look_up(self, key: str, codes: dict[str, int], common: int) -> str:
        """Return the code of the literal that equals a key, or NULL.

        ``common`` is a code that many of the literals may share.
        """
        arms = [f"WHEN {x} THEN {code}" for x, code in codes.items() if code != common]
        rest = "CAST(NULL AS INTEGER)"
        if others := [literal for literal, code in codes.items() if code == common]:
            rest = f"CASE WHEN {key} IN ({', '.join(others)}) THEN {common} END"
        return f"CASE {key} {' '.join(arms)} ELSE {rest} END" if arms else rest

    def pick(self, position: str, options: list[str]) -> str:
        """Return the option at a position, which counts from 0."""
        arms = " ".join(f"WHEN {i} THEN {option}" for i, option in enumerate(options))
        return f"CASE {position} {arms} END"

    def first_true(self, conditions: list[str]) -> str:
        """Return the position of the first true condition, or else their number."""
        if not conditions:
            return "0"
        return f"CASE{''.join(_arms(conditions))}\n      ELSE {len(conditions)} END"

    def is_float32(self, value: str) -> str:
        """Return the condition that a ``known_number`` is of single precision."""
        return "1 = 1"

    def twin(self, threshold: float) -> float | None:
        """Return the float32 above a threshold that must pass it, if there is one.

        Where no type tells a float32, it is told by its look: 4.900000095367432 is 4.9.
        """
        twin = _rounded_up(threshold)
        if twin is None or twin == float(f"{twin:.12g}") or twin % 1 == 0:
            return None
        decimal = float(str(np.float32(twin)))
        return twin if math.isclose(decimal, threshold, rel_tol=1e-15) else None

    def finish(self, query: str) -> str:
        """Return a finished query in the user's dialect."""
        return query


class Translated(Engine):
    """Any other dialect that sqlglot knows."""

    def __init__(self, target: str) -> None:
        self.target = sqlglot.Dialect.get_or_raise(target)

    def finish(self, query: str) -> str:
        strict = sqlglot.ErrorLevel.RAISE
        return sqlglot.transpile(
            query, self.dialect, self.target, unsupported_level=strict
        )[0]


class Typed(Engine):
    """An engine that has arrays, and whose columns have types."""

    materialized = "MATERIALIZED "
    bytewise = ' COLLATE "C"'

    def pick(self, position: str, options: list[str]) -> str:
        if len(options) <= _MOST_ARMS:
            return super().pick(position, options)
        return f"(ARRAY[{', '.join(options)}])[{position} + 1]"

    def twin(self, threshold: float) -> float | None:
        return _rounded_up(threshold)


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
        arms, size = _arms(conditions), _ARMS_COMPILED_TOGETHER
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


class SQLite(Engine):
    dialect = "sqlite"
    double = "REAL"
    greatest = "MAX"
    materialized = "MATERIALIZED "
    bytewise = " COLLATE BINARY"
    fence = " LIMIT -1 OFFSET 0"

    def number(self, number: float) -> str:
        if math.isinf(number):
            return f"{'-' * (number < 0)}9e999"
        if 0 < abs(number) < 1e-250:  # SQLite reads these in two steps that each round.
            return f"({self.number(number * 2.0**500)} * {self.number(2.0**-500)})"
        return super().number(number)

    def known_number(self, column: str) -> str:
        # A cast alone would turn the text '' or 'NaN' into 0.
        known = f"{column} = CAST({column} AS NUMERIC)"
        return f"CASE WHEN {known} THEN CAST({column} AS REAL) END"

    def microseconds(self, column: str, kind: Kind) -> str:
        if kind is Kind.DURATION:
            warn(
                f"SQLite has no type for durations, so the query reads {column} as a "
                "number of microseconds. pandas' to_sql may write another unit: "
                "convert the column with .dt.as_unit('us') first."
            )
            # pandas writes NaT as the least integer.
            return f"NULLIF({self.known_number(column)}, {self.number(-(2.0**63))})"
        if kind is Kind.TIME:
            column = f"'1970-01-01 ' || {column}"
        # SQLite's own functions round to milliseconds, so the fraction is read apart.
        rest = f"SUBSTR({column}, 20)"
        seconds = f"SUBSTR({column}, 1, 19) || LTRIM({rest}, '.0123456789')"
        fraction = f"ROUND(({rest} LIKE '.%') * CAST({rest} AS REAL) * 1e6, 3)"
        return f"STRFTIME('%s', {seconds}) * 1000000 + {fraction}"

    def time_key(self, column: str) -> str:
        midnight = f"SUBSTR({column}, 11) = ' 00:00:00'"
        return f"CASE WHEN {midnight} THEN SUBSTR({column}, 1, 10) ELSE {column} END"


def engine_for(dialect: str) -> Engine:
    """Return the engine of a dialect's name."""
    if not isinstance(dialect, str):
        raise TypeError(f"dialect must be a name such as 'postgres', not {dialect!r}.")
    tested = {
        "duckdb": DuckDB,
        "postgres": PostgreSQL,
        "postgresql": PostgreSQL,
        "sqlite": SQLite,
    }
    name = dialect.lower()
    return tested[name]() if name in tested else Translated(name)


def _arms(conditions: list[str]) -> list[str]:
    return [f"\n      WHEN {test} THEN {i}" for i, test in enumerate(conditions)]


def _rounded_up(threshold: float) -> float | None:
    with np.errstate(over="ignore"):
        single = float(np.float32(threshold))
    return single if single > threshold else None


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}.")
    return text
