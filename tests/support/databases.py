"""Real databases, filled from pandas frames, in which exported queries are run."""

import os
import sqlite3

import mysql_servers
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_c45 import C45Classifier, C45RuleClassifier, export_sql
from sklearn_c45.export._sql import trees

MYSQL = ["mysql", "mariadb"]
DIALECTS = ["sqlite", "duckdb", "postgres", *MYSQL]


def separating(values, **parameters):
    """Return a tree that gives a class of its own to each value of a column."""
    X = pd.DataFrame({"v": values})
    model = C45Classifier(pruning=None, min_cases=1, criterion="gini", **parameters)
    model.fit(X, np.arange(len(X)))
    assert model.get_n_leaves() == len(X)
    return model


def connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect in MYSQL:
        return mysql_servers.Connection(dialect)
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
MYSQL_TYPES = {
    "INTERVAL": "TIME(6)",
    "TIME": "TIME(6)",
    "TIMESTAMP": "DATETIME(6)",
    "TIMESTAMPTZ": "DATETIME(6)",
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

    def quoted(self, name):
        mark = "`" if self.dialect in MYSQL else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def create(self, table, types):
        """Make a table that ends with the session or the server; return its name."""
        name = self.quoted(table)
        if self.dialect in MYSQL:
            types = {c: MYSQL_TYPES.get(kind, kind) for c, kind in types.items()}
        columns = ", ".join(f"{self.quoted(c)} {kind}" for c, kind in types.items())
        self.connection.execute(f"DROP TABLE IF EXISTS {self.temporary}.{name}")
        self.connection.execute(f"CREATE {self.transient} TABLE {name} ({columns})")
        return name

    def fill_column(self, kind, values):
        """Make the table t, with values as they are in a column v of this type."""
        self.create("t", {"v": kind, "position": "INTEGER"})
        mark = "?" if self.dialect in ("sqlite", "duckdb") else "%s"
        for row in zip(values, range(len(values)), strict=True):
            self.connection.execute(f"INSERT INTO t VALUES ({mark}, {mark})", row)

    def read_column(self):
        """Return the column v as the driver gives it."""
        _, rows = self.run("SELECT v FROM t ORDER BY position")
        return pd.DataFrame(rows, columns=["v"])

    def fill(self, X, table="t", numbered=False):
        """Make a temporary table, in which every other missing float is NaN."""
        X = X.assign(position=range(len(X))) if numbered else X
        name = self.create(table, {c: sql_type(X[c]) for c in X})
        cells = [self._cells(X[column]) for column in X]
        rows = list(zip(*cells, strict=True))
        if self.dialect == "sqlite":
            marks = ", ".join("?" * len(cells))
            self.connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
        elif self.dialect in MYSQL:
            marks = ", ".join(["%s"] * len(cells))
            insert = f"INSERT INTO {name.replace('%', '%%')} VALUES ({marks})"
            with self.connection.cursor() as cursor:
                for row in rows:
                    cursor.execute(insert, row)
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

    @property
    def transient(self):
        """TEMPORARY, but for MySQL, whose views cannot read such a table."""
        return "" if self.dialect in MYSQL else "TEMPORARY"

    def can_hold(self, values):
        """Return the values that this database has a way to store."""
        values = pd.Series(values)
        if self.dialect not in MYSQL:
            return values
        if values.dtype.kind == "m":
            return values[values.abs() < pd.Timedelta(hours=839)]
        return values[~values.isin([np.inf, -np.inf])]

    def _cells(self, column):
        holds_nan = column.dtype.kind == "f" and self.dialect not in MYSQL
        return [
            self._cell(value) if not pd.isna(value) or (holds_nan and row % 2) else None
            for row, value in enumerate(column.astype(object))
        ]

    def _cell(self, value):
        if self.dialect in MYSQL and isinstance(value, pd.Timedelta):
            whole, fraction = divmod(abs(value) // pd.Timedelta(1, "us"), 10**6)
            clock = f"{whole // 3600}:{whole // 60 % 60}:{whole % 60}.{fraction:06}"
            return "-" * (value.days < 0) + clock
        if self.dialect in MYSQL and getattr(value, "tzinfo", None):
            value = value.tz_convert(None)
        if isinstance(value, pd.Timedelta):
            count = value // pd.Timedelta(1, "us")
            return count if self.dialect == "sqlite" else f"{count} microseconds"
        return value if isinstance(value, (int, float)) else str(value)

    def run(self, query):
        """Return the names of a query's columns, and its rows."""
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description], list(cursor.fetchall())

    def assert_agrees(self, model, X, table="t"):
        """Require the model's classes and probabilities of SQL on these rows."""
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
        self.fill(frame, table, numbered=True)
        self.assert_scores(model, X, table)

    def assert_scores(self, model, X, table="t"):
        """Require of a table with a ``position`` the model's results for X."""
        _, rows = self.run(export_sql(model, table, self.dialect))
        # Results come in the table's order, in which PostgreSQL fills gaps in pages.
        _, positions = self.run(f"SELECT position FROM {self.quoted(table)}")
        rows = [row for _, row in sorted(zip(positions, rows, strict=True))]
        assert [row[0] for row in rows] == model.predict(X).tolist()
        assert {type(share) for row in rows for share in row[1:]} == {float}
        shares = [row[1:] for row in rows]
        assert 0 <= np.min(shares) <= np.max(shares) <= 1
        assert_allclose(shares, model.predict_proba(X), rtol=0, atol=1e-12)


@pytest.fixture(scope="module", params=DIALECTS, name="database")
def database_fixture(request):
    database = Database(request.param)
    yield database
    database.connection.close()


def only(*dialects):
    """Run a test in these databases alone."""
    return pytest.mark.parametrize("database", dialects, indirect=True)


@pytest.fixture(params=["formula", "walk", "rules"], name="fit")
def fit_fixture(request, monkeypatch):
    """Fit, for each form of query, a model with a class for each row of a column."""
    most = 10_000 if request.param == "formula" else 0
    monkeypatch.setattr(trees, "MAX_FLAT_FACTORS", most)

    def fit(X, gaps=(), **parameters):
        estimator = C45RuleClassifier if request.param == "rules" else C45Classifier
        # With copies of each row, pruning keeps every test.
        rows, labels = pd.concat([X] * 40), [*range(len(X))] * 40
        if gaps:
            rows = pd.concat([rows, pd.DataFrame({"v": gaps * 4}, dtype=object)])
            labels += [len(X)] * len(gaps) * 4
        model = estimator(**parameters).fit(rows, labels)
        assert len(np.unique(model.predict_proba(X), axis=0)) == len(X)
        return model

    return fit


@pytest.fixture(params=["formula", "walk"], name="form")
def form_fixture(request, monkeypatch):
    """Write a tree in each of the two forms, whatever its size."""
    most = 10_000 if request.param == "formula" else 0
    monkeypatch.setattr(trees, "MAX_FLAT_FACTORS", most)
