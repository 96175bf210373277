"""What the oracle cannot judge: hold-outs, chosen alphas, paths and CART's trees."""

import numpy as np
import pytest
import sklearn
from comparison import assert_same_tree, from_fitted
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import C45Classifier

X, y = make_classification(
    600, 6, n_informative=4, n_classes=3, flip_y=0.2, random_state=0
)
UNPRUNED = {"min_cases": 1, "collapse": False, "pruning": None}
HOLDING_OUT = [
    {"pruning": "reduced_error"},
    {"early_stopping": True},
    {"pruning": "cost_complexity"},
    {"pruning": "cost_complexity", "early_stopping": True},
]


def assert_same(first, second):
    assert_same_tree(from_fitted(first), from_fitted(second))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("weighted", [False, True])
def test_cart_settings_give_scikit_learns_trees_and_paths(seed, weighted):
    X, y = make_classification(1000, 5, n_redundant=0, flip_y=0.5, random_state=seed)
    X = X.astype(np.float32)
    weights = np.random.default_rng(seed).uniform(1, 2, 1000) if weighted else None
    share = 30 / (weights.sum() if weighted else 1000)
    theirs = DecisionTreeClassifier(min_weight_fraction_leaf=share)
    ours = C45Classifier(criterion="gini", split_point="midpoint", ccp_cost="impurity")
    ours.set_params(**UNPRUNED | {"min_cases": 30}, sample_weight_type="frequency")
    # scikit-learn breaks ties at random, so find a seed that breaks them as we do.
    unpruned = clone(ours).fit(X, y, weights).predict_proba(X)
    for state in range(10):
        theirs.set_params(random_state=state).fit(X, y, weights)
        if np.allclose(theirs.predict_proba(X), unpruned):
            break
    np.testing.assert_allclose(unpruned, theirs.predict_proba(X))

    expected = theirs.cost_complexity_pruning_path(X, y, weights)
    path = ours.cost_complexity_pruning_path(X, y, weights)
    np.testing.assert_allclose(path.ccp_alphas, expected.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(path.impurities, expected.impurities, atol=1e-12)
    for alpha in path.ccp_alphas * (1 + 1e-6):
        for model in ours, theirs:
            model.set_params(ccp_alpha=alpha).fit(X, y, weights)
        assert ours.get_n_leaves() == theirs.get_n_leaves()
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


@pytest.mark.parametrize("cost", ["error", "impurity"])
@pytest.mark.parametrize("variant", ["r8", "j48"])
def test_each_alpha_of_the_path_gives_its_tree(cost, variant):
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    model = C45Classifier(ccp_cost=cost, variant=variant, mdl_correction=False)
    path = model.cost_complexity_pruning_path(gappy, y)
    assert not hasattr(model, "tree_")
    assert len(path.ccp_alphas) > 10
    for alpha, n_leaves in zip(path.ccp_alphas, path.n_leaves, strict=True):
        assert (
            model.set_params(ccp_alpha=alpha).fit(gappy, y).get_n_leaves() == n_leaves
        )


def test_links_that_tie_are_one_step_of_the_error_path():
    model = C45Classifier(mdl_correction=False, **UNPRUNED)
    path = model.cost_complexity_pruning_path(X, y)
    assert (np.diff(path.ccp_alphas) > 0).all()
    for alpha, error in zip(path.ccp_alphas, path.impurities, strict=True):
        accuracy = model.set_params(ccp_alpha=alpha).fit(X, y).score(X, y)
        assert accuracy == pytest.approx(1 - error)


def test_a_deep_chain_is_cut_to_a_budget():
    x = np.arange(50_000)
    model = C45Classifier(max_leaf_nodes=1000, pruning="pessimistic")
    path = model.cost_complexity_pruning_path(x[:, None], x // 25 % 2)
    assert (path.n_leaves[0], path.n_leaves[-1]) == (2000, 1)
    assert model.fit(x[:, None], x // 25 % 2).get_n_leaves() <= 1000


def test_cross_validation_chooses_an_alpha_that_removes_the_noise():
    rng = np.random.default_rng(0)
    X = rng.random((1500, 4))
    y = ((X[:, 0] > 0.3) & (X[:, 1] > 0.3)) ^ (rng.random(1500) < 0.15)
    model = C45Classifier(pruning="cost_complexity", mdl_correction=False).fit(X, y)
    path = model.cost_complexity_pruning_path(X, y)
    assert path.n_leaves[0] > 50
    assert model.get_n_leaves() == 3
    assert model.ccp_alpha_ in path.ccp_alphas
    assert clone(model).fit(X, y).ccp_alpha_ == model.ccp_alpha_
    assert_same(model, clone(model).set_params(ccp_alpha=model.ccp_alpha_).fit(X, y))


def test_the_hold_out_is_stratified_and_keeps_a_class_of_one_row():
    y = np.repeat([0, 1, 2], [400, 199, 1])
    model = C45Classifier(early_stopping=True, validation_fraction=0.25, random_state=0)
    assert model.fit(X, y).tree_.classes_at(0)[1].tolist() == [300, 149, 1]


@pytest.mark.parametrize("options", HOLDING_OUT)
@pytest.mark.parametrize("n_rows", [1, 2, 5])
def test_every_class_may_have_one_row(options, n_rows):
    model = C45Classifier(**options).fit(X[:n_rows], np.arange(n_rows))
    assert model.tree_.weighted_n_node_samples[0] == n_rows


@pytest.mark.parametrize("options", HOLDING_OUT)
def test_rows_of_weight_zero_do_not_change_which_are_held_out(options):
    kept = np.arange(600) % 5 > 0
    model = C45Classifier(random_state=0, **options)
    assert_same(clone(model).fit(X, y, kept), model.fit(X[kept], y[kept]))


def test_random_state_decides_the_hold_out():
    first, again, other = (
        C45Classifier(pruning="reduced_error", random_state=seed).fit(X, y)
        for seed in (0, 0, 1)
    )
    assert_same(first, again)
    assert (first.predict(X) != other.predict(X)).any()


def test_validation_rows_pass_through_a_pipeline():
    model = C45Classifier(pruning="reduced_error")
    scaled = StandardScaler().fit(X[:400]).transform(X)
    expected = clone(model).fit(
        scaled[:400], y[:400], X_val=scaled[400:], y_val=y[400:]
    )
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(X_val=True, y_val=True)
        steps = [("scale", StandardScaler()), ("tree", model)]
        pipeline = Pipeline(steps, transform_input=["X_val"])
        pipeline.fit(X[:400], y[:400], X_val=X[400:], y_val=y[400:])
    assert expected.tree_.weighted_n_node_samples[0] == 400
    assert_same(pipeline[-1], expected)


def test_validation_ignores_unseen_classes_and_the_scale_of_its_weights():
    model = C45Classifier(pruning="reduced_error")
    expected = clone(model).fit(X[:400], y[:400], X_val=X[450:], y_val=y[450:])
    y_val = np.append([7] * 50, y[450:])
    model.fit(X[:400], y[:400], X_val=X[400:], y_val=y_val, sample_weight_val=1e-30)
    assert_same(model, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X_val": X}, "y_val is None"),
        ({"sample_weight_val": y}, "X_val is None"),
        ({"X_val": X[:, :2], "y_val": y}, "X_val.*2 features"),
        ({"X_val": X, "y_val": y[1:]}, "y_val.*inconsistent"),
        ({"X_val": X, "y_val": y + 10}, "No row of y_val"),
        ({"X_val": X, "y_val": y, "sample_weight_val": -y}, "negative"),
    ],
)
def test_bad_validation_data_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        C45Classifier(early_stopping=True).fit(X, y, **arguments)


def test_verbose_prints_each_stage_of_the_final_tree(capsys):
    model = C45Classifier(pruning="cost_complexity", verbose=1)
    model.fit(*load_iris(return_X_y=True))
    lines = capsys.readouterr().out.splitlines()
    stages = [line.split()[0] for line in lines]
    assert stages == ["grown:", "collapse:", "cost_complexity:", "weakest"]
    assert f"{model.get_n_leaves()} leaves" in lines[-1]
