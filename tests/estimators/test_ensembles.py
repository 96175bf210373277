"""What boosting and forests have in common."""

import pickle

import numpy as np
import pytest
from ensemble_data import assert_same_trees, mixed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    export_text,
    load_model,
    save_model,
    shap_values,
)

X, y = mixed()


@pytest.fixture(params=[C45BoostingClassifier, C45ForestClassifier])
def model(request):
    return request.param(n_estimators=6, random_state=0)


def weights_of(model):
    n_trees = len(model.estimators_)
    return getattr(model, "estimator_weights_", np.full(n_trees, 1 / n_trees))


def expected_failures(estimator):
    if not getattr(estimator, "bootstrap", False):
        return {}
    reason = "Repeated and weighted rows are drawn alike only in distribution."
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason
        for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [
        C45BoostingClassifier(),
        C45ForestClassifier(5),
        C45ForestClassifier(5, bootstrap=False),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@pytest.mark.parametrize("categorical_split", ["multiway", "grouped", "binary"])
@pytest.mark.parametrize("missing_strategy", ["fractional", "branch"])
@pytest.mark.parametrize(("n_classes", "smoothing"), [(3, 0), (12, 0), (12, 0.5)])
def test_probabilities_are_the_weighted_mean_of_the_leaves_reached(
    model, categorical_split, missing_strategy, n_classes, smoothing
):
    labels = y if n_classes == 3 else np.char.add(y, (X["age"] % 4).to_numpy(str))
    model.set_params(
        categorical_split=categorical_split,
        missing_strategy=missing_strategy,
        smoothing=smoothing,
    ).fit(X, labels)
    new, _ = mixed(300, seed=1)
    new.loc[::7, "colour"] = "mauve"
    new.loc[::11, ["colour", "age"]] = "unseen", np.nan
    new.loc[::13, "shop"] = "d"
    expected = 0
    for member, weight in zip(model.estimators_, weights_of(model), strict=True):
        tree = member.tree_
        leaves = np.flatnonzero(tree.feature < 0)
        at_leaves = np.array([tree.output(leaf) for leaf in leaves])
        expected += weight * (member.decision_path(new)[:, leaves] @ at_leaves)
    assert_allclose(model.predict_proba(new), expected, atol=1e-12)
    assert_allclose(model.predict_proba(new[5:6]), expected[5:6], atol=1e-12)
    chosen = np.searchsorted(model.classes_, model.predict(new))
    assert_allclose(expected[np.arange(len(new)), chosen], expected.max(axis=1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_many_rows_are_predicted_alike_in_any_layout_and_on_threads(model, dtype):
    numbers = X[["size", "age", "noise"]].to_numpy(dtype)
    model.fit(numbers, y)
    many = np.tile(numbers, (90, 1))
    expected = model.predict_proba(many)
    assert_allclose(expected, np.tile(model.predict_proba(numbers), (90, 1)))
    assert_array_equal(model.predict_proba(np.asfortranarray(many)), expected)
    assert_array_equal(model.set_params(n_jobs=2).predict_proba(many), expected)


def test_members_are_fitted_trees_that_the_views_accept(model):
    model.set_params(max_depth=3, criterion="entropy").fit(X, y)
    model.set_params(max_depth=9)
    for index, member in enumerate(model.estimators_):
        assert type(member) is C45Classifier
        assert (member.max_depth, member.criterion) == (3, "entropy")
        assert member.get_depth() <= 3
        assert X.columns[member.tree_.feature[0]] in export_text(member)
        assert_array_equal(member.classes_, model.classes_)
        assert_array_equal(member.apply(X), model.apply(X)[:, index])


def test_importances_are_the_weighted_mean_of_the_trees(model):
    members = model.fit(X, y).estimators_
    expected = weights_of(model) @ [tree.feature_importances_ for tree in members]
    assert_allclose(model.feature_importances_, expected)
    assert X.columns[model.feature_importances_.argmax()] == "size"


def test_shap_values_add_up_to_the_probabilities(model):
    explanation = shap_values(model.fit(X, y), X[:20])
    totals = explanation.base_values + explanation.values.sum(axis=1)
    assert_allclose(totals, model.predict_proba(X[:20]), atol=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {"pruning": "pessimistic"},
        {"pruning": "reduced_error"},
        {"pruning": "cost_complexity"},
        {"early_stopping": True},
        {"ccp_alpha": 0.02},
        {"max_leaf_nodes": 4},
    ],
    ids=str,
)
def test_every_way_to_prune_reaches_the_trees(model, options):
    full = clone(model).set_params(pruning=None).fit(X, y).estimators_[0]
    pruned = model.set_params(pruning=None).set_params(**options).fit(X, y)
    assert pruned.estimators_[0].get_n_leaves() < full.get_n_leaves()
    assert (pruned.estimators_[0].ccp_alpha_ > 0) == (
        "ccp_alpha" in options or "cost_complexity" in options.values()
    )
    assert_same_trees(pruned, clone(pruned).fit(X, y))


def test_a_grid_search_tunes_the_trees(model):
    parity = (X["age"] % 2 == 0) ^ (X["noise"] > 0.5)
    search = GridSearchCV(model, {"max_depth": [1, None]}, cv=2).fit(X, parity)
    assert search.best_params_ == {"max_depth": None}


def test_a_refit_forgets_the_earlier_trees(model):
    with pytest.raises(NotFittedError):
        _ = model.estimators_
    assert len(model.fit(X, y).estimators_) == 6
    assert len(model.set_params(n_estimators=2).fit(X, y).estimators_) == 2


def test_files_and_pickles_keep_the_members(model, tmp_path):
    model.set_params(ccp_alpha=0.001).fit(X, y)
    parameters = [member.get_params() for member in model.estimators_]
    save_model(model, tmp_path / "model.json")
    for copy in load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert_same_trees(copy, model)
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert [member.get_params() for member in copy.estimators_] == parameters
        assert copy.estimators_[-1].ccp_alpha_ == 0.001


def test_rows_of_weight_zero_leave_no_trace(model):
    kept = np.arange(len(y)) % 4 != 0
    deleted = clone(model).fit(X[kept], y[kept])
    model.fit(X, y, sample_weight=kept * 1.0)
    assert_allclose(model.predict_proba(X), deleted.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("exponents", [(-300, 0), (0, 300), (-320, -310)])
def test_extreme_weights_give_probabilities(model, exponents):
    model.fit(X, y, sample_weight=np.logspace(*exponents, len(y)))
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("labels", [["a"], ["a"] * 5, list("abcde")])
def test_the_smallest_problems_fit(model, labels):
    model.fit(X[: len(labels)], labels)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert model.feature_importances_.sum() in (0, pytest.approx(1))


def test_class_weights_favour_a_class(model):
    plain = clone(model).fit(X, y)
    model.set_params(class_weight={"low": 20}).fit(X, y)
    new, _ = mixed(seed=1)
    assert (model.predict(new) == "low").sum() > (plain.predict(new) == "low").sum()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_verbose_counts_the_trees_and_changes_none(model, n_jobs, capsys):
    quiet = clone(model).fit(X, y)
    assert capsys.readouterr() == ("", "")
    model.set_params(verbose=1, n_jobs=n_jobs).fit(X, y)
    assert "6/6" in capsys.readouterr().err
    assert_same_trees(model, quiet)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_estimators", 0), ("n_estimators", 2.5), ("min_cases", "many"), ("n_jobs", 0)],
)
def test_a_bad_parameter_is_named(model, name, value):
    with pytest.raises(ValueError, match=f"'{name}' .* {type(model).__name__}"):
        model.set_params(**{name: value}).fit(X, y)
