"""The J48 variant gives the trees that Weka 3.9.7 printed, kept in weka_trees/."""

from itertools import product

import pytest
from weka_trees import OPTIONS, TABLES, recorded

from sklearn_c45 import C45Classifier, export_text


def printed(X, y, flags):
    model = C45Classifier(variant="j48", cardinality_correction=False, **OPTIONS[flags])
    return export_text(model.fit(X, y), layout="j48")


# Weka never separates values within 1e-5, so it counts one possible cut fewer at a node
# that has both 0.01831 and 0.01832, and charges less for choosing among them.
DIFFERS = ("breast_cancer", "-U -O")


@pytest.mark.parametrize(
    ("name", "flags"), [run for run in product(TABLES, OPTIONS) if run != DIFFERS]
)
def test_tree_is_wekas(name, flags):
    assert printed(*TABLES[name](), flags) == recorded(name)[flags]


def test_the_one_difference_comes_from_values_too_close_for_weka():
    name, flags = DIFFERS
    X, y = TABLES[name]()
    assert printed(X, y, flags) != recorded(name)[flags]
    merged = X.replace({"concavity error": {0.01832: 0.01831}})
    assert printed(merged, y, flags) == recorded(name)[flags]
