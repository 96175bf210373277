"""The tree behaves as scikit-learn and its meta-estimators expect."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shipping import mixed_table
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from sklearn_c45 import C45Classifier


@pytest.fixture(scope="module")
def shop():
    """A raw frame with missing values, whose class needs a text and a number."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=600),
            "colour": rng.choice(["red", "green", "blue"], 600),
            "price": rng.uniform(0, 100, 600),
        }
    )
    y = np.where((X.colour != "red") & (X.price < 70), "buy", "leave")
    return X.mask(rng.random(X.shape) < 0.03), y


@parametrize_with_checks(
    [
        C45Classifier(),
        C45Classifier(variant="j48", missing_strategy="branch", smoothing=1),
        C45Classifier(criterion="gini", split_point="midpoint", n_jobs=2),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked_as_in_scikit_learn():
    check_dataframe_column_names_consistency("C45Classifier", C45Classifier())


def test_grid_search_over_a_pipeline_of_raw_frames(shop):
    select = make_column_transformer(("drop", ["noise"]), remainder="passthrough")
    pipeline = make_pipeline(select.set_output(transform="pandas"), C45Classifier())
    search = GridSearchCV(pipeline, {"c45classifier__max_depth": [1, None]}, cv=3)
    search.fit(*shop)
    assert search.best_params_ == {"c45classifier__max_depth": None}
    assert search.best_score_ > 0.95
    assert search.best_estimator_[-1].is_categorical_.tolist() == [True, False]


def test_cross_validate(shop):
    results = cross_validate(
        C45Classifier(), *shop, scoring=["accuracy", "roc_auc"], error_score="raise"
    )
    assert results["test_accuracy"].min() > 0.93
    assert results["test_roc_auc"].min() > 0.97


def test_calibration(shop):
    X, y = shop
    model = CalibratedClassifierCV(C45Classifier(), cv=3).fit(X, y)
    assert model.predict_proba(X)[:, 0].mean() == pytest.approx(
        np.mean(y == "buy"), abs=0.02
    )
    assert model.score(X, y) > 0.95


def test_selection_by_importance(shop):
    selector = SelectFromModel(C45Classifier(), threshold=0.1).fit(*shop)
    assert selector.get_feature_names_out().tolist() == ["colour", "price"]
    assert selector.transform(shop[0]).shape == (600, 2)


def test_permutation_importance(shop):
    model = C45Classifier().fit(*shop)
    drops = permutation_importance(model, *shop, random_state=0).importances_mean
    assert drops[0] < 0.02 < 0.2 < drops[1:].min()


def test_bagging_keeps_the_kind_of_each_column(shop):
    model = BaggingClassifier(C45Classifier(), 5, random_state=0).fit(*shop)
    for tree, columns in zip(
        model.estimators_, model.estimators_features_, strict=True
    ):
        assert_array_equal(tree.is_categorical_, columns == 1)
    assert model.score(*shop) > 0.95


def test_adaboost_gets_real_trees_from_weights_that_sum_to_one():
    X, y = load_breast_cancer(return_X_y=True)
    model = AdaBoostClassifier(C45Classifier(), n_estimators=10, random_state=0)
    leaves = [tree.get_n_leaves() for tree in model.fit(X, y).estimators_]
    assert len(leaves) == 10
    assert leaves[0] == C45Classifier().fit(X, y).get_n_leaves()
    assert min(leaves) > 2
    assert model.estimators_[0].score(X, y) < model.score(X, y) == 1


def test_a_clone_has_the_parameters_and_no_tree(shop):
    model = C45Classifier(categorical_features=["colour"], class_weight={"buy": 2})
    twin = clone(model.fit(*shop))
    assert twin.get_params() == model.get_params()
    assert not hasattr(twin, "tree_")
    assert pickle.dumps(twin.fit(*shop).tree_) == pickle.dumps(model.tree_)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_outlives_a_new_fit_of_the_original(shop, duplicate):
    model = C45Classifier().fit(*shop)
    expected, twin = model.predict_proba(shop[0]), duplicate(model)
    model.fit(*load_iris(return_X_y=True))
    assert not hasattr(model, "feature_names_in_")
    assert_array_equal(twin.predict_proba(shop[0]), expected)


@pytest.mark.parametrize("method", ["apply", "decision_path", "predict_log_proba"])
def test_methods_need_a_fit(method):
    with pytest.raises(NotFittedError):
        getattr(C45Classifier(), method)([[0]])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, y, w: (X[:0], y[:0], w[:0], "0 sample"),
        lambda X, y, w: (X, y[1:], w, "inconsistent numbers"),
        lambda X, y, w: (X, w / 7, w, "continuous"),
        lambda X, y, w: (X, np.c_[y, y], w, "multi-output"),
        lambda X, y, w: (X, [None, *y[1:]], w, "missing value"),
        lambda X, y, w: (X, y, w - 2, "[Nn]egative"),
        lambda X, y, w: (X, y, w * np.nan, "NaN"),
    ],
)
def test_a_refused_fit_keeps_the_last_model(shop, spoil):
    model = C45Classifier().fit(*shop)
    before = pickle.dumps(model)
    *arguments, cause = spoil(*shop, np.ones(600))
    with pytest.raises(ValueError, match=cause):
        model.fit(*arguments)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("value", ["unheard of", -1.5, np.nan, 1j])
@pytest.mark.parametrize("name", C45Classifier().get_params())
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        C45Classifier(**{name: value}).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("as_objects", [False, True])
def test_the_callers_data_are_never_changed(as_objects):
    X, y = mixed_table()
    X, weights = X.to_numpy() if as_objects else X, np.full(len(y), 0.01)
    before = copy.deepcopy((X, y, weights))
    model = C45Classifier(class_weight="balanced").fit(X, y, weights)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    for now, then in zip((X, y, weights), before, strict=True):
        pd.testing.assert_frame_equal(pd.DataFrame(now), pd.DataFrame(then))


def test_smoothing_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="smoothing"):
        C45Classifier(smoothing=1e308).fit([[0], [1]], [0, 1])
