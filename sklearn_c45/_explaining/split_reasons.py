"""Puts into words why a column won or lost at a node, and what became of the node.

The grower's Splitter has made every decision; nothing here scores a test.
"""

from typing import TYPE_CHECKING

import numpy as np

from .._classifier import C45Classifier
from .._describing.conditions import branch_conditions
from .._describing.wording import Wording
from .._fitting.growing import count_features, grow_tree
from .._fitting.settings import TreeSettings
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import Tree
from .._kernels.pruning.collapse import collapse

if TYPE_CHECKING:
    from .._kernels.explaining.scores import NodeScores, Split


def column_reason(
    model: C45Classifier, node_scores: "NodeScores", feature: int, wording: Wording
) -> str:
    """Return why a column wins, loses or has no test."""
    split, best = node_scores["splits"].get(feature), node_scores["best"]
    if split is None:
        return f"no valid test: {_why_no_test(model, node_scores, feature)}"
    if not split["is_valid"]:
        if split["gain"] + split["cost"] <= model.tree_.tolerance:
            return "no valid test: no gain"
        if model._schema.n_categories[feature] >= 0:
            return "no valid test: no more gain than so many categories have by chance"
        return "no valid test: the threshold costs all its gain"
    if not split["is_eligible"]:
        if np.isinf(node_scores["least_gain"]):
            return "loses: only columns with very many categories have tests"
        if split["gain"] < node_scores["least_gain"]:
            return "loses: gain below the mean"
        return "loses: almost no split information"
    assert best is not None
    measure = _measure(model)
    if feature == best:
        if node_scores["is_split"]:
            return f"wins: highest {measure}"
        return f"highest {measure}, but too little"
    lead = _score(model, node_scores["splits"][best]) - _score(model, split)
    if lead <= model.tree_.tolerance:
        return f"loses: ties with {wording.feature(best)}, which comes first"
    return f"loses: lower {measure}"


def _measure(model: C45Classifier) -> str:
    return "gain ratio" if model.criterion == "gain_ratio" else "gain"


def _score(model: C45Classifier, split: "Split") -> float:
    by_ratio = model.criterion == "gain_ratio"
    return split["gain"] / (split["split_information"] if by_ratio else 1.0)


def _why_no_test(model: C45Classifier, node_scores: "NodeScores", feature: int) -> str:
    least = f"min_cases={model.min_cases:g}"
    if feature not in node_scores["varying"]:
        return "one value here, or none"
    if model._schema.n_categories[feature] < 0:
        return f"no cut has enough cases on each side ({least})"
    if model.categorical_split == "grouped":
        return f"no grouping both gains and has two branches with {least}"
    return f"fewer than two branches would have {least}"


def limit_reached(model: C45Classifier, node_scores: "NodeScores") -> str | None:
    """Return in words what stops growth at a node before any column is looked at."""
    return {
        None: None,
        "no_cases": "no case reaches it, so it predicts as its parent does",
        "one_class": "all its cases are of one class",
        "max_depth": f"it lies at max_depth={model.max_depth}",
        "min_cases": (
            f"it has too few cases for two branches of min_cases={model.min_cases:g}"
        ),
        "min_samples_split": (
            f"it has fewer cases than min_samples_split={model.min_samples_split:g}"
        ),
    }[node_scores["stop_reason"]]


def node_reason(
    model: C45Classifier,
    node: int,
    node_scores: "NodeScores",
    limit: str | None,
    grown_on: WeightedDataset | None,
    wording: Wording,
) -> str:
    """Return why a node has its test, or is a leaf.

    ``grown_on`` is None if the rows that were scored are not the tree's own.
    """
    tree, best = model.tree_, node_scores["best"]
    tested = int(tree.feature[node])
    refusal = limit or _why_no_winner(model, node_scores, wording)
    if refusal or best is None:
        if tested < 0 and (grown_on or not tree.weighted_n_node_samples[node]):
            return f"The node is a leaf: {refusal}."
        reason = f"These cases would make a leaf: {refusal}."
    else:
        reason = f"{wording.feature(best)} has the highest {_measure(model)}"
        if model.criterion == "gain_ratio":
            reason += " of the columns with at least the mean gain"
        reason += "."
        if _same_test(tree, node, node_scores["tests"], best):
            return reason
    if tested < 0:
        fact = "The node is a leaf"
    else:
        first = branch_conditions(tree, wording.schema, node)[0]
        fact = f"The tree tests {wording.condition(first)} here"
    return f"{reason} {fact}: {_why_otherwise(model, node, grown_on)}."


def _why_no_winner(
    model: C45Classifier, node_scores: "NodeScores", wording: Wording
) -> str | None:
    splits, best = node_scores["splits"], node_scores["best"]
    if node_scores["is_split"]:
        return None
    if not splits:
        return "no column can divide its cases"
    if best is None and any(split["is_valid"] for split in splits.values()):
        return "no test is eligible"
    if best is None:
        costly = any(split["cost"] > 0 for split in splits.values())
        return "no column has a positive gain" + " after its costs" * costly
    if splits[best]["gain"] < model.min_gain - model.tree_.tolerance:
        return f"{wording.feature(best)} gains less than min_gain={model.min_gain:g}"
    return "no column has a positive gain, which variant='j48' requires"


def _same_test(tree: Tree, node: int, other: Tree, twin: int) -> bool:
    return bool(tree.feature[node] == other.feature[twin]) and np.array_equal(
        tree.threshold[node], other.threshold[twin], equal_nan=True
    )


def _why_otherwise(
    model: C45Classifier, node: int, grown_on: WeightedDataset | None
) -> str:
    """Return why the tree does not do at a node what its scores say."""
    if grown_on is None:
        return "it was grown on other rows or weights than these"
    n_features = model.n_features_in_
    if count_features(model.max_features, n_features) < n_features:
        return "max_features let it see only some columns, or pruning changed it"
    grown = grow_tree(grown_on, model._schema, TreeSettings.of(model)).tree
    if model.collapse:
        grown = collapse(grown)
    twin = _find_twin(model.tree_, node, grown)
    if twin is None or model.tree_.feature[node] >= 0:
        raises = model.pruning == "error_based" and model.subtree_raising
        if raises and _tests(model.tree_) <= _tests(grown):
            return "it was grown lower down, on other cases, and raised by pruning"
        return "it was grown with other values or parameters than these"
    if grown.feature[twin] < 0:
        return (
            "its subtree was grown, but made no fewer training errors and was "
            "collapsed (collapse=False keeps it)"
        )
    return f"its subtree was pruned afterwards ({_pruning_options(model)})"


def _tests(tree: Tree) -> set[tuple[int, float]]:
    thresholds = np.nan_to_num(tree.threshold)
    return set(zip(tree.feature.tolist(), thresholds.tolist(), strict=True))


def _find_twin(tree: Tree, node: int, other: Tree) -> int | None:
    """Return the node of another tree that the same tests lead to, if there is one."""
    path = []
    while node:
        path.append(node)
        node = int(tree.parent[node])
    twin = 0
    for child in reversed(path):
        if not _same_test(tree, node, other, twin) or (
            tree.n_children[node] != other.n_children[twin]
        ):
            return None
        twin = int(other.first_child[twin] + child - tree.first_child[node])
        node = child
    return twin


def _pruning_options(model: C45Classifier) -> str:
    parameters = model.get_params()
    names = ("early_stopping", "pruning", "ccp_alpha", "max_leaf_nodes")
    return ", ".join(
        f"{name}={parameters[name]!r}" for name in names if parameters[name]
    )
