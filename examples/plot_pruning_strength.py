"""
Error and size against the strength of pruning
==============================================

Pruning raises the training error at once, but the error on new rows hardly moves until
the tree is too small for the problem. Each column is one search, which grows only one
tree for each fold. Alphas and budgets give nested trees; confidence factors need not.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import RepeatedStratifiedKFold

from sklearn_c45 import C45Classifier, C45GridSearchCV

X, y = load_iris(return_X_y=True)
cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
strengths = [
    ("confidence_factor", np.geomspace(1, 0.001, 16), "error_based"),
    ("ccp_alpha", np.geomspace(0.001, 0.3, 16), None),
    ("max_leaf_nodes", np.arange(12, 1, -1), None),
]

figure, axes = plt.subplots(
    2, 3, figsize=(10, 5), sharex="col", sharey="row", layout="constrained"
)
for (name, values, pruning), (above, below) in zip(strengths, axes.T, strict=True):
    tree = C45Classifier(min_cases=1, mdl_correction=False, pruning=pruning)
    search = C45GridSearchCV(tree, {name: values}, cv=cv, return_train_score=True)
    results = search.fit(X, y).cv_results_
    for part, label in [("train", "training rows"), ("test", "new rows")]:
        above.plot(values, 100 * (1 - results[f"mean_{part}_score"]), ".-", label=label)
    below.plot(values, results["mean_n_leaves"], ".-", color="C2")
    below.set(xlabel=name, xscale="linear" if name == "max_leaf_nodes" else "log")
    below.xaxis.set_inverted(values[0] > values[-1])
axes[0, 0].set(ylabel="Error (%)", ylim=(0, 12))
axes[0, 0].legend()
axes[1, 0].set(ylabel="Leaves")
figure.suptitle("Iris: pruning grows stronger to the right")
plt.show()
