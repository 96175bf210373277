"""Files and pickles hold only the training values that prediction needs."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    C45RuleClassifier,
    explain,
    export_html,
    export_sql,
    export_text,
    load_model,
    save_model,
    shap_values,
    split_scores,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_c45.DataWarning")

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "email": [f"user{i}@secret.example" for i in range(400)],
        "rank": pd.Categorical(rng.choice(["secret1", "secret2"], 400), ordered=True),
        "plan": rng.choice(["free", "paid"], 400),
    }
)
y = X["plan"] == "paid"
MODELS = {
    "tree": C45Classifier(),
    "held out": C45Classifier(pruning="reduced_error", random_state=0),
    "rules": C45RuleClassifier(),
    "boosting": C45BoostingClassifier(),
    "forest": C45ForestClassifier(3, max_features=None, random_state=0),
    "search": C45GridSearchCV(param_grid={"min_cases": [2, 3]}, cv=2),
}


@pytest.fixture(params=["file", "pickle"])
def store(request, tmp_path):
    """Return a function that gives a model's bytes, and the model loaded from them."""

    def through(model):
        if request.param == "pickle":
            return pickle.dumps(model), pickle.loads(pickle.dumps(model))
        save_model(model, path := tmp_path / "model.json")
        return path.read_bytes(), load_model(path)

    return through


@pytest.mark.parametrize("name", MODELS)
def test_an_untested_column_is_not_saved(name, store):
    model = MODELS[name].fit(X, y)
    content, loaded = store(model)
    assert b"secret" not in content
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    for member in getattr(model, "estimators_", []):
        assert b"secret" not in store(member)[0]
    for kept in (model, copy.copy(model), copy.deepcopy(model)):
        assert len(getattr(kept, "best_estimator_", kept).categories_[0]) == 400


@pytest.mark.parametrize("name", MODELS)
def test_the_loaded_model_has_the_same_views(name, store):
    model = MODELS[name].fit(X, y)
    views = []
    if name not in ("forest", "boosting"):
        views += [export_text, export_html, lambda m: repr(explain(m, X))]
        views += [lambda m: export_sql(m, "t")]
    if name != "rules":
        views += [lambda m: shap_values(m, X).values.tolist()]
        views += [lambda m: shap_values(m, X).data.tolist()]
    if name in ("tree", "held out", "search"):
        views += [lambda m: repr(split_scores(m, X, y).columns)]
    loaded = store(model)[1]
    for view in views:
        assert view(loaded) == view(model)


def test_a_dropped_column_gives_no_warning(store, recwarn):
    loaded = store(C45Classifier().fit(X, y))[1]
    recwarn.clear()
    loaded.predict(X), explain(loaded, X), shap_values(loaded, X)
    split_scores(loaded, X, y)
    assert not recwarn.list


def shops(seed):
    """Return a table whose class a few of many shops decide, with other columns."""
    rng = np.random.default_rng(seed)
    shop = np.append(rng.integers(60, size=1500), np.arange(60, 120))
    size = rng.integers(5, size=len(shop))
    X = pd.DataFrame(
        {
            "shop": [f"<{number}>" for number in shop],
            "size": pd.Categorical(size, ordered=True),
            "day": rng.choice(list("abc"), len(shop)),
        }
    )
    y = ((shop % 10 == 0) & (size > 0)) ^ (rng.random(len(shop)) < 0.05)
    return X.mask(rng.random(X.shape) < 0.03), y


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
@pytest.mark.parametrize(
    "model",
    [
        C45Classifier(pruning="reduced_error", random_state=0),
        C45RuleClassifier(random_state=0),
        C45ForestClassifier(2, random_state=0),
    ],
    ids=["tree", "rules", "forest"],
)
def test_a_tested_column_keeps_what_it_needs(model, split, missing, store):
    X, y = shops(0)
    model.set_params(categorical_split=split, missing_strategy=missing).fit(X, y)
    content, loaded = store(model)
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_array_equal(store(loaded)[1].apply(X), model.apply(X))
    if isinstance(model, C45RuleClassifier):
        assert repr(loaded.rules_) == repr(model.rules_)
        if split == "multiway" and missing == "fractional":
            named = {s for s in model.categories_[0] if s in repr(model.rules_)}
            assert set(loaded.categories_[0]) == named
    else:
        trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
        absent = set.intersection(*(set(tree.absent(0)) for tree in trees))
        assert absent
        assert not any(model.categories_[0][c].encode() in content for c in absent)


def test_a_rule_cannot_name_a_category_that_was_left_out(tmp_path):
    save_model(C45RuleClassifier(random_state=0).fit(*shops(0)), path := tmp_path / "m")
    document = json.loads(path.read_bytes()) | {"checksum": None}
    document["model"]["fitted"]["schema"]["columns"][0]["categories"].pop()
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="category in a condition"):
        load_model(path)
