"""Pruning by counts of errors, on training or validation cases. All work in place."""

from math import sqrt


def collapse(node, settings):
    """Drop the tests that do not lower the training errors."""
    if settings.at_least(training_errors(node), node.errors - 0.001):
        node.cut()
    for child in node.children:
        collapse(child, settings)


def prune_pessimistically(node, settings):
    corrected = training_errors(node) + len(node.leaves()) / 2
    if node.split is not None:
        variance = max(0, corrected * (node.weight - corrected) / node.weight)
        if settings.at_least(corrected + sqrt(variance), node.errors + 0.5):
            node.cut()
    for child in node.children:
        prune_pessimistically(child, settings)


def stop_early(node, validation, settings):
    if node.split is None:
        return
    parts = list(node.send_down(validation))
    as_split = sum(errors_as_leaf(child, part) for child, part in parts)
    if settings.at_least(as_split, errors_as_leaf(node, validation)):
        node.cut()
        return
    for child, part in parts:
        stop_early(child, part, settings)


def reduce_errors(node, validation, settings):
    """Prune the subtree, and return its validation errors."""
    as_leaf = errors_as_leaf(node, validation)
    if node.split is None:
        return as_leaf
    as_subtree = sum(
        reduce_errors(child, part, settings)
        for child, part in node.send_down(validation)
    )
    if settings.at_least(as_subtree, as_leaf):
        node.cut()
        return as_leaf
    return as_subtree


def training_errors(node):
    return sum(leaf.errors for leaf in node.leaves())


def errors_as_leaf(node, cases):
    return cases.weights[cases.labels != node.label].sum()
