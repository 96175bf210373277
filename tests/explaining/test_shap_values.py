"""SHAP values against their definition, and in the hands of the shap library."""

import itertools
import math
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from random_tables import TABLES, parameters
from scipy import sparse
from scipy.integrate import simpson
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    shap_values,
)
from sklearn_c45._kernels.basics.simd import LEVELS
from sklearn_c45._kernels.data.table import Table
from sklearn_c45._kernels.explaining.shapley import Explainer

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_c45.DataWarning")


def worth(tree, factors, given_columns):
    """Return the probabilities with the other columns averaged by branch weight."""
    weight = tree.weighted_n_node_samples
    reach = np.ones_like(factors)
    for node in range(1, tree.node_count):
        parent = tree.parent[node]
        if tree.feature[parent] in given_columns:
            reach[node] = reach[parent] * factors[node]
        else:
            reach[node] = reach[parent] * weight[node] / weight[parent]
    leaves = np.flatnonzero(tree.feature < 0)
    return reach[leaves].T @ [tree.output(leaf) for leaf in leaves]


def branch_factors(model, data):
    """Return the share of each row that each node would get of a row at its parent."""
    tree = model.tree_
    weight = tree.weighted_n_node_samples
    factors = np.ones((tree.node_count, len(data)))
    for node in np.flatnonzero(tree.feature >= 0):
        children, values = tree.children(node), data[:, tree.feature[node]]
        listed = dict(zip(*tree.listed(node), strict=True))
        threshold = tree.threshold[node]
        if model._schema.float32[tree.feature[node]]:
            threshold = np.float32(threshold)
        for row, value in enumerate(values):
            if np.isnan(value) or (listed and value in tree.absent(tree.feature[node])):
                taken = len(children) - 1 if tree.has_missing[node] else None
            elif listed:
                taken = listed.get(value, len(children) - 1 - tree.has_missing[node])
            else:
                taken = int(value > threshold)
            if taken is None:
                factors[children, row] = weight[children] / weight[node]
            else:
                factors[children, row] = np.arange(len(children)) == taken
    return factors


def brute_force(model, X, data):
    factors = branch_factors(model, data)
    columns = np.unique(model.tree_.feature[model.tree_.feature >= 0]).tolist()
    worths = {
        frozenset(subset): worth(model.tree_, factors, subset)
        for size in range(len(columns) + 1)
        for subset in itertools.combinations(columns, size)
    }
    assert_allclose(worths[frozenset(columns)], model.predict_proba(X), atol=1e-12)
    values = np.zeros((*data.shape, len(model.classes_)))
    for subset, without in worths.items():
        for column in set(columns) - subset:
            n_orders = len(columns) * math.comb(len(columns) - 1, len(subset))
            values[:, column] += (worths[subset | {column}] - without) / n_orders
    return values, worths[frozenset()]


def assert_adds_up(model, X):
    result = shap_values(model, X)
    total = result.base_values + result.values.sum(axis=1)
    assert_allclose(total, model.predict_proba(X), rtol=0, atol=1e-11)
    return result


@pytest.mark.parametrize(
    "table", ["mixed", "categorical", "much_unknown", "arrays", "many_classes"]
)
@given(data=st.data())
def test_values_equal_brute_force(table, data):
    train, held_out = data.draw(TABLES[table]).make()
    pruning = st.sampled_from([None, "error_based"])
    model = C45Classifier(**data.draw(parameters(pruning=pruning)), max_depth=5)
    model.fit(train.X, train.y, train.weights)
    X = held_out.X[:19]
    result = shap_values(model, X)
    values, base_values = brute_force(model, X, result.data)
    assert_allclose(result.values, values, rtol=0, atol=1e-12)
    assert_allclose(result.base_values, base_values, rtol=0, atol=1e-12)


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X), y


def test_unknown_and_untested_values_get_nothing(digits):
    X, y = digits
    model = C45Classifier().fit(X, y)
    result = assert_adds_up(model, X)
    assert not result.values[np.isnan(X)].any()
    assert not result.values[:, model.feature_importances_ == 0].any()


