"""Serve one of the libraries that Python can call. The package gives the protocol."""

import re
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from common import scikit_learn_tree, take_turn, version_of


@dataclass
class Problem:
    n_classes: int
    n_leaves: int
    n_categories: list[int]

    def as_frame(self, X):
        frame = pd.DataFrame(X).add_prefix("x")
        for name, count in zip(frame.columns, self.n_categories, strict=True):
            if count:
                codes = frame[name].fillna(-1).astype(int)
                words = [f"c{code}" for code in range(count)]
                frame[name] = pd.Categorical.from_codes(codes, words)
        return frame


class ScikitLearn:
    """The others have the same methods. Only ``fit`` is timed."""

    distribution = "scikit-learn"

    def convert(self, problem, X):
        return X

    def fit(self, problem, X, y):
        self.model = scikit_learn_tree().fit(X, y)

    def assess(self, problem, X, y):
        """Return the accuracy and the number of leaves."""
        return self.model.score(X, y), self.model.get_n_leaves()


class Ours(ScikitLearn):
    distribution = "sklearn-c45"

    def __init__(self):
        from sklearn_c45 import C45Classifier

        self.estimator = C45Classifier

    def convert(self, problem, X):
        return problem.as_frame(X) if any(problem.n_categories) else X

    def fit(self, problem, X, y):
        self.model = self.estimator().fit(X, y)


class Ydf:
    distribution = "ydf"

    def __init__(self):
        import ydf

        ydf.verbose(0)
        self.learner = ydf.CartLearner

    def convert(self, problem, X):
        return {
            name: np.array(column.astype(object).fillna(""), bytes)
            if column.dtype == "category"
            else column.to_numpy(np.float32)
            for name, column in problem.as_frame(X).items()
        }

    def fit(self, problem, X, y):
        self.model = self.learner(
            label="y", validation_ratio=0.0, max_depth=-1, min_examples=2, num_threads=1
        ).train(X | {"y": y})

    def assess(self, problem, X, y):
        # Its quick engine refuses a very large tree.
        predicted = self.model.predict_class(X, use_slow_engine=True)
        accuracy = np.mean(predicted.astype(int) == y)
        return accuracy, (self.model.num_nodes() + 1) // 2


class LightGbm:
    """One tree with as many leaves as ours. A tree can tell only two classes apart."""

    distribution = "lightgbm"

    def __init__(self):
        import lightgbm

        self.lightgbm = lightgbm

    def convert(self, problem, X):
        return X

    def fit(self, problem, X, y):
        options = {
            "objective": "binary",
            "num_leaves": max(2, problem.n_leaves),
            "min_data_in_leaf": 2,
            "learning_rate": 1,
            "num_threads": 1,
            "verbose": -1,
        }
        categorical = np.flatnonzero(problem.n_categories).tolist()
        data = self.lightgbm.Dataset(X, y % 2, categorical_feature=categorical)
        self.model = self.lightgbm.train(options, data, num_boost_round=1)

    def assess(self, problem, X, y):
        accuracy = np.mean((self.model.predict(X) > 0.5) == y)
        leaves = int(re.search(r"num_leaves=(\d+)", self.model.model_to_string())[1])
        return accuracy if problem.n_classes == 2 else np.nan, leaves


class OneDal:
    """A forest of one tree, on all the rows and columns."""

    distribution = "scikit-learn-intelex"
    method = "defaultDense"

    def __init__(self):
        import daal4py

        daal4py.daalinit(1)
        self.daal = daal4py

    def convert(self, problem, X):
        # It has no notion of a missing value, so these become the lowest value.
        return np.nan_to_num(X, nan=-1000.0)

    def fit(self, problem, X, y):
        training = self.daal.decision_forest_classification_training(
            problem.n_classes,
            method=self.method,
            nTrees=1,
            bootstrap=False,
            featuresPerNode=X.shape[1],
            minObservationsInLeafNode=2,
        )
        self.model = training.compute(X, y[:, None].astype(float)).model

    def assess(self, problem, X, y):
        predictor = self.daal.decision_forest_classification_prediction(
            problem.n_classes
        )
        predicted = predictor.compute(X, self.model).prediction.ravel()
        tree = self.daal.getTreeState(self.model, 0, problem.n_classes)
        return np.mean(predicted == y), tree.leaf_count


class OneDalHistogram(OneDal):
    method = "hist"


LIBRARIES = {
    "sklearn-c45": Ours,
    "scikit-learn": ScikitLearn,
    "ydf": Ydf,
    "lightgbm": LightGbm,
    "onedal": OneDal,
    "onedal-hist": OneDalHistogram,
}


class Server:
    def __init__(self, library):
        self.library = library

    def load(self, n_rows, n_training, n_classes, n_leaves, n_categories, path):
        counts = list(map(int, n_categories.split(",")))
        self.problem = Problem(int(n_classes), int(n_leaves), counts)
        table = np.fromfile(path, "<f8").reshape(int(n_rows), -1)
        self.training, self.test = (
            (
                self.library.convert(self.problem, np.ascontiguousarray(part[:, :-1])),
                part[:, -1].astype(int),
            )
            for part in np.split(table, [int(n_training)])
        )
        return ["ready"]

    def fit(self):
        return [take_turn(lambda: self.library.fit(self.problem, *self.training))]

    def assess(self):
        return self.library.assess(self.problem, *self.test)


if __name__ == "__main__":
    try:
        server = Server(LIBRARIES[sys.argv[1]]())
    except ImportError as error:
        sys.exit(str(error))
    print(version_of(server.library.distribution), flush=True)
    for line in sys.stdin:
        request, *arguments = line.rstrip("\n").split(" ", 6)
        print(*getattr(server, request)(*arguments), flush=True)
