"""Exported queries give the model's results in real databases."""

import datetime as dt
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import reference_data
import sqlglot
from databases import MYSQL, Database, database_fixture, form_fixture, separating  # noqa: F401
from shipping import chain, fitted, mixed_table
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

from sklearn_c45 import (
    C45Classifier,
    C45ForestClassifier,
    C45RuleClassifier,
    DataWarning,
    export_sql,
)

pytestmark = pytest.mark.filterwarnings("ignore:SQLite has no type for durations")

HOSTILE = [
    "kid's",
    "a,b",
    '<b>&"\\',
    "$x_1$",
    "a\nb",
    "'); DROP TABLE t;--",
    "天气",
    "%s?",
]


@pytest.mark.parametrize("name", ["adult", "soybean"])
def test_real_trees_with_missing_cells(database, name):
    data = reference_data.load(name)
    model = C45Classifier().fit(data.X, data.y)
    X = data.X[:600]
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.15)
    database.assert_agrees(model, X)


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_every_kind_of_column_and_test(database, form, split, missing):
    model = C45Classifier(
        categorical_split=split,
        missing_strategy=missing,
        smoothing=float(split == "binary"),
        split_point="midpoint" if split == "grouped" else "observed",
        max_depth=5,
    ).fit(*mixed_table(200, missing=0.05))
    X, _ = mixed_table(seed=1, missing=0.2)
    X.loc[::7, "text"], X.loc[::5, "code"] = "unseen", 60
    database.assert_agrees(model, X)


MOMENTS = pd.to_datetime(
    ["1969-12-31 23:59:59.9996", "2024-03-31", "2024-03-31 00:00:00.000001"],
    format="ISO8601",
)
COLUMNS = {
    "infinities": [-np.inf, -1.7e308, 0.0, 1.6e308, 1.7e308, np.inf],
    "tiny": [0.0, 5e-324, 1e-310, 2.5e-308, 1e-300, 1e-9],
    "float32": np.array([-np.inf, -3.4e38, 0.1, 0.3, 3.4028235e38, np.inf], "f4"),
    "integers": [20270101, 20270102, 20270103, 20270104, 2**53],
    "decimals": [Decimal("0.1"), Decimal("0.656"), Decimal("4.9")],
    "booleans": [False, True],
    "levels": pd.Categorical.from_codes([0, 1, 3], list("dcba"), ordered=True),
    "dates": [dt.date(1900, 1, 1), dt.date(2024, 2, 29), dt.date(9999, 12, 31)],
    "moments": MOMENTS,
    "zones": MOMENTS.tz_localize("UTC").tz_convert("Asia/Kolkata"),
    "times": [dt.time(0), dt.time(9, 30), dt.time(9, 30, 0, 1), dt.time(23, 59, 59)],
    "durations": pd.to_timedelta([-1, 0, 1, 10**13], "us"),
    "float categories": pd.Categorical([0.1, 0.656028, 2.0, np.inf]),
    "date categories": pd.Categorical(pd.date_range("2024", periods=3, freq="12h")),
}


@pytest.mark.parametrize("split_point", ["observed", "midpoint"])
@pytest.mark.parametrize("kind", COLUMNS)
def test_neighbouring_values_are_told_apart(database, form, kind, split_point):
    model = separating(COLUMNS[kind], split_point=split_point)
    X = pd.DataFrame({"v": database.can_hold(COLUMNS[kind])})
    database.assert_agrees(model, X.reindex(range(len(COLUMNS[kind]) + 2)))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_threshold_goes_left_and_the_next_number_right(database, form, dtype):
    rng = np.random.default_rng(0)
    values = np.append(
        rng.normal(size=12) * 10.0 ** rng.integers(-30, 30, 12), 0.656028
    )
    values = values.astype(dtype)
    model = separating(values)
    halfway = (values.astype(float) + np.nextafter(values, np.inf)) / 2
    probes = np.concatenate([values, halfway])
    probes = [np.nextafter(probes, -np.inf), probes, np.nextafter(probes, np.inf)]
    database.assert_agrees(model, pd.DataFrame({"v": np.concatenate(probes)}))