def test_threads_and_vector_instructions_change_no_bit(digits):
    X, y = digits
    X_many = np.tile(X, (3, 1))
    model = C45Classifier(pruning=None).fit(X, y)
    expected = shap_values(model, X_many).values
    assert_array_equal(shap_values(model.set_params(n_jobs=2), X_many).values, expected)
    explainer, table = (
        Explainer([model.tree_]),
        Table(*model._fitted_model().read(X[5:40])),
    )
    for level in LEVELS:
        assert_array_equal(explainer.shap_values(table, level=level), expected[5:40])


@pytest.mark.parametrize("ensemble", [C45ForestClassifier, C45BoostingClassifier])
def test_an_ensemble_has_the_weighted_mean_of_its_trees(digits, ensemble):
    X, y = digits[0][:300], digits[1][:300]
    model = ensemble(n_estimators=5, random_state=0).fit(X, y)
    each = [shap_values(tree, X).values for tree in model.estimators_]
    weights = getattr(model, "estimator_weights_", None)
    expected = np.average(each, axis=0, weights=weights)
    assert_allclose(assert_adds_up(model, X).values, expected, atol=1e-14)


def test_smoothing_goes_only_to_the_classes_that_a_tree_saw():
    X, y = load_iris(return_X_y=True)
    model = C45Classifier(smoothing=1.0).fit(X, y, sample_weight=y != 1)
    assert_allclose(assert_adds_up(model, X).values[..., 1], 0, atol=1e-15)


def test_a_single_leaf_has_only_base_values():
    X = np.ones((4, 2))
    result = assert_adds_up(C45Classifier().fit(X, list("aaab")), X)
    assert_array_equal(result.values, np.zeros((4, 2, 2)))


def test_a_chain_of_5000_tests_on_one_column():
    x = np.arange(125_025.0)[:, None]
    model = C45Classifier().fit(x, x[:, 0] // 25 % 2)
    assert model.get_depth() == 5000
    assert_adds_up(model, x[::997])


def test_a_path_with_hundreds_of_columns_stays_exact():
    # The class is an "or" of the columns, each of which is rarely set.
    n = 300
    X = sparse.csr_array(np.r_[np.eye(n), np.eye(n), np.zeros((2 * n, n))])
    model = C45Classifier(criterion="gini", pruning=None, collapse=False)
    model.fit(X, np.repeat([1, 0], 2 * n))
    assert model.get_depth() == n
    rows = (
        np.random.default_rng(0).random((20, n)) < np.linspace(0, 1, 20)[:, None] ** 4
    )
    assert_adds_up(model, rows * 1.0)
    # With no column set, the game is a product, and its values are plain integrals.
    tree = model.tree_
    tests = np.flatnonzero(tree.feature >= 0)
    weight = tree.weighted_n_node_samples
    clear = weight[tree.first_child[tests]] / weight[tests]
    t = np.linspace(0, 1, 2001)[:, None]
    factors = t + (1 - t) * clear
    integrands = factors.prod(axis=1, keepdims=True) / factors * (1 - clear)
    values = shap_values(model, np.zeros((1, n))).values[0, tree.feature[tests], 0]
    assert_allclose(values, simpson(integrands, x=t[:, 0], axis=0), rtol=1e-10)


def test_weights_of_every_size_give_finite_values():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(300, 4)).astype(str), rng.integers(3, size=300)
    weights = np.where(X[:, 0] == "0", 1e-300, 1.0)
    model = C45Classifier(pruning=None, collapse=False, categorical_features=range(4))
    assert_adds_up(model.fit(X, y, weights), X)


