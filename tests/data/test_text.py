"""Numbers, dates and gaps that arrive as text."""

import datetime as dt
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference_data
from estimators import every_estimator
from numpy.testing import assert_array_equal
from one_column import convert, everywhere, learn
from sklearn.base import clone
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score

import sklearn_c45 as c45
from sklearn_c45 import C45Classifier, C45GridSearchCV, DataWarning
from sklearn_c45._data import read_rows
from sklearn_c45._data.schema import Column, Kind
from sklearn_c45._model.fitted_parts import schema_from_state

NAN, DAY = np.nan, 86400e6
GAPS = ["?", " ?", " ", "", "\t"]
PARSED = Column(from_text=True)


def named(text):
    return [
        *everywhere(text),
        pd.Series(text, dtype="string[python]"),
        pa.array(text).cast(pa.binary()),
    ]


def unnamed(text):
    return [text, np.array(text), np.array(text, "S"), [t.encode() for t in text]]


@pytest.mark.parametrize("gap", GAPS)
def test_numbers_with_a_gap_are_numbers_in_every_container(gap):
    text, numbers = ["12", gap, " 0"], [12, NAN, 0]
    for column in named(text) + unnamed(text) + [[12, gap, "0"], [12.0, gap, 0]]:
        meaning, floats = learn(column)
        assert meaning == PARSED
        assert_array_equal(floats, numbers)
        assert_array_equal(convert(column, column), numbers)
    for column in named(text):
        assert_array_equal(convert(pd.Series([1.5]), column), numbers)
    for column in unnamed(text):
        assert_array_equal(convert([1.5], column), numbers)


@pytest.mark.parametrize(
    "text",
    [["0.1", "2"], ["-1", "+2"], ["1e-3", "2E3"], [".5", "5."], ["inf", "1", "nan"]],
)
def test_numbers_that_are_not_plain_digits_need_no_gap(text):
    meaning, floats = learn(text)
    assert meaning == PARSED
    assert_array_equal(floats, list(map(float, text)))


@pytest.mark.parametrize(
    "text", [["10115", "80331", None], ["1", "2"], [str(2**60), str(2**60 + 1), "?"]]
)
def test_plain_digits_and_long_ids_stay_categories(text):
    with pytest.warns(DataWarning, match="mostly numbers"):
        assert learn(text)[0].categories == tuple(text[:2])


def test_digits_with_leading_zeros_are_codes():
    meaning, codes = learn(["01067", "?", "80331"])
    assert meaning.categories == ("01067", "80331")
    assert_array_equal(codes, [0, NAN, 1])


@pytest.mark.parametrize(
    "text",
    [
        ["1,234", "5"],
        ["1_000", "1.5", "2.5"],
        ["01/02/2024", "03/04/2024"],
        ["2024-01-02", "2024-02-30"],
        ["2024-01-02 10:00", "2024-01-02 10:00Z"],
    ],
)
def test_other_spellings_keep_their_warning(text):
    with pytest.warns(DataWarning, match="column 0 is mostly (numbers|dates)"):
        assert set(learn([*text, "?"])[0].categories) == set(text)


def test_a_batch_is_read_as_fit_read_its_column():
    assert_array_equal(convert(["1", "?"], ["3", "007"]), [3, 7])
    assert_array_equal(convert(["1", "?"], [3, 7.5]), [3, 7.5])
    assert_array_equal(convert([1, 2], ["3", "7"]), [3, 7])
    with pytest.warns(DataWarning, match="mostly numbers"):
        assert_array_equal(convert(["1", "2"], ["2", "?"]), [1, NAN])
    codes = convert([1, 2], ["2", "?"], categorical_features=[0])
    assert_array_equal(codes, [1, NAN])


@pytest.mark.parametrize("value", [1.5, "1.5", "a", True, dt.date.min, dt.time(3)])
def test_a_column_of_gaps_has_no_kind_to_change(value):
    assert_array_equal(convert([value], ["?", " "] * 20), [NAN] * 40)
    assert_array_equal(convert(["?", " "], [value]), [NAN])


def test_booleans_match_the_text_that_a_gap_makes_of_them():
    assert_array_equal(convert([False, True], ["TRUE", "?", "false"]), [1, NAN, 0])
    assert_array_equal(convert(["False", "True", "?"], [True, False]), [1, 0])


def test_a_word_among_parsed_numbers_is_unknown_and_named():
    with pytest.warns(DataWarning, match="column 0 .* '1,234' counts as unknown"):
        assert_array_equal(convert(["1.5"], ["1,234", "2", "?"]), [NAN, 2, NAN])
    with pytest.raises(ValueError, match="kind of column 0 has changed"):
        convert(["1.5"], ["low", "high"])


def test_gaps_among_words_are_unknown_unless_declared():
    text = ["b", "?", "a", " "]
    for column in named(text) + unnamed(text):
        meaning, codes = learn(column)
        assert meaning == Column(Kind.CATEGORY, ("a", "b"), from_text=True)
        assert_array_equal(codes, [1, NAN, 0, NAN])
        assert_array_equal(convert(column, column), codes)
        chosen = convert(column, column, categorical_features=[0])
        assert_array_equal(chosen, [3, 1, 2, 0])
    for column in (
        pd.Series(["1.5", "?"], dtype="category"),
        pl.Series(["1.5", "?"], dtype=pl.Categorical),
        pa.array(["1.5", "?"]).dictionary_encode(),
    ):
        assert learn(column)[0].categories == ("1.5", "?")


