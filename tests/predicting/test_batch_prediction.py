"""Rows that go down a tree in crowds end where each would alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_c45 import C45BoostingClassifier, C45Classifier, C45ForestClassifier


def table(n_rows, n_categories, seed):
    random = np.random.default_rng(seed)
    codes = random.integers(n_categories, size=(2, n_rows))
    number = random.normal(size=n_rows).round(1)
    y = (codes[0] * 7 % 3 + (codes[1] % 5 == 0) + (number > 0.3)) % 3
    y[random.random(n_rows) < 0.05] = 0
    X = pd.DataFrame({"many": codes[0], "few": codes[1] % 5, "number": number})
    X.loc[::50, "number"] = random.choice([-np.inf, -0.0, np.inf], len(X[::50]))
    return X.astype(float).mask(random.random(X.shape) < 0.03), y


@pytest.mark.parametrize("categorical_split", ["multiway", "grouped", "binary"])
@pytest.mark.parametrize("missing_strategy", ["fractional", "branch"])
@pytest.mark.parametrize("n_categories", [4, 160])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_crowds_reach_the_leaves_of_single_paths(
    categorical_split, missing_strategy, n_categories, dtype
):
    model = C45Classifier(
        categorical_features=[0, 1],
        categorical_split=categorical_split,
        missing_strategy=missing_strategy,
        cardinality_correction=False,
    )
    X, y = table(4000, n_categories, seed=0)
    model.fit(X.to_numpy(dtype), y)
    new = table(6000, n_categories + 1, seed=1)[0].to_numpy(dtype)
    leaves = np.flatnonzero(model.tree_.feature < 0)
    shares = model.decision_path(new)[:, leaves]
    assert 0 in model.tree_.feature
    expected = shares @ model.tree_.value[leaves]
    assert_allclose(model.predict_proba(new), expected, atol=1e-12)
    whole = shares.max(axis=1).toarray().ravel() == 1
    reached = leaves[np.asarray(shares.argmax(axis=1)).ravel()]
    assert_array_equal(model.apply(new)[whole], reached[whole])


@pytest.mark.parametrize("n_estimators", [2, 3, 10, 40])
@pytest.mark.parametrize("ensemble", [C45BoostingClassifier, C45ForestClassifier])
@pytest.mark.parametrize("missing_strategy", ["fractional", "branch"])
def test_classes_settled_early_are_those_of_all_the_trees(
    ensemble, n_estimators, missing_strategy
):
    model = ensemble(n_estimators, missing_strategy=missing_strategy, random_state=0)
    model.fit(*table(1000, 160, seed=0))
    new, _ = table(20_000, 160, seed=1)
    probabilities = model.predict_proba(new)
    is_best = probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-9
    assert_array_equal(model.predict(new), is_best.argmax(axis=1))
