"""
Nested cross-validation on iris
===============================

The score that chose alpha is too kind to the tree it chose. For a fair one, choose
alpha by 3 inner folds within each of 5 outer folds. On 150 rows the result moves by
points from one shuffle to the next, so report a mean and a spread.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_c45 import C45Classifier, C45GridSearchCV

X, y = load_iris(return_X_y=True)
n_shuffles = 30
outer = RepeatedStratifiedKFold(n_splits=5, n_repeats=n_shuffles, random_state=0)
# The first of equal scores wins, so the strongest pruning comes first.
alphas = {"ccp_alpha": np.geomspace(0.3, 0.001, 15)}
models = {
    "C4.5, alpha searched": C45GridSearchCV(C45Classifier(pruning=None), alphas, cv=3),
    "C4.5, defaults": C45Classifier(),
    "Logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "SVM": make_pipeline(StandardScaler(), SVC()),
}

accuracies = {}
for name, model in models.items():
    scores = cross_val_score(model, X, y, cv=outer).reshape(n_shuffles, -1).mean(axis=1)
    accuracies[name] = 100 * scores
    print(f"{name:22} {scores.mean():.1%} ({scores.min():.1%} to {scores.max():.1%})")

# %%
_, axes = plt.subplots(figsize=(8, 4), layout="constrained")
axes.boxplot(list(accuracies.values()))
axes.set_xticks(range(1, len(models) + 1), list(models))
axes.set(ylabel="5-fold accuracy (%)", title=f"Iris, over {n_shuffles} shuffles")
plt.show()
