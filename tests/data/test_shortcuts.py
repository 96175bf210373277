"""The quick ways to read large or wide tables give what the plain way gives."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sklearn_c45 import C45Classifier, C45RuleClassifier


def numbers(n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns)).round(1).clip(0)
    return X, X[:, 0] + X[:, n_columns // 2] > X[:, -1]


@pytest.mark.parametrize("estimator", [C45Classifier, C45RuleClassifier])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_wide_csr_with_repeated_entries_predicts_as_dense(estimator, kind):
    X, y = numbers(500, 400)
    model = estimator().fit(X, y)
    half = kind(X / 2)
    parts = half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr
    repeated = kind(parts, X.shape)
    assert_array_equal(model.predict_proba(repeated), model.predict_proba(X))
    assert repeated.nnz == 2 * half.nnz


def test_wide_csr_is_checked_although_no_column_is_used():
    X, _ = numbers(500, 400)
    model = C45Classifier().fit(X, np.ones(500))
    assert_array_equal(model.predict(sparse.csr_array(X)), np.ones(500))
    with pytest.raises(ValueError, match="X has 399 features"):
        model.predict(sparse.csr_array(X[:, 1:]))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, object])
def test_long_frame_of_one_array_is_read_as_one_of_many(dtype):
    X, y = numbers(2500, 4)
    whole = pd.DataFrame((10 * X).astype(dtype), np.linspace(5, 0, 2500), list("abcd"))
    apart = pd.concat([column.copy() for _, column in whole.items()], axis=1)
    first, second = (C45Classifier().fit(frame, y) for frame in (whole, apart))
    assert_array_equal(first.tree_.threshold, second.tree_.threshold)
    assert_array_equal(first.predict_proba(whole), second.predict_proba(apart))


def test_polars_floats_keep_their_precision_their_nulls_and_a_declared_kind():
    pl = pytest.importorskip("polars")
    X, y = numbers(300, 3)
    X[::7, 0] = np.nan
    columns = {"a": X[:, 0].astype(np.float32), "b": X[:, 1], "c": X[:, 2].round()}
    frames = pl.DataFrame(columns, nan_to_null=True), pd.DataFrame(columns)
    models = [C45Classifier(categorical_features=["c"]).fit(f, y) for f in frames]
    assert models[0].is_categorical_.tolist() == [False, False, True]
    assert_array_equal(*(model.tree_.threshold for model in models))
    assert_array_equal(*map(C45Classifier.predict_proba, models, frames))