def test_the_result_acts_as_its_array_and_needs_no_shap(monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    X, y = load_iris(return_X_y=True)
    result = shap_values(C45Classifier().fit(X, y), X, feature_names=list("abcd"))
    assert result.shape == np.abs(result).shape == (150, 4, 3)
    assert_array_equal(result[..., 1], result.values[..., 1])
    assert result.feature_names == list("abcd")
    with pytest.raises(ImportError, match=r"sklearn-c45\[shap\]"):
        result.to_shap()


def test_wrong_models_and_rows_are_refused():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(NotFittedError):
        shap_values(C45Classifier(), X)
    with pytest.raises(TypeError, match="not a DecisionTreeClassifier"):
        shap_values(DecisionTreeClassifier().fit(X, y), X)
    with pytest.raises(ValueError, match="X has 3 features"):
        shap_values(C45Classifier().fit(X, y), X[:, :3])


@pytest.fixture
def shap():
    # shap uses deprecated parts of its own dependencies.
    with warnings.catch_warnings(action="ignore"):
        pytest.importorskip("matplotlib").use("agg")
        yield pytest.importorskip("shap")
    sys.modules["matplotlib.pyplot"].close("all")


def test_values_equal_those_of_shap_for_the_same_tree(shap):
    X, y = load_digits(return_X_y=True)
    model = C45Classifier().fit(X, y)
    tree = model.tree_
    left = np.where(tree.feature < 0, -1, tree.first_child)
    description = {
        "children_left": left,
        "children_right": np.where(left < 0, -1, left + 1),
        "children_default": left,
        "features": tree.feature,
        "thresholds": tree.threshold,
        "values": tree.value,
        "node_sample_weight": tree.weighted_n_node_samples,
    }
    expected = shap.TreeExplainer({"trees": [description]}).shap_values(X[:100])
    assert_allclose(shap_values(model, X[:100]).values, expected, atol=1e-12)


def test_the_plots_of_shap_show_names_and_categories(shap):
    X = pd.DataFrame({"size": np.arange(40.0), "colour": ["red", "blue"] * 20})
    y = np.where((X["size"] > 9) & (X["colour"] == "red"), "yes", "no")
    explanation = shap_values(C45Classifier().fit(X, y), X).to_shap()
    axes = shap.plots.waterfall(explanation[20, :, "yes"], show=False)
    assert any("red = colour" in label.get_text() for label in axes.get_yticklabels())
    for plot in (shap.plots.beeswarm, shap.plots.bar):
        sys.modules["matplotlib.pyplot"].figure()
        axes = plot(explanation[..., 1], show=False)
        assert {label.get_text() for label in axes.get_yticklabels()} == set(X)


STEPS = np.arange(240)
TIMES = {
    "days": (pd.date_range("2022", periods=240, freq="5D"), "2023"),
    "zoned": (
        pd.date_range("2024-03-01", periods=240, freq="min", tz="Japan"),
        "02:00",
    ),
    "short": (pd.to_timedelta(STEPS // 30 * 5, "min"), "20 min"),
    "long": (pd.to_timedelta(STEPS * 8, "h"), "40 d"),
    "clock": (pd.date_range("2024", periods=240, freq="6min").time, "15:00"),
}


@pytest.mark.parametrize("coloured", [False, True])
@pytest.mark.parametrize("name", TIMES)
def test_a_scatter_of_times_has_a_usual_axis(name, coloured, shap):
    X = pd.DataFrame({key: values for key, (values, _) in TIMES.items()})
    X.iloc[::7] = None
    result = shap_values(C45Classifier().fit(X, STEPS > 100), X)
    explanation = result.to_shap()[..., 1]
    colour = {"color": explanation[:, "days"]} if coloured else {}
    axes = shap.plots.scatter(explanation[:, name], show=False, **colour)
    axes.figure.canvas.draw()
    assert TIMES[name][1] in [label.get_text() for label in axes.get_xticklabels()]
    assert all(len(a.get_xticks()) + len(a.get_yticks()) < 25 for a in axes.figure.axes)
    assert explanation[1].display_data[0] == "2022-01-06 00:00:00"
    assert explanation[0].display_data[0] == "unknown"
