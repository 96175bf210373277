"""What a column means, in every container that can hold it."""

import datetime as dt
import io
import pickle
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import one_column
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from one_column import VIEWS, convert, dense, everywhere, learn
from scipy.io import arff

from sklearn_c45 import DataWarning
from sklearn_c45._data import read_rows, read_training
from sklearn_c45._data.schema import Column, Kind

NAN = np.nan
PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    "column",
    [
        *everywhere([3, None, 1]),
        *everywhere([3.0, None, 1.0]),
        *everywhere([Decimal(3), None, Decimal(1)]),
        pd.Series([3, None, 1], dtype="Int8"),
        pd.Series([3, None, 1], dtype="Float64"),
        pd.Series([3, NAN, 1], dtype="Sparse[float]"),
        pl.Series([3, None, 1], dtype=pl.UInt8),
        pl.Series([3, None, 1], dtype=getattr(pl, "Int128", pl.Int64)),
        np.array([3, NAN, 1], np.float16),
        np.array([3, NAN, 1], ">f8"),
        np.array([3, NAN, 1], np.longdouble),
        np.ma.array([3, 2, 1], mask=[False, True, False]),
        [np.int8(3), pd.NA, True],
    ],
)
def test_numbers_become_float64(column):
    meaning, floats = learn(column)
    assert meaning == Column(Kind.NUMBER)
    assert_array_equal(floats, np.array([3, NAN, 1]), strict=True)


@pytest.mark.parametrize(
    "column",
    [
        np.array([5.1, NAN], np.float32),
        np.array([5.1, NAN], ">f4"),
        pd.Series([5.1, None], dtype="Float32"),
        pl.Series([5.1, None], dtype=pl.Float32),
        pa.array([5.1, None], pa.float32()),
        [np.float32(5.1), None],
    ],
)
def test_float32_stays_float32(column):
    meaning, floats = learn(column)
    assert meaning.float32
    assert_array_equal(floats, np.array([5.1, NAN], np.float32), strict=True)
    assert meaning.decode(floats[0]) == 5.1


TEXT = ["é", None, "", "kid's,b", "é"]


@pytest.mark.parametrize(
    "column",
    [
        *everywhere(TEXT),
        pd.Series(TEXT, dtype="string[python]"),
        pd.Series(TEXT, dtype="string[pyarrow]"),
        pl.Series(TEXT, dtype=pl.Categorical),
        pl.Series(TEXT).cast(pl.Binary),
        *(pa.array(TEXT, view) for view in VIEWS),
        pa.array(TEXT, pa.binary()),
        np.ma.masked_equal(np.array([str(value) for value in TEXT]), "None"),
        *(
            [TEXT[0].encode(), unknown, *TEXT[2:]]
            for unknown in (NAN, pd.NA, pd.NaT, np.float32("nan"), Decimal("nan"))
        ),
    ],
)
def test_text_becomes_sorted_categories(column):
    meaning, codes = learn(column)
    assert meaning == Column(Kind.CATEGORY, ("", "kid's,b", "é"))
    assert_array_equal(codes, [2, NAN, 0, 1, 2])


@pytest.mark.parametrize(
    "column",
    [*everywhere([True, None, False]), pd.Series([True, None, False], dtype="boolean")],
)
def test_booleans_are_categories(column):
    meaning, codes = learn(column)
    assert repr(meaning.categories) == "(False, True)"
    assert_array_equal(codes, [1, NAN, 0])


def declared(ordered):
    return pd.Series(pd.Categorical(["hi", None, "lo"], ["lo", "mid", "hi"], ordered))


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (declared(False), Kind.CATEGORY),
        (pa.array(declared(False)), Kind.CATEGORY),
        (declared(True), Kind.LEVEL),
        (pa.array(declared(True)), Kind.LEVEL),
        (pl.Series(["hi", None, "lo"], dtype=pl.Enum(["lo", "mid", "hi"])), Kind.LEVEL),
    ],
)
def test_declared_categories_keep_their_order(column, kind):
    meaning, codes = learn(column)
    assert meaning == Column(kind, ("lo", "mid", "hi"), declared=True)
    assert_array_equal(codes, [2, NAN, 0])
    assert meaning.decode(1.5) == "mid"
    assert learn(column, categorical_features=[0])[0].kind is Kind.CATEGORY


