"""The examples run, and the textbook exercises among them give their known answers."""

import runpy
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    yield lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))
    plt.close("all")


def test_loan_applications(run):
    tree = run("loan_applications")["model"].tree_
    assert tree.feature.tolist() == [2, 1, -1, -1, -1]
    assert tree.weighted_n_node_samples[2:].tolist() == [6, 6, 3]
    assert not tree.errors[2:].any()


def test_fourteen_games(run):
    example = run("plot_fourteen_games")
    cart, X, y = example["cart"], example["X"], example["y"]
    assert cart.get_n_leaves() == 6
    assert (cart.tree_.feature[0], cart.tree_.threshold[0]) == (1, 28)
    assert cart.predict([[5, 20, 1], [4, 29, 1]]).tolist() == [0, 1]
    path = cart.set_params(ccp_cost="impurity").cost_complexity_pruning_path(X, y)
    np.testing.assert_allclose(path.ccp_alphas, [0, 1 / 24, 7 / 72, 5 / 18])
    # Three more leaves mend one error, one more mends another, and the root five.
    path = cart.set_params(ccp_cost="error").cost_complexity_pruning_path(X, y)
    np.testing.assert_allclose(path.ccp_alphas, [0, 1 / 42, 1 / 14, 5 / 14])


def test_iris_exercise(run, capsys):
    example = run("iris_exercise")
    leaves = example["results"]["mean_n_leaves"]
    assert leaves[0] > leaves[1:].max()
    assert example["search"].score(example["X_test"], example["y_test"]) > 0.85
    assert "petal" in capsys.readouterr().out


def test_views_of_one_tree(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    written = run("read_a_tree")["folder"].iterdir()
    assert {file.name for file in written} == {"tree.png", "tree.dot", "tree.html"}


def test_explain_predictions(run):
    example = run("explain_predictions")
    first, _, last = example["explanations"]
    assert len(first.paths) == 1 < len(last.paths)


def test_iris_nested_search(run):
    accuracies = run("plot_iris_nested_search")["accuracies"]
    assert accuracies["C4.5, defaults"].mean() == pytest.approx(94.4, abs=0.7)
    assert accuracies["C4.5, alpha searched"].mean() == pytest.approx(94.4, abs=1)


def test_pruning_strength(run):
    by_confidence, *nested = (
        axes.lines[0].get_ydata() for axes in run("plot_pruning_strength")["axes"][1]
    )
    assert by_confidence[0] > by_confidence[1:].max()
    for leaves in nested:
        assert (np.diff(leaves) <= 0).all()
        assert leaves[-1] < 3 < leaves[0]
