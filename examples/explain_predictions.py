"""
Asking a tree why
=================

Why a tree tests what it does, and why a row gets its class.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

from sklearn_c45 import C45Classifier, explain, plot_tree, shap_values, split_scores

wine = load_wine()
names = {"feature_names": wine.feature_names, "class_names": wine.target_names}
X, X_new, y, _ = train_test_split(
    wine.data, wine.target, stratify=wine.target, random_state=0
)
model = C45Classifier().fit(X, y)
plot_tree(model, **names)

# %%
# Every column has a best test at the root, and one wins.
print(split_scores(model, X, y, **names), end="\n\n")

# %%
# The last of three new wines lacks the value that the root tests, so it takes every
# branch.
rows = X_new[:3].copy()
rows[2, model.tree_.feature[0]] = np.nan
explanations = explain(model, rows, **names)
print(explanations)

# %%
# SHAP values divide a probability among the columns.
label = explanations[0].prediction
print(f"\nWhat each column adds to the first wine's {wine.target_names[label]}\n")
result = shap_values(model, rows, **names)
values = result.values[0, :, label]
print(f"{result.base_values[0, label]:6.3f}  before any column is looked at")
for column in np.argsort(-abs(values))[: np.count_nonzero(values)]:
    print(f"{values[column]:+.3f}  {wine.feature_names[column]} = {rows[0, column]:g}")
print(f"{explanations[0].probabilities[label]:6.3f}  predicted")
plt.show()