def test_arrow_chunks_may_have_their_own_dictionaries():
    chunks = [pa.array(part).dictionary_encode() for part in (["b", "a"], ["c", "b"])]
    meaning, codes = learn(pa.chunked_array(chunks))
    assert [meaning.decode(code) for code in codes] == ["b", "a", "c", "b"]


def test_other_categories_are_held_as_text():
    bins = pd.cut(pd.Series([15, 5]), [0, 10, 20])
    assert learn(bins)[0].categories == ("(0, 10]", "(10, 20]")
    assert_array_equal(convert(bins, bins), [1, 0])


TIMES = [
    (Kind.DATETIME, dt.datetime(1970, 1, 1, 0, 0, 2, 5), 2e6 + 5),
    (Kind.DATETIME, dt.datetime(1970, 1, 1, 1, 0, 2, tzinfo=PARIS), 2e6),
    (Kind.DATE, dt.date(1969, 12, 31), -86400e6),
    (Kind.TIME, dt.time(0, 1, 0, 7), 60e6 + 7),
    (Kind.DURATION, dt.timedelta(seconds=-3), -3e6),
]


@pytest.mark.parametrize(("kind", "value", "microseconds"), TIMES)
def test_times_are_microseconds_in_every_library(kind, value, microseconds):
    for column in everywhere([value, None]):
        meaning, floats = learn(column)
        assert meaning.kind is kind
        assert_array_equal(floats, [microseconds, NAN])
        assert str(meaning.decode(floats[0])) == str(value)
        assert_array_equal(convert(pd.Series([value]), column), floats)


@pytest.mark.parametrize(("kind", "value", "microseconds"), TIMES)
def test_times_can_be_categories(kind, value, microseconds):
    fitted = pd.Series([value], dtype="category")
    for column in everywhere([value, None]):
        assert_array_equal(convert(fitted, column), [0, NAN])


def test_units_and_zones_may_differ_from_fit():
    times = pd.Series(pd.date_range("2027-03-28", periods=4, freq="3601s", tz=PARIS))
    expected = learn(times)[1]
    assert_array_equal(np.diff(expected), 3601e6)
    for unit in ("s", "ms", "ns"):
        elsewhere = times.dt.as_unit(unit).dt.tz_convert("Asia/Tokyo")
        assert_array_equal(convert(times, elsewhere), expected)
    with pytest.warns(DataWarning, match="'x' was Europe/Paris in fit"):
        assert_array_equal(convert(times, times.dt.tz_convert(None)), expected)


def test_fixed_offsets_and_far_dates_decode():
    moment = dt.datetime.fromisoformat("2027-01-01 12:00-03:30")
    meaning, floats = learn(pd.Series([moment]))
    assert meaning.time_zone == "-03:30"
    assert str(meaning.decode(floats[0])) == str(moment)
    meaning, floats = learn([dt.datetime.max])
    assert str(meaning.decode(floats[0])).startswith("10000-01-01")


def test_nanoseconds_are_fractions():
    for column in (pl.Series([1500]).cast(pl.Time), pa.array([1500], pa.time64("ns"))):
        assert_array_equal(learn(column)[1], [1.5])


def test_a_far_date_may_stand_beside_pandas_timestamps():
    values = [dt.datetime(9999, 1, 1), pd.Timestamp(2000, unit="ns")]
    meaning, floats = learn(values)
    assert [meaning.decode(number) for number in floats] == values


BIG = [2**60, 2**60 + 1]


@pytest.mark.parametrize(
    "column",
    [
        np.array(BIG),
        np.array(BIG, "M8[ns]"),
        np.array(BIG, "m8[ns]"),
        pd.Series([*BIG, None], dtype="Int64"),
        pl.Series([*BIG, None]),
        [*BIG, None],
        [pd.Timestamp(value) for value in BIG],
    ],
)
def test_values_that_float64_merges_draw_a_warning(column):
    with pytest.warns(DataWarning, match="of column ('x'|0) are the same in float64"):
        learn(column)


