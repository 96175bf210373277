"""SQLite, in which times are text and any column may hold any type."""

import math

from ...._inputs.messages import warn
from ...._schema import Kind
from .portable import Engine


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
