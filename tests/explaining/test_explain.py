"""Explanations hold for their rows, and agree with the predictions."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from random_tables import TABLES, parameters
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

from sklearn_c45 import C45Classifier, C45ForestClassifier, explain

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_c45.DataWarning")


@pytest.fixture(scope="module")
def walks():
    X = pd.DataFrame(
        {
            "sky": ["clear"] * 12 + ["rain"] * 4,
            "heat": [*range(10, 34, 2), 12, 18, 22, 30],
        }
    )
    y = ["stay"] * 3 + ["go"] * 6 + ["stay"] * 7
    return C45Classifier(mdl_correction=False).fit(X, y), X


def holds(clause, value, column):
    if clause.relation == "missing" or pd.isna(value):
        return clause.relation == "missing" and pd.isna(value)
    if clause.relation != "interval":
        listed = value in clause.categories
        return clause.relation == "known" or listed == (clause.relation == "in")
    ordered = isinstance(column.dtype, pd.CategoricalDtype)
    rank = column.cat.categories.get_loc if ordered else column.dtype.type
    return (clause.low is None or rank(clause.low) < rank(value)) and (
        clause.high is None or rank(value) <= rank(clause.high)
    )


@pytest.mark.parametrize("table", ["mixed", "categorical", "much_unknown"])
@given(data=st.data())
def test_conditions_hold_and_paths_add_up_to_the_prediction(table, data):
    train, held_out = data.draw(TABLES[table]).make()
    model = C45Classifier(**data.draw(parameters()), max_depth=5)
    model.fit(train.X, train.y, train.weights)
    X = held_out.X[:15]
    explanations = explain(model, X)
    shares = model.decision_path(X).toarray()
    assert [one.prediction for one in explanations] == model.predict(X).tolist()
    for one, expected in zip(explanations, model.predict_proba(X), strict=True):
        weights = [path.weight for path in one.paths]
        assert weights == sorted(weights, reverse=True)
        assert_array_equal(weights, shares[one.row, [path.index for path in one.paths]])
        mixed = weights @ np.array([[*p.probabilities.values()] for p in one.paths])
        assert_allclose(mixed, expected, atol=1e-12)
        assert_array_equal([*one.probabilities.values()], expected)
        for clause in (clause for path in one.paths for clause in path.conditions):
            column = X[clause.feature]
            value = column.iloc[one.row]
            seen = model.categories_[X.columns.get_loc(clause.feature)]
            if seen is not None and not pd.isna(value) and value not in seen:
                value = None
            assert clause.assumed != holds(clause, value, column)
            assert not clause.assumed or (
                clause.feature in one.unknown and pd.isna(value)
            )


def test_conditions_on_one_column_are_merged(walks):
    model, X = walks
    explanation = explain(model, X)[5]
    assert str(explanation) == (
        "Row 5: go (go: 100%)\n  sky = clear and 14 < heat ≤ 26 → go (leaf 5, 6 cases)"
    )
    sky, heat = explanation.conditions
    assert (heat.feature, heat.low, heat.high) == ("heat", 14, 26)
    assert (sky.relation, sky.categories) == ("in", ("clear",))


@pytest.mark.parametrize("sky", [None, "fog"])
def test_an_unknown_value_gives_a_path_for_each_branch(walks, sky):
    explanation = explain(walks[0], pd.DataFrame({"sky": [sky], "heat": [20]}))[0]
    assert str(explanation).splitlines() == [
        "Row 0: go (go: 75%, stay: 25%); unknown: sky",
        "    75%  sky = clear (assumed) and 14 < heat ≤ 26 → go (leaf 5, 6 cases)",
        "    25%  sky = rain (assumed) → stay (leaf 2, 4 cases)",
    ]
    assert explanation.conditions == ()


def test_the_conditions_of_a_row_are_those_on_all_its_paths(walks):
    explanation = explain(walks[0], pd.DataFrame({"sky": ["clear"], "heat": [None]}))[0]
    assert len(explanation.paths) == 3
    assert list(map(str, explanation.conditions)) == ["sky = clear"]


def test_a_branch_for_missing_values_is_met_and_not_assumed():
    X = np.array([[7.0]] * 4 + [[np.nan]] * 3)
    model = C45Classifier(missing_strategy="branch").fit(X, [0] * 4 + [1] * 3)
    explanation = explain(model, X, feature_names=["dose"])[-1]
    assert list(map(str, explanation.conditions)) == ["dose is missing"]
    assert explanation.unknown == ()


def test_dates_and_odd_names_stay_as_they_are():
    name = "kid's <b>&\"\\ 年龄\n"
    X = pd.DataFrame({name: pd.date_range("2027-01-01", periods=8)})
    clause = explain(C45Classifier().fit(X, [0] * 4 + [1] * 4), X)[0].conditions[0]
    assert (clause.feature, clause.high) == (name, dt.datetime(2027, 1, 4))
    assert clause.text == f"{name!r} ≤ 2027-01-04"


def test_a_single_leaf_has_no_condition():
    X = np.ones((3, 1))
    text = str(explain(C45Classifier().fit(X, [1, 1, 0]), X[:1]))
    assert text.endswith("no condition → class 1 (leaf 0, 3 cases)")


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_the_frame_has_a_line_for_each_path(walks, backend):
    rows = pd.DataFrame({"sky": ["rain", None, "clear"], "heat": [20, 20, None]})
    explanations = explain(walks[0], rows)
    frame = explanations.to_frame(backend)
    assert type(frame).__module__.startswith(backend)
    paths = [(one, path) for one in explanations for path in one.paths]
    expected = {
        "row": [one.row for one, _ in paths],
        "prediction": [one.prediction for one, _ in paths],
        "probability": [one.probabilities[one.prediction] for one, _ in paths],
        "weight": [path.weight for _, path in paths],
        "outcome": [f"leaf {path.index}" for _, path in paths],
        "conditions": [" and ".join(map(str, path.conditions)) for _, path in paths],
    }
    for name, column in expected.items():
        assert np.asarray(frame[name]).tolist() == column


def test_many_rows_index_as_a_list_and_print_in_short():
    X, y = load_iris(return_X_y=True)
    explanations = explain(C45Classifier().fit(X, y), X)
    assert explanations[-1] == explanations[149] == explanations[100:][-1]
    assert "… 130 more" in str(explanations).splitlines()
    with pytest.raises(IndexError, match="no row 150"):
        explanations[150]


def test_a_chain_of_5000_tests_gives_one_interval():
    x = np.arange(125_025.0)[:, None]
    model = C45Classifier().fit(x, x[:, 0] // 25 % 2)
    conditions = explain(model, x[::25]).to_frame()["conditions"]
    inner = [f"{end - 25} < x0 ≤ {end}" for end in range(49, 125_000, 25)]
    assert conditions.tolist() == ["x0 ≤ 24", *inner, "x0 > 124999"]
    paths = explain(model, [[np.nan]])[0].paths
    assert_allclose([path.weight for path in paths], np.full(5001, 1 / 5001))


def test_wrong_models_are_refused():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(NotFittedError):
        explain(C45Classifier(), X)
    with pytest.raises(TypeError, match="Use shap_values"):
        explain(C45ForestClassifier(n_estimators=2).fit(X, y), X)


def test_tied_classes_are_listed_in_their_order():
    model = C45Classifier().fit(*load_iris(return_X_y=True))
    heading = str(explain(model, [[np.nan] * 4])[0])
    assert "class 0 (0: 33.3%, 1: 33.3%, 2: 33.3%)" in heading
