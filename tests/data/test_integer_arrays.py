"""Arrays of integers, some read in place, give what their floats give."""

import numpy as np
import pytest

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    C45RuleClassifier,
    explain,
    shap_values,
)

RANDOM = np.random.default_rng(0)
FLOATS = RANDOM.integers(0, 256, (600, 11)).astype(float)
y = FLOATS[:, 0] + FLOATS[:, 9] + RANDOM.normal(0, 30, 600) > 255
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["u1", "i8", ">i8", "i4", "u8"])
def test_a_tree_and_its_explanations(dtype, layout):
    floats = FLOATS if dtype[0] == "u" else FLOATS - 128
    X = LAYOUTS[layout](floats.astype(dtype))
    model, expected = C45Classifier().fit(X, y), C45Classifier().fit(floats, y)
    np.testing.assert_equal(model.tree_.state(), expected.tree_.state())
    np.testing.assert_array_equal(model.apply(X), expected.apply(floats))
    np.testing.assert_array_equal(shap_values(model, X), shap_values(expected, floats))
    assert str(explain(model, X[:5])) == str(explain(expected, floats[:5]))


@pytest.mark.parametrize("dtype", ["u1", "i8"])
@pytest.mark.parametrize(
    "model",
    [
        C45RuleClassifier(random_state=0),
        C45BoostingClassifier(n_estimators=3),
        C45ForestClassifier(n_estimators=6, random_state=0),
        C45GridSearchCV(cv=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_other_estimators(model, dtype):
    X = FLOATS.astype(dtype)
    expected = model.fit(FLOATS, y).predict_proba(FLOATS)
    np.testing.assert_array_equal(model.fit(X, y).predict_proba(X), expected)
