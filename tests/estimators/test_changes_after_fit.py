"""Parameters set after fit change nothing; an assignment takes effect or is refused."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shipping import ESTIMATORS, fitted, mixed_table
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer

from sklearn_c45 import (
    C45Classifier,
    C45GridSearchCV,
    explain,
    export_graphviz,
    export_text,
    load_model,
    save_model,
    split_scores,
)

X, y = mixed_table()
OTHERS = {
    "criterion": "gini",
    "variant": "j48",
    "categorical_split": "binary",
    "min_cases": 40,
    "class_weight": "balanced",
    "max_depth": "nonsense",
}


@pytest.fixture(params=["memory", "file", "pickle", "deepcopy"])
def carry(request, tmp_path):
    def through_file(model):
        save_model(model, tmp_path / "model.json")
        return load_model(tmp_path / "model.json")

    return {
        "memory": lambda model: model,
        "file": through_file,
        "pickle": lambda model: pickle.loads(pickle.dumps(model)),
        "deepcopy": copy.deepcopy,
    }[request.param]


def views(tree):
    return (
        tree.feature_importances_.tolist(),
        export_text(tree, layout="j48"),
        export_graphviz(tree, impurity=True),
        repr(split_scores(tree, X, y, node=1)),
    )


def test_a_tree_stays_as_fitted(carry):
    model = C45Classifier(class_weight={"low": 2}).fit(X, y)
    before = views(model)
    model.class_weight["low"] = 9
    assert views(carry(model)) == before
    model = carry(carry(model.set_params(pruning=None, **OTHERS)))
    assert views(model) == before
    assert model.get_params().items() >= OTHERS.items()
    model.set_params(max_depth=None).fit(X, y)
    assert "gini" in export_graphviz(model, impurity=True)


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_an_ensemble_stays_as_fitted(name, carry):
    model = fitted(name)
    before = model.feature_importances_, views(model.estimators_[1])
    model = carry(fitted(name).set_params(**OTHERS))
    assert_array_equal(model.feature_importances_, before[0])
    assert views(model.estimators_[1]) == before[1]


def test_a_search_stays_as_fitted(carry):
    grid, scoring = {"min_cases": [2, 9]}, ["accuracy", "neg_log_loss"]
    search = C45GridSearchCV(None, grid, cv=2, scoring=scoring, refit="neg_log_loss")
    score = search.fit(X, y).score(X, y)
    search = carry(search.set_params(scoring="f1_macro", refit=False))
    assert list(search.scorer_) == scoring
    assert search.score(X, y) == score
    assert len(search.predict(X)) == len(y)
    assert not hasattr(search.fit(X, y).set_params(refit=True), "predict")


def test_replacing_a_scoring_function_lets_a_search_be_stored(carry):
    search = ESTIMATORS["search"]()
    search.set_params(scoring=lambda *data: get_scorer("f1_macro")(*data)).fit(X, y)
    score = search.score(X, y)
    assert carry(search.set_params(scoring="f1_macro")).score(X, y) == score


def test_an_assigned_tree_takes_effect(carry):
    model = C45Classifier().fit(X, y)
    model.tree_ = model.tree_.cut(model.tree_.depth == 1)
    model = carry(model)
    assert model.get_depth() == 1
    assert model.apply(X).max() < model.tree_.node_count
    assert np.count_nonzero(model.feature_importances_) == 1
    assert "├" not in export_text(model)
    assert_array_equal(explain(model, X).predictions, model.predict(X))


def test_a_wrong_tree_is_refused():
    model, other = fitted("tree"), C45Classifier().fit([[0], [1]], [0, 1])
    for tree in (None, other.tree_):
        with pytest.raises(ValueError, match="tree_ must be a tree for this model"):
            model.tree_ = tree
    with pytest.raises(NotFittedError):
        C45Classifier().tree_ = other.tree_


@pytest.mark.parametrize("name", ["tree", "rules", "forest"])
def test_assigned_classes_rename_them_everywhere(name, carry):
    def text(model):
        if name == "rules":
            return repr(model.rules_)
        return export_text(getattr(model, "estimators_", [model])[0])

    model = fitted(name)
    assert "mid" in text(model)
    expected = np.char.upper(model.predict(X))
    with pytest.raises(ValueError, match="give 3 different labels"):
        model.classes_ = ["a", "a", "b"]
    model.classes_ = ["LOW", "MID", "TOP"]
    assert_array_equal(carry(model).predict(X), expected)
    assert "MID" in text(carry(model))


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        ("forest", "estimators_"),
        ("boosting", "estimators_"),
        ("rules", "rules_"),
        ("search", "best_params_"),
        ("search", "best_index_"),
    ],
)
def test_other_assignments_are_refused(name, attribute):
    model = fitted(name, 60)
    with pytest.raises(AttributeError, match=f"{attribute} is read-only"):
        setattr(model, attribute, getattr(model, attribute))


def test_an_ensembles_members_cannot_be_changed():
    members = fitted("forest", 60).estimators_
    with pytest.raises(AttributeError, match="read-only"):
        members.pop()
    with pytest.raises(AttributeError, match=r"copy\.copy"):
        members[0].tree_ = members[1].tree_
    own = copy.copy(members[0])
    own.tree_ = members[1].tree_
    assert_array_equal(own.apply(X), members[1].apply(X))
    assert len(pickle.loads(pickle.dumps(members))) == 3
