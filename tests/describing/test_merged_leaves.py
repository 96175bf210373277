"""The views show each leaf's class, and merge leaves only if their risks are alike."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from sklearn_c45 import C45Classifier, explain, export_text
from sklearn_c45.export._merging import alike_groups
from sklearn_c45.export._outline import outline, walk


def leaves(counts):
    return [{c: float(n) for c, n in enumerate(row) if n} for row in counts]


def test_grades_of_different_risk_keep_their_lines():
    X = pd.DataFrame({"grade": np.repeat(list("ABC"), 100)})
    y = ["bad" if i < n else "good" for n in (1, 40, 90) for i in range(100)]
    assert export_text(C45Classifier().fit(X, y)).splitlines() == [
        "grade = A: good (100 cases, 1 error)",
        "grade = B: good (100 cases, 40 errors)",
        "grade = C: bad (100 cases, 10 errors)",
    ]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([(2000, 0), (3, 0), (40, 0)], [[0, 1, 2]]),
        ([(90, 10), (900, 100)], [[0, 1]]),
        ([(90, 10), (87, 13)], [[0, 1]]),
        ([(9000, 1000), (8700, 1300)], [[0], [1]]),
        ([(1000, 0), (990, 10)], [[0], [1]]),
        ([(99, 1), (60, 40), (98, 2), (62, 38), (82, 18)], [[0, 2], [1, 3], [4]]),
        ([(70, 30, 0), (70, 0, 30), (70, 29, 1)], [[0, 2], [1]]),
    ],
)
def test_groups(counts, expected):
    assert sorted(alike_groups(leaves(counts))) == expected


@pytest.mark.parametrize("shares", [(0.99, 0.01), (0.7, 0.3), (0.6, 0.3, 0.09, 0.01)])
@pytest.mark.parametrize("n_leaves", [2, 10, 300])
def test_chance_seldom_divides_a_group(shares, n_leaves):
    rng = np.random.default_rng(0)
    tables = [
        rng.multinomial(rng.integers(2, 60, n_leaves), shares) for _ in range(100)
    ]
    assert sum(len(alike_groups(leaves(table))) > 1 for table in tables) <= 12


def test_one_risky_leaf_stands_out_among_thousands():
    counts = np.random.default_rng(0).multinomial(100, (0.99, 0.01), 5000)
    counts[17] = 85, 15
    assert [17] in alike_groups(leaves(counts))


def test_many_small_leaves_show_a_difference_together():
    risks = np.resize([0.02, 0.3], 4000)
    bad = np.random.default_rng(0).binomial(6, risks)
    groups = alike_groups(leaves(zip(6 - bad, bad, strict=True)))
    assert 1 < len(groups) < 7
    assert np.ptp([risks[group].mean() for group in groups]) > 0.15


def test_leaves_that_all_differ_are_never_merged():
    differing = [{0: 600.0, label: 400.0} for label in range(1, 1001)]
    assert len(alike_groups(differing)) == 1000


@pytest.mark.parametrize("smoothing", [0, 1, 1e9, 1e10, 1e12, 1e99])
def test_views_give_the_class_of_predict(smoothing):
    X, y = load_iris(return_X_y=True)
    model = C45Classifier(smoothing=smoothing).fit(X, y)
    predicted = model.predict(X).tolist()
    shown = {item.nodes[0]: item.label for item in walk(outline(model._fitted_model()))}
    assert [shown[leaf] for leaf in model.apply(X)] == predicted
    for row, label in zip(explain(model, X), predicted, strict=True):
        assert row.paths[0].prediction == label
        assert f"class {label} ({label}: " in repr(row)
    for layout in ("compact", "j48"):
        text = export_text(model, layout=layout)
        assert {label for label in range(3) if f": {label} (" in text} == set(predicted)
