"""Labels, sample weights and class weights."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.class_weight import compute_sample_weight

from sklearn_c45 import C45Classifier, DataWarning
from sklearn_c45._data import encode_labels, read_labels, read_weights, weigh_rows

WORDS = ["yes", "no", "yes"]


def labels_of(y):
    return read_labels(y, owner="Model")


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([300, -1, 300], np.array([-1, 300])),
        (np.array([1, 0, 1], np.uint8), np.array([0, 1], np.uint8)),
        (np.array([1, 0, 1], object), np.array([0, 1])),
        ([1.0, -0.0, 1.0], np.array([0.0, 1.0])),
        ([True, False, True], np.array([False, True])),
        (pd.Series([True, False, True], dtype="boolean"), np.array([False, True])),
        (pd.Series([7, 5, 7], dtype="Int64"), np.array([5, 7])),
        (pd.Categorical([7, 5, 7], [7, 6, 5]), np.array([5, 7])),
        (np.array([7, 5, 7], "M8[ns]"), np.array([5, 7], "M8[ns]")),
        (WORDS, np.array(["no", "yes"])),
        (np.array(WORDS, "S"), np.array(["no", "yes"])),
        *(
            (y, np.array(["no", "yes"], object))
            for y in (
                pd.Series(WORDS),
                pd.Series(pd.Categorical(WORDS, ["yes", "maybe", "no"])),
                pd.Series([b"yes", b"no", "yes"]),
                pl.Series(WORDS),
                pa.array(WORDS),
                pa.chunked_array([WORDS]),
            )
        ),
    ],
)
def test_classes_are_sorted_and_keep_their_kind(y, classes):
    found, codes = labels_of(y)
    assert_array_equal(found, classes, strict=True)
    assert_array_equal(codes, np.int32([1, 0, 1]), strict=True)
    assert_array_equal(encode_labels(y, classes), codes, strict=True)
    assert_array_equal(encode_labels(y, classes[1:]), [0, -1, 0])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "Model requires y to be passed"),
        ([1.0, 0.5], "continuous. The target y holds 0.5"),
        ([1.0, np.inf], "infinity"),
        ([[0, 1], [1, 0]], "multi-output"),
        (pd.DataFrame({"a": [0], "b": [1]}), "multi-output"),
        (["a", 1], "cannot be sorted"),
        ([1j], "Complex data"),
        *(
            (y, "missing value in 1 of 2 rows, first at position 1")
            for y in (
                [1, np.nan],
                ["a", np.nan],
                pd.Series(["a", None], dtype="category"),
                pl.Series([1, None]),
                np.ma.array([1, 2], mask=[False, True]),
            )
        ),
    ],
)
def test_bad_targets(y, message):
    with pytest.raises(ValueError, match=message):
        labels_of(y)


@pytest.mark.parametrize(
    "y", [np.c_[WORDS], pd.DataFrame({"y": WORDS}), pl.DataFrame({"y": WORDS})]
)
def test_a_column_vector_draws_a_warning(y):
    with pytest.warns(DataConversionWarning, match="A column-vector y was passed"):
        assert_array_equal(labels_of(y)[1], [1, 0, 1])


@pytest.mark.parametrize("y", [["yes", "Yes"], np.array([b"yes", b"?"])])
def test_misread_labels_draw_a_warning(y):
    with pytest.warns(DataWarning, match="The target y holds"):
        assert len(labels_of(y)[0]) == 2


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -2], "holds -2"),
        ([1, np.nan], "holds nan"),
        ([1, None], "holds nan"),
        ([1, np.inf], "holds inf"),
        ([1e308, 1e308], "too large"),
        ([0, 0], "is zero"),
        ([1, 1, 1], r"shape \(3,\)"),
        ([[1], [1]], r"shape \(2, 1\)"),
        (["1", "2"], "real numbers"),
        ([1, pd.NA], "real numbers"),
    ],
)
def test_bad_sample_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        read_weights(weights, 2)


def weigh(sample_weight, y, class_weight=None, kind="auto"):
    classes, labels = labels_of(y)
    weights = read_weights(sample_weight, len(y))
    return weigh_rows(weights, kind, labels, classes, class_weight).weights


def test_counts_are_kept_and_fractions_get_the_effective_size():
    assert_array_equal(weigh([19, 0, 1], [0, 1, 1]), [19, 0, 1])
    assert_array_equal(weigh([1, 0, 0], [0, 1, 1]), [1, 0, 0])
    assert_allclose(weigh([2.5, 0, 7.5], [0, 1, 1]), [0.4, 0, 1.2])
    assert_array_equal(weigh([1e-300, 1], [0, 1]), [0, 1])


def test_the_type_of_the_weights_can_be_stated():
    assert_array_equal(weigh([0.5, 200], [0, 1], kind="frequency"), [0.5, 200])
    assert_allclose(weigh([100, 300], [0, 1], kind="importance"), [0.4, 1.2])


def test_a_light_class_is_not_negligible_if_classes_are_balanced():
    assert_allclose(weigh([1, 1, 1e-12], [0, 0, 1], "balanced"), [0.5, 0.5, 1])


@pytest.mark.parametrize("weight", [None, 1, 1 / 40, 0.1, 1e-320])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0.3, 1: 0.3}])
def test_equal_shares_are_exactly_no_weights(weight, class_weight):
    assert weigh(weight, [0, 1] * 20, class_weight) is None


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.1}])
def test_class_weights_are_relative(class_weight):
    y = [0, 1, 1, 2, 2, 2, 2]
    expected = compute_sample_weight(class_weight, y)
    assert_allclose(weigh(None, y, class_weight), expected / expected.mean())


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0.7, 2: 9}])
def test_rows_of_weight_zero_are_as_if_deleted(class_weight):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    weights = rng.random(300) * (rng.random(300) < 0.7) * (y != 2)
    weights.flags.writeable = False
    kept = weights > 0
    found = weigh(weights, y, class_weight)
    assert_array_equal(found[kept], weigh(weights[kept], y[kept], class_weight))
    assert not found[~kept].any()


def test_a_class_of_weight_zero_is_as_if_deleted():
    assert_array_equal(weigh(None, list("abc"), {"b": 0}), [1, 0, 1])


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ("even", "must be None, 'balanced' or a dict"),
        ({"0": 2}, r"keys \['0'\] are not classes"),
        ({0: -1}, "class_weight holds -1"),
        ({0: 0, 1: 0}, "every row a weight of zero"),
    ],
)
def test_bad_class_weights(class_weight, message):
    with pytest.raises(ValueError, match=message):
        weigh(None, [0, 1], class_weight)


@pytest.mark.parametrize(
    "y",
    [
        np.array([b"a", b"a", b"a", b"b"]),
        np.array([1, 1, 1, 2], object),
        pd.cut(pd.Series([1, 1, 1, 2]), 2),
        pd.Series(pd.to_datetime([1, 1, 1, 2], utc=True)),
    ],
)
def test_score_takes_the_labels_that_fit_takes(y):
    X = np.zeros((4, 1))
    model = C45Classifier().fit(X, y)
    assert model.score(X, y) == 0.75
    assert model.score(X, y, sample_weight=[1, 1, 1, 3]) == 0.5


def test_score_refuses_text_for_numbers():
    model = C45Classifier().fit([[0], [1]], [1, 2])
    with pytest.raises(ValueError, match=r"such as 1, but .* such as '1'"):
        model.score([[0], [1]], ["1", "2"])


@pytest.mark.parametrize("make", [list, pl.Series, pa.array])
def test_decimal_fractions_are_a_continuous_target(make):
    with pytest.raises(ValueError, match=r"continuous.* 1\.5"):
        labels_of(make([Decimal("1.5"), Decimal("2.0")]))


def test_integers_of_no_common_dtype_stay_apart():
    y = [-1, 2**63 + 1, 2**63 + 2]
    assert labels_of(y)[0].tolist() == y


def test_class_weight_may_name_labels_in_bytes():
    assert_allclose(weigh(None, [b"a", b"b"], {b"a": 3}), [1.5, 0.5])