def test_large_values_that_stay_apart_draw_none():
    assert_array_equal(learn(np.array([2**60, 2**60, 2**61]))[1], [2**60, 2**60, 2**61])
    assert learn(np.array(BIG), categorical_features=[0])[0].categories == tuple(BIG)


@pytest.mark.parametrize(
    "column",
    [
        *everywhere(["b", "new", None, "a"]),
        pd.Series(pd.Categorical(["b", "new", None, "a"], ["new", "b", "a", "A"])),
    ],
)
def test_categories_match_by_value_and_new_ones_are_unknown(column):
    fitted = pd.Series(["a", "b"], dtype="category")
    assert_array_equal(convert(fitted, column), [1, NAN, NAN, 0])


@pytest.mark.parametrize(
    ("fitted", "column"),
    [
        (np.array([1, 2]), np.array([2.0, NAN, 1.0])),
        (np.array([-0.0, 2.0, 0.0]), [2, 3, 0]),
        (np.array([0.1, 0.2]), np.array([0.2, 0.3, 0.1], np.float32)),
        (np.array([0.1, 0.2], np.float32), np.array([0.2, 0.3, 0.1])),
        (np.array([False, True]), np.array([1.0, NAN, 0.0])),
    ],
)
def test_numeric_categories_survive_a_change_of_dtype(fitted, column):
    assert_array_equal(convert(fitted, column, categorical_features=[0]), [1, NAN, 0])


KINDS = [1.5, "a", dt.datetime(2027, 1, 1), dt.time(3), dt.timedelta(1)]


@pytest.mark.parametrize("value", [*KINDS, True])
def test_a_wholly_missing_column_has_no_kind_to_change(value):
    for column in [
        *everywhere([None, None]),
        pd.Series([NAN, NAN]),
        pd.Series([pd.NaT, pd.NaT]),
        pd.Series(pd.Categorical([None, None], ["z"])),
        pl.Series([None, None], dtype=pl.String),
    ]:
        assert_array_equal(convert(pd.Series([value]), column), [NAN, NAN])
    for fitted in everywhere([None]):
        assert_array_equal(convert(fitted, pd.Series([value])), [NAN])


@pytest.mark.parametrize("used", [None, np.array([False])])
@pytest.mark.parametrize(
    ("before", "now"),
    [(a, b) for a in [*KINDS, True] for b in KINDS if type(a) is not type(b)],
)
def test_a_change_of_kind_is_an_error(before, now, used):
    with pytest.raises(ValueError, match="kind of column 'x' has changed"):
        convert(pd.Series([before]), pd.Series([now]), used)


def test_a_change_of_kind_shows_the_offending_value():
    with pytest.raises(
        ValueError, match="text in fit, but now holds numbers, such as 1"
    ):
        convert(["1", "2"], [1, 2], categorical_features=[0])
    with pytest.raises(ValueError, match="numbers in fit, but now holds the text '1'"):
        convert([1, 2], ["1", "2"], categorical_features=[0])
    with pytest.raises(ValueError, match="now holds the text '1,234'"):
        convert([1.0, 2.0], ["1.5", "?", "1,234"])


def test_unused_columns_are_not_converted():
    assert convert(["a"], ["A"], np.array([False])) == [None]


@pytest.mark.parametrize("column", everywhere(["b", "?", "a", "B", "b"]))
def test_rows_of_weight_zero_leave_no_category(column):
    meaning, codes = learn(column, sample_weight=np.array([1.0, 0, 2, 0, 0]))
    assert meaning.categories == ("a", "b")
    assert_array_equal(codes[:4], [1, NAN, 0, NAN])


