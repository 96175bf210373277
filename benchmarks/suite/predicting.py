"""Apply a fitted tree to rows."""

from sklearn_c45 import C45Classifier, explain, shap_values, split_scores

from .tables import CONTAINERS, LARGE, SMALL, contained, synth


class Containers:
    param_names = "rows", "container"
    params = [1, LARGE], list(CONTAINERS)

    def setup(self, n_rows, container):
        X, y = contained(container, max(n_rows, 10 * SMALL))
        self.model, self.X = C45Classifier().fit(X, y), X[:n_rows]

    def time_predict(self, *_):
        self.model.predict(self.X)

    def time_predict_proba(self, *_):
        self.model.predict_proba(self.X)

    peakmem_predict_proba = time_predict_proba


class Inspection:
    param_names = ("rows",)
    params = ([SMALL, LARGE],)

    def setup(self, n_rows):
        self.X, self.y = synth(n_rows)
        self.model = C45Classifier().fit(self.X, self.y)

    def time_apply(self, _):
        self.model.apply(self.X)

    def time_decision_path(self, _):
        self.model.decision_path(self.X)

    def time_explain(self, _):
        explain(self.model, self.X)

    def time_shap_values(self, _):
        shap_values(self.model, self.X)

    def time_split_scores(self, _):
        split_scores(self.model, self.X, self.y)

    def time_pruning_path(self, _):
        self.model.cost_complexity_pruning_path(self.X, self.y)

    peakmem_decision_path = time_decision_path
    peakmem_shap_values = time_shap_values
