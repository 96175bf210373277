"""The forest's samples, and the rows that they leave out."""

import numpy as np
import pytest
from ensemble_data import mixed
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_c45 import C45ForestClassifier

X, y = mixed()


def draws(n_rows, sample_weight=None, **options):
    """Return how often each tree drew each row, by giving each row its own class."""
    rows = np.arange(n_rows)
    forest = C45ForestClassifier(random_state=0, **options)
    forest.fit(rows[:, None], rows, sample_weight)
    trees = [member.tree_ for member in forest.estimators_]
    counts = [tree.value[0] * tree.weighted_n_node_samples[0] for tree in trees]
    assert_allclose(counts, np.rint(counts))
    return forest, np.rint(counts)


def test_each_tree_draws_as_many_rows_with_replacement():
    _, counts = draws(20, n_estimators=300)
    assert_array_equal(counts.sum(axis=1), 20)
    assert_allclose(counts.mean(axis=0), 1, atol=0.25)
    assert (counts == 0).mean() == pytest.approx((1 - 1 / 20) ** 20, abs=0.02)


def test_a_weighted_row_is_drawn_as_its_copies_would_be():
    weights = np.array([0, 1, 2, 5, 12])
    _, counts = draws(5, weights, n_estimators=400)
    assert_array_equal(counts.sum(axis=1), 20)
    assert_allclose(counts.mean(axis=0), weights, rtol=0.2)
    assert_allclose(counts.var(axis=0), weights * (1 - weights / 20), rtol=0.3)


@pytest.mark.parametrize(
    ("max_samples", "weight", "n_draws"),
    [(7, 1, 7), (50, 1, 50), (0.5, 1, 10), (1e-9, 1, 1), (0.5, 3, 30), (7, 3, 7)],
)
def test_max_samples_is_a_count_or_a_share_of_the_weight(max_samples, weight, n_draws):
    _, counts = draws(20, np.full(20, weight), n_estimators=3, max_samples=max_samples)
    assert_array_equal(counts.sum(axis=1), n_draws)


def test_without_bootstrap_only_the_columns_vary():
    forest = C45ForestClassifier(8, bootstrap=False, random_state=0).fit(X, y)
    assert len({member.tree_.feature[0] for member in forest.estimators_}) > 1
    forest.set_params(max_features=None).fit(X, y)
    single = forest.estimators_[0].__sklearn_clone__().fit(X, y)
    assert_allclose(forest.predict_proba(X), single.predict_proba(X))


def test_the_seed_decides_the_trees_and_more_trees_extend_a_forest():
    def leaves(n_trees, seed):
        return C45ForestClassifier(n_trees, random_state=seed).fit(X, y).apply(X)

    assert_array_equal(leaves(3, 0), leaves(5, 0)[:, :3])
    assert (leaves(3, 0) != leaves(3, 1)).any()


def test_out_of_bag_probabilities_come_from_the_trees_that_left_a_row_out():
    forest, counts = draws(12, n_estimators=40, oob_score=True)
    rows = np.arange(12)[:, None]
    votes = np.array([member.predict_proba(rows) for member in forest.estimators_])
    expected = [votes[counts[:, row] == 0, row].mean(axis=0) for row in range(12)]
    assert_allclose(forest.oob_decision_function_, expected)
    assert forest.oob_score_ == 0


def test_the_out_of_bag_score_estimates_accuracy_on_new_rows():
    forest = C45ForestClassifier(40, oob_score=True, random_state=0)
    forest.fit(*mixed(1500))
    new_score = forest.score(*mixed(3000, seed=1))
    assert forest.oob_score_ == pytest.approx(new_score, abs=0.03)
    assert forest.score(*mixed(1500)) > new_score + 0.1


def test_the_out_of_bag_score_is_weighted():
    weights = np.arange(len(y)) % 3 / 2
    forest = C45ForestClassifier(60, oob_score=True, random_state=0).fit(X, y, weights)
    right = forest.classes_[forest.oob_decision_function_.argmax(axis=1)] == y
    assert forest.oob_score_ == pytest.approx(np.average(right, weights=weights))


def test_rows_that_are_never_left_out_draw_a_warning_and_no_score():
    with pytest.warns(UserWarning, match="drawn for every tree") as caught:
        forest, counts = draws(20, n_estimators=2, oob_score=True)
    assert caught[0].filename == __file__
    unscored = np.isnan(forest.oob_decision_function_).all(axis=1)
    assert_array_equal(unscored, counts.all(axis=0))
    with pytest.warns(UserWarning, match="1 of 1 rows"):
        forest.fit([[0]], [0])
    assert np.isnan(forest.oob_score_)
    assert not hasattr(forest.set_params(oob_score=False).fit(X, y), "oob_score_")


@pytest.mark.parametrize("option", [{"oob_score": True}, {"max_samples": 0.5}])
def test_options_of_the_bootstrap_need_it(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} needs bootstrap=True"):
        C45ForestClassifier(bootstrap=False, **option).fit(X, y)
