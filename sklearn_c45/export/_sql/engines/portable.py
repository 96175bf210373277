"""What every database must do. Quoting, and untested dialects, are sqlglot's."""

import math
from collections.abc import Iterable

import numpy as np
import sqlglot
from sqlglot import exp

from ...._data.schema import Kind

# A cast of any other text would stop the query, or give 0.
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
_MOMENT = (
    "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    "([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
    " ?(Z|UTC|[-+][0-2][0-9](:?[0-5][0-9]){0,2})?)?$"
)
_NO_MULTIPLE_OF_4 = "(.[13579]|[02468][26]|[13579][048])"
_NO_SUCH_DAY = (
    "^(0000|....-(02-30|(0[2469]|11)-31)"
    f"|(..{_NO_MULTIPLE_OF_4}|{_NO_MULTIPLE_OF_4}00)-02-29)"
)


class Engine:
    """Portable SQL in DuckDB's spelling, which sqlglot can translate."""

    dialect = "duckdb"
    double = "DOUBLE"
    integer = "INTEGER"
    timestamp = "TIMESTAMP"
    greatest = "GREATEST"
    least = "LEAST"
    materialized = ""
    row_number = "ROW_NUMBER() OVER ()"
    # False and true, as text.
    boolean_texts = ("false", "true")
    has_float32 = False
    has_infinity = True
    # The most times that a recursive step may repeat.
    most_steps = math.inf
    # White space, in a regular expression.
    space = r"[\s\v\pZ]"
    # Ends a subquery whose expressions must not be copied into each of their uses.
    fence = ""

    def name(self, text: str) -> str:
        """Return a quoted identifier."""
        return exp.to_identifier(_storable(text), quoted=True).sql(self.dialect)

    def folded(self, name: str) -> str:
        """Return what two names of columns share if they count as one."""
        return name.lower()

    def fitted_name(self, name: str, suffix: str = "") -> str:
        """Return a name that a column can have, with all of the suffix."""
        return name + suffix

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

    def parsed_threshold(self, threshold: float) -> str:
        """Return a threshold for the results of ``parsed_number``."""
        return self.number(threshold)

    def constant_rows(self, rows: Iterable[str]) -> str:
        """Return the query of a constant table, given each row's list of literals."""
        return "VALUES\n    " + ",\n    ".join(f"({row})" for row in rows)

    def known_number(self, column: str) -> str:
        """Return a column's numbers, with NULL for NaN."""
        # Holds whether NaN is equal to itself, as in Spark, or to nothing.
        known = f"{column} = 0 OR {column} < -{column} OR {column} > -{column}"
        return f"CASE WHEN {known} THEN {column} END"

    def microseconds(self, column: str, kind: Kind) -> str:
        """Return a column's times as the tree's numbers."""
        return f"CAST(EPOCH_US({column}) AS DOUBLE)"

    def elapsed(self, column: str, kind: Kind) -> str | None:
        """Return a column's times of day or durations, and NULL if it is of text."""
        return None

    def as_text(self, column: str, *, padded: bool = False, dates: bool = False) -> str:
        """Return a column of any type as the text that Python would get.

        ``padded`` keeps the spaces that fill a CHAR, and ``dates`` asks for ISO dates.
        """
        return f"CAST({column} AS TEXT)"

    def exactly(self, text: str) -> str:
        """Return text that is compared exactly, whatever collation its column has."""
        return text

    def spellings(self, value: bool | float) -> list[str]:
        """Return the literals that a number or a boolean may equal ``as_text``."""
        texts = [str(value)]
        if isinstance(value, bool):
            texts += [str(value).lower(), str(value).upper(), str(int(value))]
        if isinstance(value, int):
            texts.append(f"{value:d}.0")
        return list(map(self.text, texts))

    def as_hex(self, column: str) -> str | None:
        """Return a binary column in upper-case hexadecimal, if there is a way."""
        return None

    def garbles(self, raw: bytes) -> bool:
        """Tell bytes that ``as_text`` does not give as the text that they encode."""
        return b"\0" in raw or raw.decode(errors="ignore").encode() != raw

    def stripped(self, column: str, *, dates: bool) -> str:
        """Return a column of any type as text to parse, without outer white space."""
        text = self.as_text(column, dates=dates)
        return self.without(self.without(text, f"^{self.space}+"), f"{self.space}+$")

    def matches(self, text: str, pattern: str) -> str:
        """Return the condition that text holds a match of a regular expression."""
        return f"REGEXP_MATCHES({text}, {self.text(pattern)})"

    def without(self, text: str, pattern: str) -> str:
        """Return text without the one match, if any, of a regular expression."""
        return f"REGEXP_REPLACE({text}, {self.text(pattern)}, '')"

    def is_number(self, text: str) -> str:
        """Return the condition that text spells a number in digits."""
        return self.matches(text, _NUMBER)

    def parsed_number(self, text: str) -> str:
        """Return the double that text spells, or NULL."""
        above, below = self.number(math.inf), self.number(-math.inf)
        return (
            f"CASE WHEN {self.is_number(text)} THEN CAST({text} AS {self.double})"
            f" WHEN LOWER({text}) IN ('inf', '+inf', 'infinity', '+infinity')"
            f" THEN {above} WHEN LOWER({text}) IN ('-inf', '-infinity')"
            f" THEN {below} END"
        )

    def parsed_time(self, text: str) -> str:
        """Return the microseconds in UTC of an ISO date or timestamp, or NULL."""
        clock = self.without(f"SUBSTR({text}, 11, 16)", " ?[-+ZU].*")
        local = f"CAST(CONCAT(SUBSTR({text}, 1, 10), {clock}) AS {self.timestamp})"
        zone = self.without(f"SUBSTR({text}, 10)", "^[^-+]+")
        offset = self.offset_seconds(f"CONCAT(REPLACE({zone}, ':', ''), '000000')")
        valid = self.matches(text, _MOMENT), self.matches(text, _NO_SUCH_DAY)
        return (
            f"CASE WHEN {' AND NOT '.join(valid)}"
            f" THEN {self.microseconds(local, Kind.DATETIME)} - {offset} * 1e6 END"
        )

    def offset_seconds(self, offset: str) -> str:
        """Return the seconds of an offset from UTC that is written as +hhmmss."""
        hhmmss, hhmm, hh = (
            f"CAST(SUBSTR({offset}, 1, {n}) AS {self.integer})" for n in (7, 5, 3)
        )
        # Each term keeps the sign, and the sum is 3600 hh + 60 mm + ss.
        return f"({hhmmss} - 40 * {hhmm} - 2400 * {hh})"

    def look_up(self, key: str, codes: dict[str, int], common: int) -> str:
        """Return the code of the literal that equals a key, or NULL.

        ``common`` is a code that many of the literals may share.
        """
        arms = [f"WHEN {x} THEN {code}" for x, code in codes.items() if code != common]
        rest = f"CAST(NULL AS {self.integer})"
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
        arms = "".join(numbered_arms(conditions))
        return f"CASE{arms}\n      ELSE {len(conditions)} END"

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

    def stripped(self, column: str, *, dates: bool) -> str:
        return f"TRIM({self.as_text(column)})"

    # Regular expressions differ between databases in ways that sqlglot leaves alone.
    def parsed_number(self, text: str) -> str:
        return self.known_number(f"TRY_CAST({text} AS DOUBLE)")

    def parsed_time(self, text: str) -> str:
        return self.microseconds(f"TRY_CAST({text} AS TIMESTAMP)", Kind.DATETIME)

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


def ascii_lower(name: str) -> str:
    """Fold only ASCII letters, as SQLite and DuckDB do in names."""
    return name.encode().lower().decode()


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}.")
    return text
