"""Rows that take every branch cost bounded memory, and no cubic time."""

import numpy as np
import pandas as pd
import pytest
from comparison import assert_same_tree, from_fitted
from isolation import MARKS, isolated, spare_memory
from numpy.testing import assert_allclose
from oracle import Oracle
from shipping import chain

from sklearn_c45 import C45Classifier, explain
from sklearn_c45._explaining import reasons


def postcodes(n_postcodes):
    rng = np.random.default_rng(0)
    codes, x = np.arange(n_postcodes).repeat(6), rng.normal(size=6 * n_postcodes)
    X = pd.DataFrame({"postcode": [f"p{code}" for code in codes], "x": x})
    return X, (codes + (x > 0) * (codes % 5 == 0)) % 3


def predict_without_postcodes(method):
    X, y = postcodes(30_000)
    model = C45Classifier().fit(X, y)
    assert model.get_n_leaves() >= 30_000
    rows = X[:3000].assign(postcode=[None, "new"] * 1500)
    with spare_memory(200):
        if method == "explain":
            return explain(model, rows)[-1].unknown
        return len(getattr(model, method)(rows))


@MARKS[0]
@MARKS[1]
@pytest.mark.parametrize("method", ["predict", "predict_proba", "apply", "explain"])
def test_rows_that_reach_every_leaf_need_little_memory(method):
    expected = ("postcode",) if method == "explain" else 3000
    assert isolated(predict_without_postcodes, method) == expected


def predict_down_a_chain():
    model = C45Classifier().fit(*chain(3000))
    with spare_memory(200):
        return model.predict_proba(np.full((10_000, 1), np.nan))


@MARKS[0]
@MARKS[1]
def test_rows_that_reach_every_level_need_little_memory():
    assert_allclose(isolated(predict_down_a_chain), 0.5, atol=1e-3)


def test_explanations_found_later_are_of_the_rows_as_they_were(monkeypatch):
    X, y = postcodes(60)
    model = C45Classifier().fit(X, y)
    rows = X.assign(postcode=X["postcode"].mask(np.arange(len(X)) % 7 == 0))
    expected = explain(model, rows)
    monkeypatch.setattr(reasons, "PATHS_AT_A_TIME", 100)
    later = explain(model, rows)
    rows.loc[:, "x"] *= -1
    assert later[::-1] == expected[::-1]
    pd.testing.assert_frame_equal(later.to_frame(), expected.to_frame())


@pytest.mark.parametrize("depth", [60, 70])
def test_raising_stops_above_a_long_chain_of_tests_that_share_cases(depth):
    # The first test parts off rows that the chain gets right too. Raising removes it.
    X, y = chain(depth)
    flagged = np.flatnonzero(y == 0)[::18]
    X = np.r_[np.c_[np.zeros(len(X)), X], np.c_[np.ones(len(flagged)), X[flagged]]]
    X[1 : len(y) : 97, 1] = np.nan
    y = np.r_[y, y[flagged]]
    model = C45Classifier(mdl_correction=False).fit(X, y)
    oracle = Oracle(mdl_correction=False).fit(X, y)
    assert_same_tree(from_fitted(model), oracle.root)
    assert model.tree_.feature[0] == (depth < 64)