def test_rows_of_weight_zero_decide_nothing_else():
    weights = np.array([1.0, 0.0])
    assert learn([1.5, "n/a"], sample_weight=weights)[0] == Column(Kind.NUMBER)
    chosen = {"sample_weight": weights, "categorical_features": [0]}
    assert learn(np.array([4, 5]), **chosen)[0].categories == (4,)
    assert learn(declared(False)[::2], **chosen)[0].categories == ("lo", "mid", "hi")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["3,5", "4", "1,25"], "mostly numbers, such as '3,5'"),
        (["1.5", "2", "n/a"], "mostly numbers, such as '1.5', beside 'n/a'"),
        ([1.5, 2, "-"], "beside '-'"),
        (["$1,200.50", "(3.00)", "12 %", "−4", "1 234,5 €"], "numbers, such as '\\$"),
        (["none"] * 50 + [f"{n}.5" for n in range(20)], "mostly numbers"),
        (["21.01.2027", "1/2/27"], "mostly dates"),
        (["2027-01-01T10:00:00+01:00", "Jan 5, 2027", "5-Jan-27"], "mostly dates"),
        (["red", "Red", "blue"], "'red' and 'Red'"),
        (["red", "red ", "blue"], "'red' and 'red '"),
    ],
)
def test_misread_text_draws_one_warning_unless_declared(values, message):
    column = pd.Series(values)
    with pytest.warns(DataWarning, match=f"column 'x' .*{message}") as caught:
        meaning, _ = learn(column)
    assert [warning.filename for warning in caught] == [one_column.__file__]
    assert set(meaning.categories) == set(values)
    learn(column, categorical_features=["x"])
    learn(column.astype("category"))


@pytest.mark.parametrize(
    "values",
    [["10-19", "20-29"], ["1st", "2nd"], ["may", "june"], ["a1", "<=50K"], list("ab1")],
)
def test_ordinary_text_draws_no_warning(values):
    assert learn(values)[0].categories == tuple(sorted(values))


def test_a_new_spelling_at_predict_draws_a_warning():
    with pytest.warns(DataWarning, match="' Red' of column 0 .* from 'red'"):
        assert_array_equal(convert(["blue", "red"], [" Red", "blue"]), [NAN, 0])


def test_accents_encoded_in_two_ways_draw_a_warning():
    composed, decomposed = "K\u00f6ln", "Ko\u0308ln"
    with pytest.warns(DataWarning, match="column 0 .* accents .*NFC"):
        learn([composed, decomposed])
    with pytest.warns(DataWarning, match="column 0 .* accents .*NFC"):
        assert_array_equal(convert([composed, "Paris"], [decomposed]), [NAN])


@pytest.mark.parametrize("read_csv", [pd.read_csv, pl.read_csv])
def test_a_wrong_separator_draws_a_warning(read_csv):
    with pytest.warns(DataWarning, match="single column 'size;colour'"):
        read_training(read_csv(io.StringIO("size;colour\n1;red\n2;blue\n")))


def test_arff_records():
    records, _ = arff.loadarff(
        io.StringIO(
            "@relation r\n@attribute sky {sun,rain}\n@attribute heat numeric\n"
            "@attribute day date yyyy-MM-dd\n@data\nsun,?,1970-01-02\n?,2.5,?\n"
        )
    )
    schema, values, _ = read_training(records)
    assert schema.names == ("sky", "heat", "day")
    assert schema.columns[0].categories == ("sun",)
    assert_array_equal(dense(values), [[0, NAN, 86400e6], [NAN, 2.5, NAN]])
    assert values[1].flags.aligned
    again, _ = read_rows(pd.DataFrame(records), schema, owner="Model")
    assert_array_equal(dense(again), dense(values))


def test_schema_arrays_and_pickle():
    frame = pd.DataFrame(
        {"a": declared(False), "b": declared(True), "c": np.ones(3, "f4"), "d": "t"}
    )
    schema, _, _ = read_training(frame)
    saved = pickle.dumps(schema)
    assert_array_equal(schema.n_categories, np.int32([3, -1, -1, 1]), strict=True)
    assert_array_equal(schema.declared, np.uint8([1, 1, 0, 0]), strict=True)
    assert_array_equal(schema.float32, np.uint8([0, 0, 1, 0]), strict=True)
    assert pickle.dumps(schema) == saved
    assert pickle.loads(saved) == schema
