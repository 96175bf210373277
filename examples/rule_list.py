"""
From a tree to a list of rules
==============================

Turn a tree into a short list of rules, and see which rule decides a row.
"""

# %%
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from sklearn_c45 import C45Classifier, C45RuleClassifier, explain, export_text

cancer = load_breast_cancer()
names = {"feature_names": cancer.feature_names, "class_names": cancer.target_names}
X, X_new, y, y_new = train_test_split(
    cancer.data, cancer.target, stratify=cancer.target, random_state=0
)
tree = C45Classifier().fit(X, y)
model = C45RuleClassifier(random_state=0).fit(X, y)

print(export_text(model, **names))
print(f"{tree.get_n_leaves()} leaves: {tree.score(X_new, y_new):.1%} right on new rows")
print(f"{len(model.rules_)} rules: {model.score(X_new, y_new):.1%} right on new rows")

# %%
# A rule's confidence comes from the training rows, so check it on others.
print("\nHow each rule does on the new rows that it decides\n")
deciding, right = model.apply(X_new), model.predict(X_new) == y_new
for number, rule in enumerate(model.rules_):
    results = right[deciding == number]
    print(
        f"rule {number}: {results.sum()} of {len(results)} right; "
        f"its confidence is {rule.confidence:.0%}"
    )

# %%
# The first rule that covers a row is its whole explanation.
print("\nThe first new row\n")
print(explain(model, X_new[:1], **names))