@pytest.mark.parametrize(("fit", "predict"), [("f8", "f4"), ("f4", "f8")])
def test_iris_in_the_other_precision(database, form, fit, predict):
    X, y = load_iris(return_X_y=True)
    database.assert_agrees(C45Classifier().fit(X.astype(fit), y), X.astype(predict))


def test_a_category_of_rows_without_weight_is_unknown(database, form):
    X = pd.DataFrame({"v": list("aaabbcc")})
    model = C45Classifier(categorical_split="binary")
    model.fit(X, [0, 0, 0, 1, 1, 1, 1], [1, 1, 1, 1, 1, 0, 0])
    database.assert_agrees(model, X)


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_a_category_that_a_forests_tree_never_saw_is_unknown(
    database, form, split, missing
):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"v": [*"abc" * 10, *"defghij", *[None] * 5]})
    y = [*[0, 1, 2] * 10, *rng.integers(0, 3, 12)]
    forest = C45ForestClassifier(
        n_estimators=1,
        random_state=0,
        categorical_split=split,
        missing_strategy=missing,
    )
    [member] = forest.fit(X, y).estimators_
    assert len(member.tree_.absent(0)) > 0
    database.assert_agrees(member, X)


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_the_first_rule_that_covers_a_row_decides(database, split, missing):
    model = C45RuleClassifier(
        categorical_split=split, missing_strategy=missing, random_state=0
    ).fit(*mixed_table(500))
    X, _ = mixed_table(seed=1, missing=0.2)
    X.loc[::7, "text"], X.loc[::5, "code"] = "unseen", 60
    assert len(set(model.apply(X))) > 5
    database.assert_agrees(model, X)


@pytest.mark.parametrize("n_values", [1, 300])
def test_no_rules_and_hundreds_of_them(database, n_values):
    X = np.arange(n_values, dtype=float).repeat(40)[:, None]
    model = C45RuleClassifier(random_state=0).fit(X, X[:, 0].astype(int) % 3)
    assert len(model.rules_) > 100 or (n_values, len(model.rules_)) == (1, 0)
    database.assert_agrees(model, np.vstack([X[::40], [np.nan]]))


def test_a_search_stands_for_its_best_tree(database):
    database.assert_agrees(fitted("search"), mixed_table(50, seed=1)[0])


def test_being_missing_can_be_the_test(database, form):
    X = pd.DataFrame({"v": [7, 7, 7, 7, np.nan, np.nan, np.nan]})
    model = C45Classifier(missing_strategy="branch").fit(X, X.v.isna())
    assert model.get_n_leaves() == 2
    database.assert_agrees(model, X)


@pytest.mark.parametrize("y", [[1, 1, 1, 1], [2.0, 1.0, 2.0, 1.0], list("baab")])
def test_a_single_leaf_and_its_ties(database, y):
    X = np.zeros((4, 1))
    database.assert_agrees(C45Classifier().fit(X, y), X)


def test_weights_of_every_size(database, form):
    X = np.array([[0, 0], [0, 0], [1, 0], [1, 1], [1, 1], [2, 0], [2, 1.0]])
    weights = [9, 1e-300, 9, 9, 1e-300, 1e-200, 9]
    model = C45Classifier(pruning=None).fit(X, [0, 1, 1, 0, 2, 2, 1], weights)
    database.assert_agrees(model, np.vstack([X, [np.nan, np.nan], [np.nan, 1]]))


@pytest.mark.parametrize("table", [*HOSTILE[4:], "c45_inputs", "a.b c"])
def test_names_stay_text(database, form, table):
    names = [*HOSTILE, "select", "x1", "row_id", "weight"]
    X = pd.DataFrame(np.where(np.eye(12).repeat(2, 0), names, ""), columns=names)
    model = C45Classifier(pruning=None).fit(X, np.repeat(names, 2))
    assert model.get_n_leaves() == 12
    database.assert_agrees(model, X, table)


