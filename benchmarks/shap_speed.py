"""Times shap_values against shap's TreeExplainer, on trees with as many leaves."""

import time
import timeit

from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import C45Classifier, shap_values

N_ROWS = 1000


def microseconds_a_row(explain, X):
    timer = timeit.Timer(lambda: explain(X[:N_ROWS]), timer=time.process_time)
    return min(timer.repeat(3, 1)) / N_ROWS * 1e6


def compare(n_classes):
    import shap

    X, y = make_classification(
        20_000, 20, n_informative=10, n_classes=n_classes, flip_y=0.05, random_state=0
    )
    model = C45Classifier().fit(X, y)
    rival = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=model.get_n_leaves(), random_state=0
    )
    explainer = shap.TreeExplainer(rival.fit(X, y))
    ours = microseconds_a_row(lambda rows: shap_values(model, rows), X)
    theirs = microseconds_a_row(
        lambda rows: explainer.shap_values(rows, check_additivity=False), X
    )
    print(
        f"{n_classes} classes, {model.get_n_leaves():,} leaves: {ours:.1f} µs a row "
        f"against {theirs:,.0f}, {theirs / ours:.0f}× as fast"
    )


if __name__ == "__main__":
    compare(n_classes=2)
    compare(n_classes=26)
