"""
How many trees?
===============

The test error of boosting and of a forest on handwritten digits, as trees are added.
One fit of each is enough: boosting gives its stages, and a forest's probabilities are
the mean of its trees'.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_c45 import C45BoostingClassifier, C45ForestClassifier

X, y = load_digits(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

# %%
# The first round of boosting is the tree that ``C45Classifier`` would give.
boosting = C45BoostingClassifier(n_estimators=60).fit(X_train, y_train)
boosting_errors = [
    np.mean(labels != y_test) for labels in boosting.staged_predict(X_test)
]
print(f"One tree: {boosting_errors[0]:.1%} errors")
print(f"Boosting: {boosting_errors[-1]:.1%}")

# %%
# A forest can estimate its own error, from the rows that each tree was not grown on.
forest = C45ForestClassifier(n_estimators=60, oob_score=True, random_state=0)
forest.fit(X_train, y_train)
votes = np.cumsum([tree.predict_proba(X_test) for tree in forest.estimators_], axis=0)
forest_errors = np.mean(forest.classes_[votes.argmax(axis=2)] != y_test.to_numpy(), 1)
print(f"Forest:   {forest_errors[-1]:.1%} (out of bag: {1 - forest.oob_score_:.1%})")

# %%
figure, axes = plt.subplots(layout="constrained")
for name, errors in ("Boosting", boosting_errors), ("Forest", forest_errors):
    axes.plot(range(1, len(errors) + 1), 100 * np.array(errors), label=name)
axes.set(xlabel="Trees", ylabel="Test error (%)", ylim=0)
axes.legend()
plt.show()
