"""Compare the ways to prune by 10-fold error and size, on 26 classic data sets.

    C45_REFERENCE_DIR=... python benchmarks/accuracy.py [--jobs 2] [--by-data-set]

The folder holds the data sets. All tuning happens inside the training folds.
"""

import argparse
import warnings
from statistics import fmean, geometric_mean

import pandas as pd
from common import reference_data, scikit_learn_tree
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import C45Classifier, C45GridSearchCV

VARIATIONS = [
    {"pruning": None},
    {"pruning": None, "min_gain": 0.05},
    {"pruning": None, "early_stopping": True},
    {"pruning": "pessimistic"},
    {"pruning": "reduced_error"},
    {"pruning": "cost_complexity"},
    {"max_leaf_nodes": 20},
]


def describe(options):
    listed = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return f"`{listed}`".replace("'", '"')


MODELS = {
    "`C45Classifier()`": C45Classifier(),
    **{describe(each): C45Classifier(random_state=0, **each) for each in VARIATIONS},
    "`C45GridSearchCV()`": C45GridSearchCV(),
    "`C45GridSearchCV(one_standard_error=True)`": C45GridSearchCV(
        one_standard_error=True
    ),
    "scikit-learn's tree": DecisionTreeClassifier(random_state=0),
    "scikit-learn's tree, entropy, 2 rows a leaf": scikit_learn_tree(),
}


def cross_validate(model, name):
    """Return the share of errors, and the mean number of leaves."""
    data = reference_data.load(name)
    X, y = data.X, data.y
    if isinstance(model, DecisionTreeClassifier):
        X = pd.get_dummies(X, dtype=float)
    errors, leaves = 0, []
    for train, test in data.folds():
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            fitted = clone(model).fit(X.iloc[train], y[train])
        errors += (fitted.predict(X.iloc[test]) != y[test]).sum()
        leaves.append(getattr(fitted, "best_estimator_", fitted).get_n_leaves())
    return errors / len(y), fmean(leaves)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--by-data-set", action="store_true")
    arguments = parser.parse_args()
    names = list(reference_data.recorded_accuracy())
    print("| Model | Error | Leaves | Leaves, geometric mean |")
    print("| --- | --: | --: | --: |")
    for label, model in MODELS.items():
        results = Parallel(arguments.jobs)(
            delayed(cross_validate)(model, name) for name in names
        )
        errors, leaves = zip(*results, strict=True)
        means = f"{fmean(errors):.2%} | {fmean(leaves):.1f}"
        print(f"| {label} | {means} | {geometric_mean(leaves):.1f} |", flush=True)
        if arguments.by_data_set:
            for name, (error, size) in zip(names, results, strict=True):
                print(f"| … on {name} | {error:.2%} | {size:.1f} | |")


if __name__ == "__main__":
    main()