def test_the_empty_string_among_words_is_a_value():
    text = ["a", "", "?", " "]
    assert learn(text)[0] == Column(Kind.CATEGORY, ("", "a"))
    assert_array_equal(convert(text, text), [1, 0, NAN, NAN])


@pytest.mark.parametrize(
    ("text", "kind", "zone", "microseconds"),
    [
        (["1970-01-02", "1969-12-31"], Kind.DATE, None, [DAY, -DAY]),
        (["1970-01-02", "1970-01-01T00:01"], Kind.DATETIME, None, [DAY, 60e6]),
        (["1970-01-01 00:00:01.5"], Kind.DATETIME, None, [1.5e6]),
        (["1970-01-01 00:00:00.0000015"], Kind.DATETIME, None, [1.5]),
        (["9999-01-01 00:00:00.0000000"], Kind.DATETIME, None, [2932532 * DAY]),
        (["1970-01-02T00:00Z", "1970-01-01 00:00 UTC"], Kind.DATETIME, "UTC", [DAY, 0]),
        (["1970-01-01 02:00+02", "1970-01-01 02:00+0200"], Kind.DATETIME, "+02:00", 0),
        (["1970-01-01 02:00+02", "1969-12-31 20:30-03:30"], Kind.DATETIME, "UTC", 0),
    ],
)
def test_iso_dates_are_dates(text, kind, zone, microseconds):
    for column in named([*text, "?"]) + unnamed([*text, ""]):
        meaning, floats = learn(column)
        assert meaning == Column(kind, time_zone=zone, from_text=True)
        assert_array_equal(floats[:-1], microseconds)
        assert np.isnan(floats[-1])
        assert_array_equal(convert(column, column), floats)


def test_dates_may_be_text_on_one_side_of_fit():
    day = dt.date(1970, 1, 2)
    assert_array_equal(convert(["2024-01-01"], [day]), [DAY])
    assert_array_equal(convert([day], ["1970-01-03", "?"]), [2 * DAY, NAN])
    assert_array_equal(learn([day, "?", "1970-01-03"])[1], [DAY, NAN, 2 * DAY])
    with pytest.raises(ValueError, match=r"dates in fit, but .* '01/02/2024'"):
        convert([day], ["2024-01-01", "01/02/2024"])


@pytest.mark.parametrize(
    "categories", [["?", "a"], [" ", "1.5"], ["2024-01-01", "2024-01-02"]]
)
def test_the_categories_of_an_earlier_release_keep_their_meaning(categories):
    column = {"kind": "category", "categories": categories}
    schema = schema_from_state({"columns": [column], "names": None})
    values, _ = read_rows([[c] for c in categories], schema, owner="Model")
    assert_array_equal(values[0], [0, 1])


def files(gap):
    """Return a table that has NaN, the same as read with a gap mark, and its labels."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "price": rng.normal(size=300).round(3),
            "count": rng.integers(100, size=300),
            "day": np.datetime64("2024-01-01")
            + rng.integers(300, size=300).astype("m8[D]"),
            "sky": rng.choice(["sun", "rain"], 300),
        }
    )
    y = (X.price > 0) * 1 + (X["count"] > 50) + (X.day > "2024-06") + (X.sky == "sun")
    X = X.mask(rng.random(X.shape) < 0.05)
    X.loc[1:, "price"] = X.price[1:].fillna(0.5)  # Some folds have no gap.
    X.loc[0, "price"] = NAN
    text = X.astype({"count": "Int64"}).to_csv(index=False, na_rep=gap)
    return X, pd.read_csv(io.StringIO(text)), y.clip(1, 3)


@every_estimator
@pytest.mark.parametrize("gap", ["?", " "])
def test_a_file_with_gaps_gives_the_clean_result(model, gap, tmp_path):
    clean, X, y = files(gap)
    model = clone(model)
    expected = model.fit(clean, y).predict_proba(clean)
    assert_array_equal(model.predict_proba(X), expected)
    c45.save_model(model.fit(X, y), tmp_path / "model.json")
    loaded = c45.load_model(tmp_path / "model.json")
    for fitted in (model, loaded, pickle.loads(pickle.dumps(model))):
        assert_array_equal(fitted.predict_proba(X), expected)
        assert_array_equal(fitted.predict_proba(clean), expected)
        assert_array_equal(fitted.predict_proba(X[1:2]), expected[1:2])


@pytest.mark.parametrize("cv", [KFold(3), ShuffleSplit(3, random_state=0)])
def test_folds_and_validation_rows_give_the_clean_result(cv):
    def results(X):
        search = C45GridSearchCV(param_grid={"min_cases": [2]}, cv=cv).fit(X, y)
        pruned = C45Classifier(pruning="reduced_error")
        pruned.fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
        scores = cross_val_score(C45Classifier(), X, y, cv=cv, error_score="raise")
        return search.best_score_, c45.export_text(pruned), scores.tolist()

    clean, X, y = files("?")
    assert results(X) == results(clean)


@pytest.mark.parametrize("gap", ["?", " "])
def test_segment_with_gaps(gap):
    data = reference_data.load("segment")
    clean = data.X.mask(np.random.default_rng(0).random(data.X.shape) < 0.02)
    X = pd.read_csv(io.StringIO(clean.to_csv(index=False, na_rep=gap)))
    scores = cross_val_score(C45Classifier(), X, data.y, cv=3)
    assert_array_equal(scores, cross_val_score(C45Classifier(), clean, data.y, cv=3))
    assert scores.mean() > 0.92
