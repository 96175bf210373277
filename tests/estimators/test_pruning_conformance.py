"""Every way to prune, and the search, pass scikit-learn's estimator checks."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_c45 import C45Classifier, C45GridSearchCV

HOLDING_OUT = [
    C45Classifier(pruning="reduced_error"),
    C45Classifier(pruning="cost_complexity"),
    C45Classifier(early_stopping=True),
]
OTHERS = [
    C45Classifier(pruning=None),
    C45Classifier(pruning="pessimistic"),
    C45Classifier(pruning="cost_complexity", ccp_alpha=0.01),
    C45Classifier(max_leaf_nodes=4),
    C45GridSearchCV(),
]


def expected_failures(estimator):
    reason = "A row is held out whole, but its copies may be parted."
    checks = [
        f"check_sample_weight_equivalence_on_{form}_data"
        for form in ("dense", "sparse")
    ]
    holds_out = repr(estimator) in map(repr, HOLDING_OUT)
    return dict.fromkeys(checks if holds_out else [], reason)


# Some checks of scikit-learn 1.6 have fewer rows of a class than the search has folds.
@pytest.mark.filterwarnings("ignore:The least populated class")
# A check gives 10 rows a count of 3 each, so an unseeded hold-out may prune a pattern.
@pytest.mark.filterwarnings("ignore:Pruning removed tests")
@parametrize_with_checks(HOLDING_OUT + OTHERS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)
