"""The estimators that grow many trees: searches, rules and ensembles."""

import numpy as np
from sklearn.base import clone

import sklearn_c45 as c45

from .tables import LARGE, SMALL, contained

ESTIMATORS = {
    "search": c45.C45GridSearchCV(),
    "search of alphas": c45.C45GridSearchCV(
        param_grid={"ccp_alpha": np.geomspace(1e-5, 1e-2, 20)}
    ),
    "rules": c45.C45RuleClassifier(random_state=0),
    "boosting": c45.C45BoostingClassifier(),
    "forest": c45.C45ForestClassifier(20, random_state=0),
}


class Fit:
    param_names = "rows", "estimator"
    params = [SMALL, LARGE // 5], list(ESTIMATORS)

    def setup(self, n_rows, estimator):
        self.X, self.y = contained("pandas categorical", n_rows)
        self.model = clone(ESTIMATORS[estimator])

    def time_fit(self, *_):
        self.model.fit(self.X, self.y)

    peakmem_fit = time_fit


class Predict:
    param_names = "rows", "estimator"
    params = [1, LARGE // 5], ["rules", "boosting", "forest"]

    def setup(self, n_rows, estimator):
        X, y = contained("C order", max(n_rows, 10 * SMALL))
        self.model, self.X = clone(ESTIMATORS[estimator]).fit(X, y), X[:n_rows]

    def time_predict(self, *_):
        self.model.predict(self.X)

    def time_predict_proba(self, *_):
        self.model.predict_proba(self.X)
