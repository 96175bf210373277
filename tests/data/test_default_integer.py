"""Nothing depends on the width of NumPy's default integer."""

import pickle

import pytest
from narrow_integers import narrow_integers
from shipping import ESTIMATORS, mixed_table

from sklearn_c45 import (
    C45Classifier,
    explain,
    export_sql,
    export_text,
    shap_values,
    split_scores,
)

MODELS = ESTIMATORS | {
    name: lambda name=name: C45Classifier(pruning=name, random_state=0)
    for name in ("pessimistic", "reduced_error", "cost_complexity")
}


def results(name):
    X, y = mixed_table()
    model = pickle.loads(pickle.dumps(MODELS[name]().fit(X, y)))
    found = [model.predict_proba(X).tolist()]
    model = getattr(model, "best_estimator_", model)
    found.append(model.apply(X).tolist())
    model = getattr(model, "estimators_", [model])[0]
    found += [export_text(model), export_sql(model, "t", "duckdb")]
    found.append(repr(explain(model, X)))
    if name != "rules":
        found += [model.get_depth(), model.decision_path(X).nnz]
        found += [repr(split_scores(model, X, y)), shap_values(model, X)[0].tolist()]
    return found


@pytest.mark.parametrize("name", MODELS)
def test_results_are_the_same_with_int32(name, monkeypatch):
    expected = results(name)
    narrow_integers(monkeypatch)
    assert results(name) == expected
