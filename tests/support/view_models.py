"""Fitted models that the tests of the views share."""

from functools import cache

import numpy as np
import pandas as pd

from sklearn_c45 import C45Classifier

CHAIN_DEPTH = 5000

# Each name, and the way it must appear to a reader.
AWKWARD = {
    name: name
    for name in [
        "kid's",
        "a,b",
        '<b>&"\\',
        "$x_1$",
        "'); DROP TABLE t;--",
        "&lt;\\N",
        "</script><!--",
        "{0} %s",
        "有房子",
    ]
} | {"two\nlines": "'two\\nlines'", "": "''", " pad": "' pad'", "\0": "'\\x00'"}


def awkward(name):
    """Return a model in which a column, a category and a class have this name."""
    X = pd.DataFrame({name: pd.Series([name, "other"] * 3, dtype=object)})
    return C45Classifier().fit(X, np.array([name, "rest"] * 3, object))


def shop(**parameters):
    """Return a tree with a multiway test, like leaves, an empty leaf and errors."""
    rows = (
        [("north", 1.5, "buy")] * 6
        + [("north", 4.0, "leave")] * 5
        + [("south", 1.5, "leave")] * 9
        + [("south", 1.5, "buy")]
        + [("east", 1.5, "leave")] * 8
        + [("west", 4.0, "buy")] * 7
    )
    X = pd.DataFrame(rows, columns=["region", "price", "class"])
    regions = pd.CategoricalDtype(["north", "abroad", "south", "east", "west", "sea"])
    y = X.pop("class")
    return C45Classifier(**parameters).fit(X.astype({"region": regions}), y)


def mixed_table(seed, n_rows=400, missing=0.1):
    """Return noisy data on numbers and categories, with missing cells."""
    rng = np.random.default_rng(seed)
    size, weight = rng.normal(size=(2, n_rows))
    colour = rng.choice(9, n_rows, p=np.arange(9) / 36)
    shape = rng.integers(4, size=n_rows)
    score = size * weight + np.sin(3 * colour + shape) + rng.normal(0, 0.4, n_rows)
    X = pd.DataFrame(
        {
            "size": size * 1000,
            "colour": pd.Categorical.from_codes(colour, [f"c{i}" for i in range(9)]),
            "net weight": weight.round(2),
            "shape": pd.Categorical.from_codes(shape, ["z", "a,b", "kid's", "m n"]),
        }
    )
    y = np.array(["bad", "fair", "good"])[np.digitize(score, [-0.5, 0.5])]
    return X.mask(rng.random(X.shape) < missing), y


def mixed(seed=0, **parameters):
    return C45Classifier(**parameters).fit(*mixed_table(seed))


@cache
def chain():
    x = np.arange(25 * (CHAIN_DEPTH + 1))
    return C45Classifier().fit(x[:, None], x // 25 % 2)


@cache
def wide(n_classes=2):
    """Return a tree that is one test on 10,000 categories."""
    codes = np.arange(30_000) % 10_000
    X = pd.DataFrame({"id": pd.Categorical(codes)})
    return C45Classifier(cardinality_correction=False).fit(X, codes % n_classes)