def test_kept_columns_and_given_names(database, form):
    X = np.array([[0.0], [0], [1], [1]])
    model = C45Classifier().fit(X, [0, 0, 1, 1])
    database.fill(pd.DataFrame({"row_id": [9, 3], "size": [1.0, 0], "p0": ["a", None]}))
    query = export_sql(
        model,
        f"{database.temporary}.t",
        database.dialect,
        keep_columns=["row_id", "p0"],
        feature_names=["size"],
        class_names=["no", "yes"],
    )
    assert database.run(query) == (
        ["row_id", "p0", "prediction", "probability_no", "probability_yes"],
        [(9, "a", "yes", 0, 1), (3, None, "no", 1, 0)],
    )
    assert database.run(f"SELECT COUNT(*) FROM ({query}) AS q")[1] == [(2,)]


@pytest.mark.parametrize("kept", [[], ["text"]])
def test_duplicate_rows_stay_in_a_subquery_and_in_a_view(database, form, kept):
    X, y = mixed_table(60)
    model = C45Classifier().fit(X, y)
    X = pd.concat([X, X, X[:7]], ignore_index=True)
    database.assert_agrees(model, X)
    query = export_sql(model, "t", database.dialect, keep_columns=kept)
    database.connection.execute(f"CREATE {database.transient} VIEW scored AS {query}")
    try:
        for source in ("scored", f"({query}) AS q"):
            counting = f"SELECT prediction, COUNT(*) FROM {source} GROUP BY prediction"
            assert dict(database.run(counting)[1]) == Counter(model.predict(X))
        database.connection.execute("DELETE FROM t")
        assert database.run("SELECT * FROM scored")[1] == []
    finally:
        database.connection.execute("DROP VIEW scored")


@pytest.mark.parametrize(
    "options", [{"keep_columns": ["prediction"]}, {"class_names": ["a", "a"]}]
)
def test_two_results_of_one_name_are_refused(options):
    with pytest.raises(ValueError, match="would have 2 columns named"):
        export_sql(separating([1, 2]), "t", **options)


def test_text_is_compared_exactly_in_a_column_that_ignores_case(database, form):
    run = database.connection.execute
    if database.dialect == "postgres":
        if not run("SELECT 1 FROM pg_collation WHERE collprovider = 'i'").fetchall():
            pytest.skip("This PostgreSQL has no ICU, and so cannot ignore case")
        run(
            "CREATE COLLATION IF NOT EXISTS pg_temp.nocase "
            "(provider = icu, locale = '@colStrength=secondary', deterministic = false)"
        )
    collation = "pg_temp.nocase" if database.dialect == "postgres" else "nocase"
    if database.dialect in MYSQL:
        collation = "utf8mb4_general_ci"
    run("DROP TABLE IF EXISTS folded")
    run(f"CREATE TEMPORARY TABLE folded (v TEXT COLLATE {collation})")
    run("INSERT INTO folded VALUES ('a'), ('b'), ('B')")
    _, rows = database.run(
        export_sql(separating(["a", "b"]), "folded", database.dialect)
    )
    assert rows == [(0, 1, 0), (1, 0, 1), (0, 0.5, 0.5)]


def test_a_column_that_the_table_lacks_is_an_error(database):
    database.fill(pd.DataFrame({"other": ["a"]}))
    with pytest.raises(Exception, match="column"):
        database.run(export_sql(separating(["a", "b"]), "t", database.dialect))


def test_sqlite_reads_numbers_that_were_imported_as_text():
    database, model = Database("sqlite"), separating([0.0, 9.0, 10.0])
    database.fill(pd.DataFrame({"v": ["0", "9", "10.0", "", "NaN"]}))
    _, rows = database.run(export_sql(model, "t"))
    database.connection.close()
    expected = model.predict_proba(pd.DataFrame({"v": [0, 9, 10, np.nan, np.nan]}))
    np.testing.assert_allclose([row[1:] for row in rows], expected)


@pytest.mark.filterwarnings("ignore:the 'timedelta' type is not supported")
def test_a_table_that_pandas_wrote_to_sqlite():
    model, (X, _) = fitted("tree"), mixed_table(seed=1)
    with pytest.warns(DataWarning, match='"wait" as a number of microseconds'):
        query = export_sql(model, "t")
    database = Database("sqlite")
    X.assign(wait=X.wait.dt.as_unit("us")).to_sql("t", database.connection)
    shares = [row[1:] for row in database.run(query)[1]]
    database.connection.close()
    np.testing.assert_allclose(shares, model.predict_proba(X), atol=1e-12, rtol=0)


