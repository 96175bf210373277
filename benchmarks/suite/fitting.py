"""Fit one tree: from each container, on each shape, and with each option."""

from sklearn_c45 import C45Classifier

from .tables import CONTAINERS, LARGE, SHAPES, SMALL, contained, synth

PRUNING = {
    "none": {"pruning": None},
    "error_based": {},
    "error_based, no raising": {"subtree_raising": False},
    "pessimistic": {"pruning": "pessimistic"},
    "reduced_error": {"pruning": "reduced_error"},
    "cost_complexity": {"pruning": "cost_complexity"},
    "early_stopping": {"pruning": None, "early_stopping": True},
    "max_leaf_nodes": {"max_leaf_nodes": 20},
}
GROWTH = {
    "j48": {"variant": "j48"},
    "entropy": {"criterion": "entropy"},
    "gini": {"criterion": "gini"},
    "grouped": {"categorical_split": "grouped"},
    "binary": {"categorical_split": "binary"},
}


class Containers:
    param_names = "rows", "container"
    params = [SMALL, LARGE], list(CONTAINERS)

    def setup(self, n_rows, container):
        self.X, self.y = contained(container, n_rows)

    def time_fit(self, *_):
        C45Classifier().fit(self.X, self.y)

    peakmem_fit = time_fit


class Shapes:
    param_names = "rows", "shape"
    params = [SMALL, LARGE], list(SHAPES)

    def setup(self, n_rows, shape):
        self.arguments = SHAPES[shape](n_rows, seed=0)

    def time_fit(self, *_):
        C45Classifier().fit(*self.arguments)

    peakmem_fit = time_fit


class Pruning:
    param_names = "rows", "strategy"
    params = [SMALL, LARGE], list(PRUNING)

    def setup(self, n_rows, strategy):
        self.X, self.y = synth(n_rows)
        self.model = C45Classifier(random_state=0, **PRUNING[strategy])

    def time_fit(self, *_):
        self.model.fit(self.X, self.y)

    peakmem_fit = time_fit


class Growth:
    param_names = "rows", "option"
    params = [SMALL, LARGE], list(GROWTH)

    def setup(self, n_rows, option):
        self.X, self.y = contained("pandas categorical", n_rows)
        self.model = C45Classifier(**GROWTH[option])

    def time_fit(self, *_):
        self.model.fit(self.X, self.y)


class Wide:
    param_names = "columns", "container"
    params = [50, 2000], ["C order", "CSR", "pandas numbers", "polars numbers"]

    def setup(self, n_columns, container):
        X, self.y = synth(SMALL, n_columns)
        self.X = CONTAINERS[container](X)
        self.model = C45Classifier().fit(self.X, self.y)

    def time_fit(self, *_):
        self.model.fit(self.X, self.y)

    def time_predict(self, *_):
        self.model.predict(self.X)


class Threads:
    param_names = "rows", "n_jobs"
    params = [SMALL, 10 * LARGE], [1, 2]

    def setup(self, n_rows, n_jobs):
        self.X, self.y = synth(n_rows)
        self.model = C45Classifier(n_jobs=n_jobs).fit(self.X[:LARGE], self.y[:LARGE])

    def time_fit(self, *_):
        self.model.fit(self.X, self.y)

    def time_predict(self, *_):
        self.model.predict(self.X)

    peakmem_fit = time_fit
