"""Graphviz accepts the DOT, and draws the right words."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from view_models import AWKWARD, CHAIN_DEPTH, awkward, chain, mixed, shop, wide

from sklearn_c45 import export_graphviz

SVG = "{http://www.w3.org/2000/svg}"


def run_graphviz(source, *command):
    if not shutil.which(command[0]):
        pytest.skip("Graphviz is not installed")
    result = subprocess.run(command, input=source.encode(), capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


def drawn(model, **options):
    """Return the lines of text of each node and edge, by its name in DOT."""
    svg = ElementTree.fromstring(
        run_graphviz(export_graphviz(model, **options), "dot", "-Tsvg")
    )
    return {
        group.find(f"{SVG}title").text: [
            text.text.replace("\xa0", " ").strip() for text in group.iter(f"{SVG}text")
        ]
        for group in svg.iter(f"{SVG}g")
        if group.get("class") in ("node", "edge")
    }


def test_boxes_and_edges_describe_the_tree():
    assert drawn(shop()) == {
        "0": ["region", "36 cases"],
        "0->1": ["north"],
        "1": ["price", "11 cases"],
        "1->6": ["≤ 1.5"],
        "6": ["buy", "6 cases"],
        "1->7": ["> 1.5"],
        "7": ["leave", "5 cases"],
        "0->2": ["south, east"],
        "2": ["leave", "18 cases, 1 error"],
        "0->4": ["west"],
        "4": ["buy", "7 cases"],
    }


def test_options_add_to_the_boxes():
    boxes = drawn(shop(), max_depth=1, node_ids=True, impurity=True, proportion=True)
    shares = "30.6% of cases, 45.5% wrong"
    assert boxes["1"] == ["#1", "buy", shares, "entropy = 0.994", "… 2 leaves"]
    assert boxes["2"][0] == "#2, #3"
    assert drawn(shop(criterion="gini"), impurity=True)["0"][-1] == "gini = 0.475"


@pytest.mark.parametrize(
    ("options", "root", "leaf"),
    [
        ({"label": "root"}, "36 cases", "18 / 1"),
        ({"label": "none"}, "36", "18 / 1"),
        ({"label": "none", "proportion": True}, "100.0%", "50.0% / 5.6%"),
        ({"label": "root", "impurity": True}, "entropy = 0.964", "0.310"),
    ],
)
def test_label_says_which_figures_have_words(options, root, leaf):
    boxes = drawn(shop(), **options)
    assert (boxes["0"][-1], boxes["2"][-1]) == (root, leaf)


@pytest.mark.parametrize(
    "options", [{"label": "leaves"}, {"precision": None}, {"out_file": ["a", "b"]}]
)
def test_bad_option_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        export_graphviz(shop(), **options)


@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_every_kind_of_test_is_valid_in_plain_style(split):
    model = mixed(categorical_split=split, missing_strategy="branch", max_depth=4)
    source = export_graphviz(
        model,
        filled=False,
        rounded=False,
        rotate=True,
        leaves_parallel=True,
        special_characters=False,
        show_empty=True,
        fontname="DejaVu Sans",
    )
    assert source.isascii()
    assert "is missing" in run_graphviz(source, "dot", "-Tsvg")


@pytest.mark.parametrize(("name", "shown"), AWKWARD.items())
def test_awkward_names_stay_text(name, shown):
    texts = list(drawn(awkward(name)).values())
    for expected in ([shown, "6 cases"], [shown], [shown, "3 cases"]):
        assert expected in texts


def test_very_long_name_is_wrapped_and_cut():
    root = drawn(shop(), feature_names=["x" * 20_000, "price"])["0"]
    assert max(map(len, root)) < 50
    assert root[-2].endswith("…")


def test_ten_thousand_categories_make_a_small_graph():
    assert len(drawn(wide())) == 5
    assert len(export_graphviz(wide())) < 1000


def test_deep_chain_is_valid():
    # nop parses as dot does, without the minutes that laying this out takes.
    assert run_graphviz(export_graphviz(chain()), "nop").count("->") == 2 * CHAIN_DEPTH


def test_source_is_written_to_a_path_or_a_file(tmp_path):
    file = io.StringIO()
    export_graphviz(shop(), file)
    source = export_graphviz(shop(), tmp_path / "tree.dot")
    assert (tmp_path / "tree.dot").read_text("utf-8") == file.getvalue() == source
