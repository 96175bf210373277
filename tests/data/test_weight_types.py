"""Weights are counts or importances, and neither kind turns pruning off by stealth."""

import numpy as np
import pytest
import reference_data
from business_tables import ESTIMATORS, Customers
from numpy.testing import assert_allclose, assert_array_equal
from random_tables import MAY_LOSE_SIGNAL
from sklearn.datasets import load_digits
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score

from sklearn_c45 import (
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    C45RuleClassifier,
)

pytestmark = MAY_LOSE_SIGNAL

X, y, SURVEY, X_TEST, _ = Customers(900, weights="survey").make(0)


@pytest.fixture(params=ESTIMATORS)
def make(request):
    def make(**options):
        if request.param == "search":
            return C45GridSearchCV(C45Classifier(**options), {"min_cases": [2, 9]})
        return ESTIMATORS[request.param][0](**options)

    return make


def fitted(model, weights, rows=slice(None)):
    model.fit(X.iloc[rows], y[rows], sample_weight=weights)
    return model.predict_proba(X_TEST[:300])


def test_large_whole_weights_could_be_either_kind(make):
    message = "average 1,3.*'frequency'.*'importance'"
    with pytest.raises(ValueError, match=message):
        make().fit(X, y, sample_weight=SURVEY.round())


def test_only_the_ratios_of_importances_matter(make):
    whole = SURVEY.round()
    expected = fitted(make(sample_weight_type="importance"), whole)
    assert_allclose(fitted(make(), whole / 2**20), expected)
    assert_allclose(fitted(make(), whole / whole.sum()), expected, atol=1e-9)


def test_importances_total_the_effective_number_of_rows():
    root = C45Classifier().fit(X, y, SURVEY).tree_.weighted_n_node_samples[0]
    assert root == pytest.approx(SURVEY.sum() ** 2 / (SURVEY**2).sum())


@pytest.mark.parametrize("total", [300, 1])
def test_negligible_rows_are_as_if_they_had_no_weight(make, total):
    weights = np.where(np.arange(900) % 3, 1e-12, 1.0)
    expected = fitted(make(), weights.round())
    assert_allclose(fitted(make(), weights * total / weights.sum()), expected)


def test_a_search_weighs_each_fold_by_its_own_rows():
    decay, grid = 0.95 ** np.arange(900)[::-1], {"min_cases": [1, 3]}
    ours, theirs = (
        search(C45Classifier(), grid, cv=TimeSeriesSplit(3), scoring=count_leaves)
        for search in (C45GridSearchCV, GridSearchCV)
    )
    for search in ours, theirs:
        search.fit(X, y, sample_weight=decay)
    scores = "mean_test_score"
    assert_array_equal(ours.cv_results_[scores], theirs.cv_results_[scores])


def count_leaves(model, X, y, sample_weight=None):
    return model.get_n_leaves()


def test_group_sizes_give_the_tree_of_the_rows():
    rows = X[["plan", "city"]].assign(y=y)
    groups = rows.groupby(list(rows)).size().reset_index(name="size")
    weighted = C45Classifier(sample_weight_type="frequency")
    weighted.fit(groups[["plan", "city"]], groups["y"], groups["size"])
    expected = C45Classifier().fit(rows[["plan", "city"]], y).tree_
    assert_allclose(weighted.tree_.value, expected.value)


def test_adult_keeps_its_size_under_survey_weights_and_decay():
    adult = reference_data.load("adult")
    train, test = adult.folds()[0]
    X, y = adult.X.iloc[train], adult.y[train]
    model = C45Classifier(sample_weight_type="importance")
    for weights, most_leaves, most_errors in (
        (X["fnlwgt"], 500, 0.15),
        (0.995 ** np.arange(len(y)), 50, 0.19),
    ):
        assert model.fit(X, y, weights).get_n_leaves() < most_leaves
        assert 1 - model.score(adult.X.iloc[test], adult.y[test]) < most_errors


@pytest.mark.parametrize("min_cases", [1, 0.01])
def test_adaboost_over_stumps_gives_the_textbook_votes(min_cases):
    stump = C45Classifier(criterion="gini", split_point="midpoint", max_depth=1)
    stump.set_params(min_cases=min_cases, collapse=False, pruning=None)
    model = AdaBoostClassifier(stump, n_estimators=3, random_state=0)
    model.fit(np.c_[:10], [1, 1, 1, 0, 0, 0, 1, 1, 1, 0])
    assert_allclose(model.estimator_weights_ / 2, [0.424, 0.650, 0.752], atol=5e-4)


def test_adaboosts_weights_are_not_scaled_down_to_their_effective_size():
    def error(tree):
        boosted = AdaBoostClassifier(tree, n_estimators=10, random_state=0)
        return 1 - cross_val_score(boosted, *load_digits(return_X_y=True)).mean()

    assert error(C45Classifier()) < error(
        C45Classifier(sample_weight_type="importance")
    )


@pytest.mark.parametrize("seed", range(40))
def test_balanced_rules_are_the_same_for_counts_and_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(5, size=(120, 4)), rng.integers(7, size=120)
    counts = rng.integers(5, size=120)
    model = C45RuleClassifier(class_weight="balanced")
    expected = str(model.fit(X.repeat(counts, axis=0), y.repeat(counts)).rules_)
    assert str(model.fit(X, y, counts).rules_) == expected


@pytest.mark.parametrize("by", ["class_weight", "sample_weight"])
def test_heavy_rows_are_out_of_bag_too(by):
    X, y = np.random.default_rng(0).normal(size=(1000, 5)), np.arange(1000) < 40
    forest = C45ForestClassifier(oob_score=True, random_state=0)
    if by == "class_weight":
        forest.set_params(class_weight="balanced").fit(X, y)
    else:
        forest.fit(X, y, np.where(y, 12.5, 0.52))
    assert not np.isnan(forest.oob_decision_function_).any()
    assert forest.oob_decision_function_[y, 1].mean() < 0.5
    assert forest.oob_score_ <= (0.96 if by == "class_weight" else 0.55)


def test_a_row_is_out_of_bag_only_if_none_of_its_count_was_drawn():
    X, y = np.random.default_rng(0).normal(size=(1000, 5)), np.arange(1000) % 2
    forest = C45ForestClassifier(oob_score=True, random_state=0)
    assert forest.fit(X, y, np.full(1000, 2)).oob_score_ < 0.55


@pytest.mark.parametrize("light", [1e-2, 1e-4, "decay"])
def test_importances_that_sum_to_one_are_not_taken_for_adaboosts(light):
    if light == "decay":
        weights = np.maximum(0.98 ** np.arange(900), 1e-4)
    else:
        weights = np.where(np.arange(900) % 3, light, 1.0)
    expected = fitted(C45Classifier(), weights)
    assert_allclose(fitted(C45Classifier(), weights / weights.sum()), expected)
