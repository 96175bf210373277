"""The compact text, and the outline that all views share."""

import pytest
from view_models import (
    AWKWARD,
    CHAIN_DEPTH,
    awkward,
    chain,
    mixed,
    mixed_table,
    shop,
    wide,
)

from sklearn_c45 import C45Classifier, export_text
from sklearn_c45._describing.conditions import Relation
from sklearn_c45.export._outline import outline, walk


def test_like_leaves_are_merged_and_empty_ones_hidden():
    assert export_text(shop()).splitlines() == [
        "region = north",
        "├─ price ≤ 1.5: buy (6 cases)",
        "└─ price > 1.5: leave (5 cases)",
        "region in {south, east}: leave (18 cases, 1 error)",
        "region = west: buy (7 cases)",
    ]


def test_scikit_learns_options_shape_the_lines():
    lines = export_text(shop(), spacing=5, show_weights=True).splitlines()
    assert lines[1] == "├─── price ≤ 1.5: buy (6 cases; buy: 6)"
    assert lines[3].endswith("(18 cases, 1 error; buy: 1, leave: 17)")
    model = C45Classifier(sample_weight_type="frequency").fit(
        [[0.125], [1], [None]] * 2, ["a", "b", "a"] * 2, [1.11] * 6
    )
    assert export_text(model, decimals=2).startswith("x0 ≤ 0.125: a (3.33 cases)")


def test_every_branch_can_be_shown_under_other_names():
    text = export_text(
        shop(),
        feature_names=["R", "P"],
        class_names=["B", "L"],
        merge_leaves=False,
        show_empty=True,
        max_depth=1,
    )
    assert text.splitlines() == [
        "R = north: B (11 cases, 5 errors) … 2 leaves",
        "R = south: L (10 cases, 1 error)",
        "R = east: L (8 cases)",
        "R = west: B (7 cases)",
        "R in {abroad, sea}: L (0 cases)",
    ]


def test_tree_without_a_shown_test_is_one_line():
    assert export_text(C45Classifier().fit([[1]], ["a"])) == "a (1 case)\n"
    assert (
        export_text(shop(), max_depth=0) == "leave (36 cases, 14 errors) … 5 leaves\n"
    )


def test_being_missing_is_printed_as_a_test():
    X = [[7.0]] * 4 + [[None]] * 3
    model = C45Classifier(missing_strategy="branch").fit(X, [0] * 4 + [1] * 3)
    assert (
        export_text(model) == "x0 is known: 0 (4 cases)\nx0 is missing: 1 (3 cases)\n"
    )


def test_test_whose_leaves_all_agree_keeps_its_branches():
    X, y = [["a"]] * 10 + [["b"]] * 10, [0] * 16 + [1] * 4
    text = export_text(C45Classifier(pruning=None, collapse=False).fit(X, y))
    assert text == "x0 = a: 0 (10 cases)\nx0 = b: 0 (10 cases, 4 errors)\n"


def test_leaf_shows_the_predicted_class_even_after_a_tie_in_raising():
    n_ties = 0
    for seed in range(150):
        X, y = mixed_table(seed, n_rows=150, missing=0)
        model = C45Classifier().fit(X, y)
        shown = {
            n: item.label
            for item in walk(outline(model._fitted_model()))
            for n in item.nodes
        }
        leaves = model.apply(X)
        labels = [shown[leaf] for leaf in leaves]
        assert model.classes_[labels].tolist() == model.predict(X).tolist()
        n_ties += labels != model.tree_.label[leaves].tolist()
    assert n_ties > 0


def test_grouped_test_divides_just_the_categories_that_reach_it():
    model = mixed(categorical_split="grouped", pruning=None)
    root = outline(model._fitted_model(), show_empty=True)
    everything = {1: set(range(9)), 3: set(range(4))}
    reach, n_repeated = {root: everything}, 0
    for item in walk(root):
        shown = []
        for child in item.children:
            reach[child], branch = dict(reach[item]), child.branch
            if branch.feature in everything:
                codes = branch.codes
                if branch.relation is Relation.NOT_IN:
                    codes = everything[branch.feature] - codes
                assert codes
                reach[child][branch.feature] = codes
                shown += codes
        if shown:
            assert sorted(shown) == sorted(reach[item][item.feature])
            n_repeated += len(shown) < len(everything[item.feature])
    assert n_repeated > 5


@pytest.mark.parametrize("max_leaves", [2, 5, 20, None])
def test_folding_loses_no_case_and_no_leaf(max_leaves):
    model = mixed(pruning=None)
    ends = [
        i
        for i in walk(outline(model._fitted_model(), max_leaves=max_leaves))
        if not i.children
    ]
    assert len(ends) <= (max_leaves or model.get_n_leaves())
    assert sum(item.cases for item in ends) == pytest.approx(400)
    assert sum(item.n_leaves for item in ends) == model.get_n_leaves()


@pytest.mark.parametrize(("name", "shown"), AWKWARD.items())
def test_awkward_names_stay_text(name, shown):
    assert f"{shown} = {shown}: {shown} (3 cases)" in export_text(awkward(name)).split(
        "\n"
    )


def test_ten_thousand_categories_take_two_lines():
    assert export_text(wide(), max_categories=3).splitlines() == [
        "id in {0, 2, 4, … 4,997 more}: 0 (15,000 cases)",
        "id in {1, 3, 5, … 4,997 more}: 1 (15,000 cases)",
    ]
    assert export_text(wide(), max_categories=None).count(", ") == 9998


def test_deep_chain_has_short_lines():
    lines = export_text(chain()).splitlines()
    assert len(lines) == 2 * CHAIN_DEPTH
    assert max(map(len, lines)) < 140
    assert sum(f"[{CHAIN_DEPTH}] x0" in line for line in lines) == 2


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"layout": "weka"}, ValueError),
        ({"max_depth": -1}, ValueError),
        ({"max_depth": 1.5}, TypeError),
        ({"max_categories": 0}, ValueError),
        ({"spacing": 0}, ValueError),
        ({"decimals": -1}, ValueError),
        ({"max_depth": 1, "layout": "j48"}, ValueError),
    ],
)
def test_bad_option_is_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        export_text(shop(), **options)
