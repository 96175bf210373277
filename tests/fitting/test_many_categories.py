"""A column of many categories is used if it predicts, and does no harm if not."""

import numpy as np
import pandas as pd
import pytest
from business_tables import ESTIMATORS, Customers, Merchants, held_out_quality, split
from numpy.testing import assert_allclose
from random_tables import MAY_LOSE_SIGNAL

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45RuleClassifier,
    export_text,
    split_scores,
)

pytestmark = MAY_LOSE_SIGNAL


def error(model, data, without=()):
    data = data._replace(
        X=data.X.drop(columns=[*without]), X_test=data.X_test.drop(columns=[*without])
    )
    return held_out_quality(model, data).error


@pytest.mark.parametrize("noise", [0.1, 0.6, 1.0])
@pytest.mark.parametrize(
    ("n_classes", "n_merchants", "n_rows"),
    [
        (2, 1000, 3000),
        (5, 30, 600),
        (30, 100, 300),
        (30, 1000, 10_000),
        (1000, 2000, 10_000),
    ],
)
def test_correction_is_near_the_better_of_using_and_dropping_the_column(
    n_classes, n_merchants, n_rows, noise
):
    data = Merchants(n_classes, n_merchants, n_rows, noise).make(0)
    used = error(C45Classifier(cardinality_correction=False), data)
    dropped = error(C45Classifier(), data, without=["merchant"])
    assert error(C45Classifier(), data) <= min(used, dropped) + 0.03


@pytest.mark.parametrize(("n_merchants", "n_rows"), [(40, 1000), (200, 2000)])
def test_forest_learns_a_class_for_each_category(n_merchants, n_rows):
    data = Merchants(10, n_merchants, n_rows).make(0)
    ours, theirs = ESTIMATORS["forest"]
    forest = error(ours(), data)
    assert forest <= held_out_quality(theirs(), data, encode=True).error
    assert forest <= error(C45Classifier(), data) + 0.05


@pytest.mark.parametrize(
    "model",
    [
        C45Classifier(),
        C45Classifier(class_weight="balanced"),
        C45Classifier(categorical_split="grouped"),
        C45BoostingClassifier(),
        C45ForestClassifier(20, random_state=0),
    ],
    ids=repr,
)
@pytest.mark.parametrize("weights", [None, "counts", "survey", "amounts"])
def test_an_identifier_is_never_tested_however_rows_are_weighted(model, weights):
    data = Customers(1000, rare_share=0.2, extra="a text id", weights=weights).make(0)
    assert model.fit(data.X, data.y, data.weights).feature_importances_[-1] == 0


def test_an_identifier_is_not_tested_because_its_rows_were_copied():
    data = Customers(1000, extra="a text id").make(0)
    rows = np.arange(1000).repeat(3)
    model = C45Classifier().fit(data.X.iloc[rows], data.y[rows])
    assert model.feature_importances_[-1] == 0


@pytest.mark.parametrize("make", [C45Classifier, C45RuleClassifier])
@pytest.mark.parametrize("categorical_split", ["multiway", "grouped", "binary"])
def test_categories_that_no_row_has_change_no_test(make, categorical_split):
    rng = np.random.default_rng(0)
    codes = rng.integers(8, size=600)
    city = pd.Categorical.from_codes(codes, [f"c{code}" for code in range(1000)])
    X = pd.DataFrame({"city": city, "noise": rng.normal(size=600)})
    y = (codes % 2 == 0) ^ (rng.random(600) < 0.07)
    model = make(categorical_split=categorical_split)
    tidy = X.assign(city=city.remove_unused_categories())
    expected = model.fit(tidy, y).predict_proba(tidy)
    assert_allclose(model.fit(X, y).predict_proba(X), expected)
    assert model.score(X, y) > 0.9


def test_a_many_valued_column_is_tested_though_no_other_has_a_test():
    rng = np.random.default_rng(0)
    state = rng.integers(45, size=2140)
    X = pd.DataFrame(
        {"state": [f"s{s}" for s in state], "noise": rng.normal(size=2140)}
    )
    data, model = split(X, state % 2, 140), C45Classifier()
    assert error(model, data) < 0.08
    assert split_scores(model, data.X, data.y).winner == "state"


def test_auto_divides_many_categories_into_any_two_groups():
    codes = np.arange(1200) % 12
    X = pd.DataFrame({"c": np.array(list("abcdefghijkl"))[codes]})
    model = C45Classifier(categorical_split="auto").fit(X, codes % 3 == 0)
    assert export_text(model).splitlines() == [
        "c in {a, d, g, j}: True (400 cases)",
        "c not in {a, d, g, j}: False (800 cases)",
    ]
    assert model.fit(X, codes).get_depth() == 1  # Two groups would lose most of it.
