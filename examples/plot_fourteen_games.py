"""
Cost-complexity pruning by hand
===============================

Fourteen games are few enough to check each step on paper. A test's alpha is
(R(node) − R(subtree)) / (leaves − 1), and the test with the least is cut first.
"""

# %%
# Grow CART's tree in full
# ------------------------
import matplotlib.pyplot as plt

from sklearn_c45 import C45Classifier, export_text

# fmt: off
X = [[3, 29, 1], [2, 31, 0], [1, 23, 0], [6, 21, 0], [4, 25, 1], [5, 30, 1], [9, 18, 0],
     [8, 20, 1], [3, 34, 1], [6, 23, 1], [5, 26, 1], [6, 25, 1], [4, 31, 0], [7, 27, 0]]
# fmt: on
y = [1, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0]

cart = C45Classifier(
    criterion="gini", split_point="midpoint", min_cases=1, collapse=False, pruning=None
).fit(X, y)
print(export_text(cart))
print("Two new games:", cart.predict([[5, 20, 1], [4, 29, 1]]))

# %%
# Cut the weakest links
# ---------------------
# R is the share of games misclassified, as in CART, or the weighted Gini impurity, as
# in scikit-learn.
_, (cost_axes, size_axes) = plt.subplots(1, 2, figsize=(8, 3.5), layout="constrained")
for cost in ("error", "impurity"):
    path = cart.set_params(ccp_cost=cost).cost_complexity_pruning_path(X, y)
    print(f"\nR is the {cost}\n alpha      R leaves")
    for step in zip(path.ccp_alphas, path.impurities, path.n_leaves, strict=True):
        print("{:.4f} {:.4f} {:6}".format(*step))
    cost_axes.step(path.ccp_alphas, path.impurities, "o-", where="post", label=cost)
    size_axes.step(path.ccp_alphas, path.n_leaves, "o-", where="post")
cost_axes.set(xlabel="ccp_alpha", ylabel="R of the tree")
size_axes.set(xlabel="ccp_alpha", ylabel="Leaves")
cost_axes.legend(title="ccp_cost")
plt.show()
