"""Class probabilities: the mean over the leaves that a row reaches."""

import numpy as np


def reached_leaves(node, cases):
    """Yield each leaf that any of the cases reach, with those cases."""
    if node.split is None:
        yield node, cases
        return
    for child, part in node.send_down(cases):
        if len(part.rows):
            yield from reached_leaves(child, part)


def probabilities(root, cases, smoothing):
    result = np.zeros((len(cases.rows), cases.table.n_classes))
    for leaf, part in reached_leaves(root, cases):
        counts = (leaf.inherited if leaf.is_empty else leaf.counts) + smoothing
        result[part.rows] += np.outer(part.weights, counts / counts.sum())
    return result
