"""Small inputs of kinds that have broken other tree libraries."""

import pickle
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shipping import chain
from sklearn.datasets import load_iris, make_classification

import sklearn_c45 as c45
from sklearn_c45 import C45Classifier, DataWarning, export_text

# Each takes the parameters of growth.
MAKERS = {
    "tree": C45Classifier,
    "search": lambda **options: c45.C45GridSearchCV(
        C45Classifier(**options), {"confidence_factor": [0.25, 0.5]}, cv=2
    ),
    "rules": c45.C45RuleClassifier,
    "boosting": lambda **options: c45.C45BoostingClassifier(3, **options),
    "forest": lambda **options: c45.C45ForestClassifier(5, random_state=0, **options),
}
HALVES = np.repeat([0, 1], 20)


def only(*names):
    return pytest.mark.parametrize("make", names, indirect=True)


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


def column(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


def halves(low, high, dtype=None):
    return column([low] * 20 + [high] * 20, dtype)


def columns_tested(model):
    if isinstance(model, c45.C45RuleClassifier):
        return {test.feature for rule in model.rules_ for test in rule.conditions}
    importances = getattr(model, "best_estimator_", model).feature_importances_
    return set(np.flatnonzero(importances))


def predicted_in_sql(model, X):
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("rows", database)
        query = c45.export_sql(model, "rows", keep_columns=["index"])
        return pd.read_sql(query, database).sort_values("index").prediction.tolist()


def test_one_text_column_and_three_text_classes(make):
    X, y = column(list("abc") * 20), ["z", "x", "y"] * 20
    model = make().fit(X, y)
    assert model.classes_.tolist() == ["x", "y", "z"]
    assert model.predict_proba(X[:3]).argmax(axis=1).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (0, 1e-9),
        (0, 5e-324),
        (1.6e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (-np.inf, np.inf),
        (-np.inf, 0),
        (0, np.inf),
        (1, np.nextafter(1, 2)),
        (2**53 - 1, 2**53),
        (pd.Timestamp("2027-01-01 12:00:00"), pd.Timestamp("2027-01-01 12:00:01")),
    ],
)
@pytest.mark.parametrize("split_point", ["observed", "midpoint"])
def test_close_and_extreme_values_are_split(make, low, high, split_point):
    X = halves(low, high)
    assert_array_equal(make(split_point=split_point).fit(X, HALVES).predict(X), HALVES)


def test_five_rows_a_side_are_enough(make):
    X, y = column([0] * 5 + [1e-9] * 5), [0] * 5 + [1] * 5
    assert make().fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("power", [-100, 100])
def test_scaling_by_a_power_of_two_changes_nothing(make, power):
    X, y = load_iris(return_X_y=True)
    scaled = X * 2.0**power
    assert_array_equal(
        make().fit(scaled, y).predict_proba(scaled), make().fit(X, y).predict_proba(X)
    )


@pytest.mark.parametrize("dtypes", [("float64", "float32"), ("float32", "float64")])
def test_iris_in_another_precision(make, dtypes):
    X, y = load_iris(return_X_y=True, as_frame=True)
    fitted, other = (X.astype(dtype) for dtype in dtypes)
    model = make().fit(fitted, y)
    assert_array_equal(model.predict_proba(other), model.predict_proba(fitted))


@only("tree", "search", "rules")
@pytest.mark.parametrize("dtypes", [("float64", "float32"), ("float32", "float64")])
def test_iris_in_another_precision_in_sql(make, dtypes):
    X, y = load_iris(return_X_y=True, as_frame=True)
    fitted, other = (X.astype(dtype) for dtype in dtypes)
    model = make().fit(fitted, y)
    assert predicted_in_sql(model, other) == model.predict(fitted).tolist()


