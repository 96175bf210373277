"""Tables and models for the tests of model files, pickles and SQL."""

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    C45RuleClassifier,
)

ESTIMATORS = {
    "tree": lambda: C45Classifier(smoothing=0.5, categorical_split="grouped"),
    "rules": lambda: C45RuleClassifier(random_state=0),
    "boosting": lambda: C45BoostingClassifier(n_estimators=3, random_state=0),
    "forest": lambda: C45ForestClassifier(n_estimators=3, random_state=0),
    "search": lambda: C45GridSearchCV(
        C45Classifier(smoothing=1),
        [{"min_cases": [2, 5]}, {"pruning": [None]}],
        cv=KFold(2, shuffle=True, random_state=0),
    ),
}


def mixed_table(n_rows=300, seed=0, missing=0.1):
    """Return a frame with a column of each kind, all of which bear on the class."""
    rng = np.random.default_rng(seed)
    draws = rng.integers(0, 6, (9, n_rows))
    start = pd.Timestamp("2024-03-30 22:00:00.25")
    levels = ["none", "low", "fair", "good", "high", "top"]
    X = pd.DataFrame(
        {
            "number": draws[0] * 0.656028,
            "single": (draws[1] * 0.1).astype(np.float32),
            "text": np.array(["a,b", "kid's", "", "雨", "x\ny", "\\"])[draws[2]],
            "level": pd.Categorical.from_codes(draws[3], levels, ordered=True),
            "flag": pd.array(draws[4] > 2, "boolean"),
            "moment": start + pd.to_timedelta(draws[5], "h"),
            "zoned": (start + pd.to_timedelta(draws[6], "h"))
            .tz_localize("UTC")
            .tz_convert("Europe/Paris"),
            "code": pd.Categorical(draws[7] * 10, range(0, 70, 10)),
            "wait": pd.to_timedelta(draws[8] * 20_000.5 - 30_000, "s"),
        }
    )
    score = (draws > 2).sum(axis=0) + rng.normal(0, 0.3, n_rows)
    y = np.array(["low", "mid", "top"])[np.digitize(score, [3.5, 5.5])]
    return X.mask(rng.random(X.shape) < missing), y


def fitted(name, n_rows=300):
    return ESTIMATORS[name]().fit(*mixed_table(n_rows))


def chain(depth):
    """Return rows on which a tree grows as a chain of this many tests."""
    x = np.arange(25 * (depth + 1))
    return x[:, None], x // 25 % 2
