"""tree_, apply, decision_path and the importances describe one and the same tree."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from shipping import mixed_table
from sklearn.datasets import load_wine

from sklearn_c45 import C45Classifier


@pytest.fixture(
    scope="module",
    params=[{}, {"categorical_split": "grouped", "missing_strategy": "branch"}],
    ids=str,
)
def model(request):
    return C45Classifier(**request.param).fit(*mixed_table(600))


def test_children_share_the_cases_of_their_parent(model):
    tree = model.tree_
    weights = tree.weighted_n_node_samples[:, None] * tree.value
    assert weights[0].sum() == pytest.approx(600)
    assert_allclose(tree.value.sum(axis=1), 1)
    depths = {0: 0}
    for node in range(tree.node_count):
        children = tree.children(node)
        assert (len(children) == 0) == (tree.feature[node] < 0)
        depths |= dict.fromkeys(children, depths[node] + 1)
        if len(children):
            assert_allclose(weights[children].sum(axis=0), weights[node], atol=1e-9)
    assert len(depths) == tree.node_count
    assert model.get_depth() == max(depths.values())
    assert model.get_n_leaves() == np.sum((tree.feature < 0) & weights.any(axis=1))


def test_only_tests_on_ordered_columns_have_thresholds(model):
    tree = model.tree_
    has_threshold = ~np.isnan(tree.threshold)
    assert has_threshold.any()
    assert (tree.feature[has_threshold] >= 0).all()
    assert not model.is_categorical_[tree.feature[has_threshold]].any()


def test_the_training_rows_give_each_node_its_weight(model):
    paths = model.decision_path(mixed_table(600)[0])
    assert paths.format == "csr"
    assert_allclose(paths.toarray().sum(axis=0), model.tree_.weighted_n_node_samples)


def test_the_leaves_of_a_path_give_its_probabilities_and_apply(model):
    X, _ = mixed_table(200, seed=1, missing=0.3)
    at_leaves = model.decision_path(X).toarray() * (model.tree_.feature < 0)
    assert_allclose(at_leaves @ model.tree_.value, model.predict_proba(X), atol=1e-12)
    assert_allclose(at_leaves[np.arange(200), model.apply(X)], at_leaves.max(axis=1))


def test_an_unknown_value_takes_each_branch_in_its_share():
    model = C45Classifier().fit([[0]] * 4 + [[1]] * 12, [0] * 4 + [1] * 12)
    rows = [[0], [1], [np.nan]]
    assert_allclose(
        model.decision_path(rows).toarray(), [[1, 1, 0], [1, 0, 1], [1, 0.25, 0.75]]
    )
    assert model.apply(rows).tolist() == [1, 2, 2]


def test_thresholds_of_levels_and_times_are_positions_and_microseconds():
    y = [0, 0, 0, 0, 1, 1]
    levels = pd.Categorical(list("ccbbaa"), list("cba"), ordered=True)
    times = pd.to_datetime([0, 0, 3, 3, 4, 4], unit="s")
    for column, threshold in [(levels, 1), (times, 3e6)]:
        tree = C45Classifier().fit(pd.DataFrame({"x": column}), y).tree_
        assert tree.threshold[0] == threshold


@pytest.mark.parametrize("name", ["feature", "threshold", "value"])
def test_writing_to_an_array_cannot_change_the_model(name):
    X, y = load_wine(return_X_y=True)
    model = C45Classifier().fit(X, y)
    with pytest.raises(ValueError, match="read-only"):
        getattr(model.tree_, name)[0] = 99


def test_importances_are_shares_of_the_weighted_gain():
    X, y = load_wine(return_X_y=True)
    model = C45Classifier().fit(X, y)
    tree, gains = model.tree_, np.zeros(X.shape[1])
    information = tree.weighted_n_node_samples * entropy(tree.value, axis=1)
    for node in np.flatnonzero(tree.feature >= 0):
        left = information[tree.children(node)].sum()
        gains[tree.feature[node]] += information[node] - left
    assert_allclose(model.feature_importances_, gains / gains.sum())


def test_a_single_leaf():
    model = C45Classifier().fit([[0, 1], [0, 1]], [0, 1])
    assert (model.get_depth(), model.get_n_leaves()) == (0, 1)
    assert_array_equal(model.feature_importances_, [0, 0])
    assert model.apply([[5, 5]]).tolist() == [0]
    assert model.decision_path([[5, 5]]).toarray().tolist() == [[1]]
