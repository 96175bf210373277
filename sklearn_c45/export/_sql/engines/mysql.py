"""MySQL and MariaDB, in the spellings that both take."""

import re
import sys
from collections.abc import Iterable

from ...._data.schema import Kind
from .portable import Engine

_MAX_NAME_CHARACTERS = 64


class MySQL(Engine):
    dialect = "mysql"
    integer = "SIGNED"
    timestamp = "DATETIME(6)"
    # MariaDB's ROW_NUMBER has another order each time. It alone runs such a comment.
    row_number = "COALESCE(/*M! ROWNUM(), */ ROW_NUMBER() OVER ())"
    boolean_texts = ("0", "1")
    has_infinity = False
    # By default MySQL then raises an error, and MariaDB leaves out the rest.
    most_steps = 999
    space = r"\s"
    fence = " LIMIT 18446744073709551615"

    def fitted_name(self, name: str, suffix: str = "") -> str:
        # A name can neither hold a character of four bytes nor end in a space.
        name = re.sub("[\U00010000-\U0010ffff]", "?", name)
        return name[: _MAX_NAME_CHARACTERS - len(suffix)].rstrip() + suffix

    def text(self, text: str) -> str:
        literal = super().text(text)
        # Text is compared by its bytes, and the connection may not be in UTF-8.
        return literal if text.isascii() else self.as_text(literal)

    def number(self, number: float) -> str:
        return super().number(max(-sys.float_info.max, min(number, sys.float_info.max)))

    def constant_rows(self, rows: Iterable[str]) -> str:
        # MySQL needs VALUES ROW(...), which MariaDB refuses.
        return "SELECT " + "\n  UNION ALL SELECT ".join(rows)

    def known_number(self, column: str) -> str:
        return f"CAST({column} AS DOUBLE)"

    def microseconds(self, column: str, kind: Kind) -> str:
        if kind in (Kind.DATE, Kind.DATETIME):
            moment = column
        else:  # MySQL's TIME_TO_SEC drops the fraction.
            moment = f"ADDTIME(CAST('1970-01-01' AS DATETIME(6)), {column})"
        return f"CAST(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {moment}) AS DOUBLE)"

    def elapsed(self, column: str, kind: Kind) -> str:
        text = self.as_text(column)
        valid = self.matches(text, "^-?[0-9]{2,3}(:[0-5][0-9]){2}([.][0-9]+)?$")
        return f"CASE WHEN {valid} THEN {self.microseconds(text, kind)} END"

    def as_text(self, column: str, *, padded: bool = False, dates: bool = False) -> str:
        return f"CONVERT({column} USING utf8mb4)"

    def exactly(self, text: str) -> str:
        # Even utf8mb4_bin ignores spaces at the end.
        return f"CAST({text} AS BINARY)"

    def as_hex(self, column: str) -> str:
        return f"HEX(CAST({column} AS BINARY))"

    def matches(self, text: str, pattern: str) -> str:
        return f"({text} REGEXP {self.text(pattern)})"
