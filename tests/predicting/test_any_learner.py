"""Trees that no C4.5 fit makes: numbers as values, links, and default branches."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_c45 import (
    C45Classifier,
    explain,
    export_graphviz,
    export_html,
    export_sql,
    export_text,
    load_model,
    save_model,
    shap_values,
)
from sklearn_c45._kernels.model.tree import tree_from_state
from sklearn_c45._kernels.predicting.predict import Predictor
from sklearn_c45._model.models import Learner, Link, TreeModel

X = pd.DataFrame({"size": [1.0, 2, 3, 8]})
ROWS = pd.DataFrame({"size": [0, 9, np.nan]})


def fit():
    return C45Classifier(min_cases=1, pruning=None).fit(X, list("aaab"))


class StandIn(Learner):
    """Has the test ``size ≤ 3``, with values for the root and the two leaves."""

    def __init__(self, values, classes=None, link=Link.MEAN, n_trees=1):
        fitted = fit()
        state = fitted.tree_.state()
        state["nodes"]["n_class_weights"][:] = 0
        state["nodes"]["label"][:] = 0
        width = len(values[0])
        state |= {
            "n_values": width,
            "class_weights": {"label": [], "weight": []},
            "value_counts": {"count": [width] * 3},
            "values": {"value": np.ravel(values), "position": [*range(width)] * 3},
        }
        predictor = Predictor([tree_from_state(state)] * n_trees, np.ones(n_trees))
        self.model = TreeModel(
            "StandIn", fitted._schema, classes, 1, predictor, link, n_trees > 1
        )

    def _fitted_model(self):
        return self.model


def by_sql(model):
    database = sqlite3.connect(":memory:")
    try:
        ROWS.to_sql("t", database, index=False)
        return database.execute(export_sql(model, "t")).fetchall()
    finally:
        database.close()


NUMBERS = [[1.0], [-2.0], [10.0]]


def test_a_tree_of_numbers_is_predicted_and_divided_among_the_columns():
    learner = StandIn(NUMBERS)
    assert_allclose(learner.model.predict(ROWS), [-2, 10, 1])
    result = shap_values(learner, ROWS)
    assert_allclose(result.base_values, 1)
    assert_allclose(result.values.ravel(), [-3, 9, 0], atol=1e-12)


def test_the_views_show_numbers():
    learner = StandIn(NUMBERS)
    assert export_text(learner) == "size ≤ 3: -2 (3 cases)\nsize > 3: 10 (1 case)\n"
    assert '"-2\\n3 cases"' in export_graphviz(learner)
    assert "→ <b>10</b>" in export_html(learner)


def test_sql_gives_numbers():
    pytest.importorskip("sqlglot")
    assert_allclose(by_sql(StandIn(NUMBERS)), [[-2], [10], [1]])


@pytest.mark.parametrize(
    ("link", "values"),
    [(Link.LOGISTIC, NUMBERS), (Link.SOFTMAX, [[5.0, 6], [5, 3], [5, 15]])],
)
def test_a_link_turns_the_sum_of_the_trees_into_probabilities(link, values):
    learner = StandIn(values, np.array(["no", "yes"]), link, n_trees=2)
    model, log_odds = learner.model, np.array([-4.0, 20, 2])
    yes = 1 / (1 + np.exp(-log_odds))
    assert_allclose(model.outputs(model.table(ROWS)), np.c_[1 - yes, yes], atol=1e-12)
    assert model.predict(ROWS).tolist() == ["no", "yes", "yes"]
    result = shap_values(learner, ROWS)
    sums = result.values.sum(axis=1) + result.base_values
    assert_allclose(sums[:, -1] - sums[:, :-1].sum(axis=1), log_odds)


@pytest.mark.parametrize(("branch", "label"), [(0, "a"), (1, "b")])
def test_an_unknown_value_may_go_with_one_branch(branch, label, tmp_path):
    pytest.importorskip("sqlglot")
    model = fit()
    state = model.tree_.state()
    state["nodes"]["default_branch"][0] = branch
    model.tree_ = tree_from_state(state)
    save_model(model, tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")

    expected = np.eye(2)[[0, 1, branch]]
    assert_array_equal(model.predict_proba(ROWS), expected)
    assert_array_equal([row[1:] for row in by_sql(model)], expected)
    result = shap_values(model, ROWS)
    assert_allclose(
        result.values.sum(axis=1) + result.base_values, expected, atol=1e-12
    )
    assert f"3 or missing: {label}" in export_text(model).splitlines()[branch]
    [path] = explain(model, ROWS)[2].paths
    assert path.conditions[0].text.endswith("or missing")
    assert not path.conditions[0].assumed
