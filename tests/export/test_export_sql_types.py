"""Exported queries read each type of column as its driver gives it to Python."""

import datetime as dt
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from databases import (  # noqa: F401
    MYSQL,
    database_fixture,
    fit_fixture,
    form_fixture,
    only,
    separating,
)

from sklearn_c45 import C45Classifier, export_sql
from sklearn_c45.export._sql.engines import engine_for

pytestmark = pytest.mark.filterwarnings(
    "ignore:SQLite has no type for durations", "ignore::sklearn_c45.DataWarning"
)


def column(values, dtype=None):
    return pd.DataFrame({"v": pd.Series(values, dtype=dtype)})


@only("postgres")
@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("CHAR(8)", ["ab", "abcdefgh", " ab", "sí"]),
        ("INET", ["10.0.0.1", "10.0.0.0/8", "::1"]),
    ],
)
def test_text_that_a_cast_would_change(database, fit, kind, values):
    database.fill_column(kind, [*values, None])
    X = database.read_column()
    database.assert_scores(fit(X[:-1]), X)


@only("postgres")
def test_a_model_of_unpadded_text_scores_a_char_column(database, fit):
    database.fill_column("CHAR(8)", ["ab", "abcdefgh"])
    X = column(["ab", "abcdefgh"])
    database.assert_scores(fit(X), X)


@pytest.mark.parametrize("categorical", ["auto", ["v"]])
def test_bytes(database, fit, categorical):
    values = [b"ab", b"a\\b", b"a\\\\b", b"it's", "sí".encode(), b"\xff\xfe", b"\xff"]
    values += [b"a\0b", b"a\0c", b"a", b"\\x61", b"\n\x7f"]
    kind = "BYTEA" if database.dialect == "postgres" else "BLOB"
    database.fill_column(kind, [*values, b"\xfd", b"new", None])
    X = database.read_column()
    database.assert_scores(fit(X[: len(values)], categorical_features=categorical), X)


def test_text_is_compared_by_its_characters(database, fit):
    values = ["si", "sí", "Si", "si ", "si\u0301", "ss", "ß", "😀", "😁", "a\\b"]
    X = column([*values, "SI", "sì", "😂", "a\\\\b", None])
    database.assert_agrees(fit(X[: len(values)]), X)


@only(*MYSQL)
def test_a_column_and_a_connection_in_latin_1(database, fit):
    database.fill_column("CHAR(4) CHARACTER SET latin1", ["si", "sí", "sì"])
    X = database.read_column()
    database.connection.execute("SET character_set_connection = latin1")
    try:
        database.assert_scores(fit(X[:2]), X)
    finally:
        database.connection.execute("SET NAMES utf8mb4")


MOMENTS = pd.to_datetime(
    ["2024-01-01", "2024-01-01 05:00", "2024-07-01 09:30:00.25"], format="ISO8601"
)


@pytest.mark.parametrize("stored", [None, "Asia/Kolkata"])
@pytest.mark.parametrize("fitted", [None, "Europe/Paris"])
def test_timestamps_as_categories_in_any_zone(database, fit, fitted, stored):
    X = column(MOMENTS.tz_localize("UTC").tz_convert(fitted))
    database.fill(column(MOMENTS.tz_localize("UTC").tz_convert(stored)), numbered=True)
    database.assert_scores(fit(X, categorical_features=["v"]), X)


@pytest.mark.parametrize(
    "values",
    [
        [dt.date(2024, 2, 28), dt.date(2024, 2, 29), dt.date(1, 1, 1)],
        [dt.time(0), dt.time(9, 30), dt.time(9, 30, 0, 250_000)],
        pd.to_timedelta([-1.5, 0, 5.25, 90_000], "s"),
        pd.to_timedelta([36_000, 40_000.5], "s"),
        ["2024-01-01", "2024-01-02"],
        ["1:30:00", "01:30:00", "2:00:00"],
    ],
    ids=["dates", "times", "durations", "hours", "dates as text", "times as text"],
)
def test_other_times_as_categories(database, fit, values):
    X = column(values)
    model = fit(X, categorical_features=["v"])
    if isinstance(values[0], str):
        X = column([*values, "2023-02-29", "25:61:00", "never"])
    database.assert_agrees(model, X.reindex(range(len(X) + 1)))


@only("duckdb", "postgres")
@pytest.mark.parametrize("categorical", ["auto", ["v"]])
def test_the_zone_of_a_time_of_day_is_ignored(database, fit, categorical):
    database.fill_column("TIMETZ", ["09:30:00+02", "10:00:00+05", "10:30:00-05"])
    X = database.read_column()
    database.assert_scores(fit(X, categorical_features=categorical), X)


