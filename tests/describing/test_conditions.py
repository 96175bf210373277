"""Conditions describe exactly the rows that take a branch, in the user's words."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from view_models import mixed_table, shop

import sklearn_c45
from sklearn_c45 import C45Classifier, C45ForestClassifier, export_text
from sklearn_c45._describing.conditions import (
    Condition,
    Relation,
    branch_conditions,
    merge_conditions,
)
from sklearn_c45._describing.wording import Wording

VIEWS = ["export_text", "export_graphviz", "export_html", "plot_tree"]


def meets(condition, X):
    column = X.iloc[:, condition.feature]
    known = column.notna().to_numpy()
    if condition.relation is Relation.INTERVAL:
        above = known if condition.low is None else column > condition.low
        below = known if condition.high is None else column <= condition.high
        return np.asarray(above & below)
    if condition.relation in (Relation.KNOWN, Relation.MISSING):
        return known == (condition.relation is Relation.KNOWN)
    listed = column.cat.codes.isin(condition.codes).to_numpy()
    return known & (listed == (condition.relation is Relation.IN))


@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_merged_path_selects_the_rows_that_reach_each_node(split):
    X, y = mixed_table(0)
    model = C45Classifier(
        categorical_split=split, missing_strategy="branch", pruning=None
    ).fit(X, y)
    tree, reached = model.tree_, model.decision_path(X).toarray()
    paths = {0: []}
    for node in range(tree.node_count):
        conditions = branch_conditions(tree, model._schema, node)
        for child, condition in zip(tree.children(node), conditions, strict=True):
            paths[child] = [*paths[node], condition]
            merged = merge_conditions(paths[child])
            assert len(merged) == len({step.feature for step in paths[child]})
            selected = np.all([meets(step, X) for step in merged], axis=0)
            np.testing.assert_array_equal(selected, reached[:, child])
    assert tree.max_depth > 4


def test_wording_of_each_relation():
    wording = Wording(shop()._fitted_model(), max_categories=2)
    above = Condition(1, Relation.INTERVAL, low=3.0)
    below = Condition(1, Relation.INTERVAL, high=7.25)

    def region(relation, *codes):
        return wording.condition(Condition(0, relation, codes=frozenset(codes)))

    assert wording.condition(*merge_conditions([above, below])) == "3 < price ≤ 7.25"
    assert region(Relation.IN, 0) == "region = north"
    assert region(Relation.NOT_IN, 0) == "region ≠ north"
    assert region(Relation.NOT_IN, 2, 0) == "region not in {north, south}"
    assert region(Relation.NOT_IN, 0, 1, 2, 3) == "region in {west, sea}"
    assert region(Relation.IN, 0, 2, 3, 4) == "region in {north, south, … 2 more}"
    assert region(Relation.MISSING) == "region is missing"
    assert region(Relation.KNOWN) == "region is known"


@pytest.mark.parametrize(
    ("values", "dtype", "printed"),
    [
        ([20270101, 20270102], "int64", "20270101"),
        ([0.001, 0.002], "float64", "0.001"),
        ([0.1 + 0.2, 1], "float64", "0.30000000000000004"),
        ([5.1, 5.2], "float32", "5.1"),
        ([1.6e308, 1.7e308], "float64", "1.6e+308"),
        ([-np.inf, np.inf], "float64", "-inf"),
        (["low", "high"], pd.CategoricalDtype(["low", "high"], ordered=True), "low"),
        (["2024-02-29", "2024-03-01"], "datetime64[ns]", "2024-02-29"),
        (["2024-02-29 08:30", "2025-01-01 00:00"], "M8[s]", "2024-02-29 08:30:00"),
        (["2024", "2025"], "datetime64[s, Asia/Tokyo]", "2024-01-01 00:00:00+09:00"),
        ([dt.date(1969, 7, 20), dt.date(1970, 1, 2)], object, "1969-07-20"),
        (["-90min", "1h"], "timedelta64[ns]", "-1:30:00"),
        (["3D", "4D"], "timedelta64[ns]", "3 days"),
    ],
)
def test_threshold_is_printed_as_the_users_value(values, dtype, printed):
    X = pd.DataFrame({"x": pd.Series(values * 2).astype(dtype)})
    text = export_text(C45Classifier().fit(X, [0, 1] * 2))
    assert text == f"x ≤ {printed}: 0 (2 cases)\nx > {printed}: 1 (2 cases)\n"


def test_category_with_a_comma_is_quoted_in_a_set():
    model = C45Classifier().fit([["a,b"], ["c"], ["d,\n"]], [0, 1, 1])
    condition = Condition(0, Relation.IN, codes=frozenset([0, 1, 2]))
    assert (
        Wording(model._fitted_model()).condition(condition)
        == "x0 in {'a,b', c, 'd,\\n'}"
    )


def test_wrong_names_are_refused():
    with pytest.raises(ValueError, match="feature_names has 1 names; the model has 2"):
        export_text(shop(), feature_names=["a"])
    with pytest.raises(TypeError, match="class_names must be a list"):
        export_text(shop(), class_names="ab")


def test_names_in_a_doubtful_order_do_not_pass_in_silence():
    with pytest.raises(TypeError, match="class_names must be a list"):
        export_text(shop(), class_names={"yes", "no"})
    with pytest.warns(sklearn_c45.DataWarning, match="the order is buy, leave"):
        export_text(shop(), class_names=["leave", "buy"])


@pytest.mark.parametrize("names", [True, np.array([b"buy", b"leave"])])
def test_other_ways_to_give_the_same_class_names(names):
    assert export_text(shop(), class_names=names) == export_text(shop())


def test_dates_as_labels_and_float32_categories_are_short():
    X = np.float32([[0.1], [0.7]] * 2)
    y = np.array(["2024-02-29", "2024-03-01T08:30"] * 2, "M8[ns]")
    assert export_text(C45Classifier(categorical_features=[0]).fit(X, y)) == (
        "x0 = 0.1: 2024-02-29 (2 cases)\nx0 = 0.7: 2024-03-01T08:30 (2 cases)\n"
    )


@pytest.mark.parametrize("gap", ["\xa0", "\u3000", "\u200c", "\u200d"])
def test_spaces_and_joiners_are_escaped_only_at_the_ends_of_a_name(gap):
    wording = Wording(shop()._fitted_model(), [f"a{gap}b", f"a{gap}"])
    assert wording.feature(0) == f"a{gap}b"
    assert wording.feature(1) == repr(f"a{gap}")


def test_fitted_search_stands_for_its_best_tree():
    X, y = mixed_table(0, 60)
    search = GridSearchCV(C45Classifier(), {"max_depth": [1, 2]}, cv=2)
    with pytest.raises(NotFittedError):
        export_text(search)
    assert export_text(search.fit(X, y)) == export_text(search.best_estimator_)
    with pytest.raises(ValueError, match="refit=True"):
        export_text(clone(search).set_params(refit=False).fit(X, y))


@pytest.mark.parametrize("name", VIEWS)
def test_view_names_what_is_wrong_with_a_model(name):
    view, X, y = getattr(sklearn_c45, name), [[0], [1], [2], [3]], [0, 0, 1, 1]
    with pytest.raises(NotFittedError):
        view(C45Classifier())
    with pytest.raises(TypeError, match=f"{name} takes .* DecisionTreeClassifier"):
        view(DecisionTreeClassifier().fit(X, y))
    with pytest.raises(TypeError, match=r"pipeline\[-1\]"):
        view(make_pipeline(C45Classifier()).fit(X, y))
    with pytest.raises(TypeError, match=r"single tree.*estimators_\[0\]"):
        view(C45ForestClassifier(n_estimators=2, random_state=0).fit(X, y))
