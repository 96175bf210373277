"""The classifier gives the trees of Release 8 and of J48, node for node."""

from functools import lru_cache

import pytest
import reference_data
from comparison import assert_is_reference_tree, from_fitted

from sklearn_c45 import C45Classifier

# The runs of one data set come together.
load = lru_cache(maxsize=1)(reference_data.load)


@pytest.mark.parametrize("run", reference_data.runs(), ids=str)
def test_tree_is_the_reference_tree(run):
    dataset = load(run.name)
    model = C45Classifier(**run.parameters).fit(dataset.X, dataset.y)
    assert_is_reference_tree(from_fitted(model), run, dataset)


@pytest.mark.parametrize("name", ["audiology", "autos", "colic", "heart-c", "soybean"])
def test_held_out_errors_are_those_recorded(name):
    dataset = load(name)
    X, y = dataset.X, dataset.y
    model = C45Classifier(cardinality_correction=False)
    errors = [
        (model.fit(X.iloc[train], y[train]).predict(X.iloc[test]) != y[test]).sum()
        for train, test in dataset.folds()
    ]
    recorded = reference_data.recorded_accuracy()[name]["spec_tree"]
    assert errors == recorded["fold_errors"]
