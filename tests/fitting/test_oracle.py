"""The oracle is itself checked: against Release 8, J48, scikit-learn and sums."""

import numpy as np
import pandas as pd
import pytest
import reference_data
from comparison import assert_is_reference_tree, assert_same_tree
from hypothesis import given
from oracle import Oracle, weakest_links
from oracle.error_based import added_errors
from oracle.settings import Settings
from random_tables import TABLES, parameters
from sklearn.tree import DecisionTreeClassifier

SMALL_SETS = ["audiology", "autos", "breast-w", "colic", "glass", "golf", "heart-c"]
SMALL_SETS += ["iris", "labor", "monk2", "primary-tumor", "vote", "zoo"]


@pytest.mark.parametrize("run", reference_data.runs(SMALL_SETS), ids=str)
def test_oracle_gives_the_reference_tree(run):
    dataset = reference_data.load(run.name)
    oracle = Oracle(**run.parameters).fit(dataset.X, dataset.y)
    assert_is_reference_tree(oracle.root, run, dataset)


@pytest.mark.parametrize("name", ["colic", "labor", "vote"])
def test_oracle_makes_the_recorded_errors_on_each_fold(name):
    dataset = reference_data.load(name)
    X, y = dataset.X, dataset.y
    errors = [
        (Oracle().fit(X.iloc[train], y[train]).predict(X.iloc[test]) != y[test]).sum()
        for train, test in dataset.folds()
    ]
    assert (
        errors == reference_data.recorded_accuracy()[name]["spec_tree"]["fold_errors"]
    )


@pytest.mark.parametrize(
    ("weight", "errors", "added"),
    [
        (6, 0, 1.237797),
        (4, 0.5, 1.180481),
        (1.2, 0.4, 0.546814),
        (16, 1, 1.506894),
        (100, 20, 3.433300),
    ],
)
def test_added_errors_are_release_8s(weight, errors, added):
    assert added_errors(weight, errors, Settings()) == pytest.approx(added, abs=1e-6)


@pytest.mark.parametrize("ccp_alpha", [0.0, 0.01])
def test_oracle_with_carts_settings_agrees_with_scikit_learn(ccp_alpha):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4)).astype(np.float32)
    y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=600), [-1, 1])
    cart = DecisionTreeClassifier(
        min_samples_leaf=20, ccp_alpha=ccp_alpha, random_state=0
    )
    oracle = Oracle(
        criterion="gini",
        split_point="midpoint",
        min_cases=20,
        collapse=False,
        pruning=None,
        ccp_cost="impurity",
        ccp_alpha=ccp_alpha,
    )
    cart.fit(X[:400], y[:400])
    oracle.fit(X[:400], y[:400])
    np.testing.assert_allclose(oracle.predict_proba(X), cart.predict_proba(X))
    if ccp_alpha == 0:
        np.testing.assert_allclose(
            weakest_links.path_alphas(oracle.root, oracle.settings),
            cart.cost_complexity_pruning_path(X[:400], y[:400]).ccp_alphas,
        )


def test_being_missing_predicts_only_with_a_branch_of_its_own():
    X = pd.DataFrame({"x": [7, 7, 7, 7, np.nan, np.nan, np.nan]})
    y = np.array([0, 0, 0, 0, 1, 1, 1])
    assert Oracle().fit(X, y).root.split is None
    oracle = Oracle(missing_strategy="branch").fit(X, y)
    assert oracle.root.split.kind == "KNOWN"
    np.testing.assert_array_equal(oracle.predict(X), y)


@given(recipe=TABLES["tiny"], options=parameters())
def test_whole_weights_act_as_repeated_rows(recipe, options):
    training, _ = recipe.make()
    X, y = training.X, training.y
    options |= {"sample_weight_type": "frequency"}
    copies = np.random.default_rng(recipe.seed).integers(1, 4, len(y))
    rows = np.repeat(np.arange(len(y)), copies)
    assert_same_tree(
        Oracle(**options).fit(X, y, copies).root,
        Oracle(**options).fit(X.iloc[rows], y[rows]).root,
    )
