"""Trees compared node for node, once all are in the form of the oracle's."""

from dataclasses import replace

import numpy as np
from oracle.tree import Node, Split

from sklearn_c45._kernels.model.tree import TestKind


def assert_same_tree(actual, expected, *, atol=1e-9, rtol=1e-9, path="root"):
    """Tests and classes must be equal; weights within atol + rtol × the node's."""
    assert actual.split == expected.split, (
        f"{path}, of weights {expected.counts}: {actual.split}, not {expected.split}"
    )
    assert abs(actual.counts - expected.counts).max() <= (
        atol + rtol * expected.weight
    ), f"{path}: weights {actual.counts}, not {expected.counts}"
    assert actual.label == expected.label, (
        f"{path}, of weights {expected.counts}: "
        f"class {actual.label}, not {expected.label}"
    )
    if expected.is_empty and expected.inherited is not None:
        shares = [node.inherited / node.inherited.sum() for node in (actual, expected)]
        assert abs(shares[0] - shares[1]).max() <= atol, (
            f"{path}: an empty leaf of shares {shares[0]}, not {shares[1]}"
        )
    for branch, pair in enumerate(zip(actual.children, expected.children, strict=True)):
        assert_same_tree(*pair, atol=atol, rtol=rtol, path=f"{path}/{branch}")


def assert_is_reference_tree(root, run, dataset):
    if run.stage == "pruned":
        root = tidied(root, possible={})
    expected = from_reference(run.expected_tree(), dataset, run.options == "subset")
    # Release 8 adds weights in single precision.
    assert_same_tree(root, expected, atol=0.01, rtol=1e-4)


def from_fitted(model, node=0):
    """Return the model's tree, with a branch for every category of a multiway test."""
    tree = model.tree_
    shares, weight = tree.value[node], tree.weighted_n_node_samples[node]
    inherited = None if weight else shares
    result = Node(shares * weight, tree.label[node], inherited=inherited)
    kind = TestKind(tree.kind[node]).name
    if kind == "LEAF":
        return result

    feature, has_missing = int(tree.feature[node]), bool(tree.has_missing[node])
    children = [from_fitted(model, child) for child in tree.children(node)]
    missing = [children.pop()] if has_missing else []
    threshold = groups = None
    if kind == "THRESHOLD":
        threshold = float(tree.threshold[node])
    elif kind != "KNOWN":
        groups, children = categorical_branches(model, node, kind, children)
    result.split = Split(kind, feature, threshold, groups, has_missing)
    result.children = children + missing
    return result


def categorical_branches(model, node, kind, children):
    """Return the categories and the child of each branch that has categories."""
    tree = model.tree_
    codes, branches = map(np.asarray, tree.listed(node))
    n_categories = len(model.categories_[tree.feature[node]])
    n_listed = len(children) - int(tree.has_other[node])
    groups = [sorted(codes[branches == branch].tolist()) for branch in range(n_listed)]
    if others := sorted(set(range(n_categories)).difference(*groups)):
        assert tree.has_other[node], f"node {node} has no branch for {others}"
        groups.append(others)
    if kind != "MULTIWAY":
        return groups, children[: len(groups)]
    assert groups[:n_listed] == [[code] for code in sorted(codes)]
    child_of = {code: children[i] for i, group in enumerate(groups) for code in group}
    every_code = range(n_categories)
    return [[code] for code in every_code], [child_of[code] for code in every_code]


def from_reference(record, dataset, is_grouped):
    counts = np.array(record["counts"], float)
    node = Node(counts, dataset.classes.index(record["class"]))
    if "attribute" not in record:
        return node
    feature = dataset.X.columns.get_loc(record["attribute"])
    if "threshold" in record:
        node.split = Split("THRESHOLD", feature, threshold=record["threshold"])
    else:
        categories = dataset.X[record["attribute"]].cat.categories
        kind = "GROUPED" if is_grouped and len(categories) >= 3 else "MULTIWAY"
        groups = [list(map(categories.get_loc, names)) for names in record["values"]]
        node.split = Split(kind, feature, groups=groups)
    node.children = [
        from_reference(child, dataset, is_grouped) for child in record["children"]
    ]
    return node


def tidied(node, possible):
    """Drop from last branches the categories that a grouped test above rules out.

    Release 8 presents pruned trees so. `possible` holds what is left of each column.
    """
    split = node.split
    if split is None or split.kind != "GROUPED":
        return replace(node, children=[tidied(c, possible) for c in node.children])
    *groups, last = split.groups
    last = [code for code in last if code in possible.get(split.feature, last)]
    if last:
        groups.append(last)
    children = [
        tidied(child, possible | {split.feature: group})
        for child, group in zip(node.children, groups, strict=False)
    ]
    return replace(node, split=replace(split, groups=groups), children=children)
