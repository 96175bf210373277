"""Trees compared node for node, once all are in the form of the oracle's."""

from dataclasses import replace

import numpy as np
from oracle.tree import Node, Split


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
