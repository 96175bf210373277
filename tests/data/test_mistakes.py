"""Tables and labels that are not what their owner meant, and unusual types."""

import datetime as dt
import io
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from estimators import ESTIMATORS, every_estimator
from numpy.testing import assert_array_equal
from one_column import convert, learn
from sklearn.base import clone

import sklearn_c45 as c45
from sklearn_c45 import C45Classifier, DataWarning
from sklearn_c45._data.schema import Column, Kind

ROWS, HALVES = np.c_[np.arange(40.0), np.zeros(40)], np.arange(40) // 20


@every_estimator
@pytest.mark.parametrize(
    "names",
    [
        pd.RangeIndex(2),
        [1, 0],
        [2023, 2024],
        [0.5, 1.5],
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]),
        pd.to_datetime(["2024-01-01", "2024-02-01"]),
    ],
)
def test_reordered_columns_of_any_name_are_an_error(model, names, tmp_path):
    X = pd.DataFrame(ROWS, columns=names)
    model = clone(model).fit(X, HALVES)
    c45.save_model(model, tmp_path / "model.json")
    loaded = c45.load_model(tmp_path / "model.json")
    for fitted in (model, loaded, pickle.loads(pickle.dumps(model))):
        assert not hasattr(fitted, "feature_names_in_")
        assert_array_equal(fitted.predict(X), model.predict(ROWS))
        with pytest.raises(ValueError, match="must be in the same order"):
            fitted.predict(X.iloc[:, ::-1])
        with pytest.raises(ValueError, match="unseen at fit time:\n- 7\n- 8"):
            fitted.predict(X.set_axis([7, 8], axis=1))


@pytest.mark.parametrize(
    ("before", "now"),
    [(None, [0, 1]), (None, [5, 3]), ([5, 3], [0, 1]), ([0, 1], [0.0, 1.0])],
)
def test_names_that_contradict_nothing_are_accepted(before, now):
    X = ROWS if before is None else pd.DataFrame(ROWS, columns=before)
    model = C45Classifier().fit(X, HALVES)
    assert_array_equal(model.predict(pd.DataFrame(ROWS, columns=now)), HALVES)


def ids(prefix, n, repeats=1):
    return [f"{prefix}{i}" for i in range(n)] * repeats


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (["NY", "CA"], ["New York", "California"] * 10),
        (["NY", "Ohio"], ["New York"] * 19 + ["Ohio"] + ["?", None] * 50),
        (ids("shop", 500, 4), ids("store", 100)),
    ],
)
def test_nearly_all_values_unseen_draw_a_warning(before, now):
    with pytest.warns(DataWarning, match="of column 0, .* were not seen in fit"):
        convert(before, now)
    assert convert(before, now, np.array([False])) == [None]


@pytest.mark.parametrize(
    ("before", "now", "n_unknown"),
    [
        (["NY", "CA"], ["TX"], 1),
        (["NY", "CA"], ["TX", "WA"] * 3 + [None] * 50, 56),
        (["NY", "CA"], ["TX", "NY"] * 50, 50),
        (ids("user", 500), ids("guest", 500), 500),
        (ids("shop", 500, 4), ["new shop"] * 100, 100),
    ],
)
def test_usual_new_values_draw_none(before, now, n_unknown):
    assert np.isnan(convert(before, now)).sum() == n_unknown


@every_estimator
def test_every_estimator_warns_of_a_renamed_column(model):
    model = clone(model).fit(np.array(["NY", "CA"])[HALVES, None], HALVES)
    with pytest.warns(DataWarning, match="'New York'"):
        model.predict([["New York"]] * 40)


@pytest.mark.parametrize("model", ESTIMATORS[:4], ids=lambda m: type(m).__name__)
def test_prices_as_classes_draw_the_warning_of_scikit_learn(model):
    with pytest.warns(UserWarning, match="number of unique classes is greater than 50"):
        clone(model).fit(np.c_[:200], np.arange(200.0) * 10)
    assert len(clone(model).fit(np.c_[:40], np.arange(40) // 2).classes_) == 20


def test_labels_that_differ_in_spaces_draw_a_warning_everywhere():
    y = np.array(["no", "yes"])[HALVES]
    padded = [*y[:-1], " yes"]
    with pytest.warns(DataWarning, match="' yes' and 'yes'"):
        C45Classifier().fit(ROWS, padded)
    model = C45Classifier(pruning="reduced_error")
    with pytest.warns(DataWarning, match="' yes' is no class .* from 'yes'"):
        model.fit(ROWS, y, X_val=ROWS, y_val=padded)
    with pytest.warns(DataWarning, match="' yes' is no class .* from 'yes'"):
        assert model.score(ROWS, padded) == 39 / 40


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("target", [0, 1])
def test_the_separator_line_of_excel_draws_a_warning(separator, target):
    text = "sep=,\nsky,way\nsun,walk\nrain,bus\n".replace(",", separator)
    X = pd.read_csv(io.StringIO(text), sep=separator)
    y = X.pop(X.columns[target])
    with pytest.warns(DataWarning, match="Excel's 'sep=' line"):
        C45Classifier().fit(X, y)


def intervals(*parts):
    column = pa.array([*parts, None], pa.month_day_nano_interval())
    in_pandas = pd.Series(pd.arrays.ArrowExtensionArray(column))
    return [column, column.to_pandas(), in_pandas]


def test_intervals_are_durations():
    expected = [86400e6 + 2, -3, np.nan]
    for column in intervals((0, 1, 2000), (0, 0, -3000)):
        meaning, floats = learn(column)
        assert meaning == Column(Kind.DURATION)
        assert_array_equal(floats, expected)
        assert_array_equal(convert(pd.Series([dt.timedelta(1)]), column), expected)


def test_intervals_of_months_are_an_error():
    for column in intervals((0, 1, 0), (2, 0, 0)):
        with pytest.raises(ValueError, match=r"column 'x', .* months=2"):
            learn(column)


@pytest.mark.parametrize(
    ("zone", "printed"),
    [
        ("utc", "00:00:19+00:00"),
        ("Z", "00:00:19+00:00"),
        ("+02", "02:00:19+02:00"),
        ("+0530", "05:30:19+05:30"),
        ("Nowhere/Known", "00:00:19+00:00"),
    ],
)
def test_every_zone_of_arrow_is_printed(zone, printed):
    X = pa.table({"at": pa.array(range(40), pa.timestamp("s", zone))})
    assert f"1970-01-01 {printed}" in c45.export_text(C45Classifier().fit(X, HALVES))
    saved = Column(Kind.DATETIME, time_zone=zone)
    assert str(saved.decode(19e6)) == f"1970-01-01 {printed}"


@pytest.mark.parametrize("other", [1, 1.5, None, "?"])
def test_a_number_too_large_for_a_float_names_its_column(other):
    column = pd.Series([other, 10**400], dtype=object)
    with pytest.raises(ValueError, match="column 'x', which holds a value that is too"):
        learn(column)
    with pytest.raises(ValueError, match="column 'x', which holds a value that is too"):
        convert(pd.Series([1.0]), column)
