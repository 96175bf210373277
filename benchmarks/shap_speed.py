"""Times shap_values against shap's TreeExplainer, on trees with as many leaves."""

from common import best_times
from sklearn.tree import DecisionTreeClassifier
from suite.tables import synth

from sklearn_c45 import C45Classifier, shap_values

N_ROWS = 1000


def compare(n_classes):
    import shap

    X, y = synth(20_000, n_classes=n_classes)
    model = C45Classifier().fit(X, y)
    rival = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=model.get_n_leaves(), random_state=0
    )
    explainer = shap.TreeExplainer(rival.fit(X, y))
    times = best_times(
        lambda: shap_values(model, X[:N_ROWS]),
        lambda: explainer.shap_values(X[:N_ROWS], check_additivity=False),
    )
    ours, theirs = (seconds / N_ROWS * 1e6 for seconds in times)
    print(
        f"{n_classes} classes, {model.get_n_leaves():,} leaves: {ours:.1f} µs a row "
        f"against {theirs:,.0f}, {theirs / ours:.0f}× as fast"
    )


if __name__ == "__main__":
    compare(n_classes=2)
    compare(n_classes=26)
