"""Exported queries read numbers, dates and gaps that ``fit`` found written as text."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from databases import (  # noqa: F401
    database_fixture,
    fit_fixture,
    form_fixture,
    only,
    separating,
)

from sklearn_c45 import export_sql

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_c45.DataWarning")

GAPS = ["?", " ", " ? ", "\t", None]
# What is fitted, and what else the table holds.
TEXTS = {
    "integers": (["1", "2", "10", "-3", ""], ["+7", "many", "1,5", "0x1", "1_0", "2a"]),
    "decimals": (
        ["0.656028", " .5", "2.\n", "\xa01e3", "0.3", "0.30000000000000004", "-1E-7"],
        ["NaN", "nan", ".", "-", "1e", "1.2.3", "0.6560280", ""],
    ),
    # SQLite 3.40 reads these as the next double.
    "misread": (["0.076439", "0.484264", "0.877137"], ["0.0764390", "7.6439e-2"]),
    "infinities": (["-inf", "1.5", "2.5", "Infinity"], ["+INF", "-Infinity", "-1e308"]),
    "dates": (
        ["2024-02-29", " 2024-03-01 ", "2000-02-29", "0001-01-01", "9999-12-31"],
        ["2023-02-29", "1900-02-29", "2024-04-31", "2024-13-01", "now", "20240301"],
    ),
    "timestamps": (
        ["2024-03-31", "2024-03-31T09:30", "2024-03-31 09:30:00.000001"],
        ["2024-03-31T09:30:00.000000", "2024-03-31 25:00", "2024-03-31 09:30 PM"],
    ),
    "nanoseconds": (["2024-03-31 09:30:00.123456789", "2024-03-31 09:30:01"], []),
    "zones": (
        [
            "2024-03-31T09:30Z",
            "2024-03-31 09:31:00 UTC",
            "2024-03-31 11:32+02",
            "2024-03-31T15:03:00.25+0530",
            "2024-03-31 09:04:00 -00:30",
            "2024-03-30 10:35:00-23:00",
        ],
        ["2024-03-31 09:30:00+00:00", "2024-03-31 09:30 CET"],
    ),
    "words": (["sun", "rain", " sun"], ["snow"]),
    "digits": (["01", "1", "001"], ["1.0"]),
    "booleans": (["True", "False"], ["maybe"]),
}


def column(values, dtype=object):
    return pd.DataFrame({"v": pd.Series(values, dtype=dtype)})


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("kind", TEXTS)
def test_the_table_as_it_was_read(database, fit, kind, missing):
    seen, unseen = TEXTS[kind]
    known = [text for text in seen if text]
    model = fit(column(known), gaps=GAPS, missing_strategy=missing)
    X = column([*seen, *GAPS, *unseen])
    database.fill_column("TEXT", X.v.tolist())
    database.assert_scores(model, X)


DAYS = [dt.date(1900, 1, 1), dt.date(2024, 2, 29), dt.date(9999, 12, 31)]
MOMENTS = pd.to_datetime(["1900-01-01", "2024-03-31 09:30:00.25"], format="ISO8601")
TYPED = {
    "integers": pd.array([-3, 1, 2, 10], "Int64"),
    "doubles": [-1.2345678901234567e-100, 0.3, 0.1 + 0.2, 0.656028, 1e22 / 3],
    "dates": DAYS,
    "timestamps": MOMENTS,
    "zones": MOMENTS.tz_localize("UTC"),
    "booleans": pd.array([False, True], "boolean"),
}


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("kind", TYPED)
def test_the_same_values_in_a_column_of_their_type(database, fit, kind, missing):
    X = column(TYPED[kind], None)
    model = fit(column(list(map(str, X.v))), gaps=GAPS, missing_strategy=missing)
    database.assert_agrees(model, X.reindex(range(len(X) + 2)))


@only("duckdb", "postgres")
def test_a_float32_column_is_compared_in_float32(database, form):
    values = np.append(np.random.default_rng(0).normal(size=12), [4.9, 0.1])
    model = separating(list(map(str, values)))
    database.assert_agrees(model, column([*values, np.nan, np.nan], np.float32))


@only("postgres")
def test_the_style_of_dates_does_not_matter(database, fit):
    model = fit(column(list(map(str, DAYS))))
    database.connection.execute("SET DateStyle = 'German'")
    try:
        database.assert_agrees(model, column(DAYS))
    finally:
        database.connection.execute("RESET DateStyle")


@pytest.mark.parametrize("values", [[True, False], [1.5, 2, 7]])
def test_gap_marks_among_objects(database, fit, values):
    X = column([*values, "?"])
    database.fill_column("VARCHAR(8)", X.v.tolist())
    database.assert_scores(fit(X[:-1], gaps=["?"], missing_strategy="branch"), X)


def test_text_that_spells_nothing_stops_no_statement(database, form):
    # MySQL's warnings about casts are errors in a statement that writes.
    for values in (["1.5", "2.5"], ["2024-01-01", "2024-01-02"]):
        database.fill_column("TEXT", ["?", "2024-02-30", "x", ""])
        query = export_sql(separating(values), "t", database.dialect)
        database.connection.execute(f"CREATE TEMPORARY TABLE scores AS {query}")
        _, rows = database.run("SELECT * FROM scores")
        database.connection.execute("DROP TABLE scores")
        assert rows == [(0, 0.5, 0.5)] * 4


def test_a_declared_question_mark_is_a_value(database, fit):
    X = column(["?", " ", "1.5", None], "category")
    database.assert_agrees(fit(X[:3], missing_strategy="branch"), X)


@only("duckdb")
@pytest.mark.parametrize("values", [["1.5", "2.5"], ["2024-01-01", "2024-01-02"]])
def test_the_portable_form_parses_text(database, values):
    database.fill(column([*values, "?"]))
    _, rows = database.run(export_sql(separating(values), "t", "duckdb, version=1.2"))
    assert rows == [(0, 1, 0), (1, 0, 1), (0, 0.5, 0.5)]