@pytest.mark.parametrize("n_categories", [1000, 20_000])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_a_random_column_of_many_categories_does_no_harm(make, n_categories, split):
    X, y = make_classification(8000, 5, flip_y=0.1, random_state=0)
    codes = np.random.default_rng(0).integers(n_categories, size=8000)
    plain = pd.DataFrame(X).add_prefix("x")
    without, with_it = (
        make(categorical_split=split).fit(X[:4000], y[:4000]).score(X[4000:], y[4000:])
        for X in (plain, plain.assign(code=[f"id{code}" for code in codes]))
    )
    assert with_it > without - 0.01


@only("tree", "search", "rules")
@pytest.mark.parametrize("value", [0.1, 1 / 3, -1e-300, 20270101.0])
def test_a_threshold_goes_left_and_the_next_float_right(make, value):
    model = make().fit(halves(value, value + 1), HALVES)
    X = column([value, np.nextafter(value, np.inf)])
    assert model.predict(X).tolist() == [0, 1]
    assert model.predict_proba(X).argmax(axis=1).tolist() == [0, 1]
    assert predicted_in_sql(model, X) == [0, 1]
    assert c45.explain(model, X).to_frame().prediction.tolist() == [0, 1]


@only("boosting", "forest")
def test_a_threshold_goes_left_in_an_ensemble(make):
    model = make(split_point="observed").fit(halves(0.1, 1.1), HALVES)
    assert model.predict(column([0.1, np.nextafter(0.1, 1)])).tolist() == [0, 1]


def test_a_threshold_goes_left_in_paths_and_shapley_values():
    model = C45Classifier().fit(halves(0.1, 1.1), HALVES)
    X = column([0.1, np.nextafter(0.1, 1)])
    assert model.apply(X).tolist() == [1, 2]
    assert model.decision_path(X).toarray().tolist() == [[1, 1, 0], [1, 0, 1]]
    assert_allclose(np.asarray(c45.shap_values(model, X))[:, 0, 1], [-0.5, 0.5])


@pytest.mark.parametrize("dtype", ["int64", "datetime64[ns]"])
def test_values_that_float64_merges_draw_a_warning(make, dtype):
    X = halves(2**60, 2**60 + 1).astype(dtype)
    with pytest.warns(DataWarning, match=r"[Cc]olumn 'x'"):
        make().fit(X, HALVES)


@only("tree", "search", "rules")
@pytest.mark.parametrize("view", [export_text, c45.export_html])
@pytest.mark.parametrize(("low", "high"), [(20270101, 20270102), (0.001, 0.002)])
def test_a_printed_test_keeps_the_digits_that_matter(make, view, low, high):
    assert f" {low}" in view(make().fit(halves(low, high), HALVES))


def test_a_columns_gain_does_not_depend_on_its_neighbours():
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.iloc[:, 2:].copy()
    X.iloc[::3, 0] = np.nan
    forward, backward = (
        c45.split_scores(C45Classifier().fit(X, y), X, y).to_frame()
        for X in (X, X.iloc[:, ::-1])
    )
    gains = [dict(zip(it.feature, it.gain, strict=True)) for it in (forward, backward)]
    assert gains[0] == gains[1]
    assert len(set(gains[0].values())) == 2


def test_being_missing_predicts_only_on_request():
    X, y = column([7] * 4 + [np.nan] * 3), [0] * 4 + [1] * 3
    assert C45Classifier().fit(X, y).get_n_leaves() == 1
    model = C45Classifier(missing_strategy="branch").fit(X, y)
    assert model.predict(X).tolist() == y
    assert "x is missing" in export_text(model)


def test_being_missing_can_predict_in_every_estimator(make):
    X = halves(7, np.nan)
    assert_array_equal(
        make(missing_strategy="branch").fit(X, HALVES).predict(X), HALVES
    )


@pytest.mark.parametrize("nothing", [np.nan, None, pd.NaT])
def test_a_wholly_missing_column_is_never_tested(make, nothing):
    X = halves(0, 1).assign(empty=nothing)[["empty", "x"]]
    model = make().fit(X, HALVES)
    assert_array_equal(model.predict(X), HALVES)
    assert columns_tested(model) == {1}


