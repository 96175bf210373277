"""Compare boosting with C5.0 and AdaBoost, and the forest with scikit-learn's.

    C45_REFERENCE_DIR=... python benchmarks/ensemble_quality.py errors [--rscript PATH]
    C45_REFERENCE_DIR=... python benchmarks/ensemble_quality.py times [--trees 20]

The folder holds the classic data sets. C5.0 is run if --rscript names an Rscript that
has the package C50. scikit-learn gets categories as codes, and missing values as NaN,
except for AdaBoost, which refuses NaN and gets -1.
"""

import argparse
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import as_codes, best_times, reference_data, scikit_learn_tree
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from suite.tables import synth

from sklearn_c45 import C45BoostingClassifier, C45Classifier, C45ForestClassifier

C50_PROGRAM = """
data <- read.csv(commandArgs(TRUE)[1])
y <- factor(data$y)
X <- data[setdiff(names(data), c("y", "fold"))]
X[] <- Map(function(column, name) {
  if (startsWith(name, "category")) factor(column) else as.numeric(column)
}, X, names(X))
X <- Filter(function(column) !is.factor(column) || nlevels(column) > 1, X)
errors <- sapply(unique(data$fold), function(fold) {
  test <- data$fold == fold
  sum(predict(C50::C5.0(X[!test, ], y[!test], trials = 10), X[test, ]) != y[test])
})
cat(sum(errors) / nrow(data))
"""


def as_named_codes(X):
    """Return a frame of numbers, whose column names tell which were categories."""
    kinds = ["category" if dtype == "category" else "number" for dtype in X.dtypes]
    names = [f"{kind}{index}" for index, kind in enumerate(kinds)]
    return pd.DataFrame(as_codes(X), columns=names)


def quality_of(model, X, data):
    """Return the error and the log-loss."""
    labels = np.unique(data.y, return_inverse=True)[1]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of classes in training fold")
        probabilities = cross_val_predict(
            model, X, labels, cv=data.folds(), method="predict_proba"
        )
    # As predict does, take the earliest class on a tie.
    predicted = probabilities.round(9).argmax(axis=1)
    return np.mean(predicted != labels), log_loss(labels, probabilities)


def error_of_c50(data, rscript):
    fold = np.empty(len(data.y), int)
    for index, (_, test) in enumerate(data.folds()):
        fold[test] = index
    with tempfile.TemporaryDirectory() as folder:
        table, program = Path(folder, "data.csv"), Path(folder, "c50.R")
        as_named_codes(data.X).assign(y=data.y, fold=fold).to_csv(table, index=False)
        program.write_text(C50_PROGRAM)
        return float(subprocess.check_output([rscript, program, table]))


def compare_errors(n_seeds, rscript):
    def of_forest(forest, X, data):
        seeds = range(n_seeds)
        return np.mean([quality_of(forest(random_state=s), X, data) for s in seeds], 0)

    def show(name, row):
        cells = (f"{error:9.2%} {loss:5.3f}" for error, loss in row)
        print(f"{name:16}", *cells, flush=True)

    titles = "tree", "boosting", "C5.0", "forest", "sklearn"
    print(f"{'error, log-loss':16}", *(f"{title:>15}" for title in titles))
    rows = []
    for name in reference_data.recorded_accuracy():
        data = reference_data.load(name)
        rows.append(
            [
                quality_of(C45Classifier(), data.X, data),
                quality_of(C45BoostingClassifier(), data.X, data),
                (error_of_c50(data, rscript) if rscript else np.nan, np.nan),
                of_forest(C45ForestClassifier, data.X, data),
                of_forest(RandomForestClassifier, as_codes(data.X), data),
            ]
        )
        show(name, rows[-1])
    show("mean", np.mean(rows, axis=0))


def show_times(title, ours, theirs):
    mine, other = (1000 * seconds for seconds in best_times(ours, theirs, budget=5))
    print(f"{title:28} {mine:9.0f} {other:9.0f} {other / mine:7.1f}", flush=True)


def compare_times(n_trees):
    tables = {}
    for name in "letter", "adult":
        data = reference_data.load(name)
        tables[name] = data.X, as_codes(data.X), data.y
    X, y = synth()
    tables["synth"] = X, X, y

    print(f"{'CPU ms':28} {'ours':>9} {'sklearn':>9} {'ratio':>7}")
    for name, (X, codes, y) in tables.items():
        if name != "synth":
            # With leaves of one row, the first tree is perfect and AdaBoost stops.
            tree = scikit_learn_tree()
            theirs = AdaBoostClassifier(tree, n_estimators=10, random_state=0)
            show_times(
                f"{name}: boosting fit",
                partial(C45BoostingClassifier().fit, X, y),
                partial(theirs.fit, np.nan_to_num(codes, nan=-1), y),
            )
        ours = C45ForestClassifier(n_trees, random_state=0)
        theirs = RandomForestClassifier(n_trees, random_state=0)
        fits = partial(ours.fit, X, y), partial(theirs.fit, codes, y)
        show_times(f"{name}: forest fit", *fits)
        for method in "predict", "predict_proba":
            show_times(
                f"{name}: forest {method}",
                partial(getattr(ours, method), X),
                partial(getattr(theirs, method), codes),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["errors", "times"])
    parser.add_argument("--seeds", type=int, default=1, help="forests for each fold")
    parser.add_argument("--trees", type=int, default=100, help="of the timed forests")
    parser.add_argument("--rscript", help="an Rscript that has the package C50")
    arguments = parser.parse_args()
    if arguments.what == "errors":
        compare_errors(arguments.seeds, arguments.rscript)
    else:
        compare_times(arguments.trees)
