"""A small, seeded instance of each estimator, for tests to clone."""

import pytest

import sklearn_c45 as c45

ESTIMATORS = [
    c45.C45Classifier(),
    c45.C45RuleClassifier(),
    c45.C45BoostingClassifier(n_estimators=3),
    c45.C45ForestClassifier(n_estimators=3, random_state=0),
    c45.C45GridSearchCV(param_grid={"min_cases": [2, 5]}),
]

every_estimator = pytest.mark.parametrize(
    "model", ESTIMATORS, ids=lambda model: type(model).__name__
)
