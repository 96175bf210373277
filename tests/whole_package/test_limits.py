"""Past a limit a fit is refused at once; within them, memory follows the data."""

import awkward_tables as tables
import numpy as np
import pandas as pd
import pytest
from isolation import MARKS, isolated, spare_memory
from scipy import sparse

import sklearn_c45 as c45
from sklearn_c45 import C45Classifier

pytestmark = MARKS

ESTIMATORS = {
    "tree": C45Classifier(),
    "rules": c45.C45RuleClassifier(random_state=0),
    "boosting": c45.C45BoostingClassifier(2),
    "forest": c45.C45ForestClassifier(2, random_state=0),
    "search": c45.C45GridSearchCV(param_grid={"min_cases": [2, 5]}, cv=2),
}


def fit(estimator, megabytes, make_table, *sizes):
    """Return the accuracy on the first rows, once fitted in this much memory."""
    X, y = make_table(*sizes)
    with spare_memory(megabytes):
        return estimator.fit(X, y).score(X[:2000], y[:2000])


def too_long():
    return np.broadcast_to(0.0, (2**31, 1)), np.broadcast_to(0, 2**31)


def too_wide():
    return sparse.csr_array((4, 2**31)), [0, 0, 1, 1]


def telling_categories(n_categories, n_classes):
    """No category is of one class, since those are merged before they are counted."""
    codes = np.arange(n_categories).repeat(8)
    y = (codes + (np.arange(len(codes)) % 8 == 0)) % n_classes
    return pd.DataFrame({"shop": pd.Categorical(codes)}), y


@pytest.mark.parametrize("name", ["tree", "search"])
@pytest.mark.parametrize("table", [too_long, too_wide])
def test_too_large_a_table_is_refused(name, table):
    with pytest.raises(ValueError, match="2,147,482,623 rows and 8,000,000 columns"):
        isolated(fit, ESTIMATORS[name], 20, table)


@pytest.mark.parametrize("sizes", [(2001, 2), (50_000, 2), (50_000, 5000)], ids=str)
def test_too_many_categories_to_group_are_refused(sizes):
    grouping = C45Classifier(categorical_split="grouped", cardinality_correction=False)
    message = f"Column 'shop' has {sizes[0]:,} categories.*limit is 2,000"
    with pytest.raises(ValueError, match=message):
        isolated(fit, grouping, 200, telling_categories, *sizes)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(
    ("table", "size", "accuracy"),
    [
        (tables.many_classes, 1000, 0.5),
        (tables.distinct_strings, 100_000, 0.25),
        (tables.mostly_missing_categories, 1000, 0.5),
        (tables.wide_sparse, 100_000, 0.95),
        (tables.chain_with_missing, 200, 0.45),
    ],
)
def test_awkward_tables_fit_in_little_memory(name, table, size, accuracy):
    assert isolated(fit, ESTIMATORS[name], 400, table, size) > accuracy
