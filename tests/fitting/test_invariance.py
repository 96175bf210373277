"""Other ways to write down the same cases give the same tree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shipping import mixed_table

from sklearn_c45 import C45Classifier, export_text

OPTIONS = [
    {},
    {"variant": "j48", "categorical_split": "binary"},
    {"categorical_split": "grouped", "missing_strategy": "branch"},
    {"criterion": "gini", "pruning": None, "class_weight": "balanced"},
]
pytestmark = pytest.mark.parametrize("options", OPTIONS, ids=str)


@pytest.fixture(params=[0.0, 0.1], ids=["complete", "missing"])
def table(request):
    X, y = mixed_table(600, missing=request.param)
    # Values that all differ are kept as a sorted list, and the others in bins.
    X["number"] += np.random.default_rng(0).random(600)
    return X, y


def assert_same_tree(model, other, X):
    assert model.get_n_leaves() > 10
    assert_array_equal(model.tree_.feature, other.tree_.feature)
    assert_array_equal(model.tree_.threshold, other.tree_.threshold)
    assert_allclose(
        model.tree_.weighted_n_node_samples, other.tree_.weighted_n_node_samples
    )
    assert_allclose(model.predict_proba(X), other.predict_proba(X), atol=1e-12)


def test_row_order(table, options):
    X, y = table
    order = np.random.default_rng(1).permutation(len(y))
    shuffled = C45Classifier(**options).fit(X.iloc[order], y[order])
    assert_same_tree(shuffled, C45Classifier(**options).fit(X, y), X)


def test_whole_weights_are_repeated_rows(table, options):
    X, y = table
    weights = np.random.default_rng(2).integers(1, 5, len(y))
    rows = np.arange(len(y)).repeat(weights)
    repeated = C45Classifier(**options).fit(X.iloc[rows], y[rows])
    assert_same_tree(C45Classifier(**options).fit(X, y, weights), repeated, X)


def test_rows_of_weight_zero_are_deleted_rows(table, options):
    X, y = table
    kept = (np.random.default_rng(3).random(len(y)) < 0.7) & (X.text != "雨").to_numpy()
    weighted = C45Classifier(**options).fit(X, y, kept.astype(float))
    deleted = C45Classifier(**options).fit(X[kept], y[kept])
    assert_same_tree(weighted, deleted, X)
    assert_array_equal(weighted.predict_proba(X), deleted.predict_proba(X))
    assert export_text(weighted) == export_text(deleted)
    assert "雨" not in weighted.categories_[2]