@only("tree", "search")
def test_a_wholly_missing_row_gets_the_roots_shares(make):
    X, y = load_iris(return_X_y=True)
    model = make().fit(X[30:], y[30:])
    assert_allclose(model.predict_proba([[np.nan] * 4]), [[2 / 12, 5 / 12, 5 / 12]])


def test_every_mark_for_missing_and_an_unseen_category_are_unknown(make):
    X = halves("a", "b", object)
    X.loc[:2, "x"] = [None, np.nan, pd.NA]
    model = make().fit(X, HALVES)
    unknown = model.predict_proba(column([None, np.nan, pd.NA, "new"], object))
    assert_array_equal(unknown, unknown[[0] * 4])
    # With nothing but nulls, a text column is read as floats.
    assert_array_equal(model.predict_proba(column([np.nan] * 4)), unknown)
    assert getattr(model, "best_estimator_", model).categories_[0].tolist() == [*"ab"]


def test_integer_categories_may_become_floats(make):
    model = make(categorical_features=["x"]).fit(halves(1, 2), HALVES)
    assert model.predict(column([2.0, 1.0, np.nan]))[:2].tolist() == [1, 0]


@only("tree", "rules", "boosting", "forest")
def test_four_heavy_rows_are_their_repeats(make):
    X, y, weights = np.c_[:4], np.array([0, 1, 1, 0]), [300, 200, 100, 400]
    repeated = make().fit(X.repeat(weights, axis=0), y.repeat(weights))
    weighted = make(sample_weight_type="frequency").fit(X, y, sample_weight=weights)
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))
    assert_array_equal(weighted.predict(X), y)


def test_weights_that_sum_to_one_are_no_weights(make):
    X = np.c_[:40]
    weighted = make().fit(X, HALVES, sample_weight=np.full(40, 1 / 40))
    assert_allclose(weighted.predict_proba(X), make().fit(X, HALVES).predict_proba(X))
    assert weighted.predict(X[[0, -1]]).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_weights_of_every_magnitude(make, seed):
    X, y = load_iris(return_X_y=True)
    rng = np.random.default_rng(seed)
    X[rng.random(X.shape) < 0.1] = np.nan
    weights = rng.permutation(np.geomspace(1e-300, 1, 150))
    probabilities = make().fit(X, y, sample_weight=weights).predict_proba(X)
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1)


@only("tree", "search", "rules", "boosting")
def test_the_first_of_two_equal_columns_wins(make):
    X, y = load_iris(return_X_y=True)
    for seed in range(5):
        rows = np.random.default_rng(seed).permutation(150)
        model = make().fit(X[rows][:, [2, 2]], y[rows], sample_weight=[1.1] * 150)
        assert columns_tested(model) == {0}


def test_a_category_unseen_at_a_node_gets_that_nodes_shares():
    X = [["p", "a"]] * 6 + [["p", "b"]] * 3 + [["q", name] for name in "abc" * 9]
    model = C45Classifier().fit(X, [0] * 6 + [1] * 3 + [2] * 27)
    assert model.tree_.feature[:2].tolist() == [0, 1]
    assert_allclose(model.predict_proba([["p", "c"]]), [[2 / 3, 1 / 3, 0]])


def test_categories_are_matched_by_value(make):
    model = make().fit(halves("a", "b", "category"), HALVES)
    X = column(pd.Categorical(["a", "b"], categories=["b", "a"]))
    assert model.predict(X).tolist() == [0, 1]


def test_text_that_became_numbers_is_an_error(make):
    model = make(categorical_features=["x"]).fit(halves("1", "2"), HALVES)
    with pytest.raises(ValueError, match=r"[Cc]olumn 'x'"):
        model.predict(column([1, 2]))


