"""The rounds of boosting: weights, votes, stages and when they end."""

import numpy as np
import pandas as pd
import pytest
from ensemble_data import mixed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits

from sklearn_c45 import C45BoostingClassifier, C45Classifier

X, y = mixed()


def log_odds(share):
    return np.log(share / (1 - share))


def calibrate(leaves, labels):
    """Return the squared class shares of each row's leaf, with the right totals."""
    is_class = pd.get_dummies(labels, dtype=float)
    shares = is_class.groupby(leaves).transform("mean").to_numpy() ** 2
    for _ in range(500):
        shares *= is_class.sum().to_numpy() / shares.sum(axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
    return shares


def test_one_round_is_the_single_tree():
    boosted, single = (
        C45BoostingClassifier(1).fit(X, y),
        C45Classifier(missing_strategy="branch").fit(X, y),
    )
    assert_array_equal(boosted.predict_proba(X), single.predict_proba(X))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_rounds_follow_the_documented_scheme(n_classes):
    labels = y if n_classes == 3 else y == "low"
    model = C45BoostingClassifier(5).fit(X, labels)
    weights, votes, min_cases = np.ones(len(y)), [], 2
    for member in model.estimators_:
        tree = C45Classifier(min_cases=min_cases, missing_strategy="branch")
        tree.set_params(sample_weight_type="frequency").fit(X, labels, weights)
        assert_array_equal(member.apply(X), tree.apply(X))
        expected = calibrate(tree.apply(X), labels) if votes else tree.predict_proba(X)
        assert_allclose(member.predict_proba(X), expected, atol=2e-3)
        assert member.min_cases == pytest.approx(min_cases)
        wrong = tree.predict(X) != labels
        error = np.average(wrong, weights=weights)
        target = max(0.5, (error + 1 - 1 / n_classes) / 2)
        if not votes:
            min_cases = np.clip(3 * wrong.sum() / tree.get_n_leaves(), 2, len(y) / 50)
        votes.append(log_odds(target) - log_odds(error))
        weights[wrong] += (target - error) * len(y) / wrong.sum()
        weights[~wrong] *= (1 - target) / (1 - error)
    assert len(votes) == 5
    assert model.min_cases_ == pytest.approx(min_cases)
    assert_allclose(model.estimator_weights_, np.array(votes) / sum(votes))


@pytest.mark.parametrize("seed", range(4))
def test_whole_weights_are_repeated_rows(seed):
    counts = np.random.default_rng(seed).integers(0, 4, len(y))
    rows = np.repeat(np.arange(len(y)), counts)
    weighted = C45BoostingClassifier().fit(X, y, counts)
    repeated = C45BoostingClassifier().fit(X.iloc[rows], y[rows])
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-9)


def test_each_stage_is_the_model_of_that_many_rounds():
    model = C45BoostingClassifier(4).fit(X, y)
    stages = list(
        zip(model.staged_predict(X), model.staged_predict_proba(X), strict=True)
    )
    assert len(stages) == 4
    for n_rounds, (labels, probabilities) in enumerate(stages, 1):
        shorter = C45BoostingClassifier(n_rounds).fit(X, y)
        assert_array_equal(labels, shorter.predict(X))
        assert_allclose(probabilities, shorter.predict_proba(X), atol=1e-12)


def test_a_perfect_first_tree_is_the_whole_model():
    model = C45BoostingClassifier().fit(X[["age"]], X["age"] > 5)
    assert model.estimator_weights_.tolist() == [1.0]


def test_a_perfect_later_tree_is_the_last_and_has_the_largest_vote():
    # One row is too few for a branch, until it gains weight.
    x, labels = np.arange(40.0)[:, None], np.repeat([0, 1, 2], [20, 19, 1])
    model = C45BoostingClassifier().fit(x, labels)
    first, second = model.estimators_
    assert first.score(x, labels) < second.score(x, labels) == 1
    assert model.score(x, labels) == 1


@pytest.mark.parametrize("n_ones", [20, 10])
def test_a_tree_at_chance_is_dropped_unless_it_is_the_first(n_ones):
    model = C45BoostingClassifier().fit(np.zeros((40, 1)), np.arange(40) < n_ones)
    assert len(model.estimators_) == 1
    assert_allclose(model.predict_proba([[0]]), [[1 - n_ones / 40, n_ones / 40]])


def test_trees_that_err_on_most_rows_still_help_with_many_classes():
    pixels, digits = load_digits(return_X_y=True)
    model = C45BoostingClassifier(20, max_depth=2).fit(pixels, digits)
    assert model.estimators_[0].score(pixels, digits) < 0.5
    assert len(model.estimators_) == 20
    assert model.score(pixels, digits) > 0.7


def test_noisy_labels_enlarge_the_branches_unless_min_cases_is_given():
    clean, noisy = mixed(1500, noise=0), mixed(1500, noise=0.4)
    auto = C45BoostingClassifier(2)
    assert auto.fit(*clean).min_cases_ < auto.fit(*noisy).min_cases_ <= 1500 / 50
    given = C45BoostingClassifier(3, min_cases=4).fit(*noisy)
    assert [member.min_cases for member in given.estimators_] == [4, 4, 4]


def test_the_defaults_draw_nothing_at_random():
    random = np.random.RandomState(0)
    C45BoostingClassifier(random_state=random).fit(X, pd.Series(y))
    assert random.rand() == np.random.RandomState(0).rand()