def test_thousands_of_leaves(database):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9000, 4)), rng.integers(0, 3, 9000)
    model = C45Classifier(criterion="gini", pruning=None).fit(X, y)
    assert model.get_n_leaves() > 2000
    database.assert_agrees(model, np.where(rng.random((60, 4)) < 0.2, np.nan, X[:60]))


def test_a_deep_chain(database):
    X, y = chain(1100)
    model = C45Classifier().fit(X, y)
    assert model.get_depth() == 1100
    if database.dialect in MYSQL:
        with pytest.raises(ValueError, match="takes 1100 steps"):
            export_sql(model, "t", database.dialect)
        X, y = chain(999)
        model = C45Classifier().fit(X, y)
    database.assert_agrees(model, np.array([[0], [13_760], [X.max()], [np.nan]]))


def test_hundreds_of_classes(database):
    X = pd.DataFrame({"v": [f"c{i}" for i in range(300)] * 2})
    model = C45Classifier(cardinality_correction=False).fit(X, X.v)
    assert model.get_n_leaves() == 300
    database.assert_agrees(model, X.reindex([0, 150, 299, 1000]))


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("dtype", [str, int, float])
def test_hundreds_of_categories(database, dtype, missing):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 900, 1200)
    X = pd.DataFrame({"v": pd.Categorical(codes, range(1000))}).reindex(range(1210))
    X["v"] = X.v.cat.rename_categories(lambda code: dtype(code * 1.5))
    model = C45Classifier(
        cardinality_correction=False, pruning=None, missing_strategy=missing
    ).fit(X, [*codes % 3, *[3] * 10])
    assert model.get_n_leaves() > 600
    X = pd.DataFrame({"v": X.v.cat.categories}).reindex(range(1002))
    database.assert_agrees(model, X)


@pytest.mark.parametrize("dialect", ["mysql", "snowflake", "bigquery", "spark"])
def test_other_dialects_are_translated(dialect):
    model = separating(["kid's", "a\\b"])
    query = sqlglot.parse_one(export_sql(model, "t", dialect), dialect=dialect)
    texts = {
        node.this for node in query.find_all(sqlglot.exp.Literal) if node.is_string
    }
    assert texts == {"kid's", "a\\b"}


def test_the_portable_form_gives_the_same_results(form):
    database = Database("duckdb")
    model, (X, _) = fitted("tree", 100), mixed_table(seed=1)
    database.fill(X)
    # With a setting, the name goes to sqlglot like any dialect that is not tested.
    _, rows = database.run(export_sql(model, "t", "duckdb, version=1.2"))
    shares = [row[1:] for row in rows]
    np.testing.assert_allclose(shares, model.predict_proba(X), atol=1e-12, rtol=0)


def test_mistakes_are_named():
    model = separating([1, 2])
    with pytest.raises(NotFittedError):
        export_sql(C45Classifier(), "t")
    with pytest.raises(TypeError, match="single tree"):
        export_sql(fitted("forest"), "t")
    with pytest.raises(ValueError, match="Unknown dialect 'sqlight'"):
        export_sql(model, "t", "sqlight")
    with pytest.raises(TypeError, match="table must be a name"):
        export_sql(model, None)
    with pytest.raises(TypeError, match="keep_columns must be a list"):
        export_sql(model, "t", keep_columns="id")
    with pytest.raises(ValueError, match="at most 1600 columns"):
        export_sql(model, "t", keep_columns=map(str, range(1600)))
    with pytest.raises(ValueError, match="NUL"):
        export_sql(model, "t", class_names=["a\0", "b"])
    X = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "A": [0, 1] * 4})
    with pytest.raises(ValueError, match="'a' and 'A' are one name"):
        export_sql(C45Classifier().fit(X, X.a * 2 + X.A), "t")
