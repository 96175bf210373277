"""The kernels and the slow implementation agree on random tables, for all options."""

import numpy as np
import pytest
from comparison import assert_same_tree, from_fitted
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Oracle, weakest_links
from random_tables import (
    ANY_PRUNING,
    BUDGET,
    COST_COMPLEXITY,
    ERROR_BASED,
    LIMITS,
    MAY_LOSE_SIGNAL,
    TABLES,
    one_of,
    parameters,
)

from sklearn_c45 import C45Classifier

pytestmark = MAY_LOSE_SIGNAL

STRATEGIES = {
    "unpruned": parameters(pruning=st.none()),
    "limits": parameters(pruning=one_of(None, "error_based"), **LIMITS),
    "error_based": parameters(**ERROR_BASED),
    "pessimistic": parameters(pruning=st.just("pessimistic")),
    "reduced_error": parameters(pruning=st.just("reduced_error")),
    "early_stopping": parameters(early_stopping=st.just(True), pruning=ANY_PRUNING),
    "ccp_alpha": parameters(
        pruning=st.just("cost_complexity") | ANY_PRUNING, **COST_COMPLEXITY
    ),
    "max_leaf_nodes": parameters(
        pruning=ANY_PRUNING, ccp_alpha=one_of(None, 0.001), **BUDGET
    ),
}
# The oracle takes up to a second on these, so they meet only the first strategies.
COSTLY_TABLES = ["many_classes", "hundreds_of_categories", "long"]
COMBINATIONS = [
    (table, strategy)
    for table in TABLES
    for strategy in (list(STRATEGIES)[:3] if table in COSTLY_TABLES else STRATEGIES)
]


def fit(model, training, held_out):
    return model.fit(
        training.X,
        training.y,
        training.weights,
        X_val=held_out.X,
        y_val=held_out.y,
        sample_weight_val=held_out.weights,
    )


def weighted_classes(rows):
    return set(rows.y if rows.weights is None else rows.y[rows.weights > 0])


def assert_agreement(options, training, held_out):
    assume(weighted_classes(training) & weighted_classes(held_out))  # Or fit refuses.
    model = fit(C45Classifier(**options), training, held_out)
    oracle = fit(Oracle(**options), training, held_out)
    assert_same_tree(from_fitted(model), oracle.root)
    assert model.get_n_leaves() == len(oracle.root.leaves())
    for X in (training.X, held_out.X):
        expected = oracle.predict_proba(X)
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)
    np.testing.assert_array_equal(model.predict(held_out.X), oracle.predict(held_out.X))


@pytest.mark.parametrize(("table", "strategy"), COMBINATIONS)
@given(data=st.data())
def test_tree_and_probabilities_are_the_oracles(table, strategy, data):
    recipe = data.draw(TABLES[table], label="recipe")
    options = data.draw(STRATEGIES[strategy], label="options")
    assert_agreement(options, *recipe.make())


@given(recipe=TABLES["tied"], options=parameters(), chosen=st.sets(st.integers(0, 2)))
def test_numbers_declared_categorical_are_tested_as_such(recipe, options, chosen):
    declared = [feature in chosen for feature in range(len(recipe.columns))]
    assert_agreement(options | {"categorical_features": declared}, *recipe.make())


@given(
    recipe=TABLES["mixed"] | TABLES["tied"],
    options=parameters(
        pruning=one_of(None, "error_based"), ccp_cost=COST_COMPLEXITY["ccp_cost"]
    ),
)
def test_pruning_path_has_the_oracles_alphas(recipe, options):
    training, _ = recipe.make()
    arguments = (training.X, training.y, training.weights)
    oracle = Oracle(**options).fit(*arguments)
    expected = np.array(weakest_links.path_alphas(oracle.root, oracle.settings))
    actual = C45Classifier(**options).cost_complexity_pruning_path(*arguments)
    # Links that tie may go in either order, so an alpha may come more or less often.
    gaps = abs(actual.ccp_alphas[:, None] - expected)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) <= 1e-6


@given(
    recipe=TABLES["mixed"] | TABLES["tied"],
    options=parameters(
        pruning=st.just("cost_complexity"), ccp_cost=COST_COMPLEXITY["ccp_cost"]
    ),
)
def test_alpha_is_chosen_as_the_oracle_does_on_validation_rows(recipe, options):
    assert_agreement(options, *recipe.make())


@pytest.mark.parametrize("n_values", [255, 256, 257])
@pytest.mark.parametrize("has_unknown", [False, True])
@pytest.mark.parametrize("categorical", ["auto", [0]])
def test_columns_that_just_fill_a_byte(n_values, has_unknown, categorical):
    random = np.random.default_rng(0)
    X = np.column_stack([np.arange(2100) % n_values, random.integers(0, 3, 2100)])
    y = (X[:, 0] % (n_values - 1) > 90) ^ (X[:, 1] == 0) ^ (random.random(2100) < 0.03)
    X = X.astype(float)
    X[: 50 * has_unknown, 0] = np.nan
    model = C45Classifier(categorical_features=categorical).fit(X, y)
    declared = [categorical == [0], False]
    oracle = Oracle(categorical_features=declared).fit(X, y, None)
    assert_same_tree(from_fitted(model), oracle.root)
