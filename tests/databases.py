"""Real databases, filled from pandas frames, in which exported queries are run."""

import os
import sqlite3

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_c45 import export_sql

DIALECTS = ["sqlite", "duckdb", "postgres"]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        connection = pytest.importorskip("duckdb").connect()
    elif dsn := os.environ.get("C45_POSTGRES_DSN"):
        connection = pytest.importorskip("psycopg").connect(dsn, autocommit=True)
    else:
        pytest.skip("C45_POSTGRES_DSN does not name a PostgreSQL server")
    # Results must not depend on the session's zone.
    connection.execute("SET TimeZone = 'America/Lima'")
    return connection


SQL_TYPES = {
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime64": "TIMESTAMP",
    "decimal": "DECIMAL(12, 4)",
    "floating": "FLOAT8",
    "integer": "BIGINT",
    "time": "TIME",
    "timedelta64": "INTERVAL",
}


def sql_type(column):
    if column.dtype == np.float32:
        return "FLOAT4"
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return "TIMESTAMPTZ"
    values = column.cat.categories if column.dtype == "category" else column
    return SQL_TYPES.get(pd.api.types.infer_dtype(values), "TEXT")


class Database:
    def __init__(self, dialect):
        self.dialect, self.connection = dialect, connect(dialect)

    def fill(self, X, table="t"):
        """Make a temporary table, in which every other missing float is NaN."""
        name = quoted(table)
        columns = ", ".join(f"{quoted(c)} {sql_type(X[c])}" for c in X)
        self.connection.execute(f"DROP TABLE IF EXISTS {self.temporary}.{name}")
        self.connection.execute(f"CREATE TEMPORARY TABLE {name} ({columns})")
        cells = [self._cells(X[column]) for column in X]
        rows = list(zip(*cells, strict=True))
        if self.dialect == "sqlite":
            marks = ", ".join("?" * len(cells))
            self.connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
        elif self.dialect == "duckdb":
            lists = ", ".join(["UNNEST(?::TEXT[])"] * len(cells))
            text = [[None if x is None else str(x) for x in c] for c in cells]
            self.connection.execute(f"INSERT INTO {name} SELECT {lists}", text)
        else:
            with self.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    @property
    def temporary(self):
        """The schema of temporary tables."""
        return "pg_temp" if self.dialect == "postgres" else "temp"

    def _cells(self, column):
        holds_nan = column.dtype.kind == "f"
        return [
            self._cell(value) if not pd.isna(value) or (holds_nan and row % 2) else None
            for row, value in enumerate(column.astype(object))
        ]

    def _cell(self, value):
        if isinstance(value, pd.Timedelta):
            count = value // pd.Timedelta(1, "us")
            return count if self.dialect == "sqlite" else f"{count} microseconds"
        return value if isinstance(value, (int, float)) else str(value)

    def run(self, query):
        """Return the names of a query's columns, and its rows."""
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()

    def assert_agrees(self, model, X, table="t"):
        """Require the model's classes and probabilities of SQL on these rows."""
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
        self.fill(frame.assign(position=range(len(frame))), table)
        _, rows = self.run(export_sql(model, table, self.dialect))
        # Results come in the table's order, in which PostgreSQL fills gaps in pages.
        _, positions = self.run(f"SELECT position FROM {quoted(table)}")
        rows = [row for _, row in sorted(zip(positions, rows, strict=True))]
        assert [row[0] for row in rows] == model.predict(X).tolist()
        assert {type(share) for row in rows for share in row[1:]} == {float}
        shares = [row[1:] for row in rows]
        assert_allclose(shares, model.predict_proba(X), rtol=0, atol=1e-12)
