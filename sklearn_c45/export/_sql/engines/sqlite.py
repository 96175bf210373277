"""SQLite, in which times are text and any column may hold any type."""

import math

from ...._data.schema import Kind
from ...._utils.messages import warn
from .portable import Engine, ascii_lower

# Some versions misread even 17 digits under 1e-83 or over 1e118. A number that far out
# is written as a product with powers of 2, which is exact.
_SCALE = 2.0**160
_SPACES = ", ".join(str(code) for code in range(0x3001) if chr(code).isspace())


class SQLite(Engine):
    dialect = "sqlite"
    double = "REAL"
    greatest = "MAX"
    least = "MIN"
    boolean_texts = ("0", "1")
    fence = " LIMIT -1 OFFSET 0"

    def folded(self, name: str) -> str:
        return ascii_lower(name)

    def number(self, number: float) -> str:
        if math.isinf(number):
            return f"{'-' * (number < 0)}9e999"
        if number == 0 or 1 / _SCALE <= abs(number) <= _SCALE:
            return super().number(number)
        factor = _SCALE if abs(number) > 1 else 1 / _SCALE
        return f"({self.number(number / factor)} * {self.number(factor)})"

    def parsed_threshold(self, threshold: float) -> str:
        if math.isinf(threshold):
            return self.number(threshold)
        # SQLite reads some decimals as the next double, and they must still pass.
        return f"MAX({self.number(threshold)}, CAST('{threshold!r}' AS REAL))"

    def known_number(self, column: str) -> str:
        return f"CASE WHEN {self.is_number(column)} THEN CAST({column} AS REAL) END"

    def is_number(self, text: str) -> str:
        # A cast alone would turn the text '' or 'NaN' into 0.
        return f"{text} = CAST({text} AS NUMERIC)"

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
            return self._local(f"('1970-01-01 ' || LTRIM({column}, 'T'))")
        return self.parsed_time(column)

    def elapsed(self, column: str, kind: Kind) -> str:
        if kind is Kind.DURATION:
            return self.microseconds(column, kind)
        # Durations from 10 to 24 hours are written like times of day.
        count = f"CASE TYPEOF({column}) WHEN 'integer' THEN {column} END"
        return f"COALESCE({count}, {self.microseconds(column, kind)})"

    def parsed_time(self, text: str) -> str:
        # SQLite's own functions take February 30, and neither +02 nor +0200.
        day, zone = f"SUBSTR({text}, 1, 10)", _zone(text)
        offset = self.offset_seconds(f"REPLACE({zone}, ':', '') || '0000'")
        return (
            f"CASE WHEN DATE({day}, '+0 days') = {day} AND (UPPER({zone}) IN"
            f" ('', 'Z', 'UTC') OR {zone} GLOB '[-+][0-2][0-9]*')"
            f" THEN {self._local(text)} - {offset} * 1000000 END"
        )

    def _local(self, text: str) -> str:
        """Return the microseconds of an ISO timestamp, whatever its zone."""
        length = f"MIN(19, LENGTH({text}) - LENGTH({_zone(text)}))"
        seconds = f"STRFTIME('%s', SUBSTR({text}, 1, {length}))"
        # SQLite's own functions round to milliseconds, so the fraction is read apart.
        rest = f"SUBSTR({text}, 20)"
        fraction = f"ROUND(({rest} LIKE '.%') * CAST({rest} AS REAL) * 1e6, 3)"
        return f"({seconds} * 1000000 + {fraction})"

    def exactly(self, text: str) -> str:
        return f"{text} COLLATE BINARY"

    def spellings(self, value: bool | float) -> list[str]:
        if not isinstance(value, float):
            return super().spellings(value)
        # Versions differ in how many digits they print.
        return [*super().spellings(value), self.as_text(self.number(value))]

    def as_hex(self, column: str) -> str:
        # Text too, since it may hold a NUL.
        return f"HEX({column})"

    def stripped(self, column: str, *, dates: bool) -> str:
        # As text, a double could lose digits.
        return (
            f"CASE TYPEOF({column}) WHEN 'real' THEN {column}"
            f" ELSE TRIM({column}, CHAR({_SPACES})) END"
        )


def _zone(text: str) -> str:
    return f"LTRIM(SUBSTR({text}, 11), 'T 0123456789:.')"