@only("sqlite")
@pytest.mark.parametrize("categorical", ["auto", ["v"]])
@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-31T09:{}:00",
        "2024-03-31 09:{}:00.000000",
        "2024-03-31T09:{}",
        "2024-03-31T09:{}:00.000Z",
        "2024-03-31 09:{}:00 UTC",
        "2024-03-31 11:{}:00+02",
        "2024-03-31T11:{}:00.000000+0200",
        "2024-03-31 11:{}+02",
        "2024-03-31 11:{}:00 +02:00",
        "2024-03-30 23:{}:00-1000",
        "2024-03-31 09:{}:21+00:00:21",
    ],
)
def test_each_spelling_of_a_timestamp(database, fit, categorical, spelling):
    X = column([*pd.date_range("2024-03-31 09:10", periods=3, freq="min"), None, None])
    written = [*map(spelling.format, [10, 11, 12]), "2024-03-31 09:10:00 PM", "now"]
    database.fill_column("TEXT", written)
    database.assert_scores(fit(X[:3], categorical_features=categorical), X)


@only("sqlite")
@pytest.mark.parametrize("categorical", ["auto", ["v"]])
@pytest.mark.parametrize(
    "spelling", ["09:{}", "T09:{}:00", "09:{}:00.000000", "09:{}:00+02", "09:{}+02:00"]
)
def test_each_spelling_of_a_time_of_day(database, fit, categorical, spelling):
    X = column([dt.time(9, minute) for minute in (10, 11, 12)])
    database.fill_column("TEXT", list(map(spelling.format, [10, 11, 12])))
    database.assert_scores(fit(X, categorical_features=categorical), X)


@only("sqlite")
@pytest.mark.parametrize("kind", ["TEXT", "REAL", ""])
@pytest.mark.parametrize(
    "values", [[True, False, "maybe"], [2.0, 3, 1e-7, 1 / 3, "many"]]
)
def test_booleans_or_numbers_among_text(database, fit, kind, values):
    database.fill_column(kind, [*values, "new", None])
    X = column([*values, "new", None], object)
    database.assert_scores(fit(X[:-2]), X)


@pytest.mark.parametrize("values", [[True, "1"], [False, "false"], [2, "2"]])
def test_categories_that_are_stored_alike_are_refused(values):
    model = separating(pd.Series([*values, "other"], dtype=object))
    with pytest.raises(ValueError, match=r'"v" has both .* cannot tell them apart'):
        export_sql(model, "t")


def test_sqlite_reads_literals_of_every_size_exactly():
    rng, engine = np.random.default_rng(0), engine_for("sqlite")
    numbers = np.ldexp(rng.uniform(-1, 1, 4000), rng.integers(-1074, 1025, 4000))
    with closing(sqlite3.connect(":memory:")) as connection:
        for number in numbers.tolist():
            literal = engine.number(number)
            assert connection.execute(f"SELECT {literal}").fetchone() == (number,)


def test_thresholds_of_every_size(database, form):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20) * 10.0 ** np.linspace(-300, 300, 20)
    X = column(np.concatenate([values, np.nextafter(values, np.inf)]))
    database.assert_agrees(separating(values), X)


def test_a_threshold_of_minus_infinity(database, fit):
    model = fit(column([-np.inf, 0.0, np.inf]))
    values = [-np.inf, -sys.float_info.max, -1, 0, sys.float_info.max, np.nan]
    database.assert_agrees(model, column(database.can_hold(values)))


def test_shares_that_sum_to_more_than_1(database, form):
    rng = np.random.default_rng(0)
    for counts in rng.integers(20, 40, (12, 7)):
        v = np.repeat(range(7), counts)
        # Under each branch of v, a leaf of class 0 holds the rows of the least w.
        w = np.concatenate([np.arange(count) for count in counts])
        X = pd.DataFrame({"v": pd.Categorical(v), "w": w})
        model = C45Classifier().fit(X, np.where(w < 2, 0, v + 1))
        assert model.tree_.feature[0] == 0
        database.assert_agrees(model, X[:1].assign(v=X.v[:1].mask([True])))


@pytest.mark.parametrize(
    "classes",
    [
        ["A", "a", "a_1"],
        ["É", "é", "e"],
        ["long" * 20 + "1", "long" * 20 + "2", "é" * 70],
        ["a", "a ", "😀", "😁"],
    ],
)
def test_each_class_has_a_column_of_its_own(database, classes):
    X = column(range(len(classes)))
    database.fill(X)
    query = export_sql(separating(X.v), "t", database.dialect, class_names=classes)
    names, rows = database.run(query)
    assert database.run(f"SELECT * FROM ({query}) AS q") == (names, rows)
    listed = ", ".join(map(database.quoted, names[1:]))
    _, shares = database.run(f"SELECT {listed} FROM ({query}) AS q")
    assert np.array_equal(shares, np.eye(len(classes)))


def test_only_names_that_clash_get_the_position_of_their_class():
    query = export_sql(separating([1, 2, 3]), "t", class_names=["a", "b", "A"])
    assert query.count('"probability_') == 3
    for name in ("a_0", "b", "A_2"):
        assert f'"probability_{name}"' in query


def test_kept_columns_stay_with_their_rows(database, form):
    X = column(np.random.default_rng(0).integers(0, 5, 3000))
    database.fill(X)
    query = export_sql(separating(range(5)), "t", database.dialect, keep_columns=["v"])
    assert [row[:2] for row in database.run(query)[1]] == [(v, v) for v in X.v]
