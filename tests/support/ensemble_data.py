"""A table with every kind of column, for the tests of boosting and forests."""

import numpy as np
import pandas as pd


def mixed(n_rows=400, seed=0, noise=0.1):
    """Return a frame with missing values and a rare category, and three classes."""
    random = np.random.default_rng(seed)
    size, age = random.normal(size=n_rows), random.integers(0, 12, n_rows)
    colour = random.choice(["red", "green", "blue", "grey"], n_rows).astype(object)
    score = size + (colour == "red") + (age > 7) - (colour == "blue")
    y = np.array(["low", "middle", "high"])[np.digitize(score, [-0.3, 0.9])]
    y = np.where(random.random(n_rows) < noise, random.permutation(y), y)
    colour[random.random(n_rows) < 0.08] = None
    colour[0] = "mauve"
    X = pd.DataFrame(
        {
            "size": np.where(random.random(n_rows) < 0.08, np.nan, size),
            "age": age,
            "colour": colour,
            "shop": pd.Categorical(random.choice(list("abc"), n_rows), list("dcba")),
            "noise": random.random(n_rows).astype(np.float32),
        }
    )
    return X, y


def assert_same_trees(first, second):
    """Require the same tests and class weights, to the last bit."""
    for one, other in zip(first.estimators_, second.estimators_, strict=True):
        np.testing.assert_equal(_fields(one.tree_), _fields(other.tree_))


def _fields(tree):
    return {
        "listed": [tree.listed(node) for node in range(tree.node_count)],
        "feature": tree.feature,
        "threshold": tree.threshold,
        "weight": tree.weighted_n_node_samples,
        "value": tree.value,
    }
