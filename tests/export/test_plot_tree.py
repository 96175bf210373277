"""Pictures say the right words, and no label overlaps another."""

import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import reference_data
from view_models import AWKWARD, awkward, chain, mixed, shop, wide

from sklearn_c45 import C45Classifier, plot_tree

plt = pytest.importorskip("matplotlib.pyplot")
font_manager = pytest.importorskip("matplotlib.font_manager")


@pytest.fixture(autouse=True)
def _off_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def words(ax):
    return [text.get_text() for text in ax.texts]


def assert_apart(extents):
    low, high = np.array([(box.min, box.max) for box in extents]).transpose(1, 0, 2)
    overlap = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
    assert np.argwhere(np.triu(overlap, 1)).tolist() == []


def assert_tidy(ax):
    ax.figure.canvas.draw()
    labels = [text.get_window_extent() for text in ax.texts]
    paths = ax.collections[1].get_paths()
    boxes = [path.get_extents().transformed(ax.transData) for path in paths]
    assert_apart(labels)
    assert_apart(boxes)
    for label in labels:
        assert all(ax.bbox.contains(*corner) for corner in (label.min, label.max))


def test_picture_describes_the_tree():
    assert words(plot_tree(shop(), max_depth=1)) == [
        *["region", "36 cases"],
        *["north", "buy", "11 cases, 5 errors", "… 2 leaves"],
        *["south, east", "leave", "18 cases, 1 error"],
        *["west", "buy", "7 cases"],
    ]


def test_scikit_learns_options_add_to_the_boxes():
    options = {"impurity": True, "node_ids": True, "proportion": True, "precision": 0}
    ax = plot_tree(shop(), label="root", rounded=False, fontsize=None, **options)
    assert words(ax)[:9] == [
        *["#0", "region", "100% of cases", "entropy = 0.96"],
        *["north", "#1", "price", "31%", "0.99"],
    ]
    assert_tidy(ax)


def test_a_blank_figure_or_subplot_is_used_and_a_drawn_one_left_alone():
    figure = plt.figure(figsize=(8, 3))
    assert plot_tree(shop()).figure is figure
    assert plot_tree(shop()).figure is not figure
    _, (_, right) = plt.subplots(1, 2)
    assert plot_tree(shop()) is right
    right.figure.add_subplot().set_title("A tree")
    assert plot_tree(shop()).get_title() == "A tree"


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize("split", ["multiway", "grouped", "binary"])
def test_nothing_overlaps(split, rotate):
    model = mixed(categorical_split=split, missing_strategy="branch")
    names = ["W" * 30, "i", "a name of a good many short words in a row", "shape"]
    options = {"max_leaves": 20, "show_empty": True, "feature_names": names}
    assert_tidy(plot_tree(model, rotate=rotate, **options))


@pytest.mark.parametrize("name", ["golf", "credit-a", "soybean"])
def test_nothing_overlaps_on_classic_data(name):
    data = reference_data.load(name)
    assert_tidy(
        plot_tree(C45Classifier().fit(data.X, data.y), class_names=data.classes)
    )


def test_text_follows_the_size_of_given_axes():
    figure, (ax, _) = plt.subplots(1, 2, figsize=(24, 12), layout="constrained")
    assert plot_tree(mixed(), max_leaves=12, ax=ax) is ax
    assert_tidy(ax)
    large = ax.texts[0].get_fontsize()
    figure.set_size_inches(12, 6)
    assert_tidy(ax)
    assert ax.texts[0].get_fontsize() == pytest.approx(large / 2, rel=0.05)


def test_single_leaf_is_drawn():
    ax = plot_tree(C45Classifier().fit([[1]], ["a"]), fontsize=14)
    assert_tidy(ax)
    assert words(ax) == ["a", "1 case"]
    assert ax.texts[0].get_fontsize() == pytest.approx(14)


@pytest.mark.parametrize("name", [name for name in AWKWARD if name.isascii()])
def test_awkward_names_stay_text(name):
    file = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        plot_tree(awkward(name)).figure.savefig(file, format="svg")
    svg = ElementTree.fromstring(file.getvalue())
    assert [text.text for text in svg.findall(".//{*}text")].count(AWKWARD[name]) == 3


def test_chinese_is_drawn_without_a_warning_of_missing_glyphs():
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("No Chinese font is installed")
    ax = plot_tree(awkward("有房子"))
    assert_tidy(ax)
    assert words(ax).count("有房子") == 3


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_missing_font_gives_one_warning(suffix, tmp_path, monkeypatch):
    own = [f for f in font_manager.fontManager.ttflist if f.name.startswith("DejaVu")]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    with pytest.warns(UserWarning, match="'有'.*Install.*fonts-noto-cjk") as caught:
        figure = plot_tree(awkward("有房子")).figure
    assert [warning.filename for warning in caught] == [__file__]
    figure.canvas.draw()
    figure.savefig(tmp_path / f"tree.{suffix}", bbox_inches="tight")


@pytest.mark.parametrize("model", [chain, wide, lambda: wide(1000)])
def test_huge_tree_is_folded_to_a_readable_size(model):
    ax = plot_tree(model())
    assert len(ax.collections[1].get_paths()) < 100
    assert_tidy(ax)
    assert ax.texts[0].get_fontsize() == pytest.approx(10)


def test_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "sklearn_c45.export._drawing", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"sklearn-c45\[plot\]"):
        plot_tree(shop())