@pytest.mark.parametrize("names", ["yx", "xz", "xx", "xyy"])
def test_other_columns_at_predict_are_an_error(make, names):
    model = make().fit(halves(0, 1).assign(y=0), HALVES)
    with pytest.raises(ValueError, match="names"):
        model.predict(pd.DataFrame([[0] * len(names)], columns=list(names)))


def test_awkward_categories_are_ordinary_values(make, tmp_path):
    X, y = column(["a,b", "kid's", "?", ""] * 20), [0, 1, 2, 3] * 20
    model = make().fit(X.astype("category"), y)
    c45.save_model(model, tmp_path / "model.json")
    assert c45.load_model(tmp_path / "model.json").predict(X).tolist() == y


@pytest.mark.parametrize(
    "y",
    [
        HALVES,
        HALVES == 1,
        pd.Series(HALVES).map({0: "no", 1: "yes"}).astype("category"),
    ],
    ids=["integers", "booleans", "categorical"],
)
def test_predictions_are_labels_of_the_same_kind(make, y):
    predicted = make().fit(halves(0, 1), y).predict(halves(0, 1))
    assert_array_equal(predicted, np.asarray(y), strict=True)


@only("tree", "rules", "boosting", "forest")
@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("y", [[5] * 9, [5], range(30)], ids=str)
def test_one_class_one_row_or_a_class_for_each_row(make, y):
    X = np.c_[: len(y)]
    model = make().fit(X, np.array(y))
    assert model.predict_proba(X).shape == (len(y), len(set(y)))
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert set(model.predict(X)) <= set(y)


@pytest.fixture
def small_stack():
    usual = threading.stack_size(256 * 1024)
    with ThreadPoolExecutor(1) as thread:
        yield lambda work: thread.submit(work).result()
    threading.stack_size(usual)


def test_a_chain_5000_tests_deep_needs_no_stack(small_stack):
    def work():
        X, y = chain(5000)
        model = pickle.loads(pickle.dumps(C45Classifier().fit(X, y)))
        assert model.get_depth() == 5000
        assert_array_equal(model.predict(X), y)
        assert model.decision_path([[np.nan]]).nnz == 10_001
        assert c45.export_graphviz(model, max_depth=None).count("->") == 10_000
        assert "124999" in export_text(model)

    small_stack(work)


@only("search", "boosting", "forest")
def test_other_estimators_take_a_chain_on_a_small_stack(make, small_stack):
    X, y = chain(1000)
    # A bootstrap thins some run of 25 rows until its cut cannot pay the threshold cost.
    estimator = make(mdl_correction=False)
    model = small_stack(lambda: pickle.loads(pickle.dumps(estimator.fit(X, y))))
    assert small_stack(lambda: model.score(X, y)) > 0.95


def test_a_split_that_changes_no_class_is_kept_only_on_request():
    X, y = np.c_[[0] * 900 + [1] * 100], [0] * 960 + [1] * 40
    with pytest.warns(UserWarning, match="pruning=None, collapse=False"):
        assert C45Classifier().fit(X, y).get_n_leaves() == 1
    model = C45Classifier(pruning=None, collapse=False).fit(X, y)
    assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0, 0.4])


def test_exclusive_or(make):
    X, y = [["a", "a"], ["a", "b"], ["b", "a"], ["b", "b"]] * 20, [0, 1, 1, 0] * 20
    assert make(variant="r8").fit(X, y).predict(X).tolist() == y


LAYOUTS = {
    "read-only": lambda X: np.broadcast_to(X, X.shape),
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    **{t: methodcaller("astype", t) for t in (">f8", ">i4", "f4", "f2", "u1", "i8")},
}


@pytest.mark.parametrize("convert", LAYOUTS.values(), ids=LAYOUTS)
def test_any_array_is_its_values_as_float64(make, convert):
    X, y = load_iris(return_X_y=True)
    X = np.round(X * 10)
    assert_array_equal(
        make().fit(convert(X), y).predict_proba(convert(X)),
        make().fit(X, y).predict_proba(X),
    )
