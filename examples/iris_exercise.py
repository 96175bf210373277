"""
Comparing ways to prune on iris
===============================

The classic laboratory exercise. Hold out a third of the flowers, and compare no
pruning, pre-pruning and each post-pruning on the rest. Only then does the best tree
meet the test rows.
"""

# %%
# Compare the strategies
# ----------------------
# Each is a value of a parameter, so one search tries them all. Collapsing and the
# threshold cost are off, to leave all the pruning to the strategy.
from sklearn.datasets import load_iris
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import train_test_split

from sklearn_c45 import C45Classifier, C45GridSearchCV, export_text

iris = load_iris()
X, y = iris.data, iris.target_names[iris.target]
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=1 / 3, stratify=y, random_state=42
)

strategies = {
    "no pruning": {"pruning": [None]},
    "pre: depth of 2": {"pruning": [None], "max_depth": [2]},
    "pre: early stopping": {"pruning": [None], "early_stopping": [True]},
    "post: error-based": {"pruning": ["error_based"]},
    "post: pessimistic": {"pruning": ["pessimistic"]},
    "post: reduced-error": {"pruning": ["reduced_error"]},
    "post: cost-complexity": {"pruning": ["cost_complexity"]},
}
metrics = {
    "accuracy": "accuracy",
    "precision": "precision_macro",
    "recall": "recall_macro",
    "F1": "f1_macro",
}
search = C45GridSearchCV(
    C45Classifier(min_cases=1, collapse=False, mdl_correction=False, random_state=0),
    list(strategies.values()),
    scoring=metrics,
    refit="accuracy",
    one_standard_error=True,
).fit(X_train, y_train)

results = search.cv_results_
print(f"{'5-fold means':22}", *(f"{name:>9}" for name in [*metrics, "leaves"]))
for row, strategy in enumerate(strategies):
    scores = (f"{results[f'mean_test_{name}'][row]:9.3f}" for name in metrics)
    print(f"{strategy:22}", *scores, f"{results['mean_n_leaves'][row]:9.1f}")

# %%
# Test the best
# -------------
# A difference of 0.01 above is one flower, which is chance. So the search has taken the
# smallest tree within a standard error of the best, and refitted it on all 100 rows.
print(f"\nBest: {list(strategies)[search.best_index_]}\n")
predicted = search.predict(X_test)
print(classification_report(y_test, predicted, digits=3))
print("Confusion matrix (a row for each true class):")
print(confusion_matrix(y_test, predicted), end="\n\n")
print(export_text(search, feature_names=iris.feature_names))
