"""The scores at a node are the grower's, and the reasons given are the true ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from random_tables import LIMITS, TABLES, parameters
from sklearn.datasets import load_breast_cancer, load_iris, make_classification

from sklearn_c45 import C45Classifier, split_scores

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_c45.DataWarning")

# Li Hang, Statistical Learning Methods: age, job, house, credit and the class.
LOANS = np.array(
    """
    青年 否 否 一般 否   青年 否 否 好 否     青年 是 否 好 是     青年 是 是 一般 是
    青年 否 否 一般 否   中年 否 否 一般 否   中年 否 否 好 否     中年 是 是 好 是
    中年 否 是 非常好 是 中年 否 是 非常好 是 老年 否 是 非常好 是 老年 否 是 好 是
    老年 是 否 好 是     老年 是 否 非常好 是 老年 否 否 一般 否
    """.split()  # noqa: SIM905
).reshape(15, 5)
LOAN_COLUMNS = ["年龄", "有工作", "有房子", "信贷"]


def scores_of(X, y, node=0, **options):
    return split_scores(C45Classifier(**options).fit(X, y), X, y, node=node)


def column(*values):
    return np.array(values)[:, None]


def test_the_loan_example_has_the_textbook_gains_and_ratios():
    X, y = LOANS[:, :4], LOANS[:, 4]
    scores = split_scores(C45Classifier().fit(X, y), X, y, feature_names=LOAN_COLUMNS)
    frame = scores.to_frame()
    assert frame["gain"].round(3).tolist() == [0.083, 0.324, 0.420, 0.363]
    assert frame["gain_ratio"].round(3).tolist() == [0.052, 0.352, 0.433, 0.232]
    assert scores.winner == "有房子"
    lines = str(scores).splitlines()
    assert lines[:2] == [
        "Node 0 (the root)",
        "15 cases (否: 6, 是: 9); entropy 0.971; mean gain 0.297",
    ]
    assert [line.partition(":")[0] for line in lines[2:-1]] == [
        "column   gain  split info  ratio  test                verdict",
        "年龄    0.083       1.585  0.052  中年 | 老年 | 青年  loses",
        "有工作  0.324       0.918  0.352  否 | 是             loses",
        "有房子  0.420       0.971  0.433  否 | 是             wins",
        "信贷    0.363       1.566  0.232  一般 | 好 | 非常好  loses",
    ]
    assert scores["信贷"].reason == "loses: lower gain ratio"
    assert lines[-1].startswith("有房子 has the highest gain ratio")


def test_a_threshold_is_charged_for_its_candidates_and_unknowns_scale_the_gain():
    X = column(1, 2, 3, 4, 5, 6, np.nan, np.nan)
    score = scores_of(X, [0, 0, 0, 1, 1, 1, 0, 1])["x0"]
    assert (score.threshold, score.branches) == (3, ("≤ 3", "> 3"))
    information = -2 * 3 / 8 * np.log2(3 / 8) - 2 / 8 * np.log2(2 / 8)
    gain = 6 / 8 - np.log2(3) / 8
    assert_allclose(
        [score.raw_gain, score.gain, score.split_information, score.gain_ratio],
        [6 / 8, gain, information, gain / information],
    )


@pytest.mark.parametrize(
    "table", ["mixed", "tied", "much_unknown", "arrays", "many_categories"]
)
@given(data=st.data())
def test_the_winner_at_a_node_is_the_test_that_was_grown(table, data):
    train, _ = data.draw(TABLES[table]).make()
    options = data.draw(parameters() | parameters(**LIMITS)) | {"collapse": False}
    model = C45Classifier(**options, pruning=None).fit(train.X, train.y, train.weights)
    tree = model.tree_
    for node in np.unique(np.geomspace(1, tree.node_count, 6).round().astype(int) - 1):
        scores = split_scores(model, train.X, train.y, train.weights, node=node)
        assert scores.cases == pytest.approx(tree.weighted_n_node_samples[node])
        winners = [j for j, one in enumerate(scores) if one.reason.startswith("wins")]
        if tree.feature[node] < 0:
            assert (scores.winner, winners) == (None, [])
            assert scores.reason.startswith("The node is a leaf")
        else:
            assert winners == [tree.feature[node]]
            assert len(scores[scores.winner].branches) == tree.n_children[node]
            assert "The tree tests" not in scores.reason


HALVES = [0] * 4 + [1] * 4
RAMP = column(*range(8))


@pytest.mark.parametrize(
    ("X", "y", "options", "reason"),
    [
        (RAMP, [1] * 8, {}, "all its cases are of one class"),
        (RAMP, HALVES, {"min_cases": 5}, "two branches of min_cases=5"),
        (RAMP, HALVES, {"min_samples_split": 9}, "min_samples_split=9"),
        (RAMP, HALVES, {"min_gain": 0.9}, "x0 gains less than min_gain=0.9"),
        (RAMP, HALVES, {"ccp_alpha": 0.9}, "ccp_alpha=0.9"),
        (RAMP, HALVES, {"max_leaf_nodes": 1}, "max_leaf_nodes=1"),
        (RAMP, [0, 1] * 4, {}, "no column has a positive gain after its costs"),
        (RAMP * 0, HALVES, {}, "no column can divide its cases"),
        (column(*"abababab"), HALVES, {"variant": "j48"}, "variant='j48' requires"),
        (column(*"abababab"), HALVES, {}, "collapsed"),
        (column(*"aabcabbc"), HALVES, {}, "pruned afterwards (pruning='error_based')"),
    ],
)
def test_a_tree_of_one_leaf_says_why(X, y, options, reason):
    scores = scores_of(X, y, **options)
    assert "The node is a leaf: " in scores.reason
    assert reason in scores.reason


def test_a_leaf_at_the_depth_limit_and_an_empty_leaf_say_so():
    assert (
        "max_depth=1" in scores_of(*load_iris(return_X_y=True), 2, max_depth=1).reason
    )
    X = pd.DataFrame({"c": pd.Categorical([*"aaaabbbb"], categories=[*"abc"])})
    assert "no case reaches it" in scores_of(X, HALVES, node=3).reason


def test_each_loser_has_its_own_reason():
    y = np.repeat([0, 1], 60)
    X = pd.DataFrame(
        {
            "first": y,
            "copy": y,
            "constant": 1.0,
            "blank": np.nan,
            "outlier": np.arange(120) == 0,
            "spike": (np.arange(120) == 0) * 1.0,
            "even": np.arange(120) % 2,
            "noise": np.arange(120) * 7 % 120,
            "name": [f"n{row % 55}" for row in range(120)],
            "parity": ["odd", "even"] * 60,
        }
    )
    assert {score.feature: score.reason for score in scores_of(X, y)} == {
        "first": "wins: highest gain ratio",
        "copy": "loses: ties with first, which comes first",
        "constant": "no valid test: one value here, or none",
        "blank": "no valid test: one value here, or none",
        "outlier": "no valid test: fewer than two branches would have min_cases=2",
        "spike": "no valid test: no cut has enough cases on each side (min_cases=2)",
        "even": "no valid test: no gain",
        "noise": "no valid test: the threshold costs all its gain",
        "name": "no valid test: no more gain than so many categories have by chance",
        "parity": "loses: gain below the mean",
    }


def test_a_raised_test_is_told_from_a_grown_one():
    X, y = make_classification(500, 5, flip_y=0.3, random_state=0)
    for raising in (True, False):
        model = C45Classifier(subtree_raising=raising, mdl_correction=False).fit(X, y)
        nodes = np.flatnonzero(model.tree_.feature >= 0)
        reasons = " ".join(
            split_scores(model, X, y, node=node).reason for node in nodes
        )
        assert ("The tree tests" in reasons) == ("raised" in reasons) == raising


def test_the_rows_that_fit_held_out_are_left_out_again():
    X, y = load_breast_cancer(return_X_y=True)
    model = C45Classifier(pruning="reduced_error", random_state=0).fit(X, y)
    scores = split_scores(model, X, y)
    assert scores.cases == model.tree_.weighted_n_node_samples[0] < len(y)
    assert scores[scores.winner].threshold == model.tree_.threshold[0]


def test_other_rows_than_the_trees_are_scored_and_said_to_be_other():
    X, y = load_iris(return_X_y=True)
    scores = split_scores(C45Classifier().fit(X, y), X[50:], y[50:])
    assert scores.cases == 100
    assert "grown on other rows" in scores.reason
    assert "other values" in split_scores(C45Classifier().fit(X, y), X + 1, y).reason


def test_bad_arguments_are_refused():
    X, y = load_iris(return_X_y=True)
    model = C45Classifier().fit(X, y)
    with pytest.raises(ValueError, match="0 to 8"):
        split_scores(model, X, y, node=9)
    with pytest.raises(TypeError, match="node must be an integer"):
        split_scores(model, X, y, node=1.5)
    with pytest.raises(ValueError, match="Row 100 of y has a class"):
        split_scores(model, X, y + 1)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        split_scores(model, X, y[1:])
