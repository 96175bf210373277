"""With no settings, each estimator is about as good as scikit-learn's, or says why."""

import numpy as np
import pytest
from business_tables import CASES, ESTIMATORS, Customers, held_out_quality
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import cross_val_score

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45RuleClassifier,
    _ensembles,
)

QUICK_CASES = [
    "plain",
    "n_classes=10",
    "rare_share=0.2",
    "n_cities=200, city_effect=5",
    "extra=the same date as text",
    "missing_share=0.1",
    "noise=0.2",
    "weights=survey, extra=a text id",
    "200 merchants, 10 classes, 2000 rows",
]


@pytest.mark.parametrize("name", ["tree", "rules", "boosting", "forest"])
@pytest.mark.parametrize("case", QUICK_CASES)
def test_defaults_are_not_far_behind_scikit_learns(name, case):
    data, (make_ours, make_theirs) = CASES[case].make(0), ESTIMATORS[name]
    ours = held_out_quality(make_ours(), data)
    theirs = held_out_quality(make_theirs(), data, encode=True)
    assert ours.error <= theirs.error + 0.03
    assert ours.auc >= theirs.auc - 0.03


@pytest.mark.parametrize("name", ESTIMATORS)
def test_probabilities_never_pass_one(name):
    X, y = load_iris(return_X_y=True)
    model = ESTIMATORS[name][0]()
    assert np.isfinite(cross_val_score(model, X, y, scoring="neg_log_loss")).all()
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.5, np.nan, X)
    model.fit(gaps, y)
    stages = getattr(model, "staged_predict_proba", lambda X: [model.predict_proba(X)])
    for probabilities in stages(np.r_[X, gaps]):
        assert 0 <= probabilities.min() <= probabilities.max() <= 1


def test_forest_finds_a_risk_that_is_never_the_likeliest_class():
    late, y = np.c_[[0] * 900 + [1] * 100], [0] * 960 + [1] * 40
    risks = C45ForestClassifier(random_state=0).fit(late, y).predict_proba([[0], [1]])
    assert_allclose(risks[:, 1], [0, 0.4], atol=0.02)


def test_forest_ranks_a_rare_class_on_flags_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    data = Customers().make(0)
    X = (data.X_test[["income", "age", "usage", "score"]].rank(pct=True) > 0.8) * 1
    X["plan"], chances = data.X_test["plan"], 0.01 + 0.2 * X["usage"] + 0.1 * X["age"]
    y = (rng.random(4000) < chances).to_numpy()
    data = data._replace(X=X[:2000], y=y[:2000], X_test=X[2000:], y_test=y[2000:])
    make_ours, make_theirs = ESTIMATORS["forest"]
    ours = held_out_quality(make_ours(), data)
    theirs = held_out_quality(make_theirs(), data, encode=True)
    assert ours.auc >= theirs.auc - 0.01
    assert ours.log_loss <= theirs.log_loss + 0.01


@pytest.mark.parametrize("options", [{}, {"n_estimators": 40}, {"max_depth": 3}])
@pytest.mark.parametrize("missing_strategy", ["branch", "fractional"])
def test_boosting_predicts_the_true_rate_of_a_rare_class(options, missing_strategy):
    data = Customers(rare_share=0.05, missing_share=0.05).make(0)
    model = C45BoostingClassifier(**options, missing_strategy=missing_strategy)
    risks = model.fit(data.X, data.y).predict_proba(data.X_test)[:, 1]
    assert risks.mean() == pytest.approx(data.y.mean(), rel=0.2)


def test_calibration_costs_the_default_boosting_no_accuracy(monkeypatch):
    def mean_error():
        tables = map(Customers(rare_share=0.05).make, range(5))
        return np.mean(
            [held_out_quality(C45BoostingClassifier(), t)[0] for t in tables]
        )

    calibrated = mean_error()
    monkeypatch.setattr(_ensembles.boosting, "calibrated", lambda tree, *rows: tree)
    assert calibrated <= mean_error() + 0.001


def test_boosted_stumps_are_not_calibrated_at_the_cost_of_accuracy():
    data = CASES["plain"].make(0)
    with pytest.warns(UserWarning, match="overstate"):
        ours = held_out_quality(C45BoostingClassifier(50, max_depth=1), data)
    theirs = held_out_quality(ESTIMATORS["boosting"][1](), data, encode=True)
    assert ours.error <= theirs.error + 0.015


def test_small_boosted_trees_that_overstate_a_rare_class_warn():
    X = np.random.default_rng(0).normal(size=(5000, 6))
    with pytest.warns(UserWarning, match="overstate a rare class"):
        C45BoostingClassifier(50, max_depth=2).fit(X, X[:, :3].sum(axis=1) > 2.9)


def rare_class(strength, seed=0):
    """Return rows of which about 3% are positive, and never half in any region."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(5000, 6))
    return X, rng.random(5000) < 0.03 + strength * ((X[:, 0] > 1) - 0.16)


def test_a_warning_names_the_settings_that_keep_a_pruned_signal():
    X, y = rare_class(0.15)
    with pytest.warns(UserWarning, match="pruning=None, collapse=False, min_cases=25"):
        assert C45Classifier().fit(X, y).get_n_leaves() == 1
    kept = C45Classifier(pruning=None, collapse=False, min_cases=25).fit(X, y)
    risks = kept.predict_proba(X)[:, 1]
    assert risks[X[:, 0] > 1].mean() > 10 * risks[X[:, 0] <= 1].mean()
    with pytest.warns(UserWarning, match="class_weight='balanced'"):
        assert not len(C45RuleClassifier().fit(X, y).predict(X).nonzero()[0])
    for make in C45Classifier, C45RuleClassifier:
        assert make(class_weight="balanced").fit(X, y).predict(X)[y].mean() > 0.5


@pytest.mark.parametrize("seed", range(20))
def test_noise_is_pruned_in_silence(seed):
    assert C45Classifier().fit(*rare_class(0, seed)).get_n_leaves() == 1


def test_a_size_that_was_asked_for_draws_no_warning():
    assert C45Classifier(max_leaf_nodes=1).fit(*rare_class(0.15)).get_n_leaves() == 1


def test_default_rule_sets_are_the_same_every_time():
    X, y = make_classification(3000, flip_y=0.3, n_informative=8, random_state=0)
    assert len({str(C45RuleClassifier().fit(X, y).rules_) for _ in range(5)}) == 1
    assert len(C45RuleClassifier().fit(X, y).rules_) > 20
