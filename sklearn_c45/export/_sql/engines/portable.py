"""What every database must do. Quoting, and untested dialects, are sqlglot's."""

import math

import numpy as np
import sqlglot
from sqlglot import exp

from ...._schema import Kind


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
        return f"CASE{''.join(numbered_arms(conditions))}\n      ELSE {len(conditions)} END"

    def is_float32(self, value: str) -> str:
        """Return the condition that a ``known_number`` is of single precision."""
        return "1 = 1"

    def twin(self, threshold: float) -> float | None:
        """Return the float32 above a threshold that must pass it, if there is one.

        Where no type tells a float32, it is told by its look: 4.900000095367432 is 4.9.
        """
        twin = rounded_up(threshold)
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


def numbered_arms(conditions: list[str]) -> list[str]:
    return [f"\n      WHEN {test} THEN {i}" for i, test in enumerate(conditions)]


def rounded_up(threshold: float) -> float | None:
    with np.errstate(over="ignore"):
        single = float(np.float32(threshold))
    return single if single > threshold else None


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}.")
    return text
