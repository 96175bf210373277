"""J48's layout equals what Weka prints."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import reference_data
from view_models import CHAIN_DEPTH, chain, mixed_table, shop
from weka_trees import printed_by_weka

from sklearn_c45 import C45Classifier, export_text

WEKA = ["weka", "-c", "weka.classifiers.trees.J48", "--"]
needs_weka = pytest.mark.skipif(
    not shutil.which("weka"), reason="Weka is not installed"
)


def both_texts(X, y, flags=(), **parameters):
    y = pd.Categorical(y)
    model = C45Classifier(variant="j48", cardinality_correction=False, **parameters)
    text = export_text(model.fit(X, y.codes), layout="j48", class_names=y.categories)
    return text, printed_by_weka(X.assign(the_class=y), flags, WEKA)


def assert_prints_as_weka(*arguments, **parameters):
    ours, wekas = both_texts(*arguments, **parameters)
    assert ours == wekas


@needs_weka
@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ([], {}),
        (["-U"], {"pruning": None}),
        (["-B"], {"categorical_split": "binary"}),
        (["-M", "300"], {"min_cases": 300}),
    ],
    ids=["pruned", "unpruned", "binary", "one leaf"],
)
def test_random_table_prints_as_in_weka(flags, parameters):
    assert_prints_as_weka(*mixed_table(0), flags, **parameters)


@needs_weka
@pytest.mark.parametrize(("flags", "split"), [([], "multiway"), (["-B"], "binary")])
def test_thresholds_are_rounded_as_in_weka(flags, split):
    values = [-1e25, -1.0000005, -4e-7, 0.0000125, 0.5, 100, 12345678901.5, 1e15, 1e16]
    X = pd.DataFrame({"x": np.repeat(values, 30)})
    y = np.repeat(np.arange(len(values)), 30)
    assert_prints_as_weka(X, y, flags, categorical_split=split)


@needs_weka
@pytest.mark.parametrize("name", ["golf", "credit-a", "soybean", "hypothyroid"])
def test_classic_data_print_as_in_weka(name):
    data = reference_data.load(name)
    y = pd.Categorical.from_codes(data.y, data.classes)
    assert_prints_as_weka(data.X, y)


@needs_weka
@pytest.mark.parametrize("name", ["diabetes", "segment", "waveform"])
def test_older_weka_differs_only_where_it_moves_a_threshold(name):
    """Weka 3.6 takes values within 1e-6 for equal when it moves a cut to a value."""
    data = reference_data.load(name)
    y = pd.Categorical.from_codes(data.y, data.classes)
    texts = both_texts(data.X, y)
    ours, wekas = (re.sub(r"(<=|>) [-\d.]+", r"\1", text) for text in texts)
    assert ours == wekas


def test_every_category_has_a_line_in_declared_order():
    assert export_text(shop(), layout="j48").splitlines() == [
        "J48 pruned tree",
        "------------------",
        "",
        "region = north",
        "|   price <= 1.5: buy (6.0)",
        "|   price > 1.5: leave (5.0)",
        "region = abroad: leave (0.0)",
        "region = south: leave (10.0/1.0)",
        "region = east: leave (8.0)",
        "region = west: buy (7.0)",
        "region = sea: leave (0.0)",
        "",
        "Number of Leaves  : \t7",
        "",
        "Size of the tree : \t9",
    ]


def test_tests_that_j48_lacks_keep_their_usual_words():
    X, y = mixed_table(0)
    model = C45Classifier(categorical_split="grouped", missing_strategy="branch")
    text = export_text(model.fit(X, y), layout="j48")
    assert "colour in {" in text
    assert "is missing" in text


def test_deep_chain_is_printed_whole():
    text = export_text(chain(), layout="j48")
    assert text.endswith(f"Size of the tree : \t{2 * CHAIN_DEPTH + 1}\n")
