"""Generated tables like those of business, for judging the estimators' defaults.

``CASES`` changes one thing at a time in a table of customers. The tests and
benchmarks/default_quality.py fit each estimator on it, beside its counterpart in
scikit-learn.
"""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import (
    C45BoostingClassifier,
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    C45RuleClassifier,
)

N_HELD_OUT = 4000

# Each estimator, and what a user of scikit-learn would fit in its place.
ESTIMATORS = {
    "tree": (C45Classifier, partial(DecisionTreeClassifier, random_state=0)),
    "rules": (C45RuleClassifier, partial(DecisionTreeClassifier, random_state=0)),
    "search": (
        C45GridSearchCV,
        lambda: GridSearchCV(
            DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [1, 5, 20]}
        ),
    ),
    "boosting": (C45BoostingClassifier, partial(AdaBoostClassifier, random_state=0)),
    "forest": (
        partial(C45ForestClassifier, random_state=0),
        partial(RandomForestClassifier, random_state=0),
    ),
}


def draw_categories(n_categories, skew, n_rows, rng):
    """Return codes whose frequencies fall as rank ** -skew."""
    shares = np.arange(1.0, n_categories + 1) ** -skew
    return rng.choice(n_categories, n_rows, p=shares / shares.sum())


def merchants(n_classes, n_merchants, n_rows, rng, noise=0.1, skew=0.7):
    """Return payments whose merchant fixes their class, but for a share of noise."""
    merchant = draw_categories(n_merchants, skew, n_rows, rng)
    y = rng.integers(n_classes, size=n_merchants)[merchant]
    y = np.where(rng.random(n_rows) < noise, rng.integers(n_classes, size=n_rows), y)
    X = pd.DataFrame(
        {
            "merchant": [f"m{code}" for code in merchant],
            "hour": rng.integers(24, size=n_rows),
            "amount": 0.5 * rng.normal(size=n_classes)[y] + rng.normal(size=n_rows),
        }
    )
    return X, y


class Split(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray | None
    X_test: pd.DataFrame
    y_test: np.ndarray


def split(X, y, n_rows, weights=None):
    """Return the first rows for training, and the others for testing."""
    return Split(X[:n_rows], y[:n_rows], weights, X[n_rows:], y[n_rows:])


@dataclass(frozen=True)
class Merchants:
    n_classes: int
    n_merchants: int
    n_rows: int
    noise: float = 0.1

    def make(self, seed):
        rng, n_all = np.random.default_rng(seed), self.n_rows + N_HELD_OUT
        X, y = merchants(self.n_classes, self.n_merchants, n_all, rng, self.noise)
        return split(X, y, self.n_rows)


@dataclass(frozen=True)
class Customers:
    """A table whose class depends on three numbers, a plan and a city."""

    n_rows: int = 3000
    n_classes: int = 2
    rare_share: float | None = None  # of the last class
    n_cities: int = 12
    skew: float = 0.7
    city_effect: float = 1.5
    extra: str | None = None  # a key of EXTRA_COLUMNS
    missing_share: float = 0.0
    gaps_predict: bool = False
    noise: float = 0.0  # the share of labels that are drawn again at random
    weights: str | None = None  # a key of WEIGHTS

    def make(self, seed):
        rng, n = np.random.default_rng(seed), self.n_rows + N_HELD_OUT
        income, age, usage, *unrelated = rng.normal(size=(5, n))
        plan = rng.integers(4, size=n)
        city = draw_categories(self.n_cities, self.skew, n, rng)

        def effect(size=()):
            """Return a random effect on each class, of the same strength for any."""
            effects = rng.normal(size=(*size, self.n_classes))
            effects -= effects.mean(axis=-1, keepdims=True)
            return effects / np.sqrt(np.mean(effects**2))

        scores = (
            np.outer(income, effect())
            + 2 * np.outer((age > 0.5) * np.sign(usage), effect())
            + np.outer((plan == 0) * usage, effect())
            + 0.7 * effect([4])[plan]
            + 0.5 * self.city_effect * effect([self.n_cities])[city]
        ) * np.log2(self.n_classes) ** 0.5
        X = pd.DataFrame(
            {
                "income": np.exp(10 + income / 2).round(),
                "age": (45 + 12 * age).round(),
                "usage": usage,
                "visits": np.floor(np.exp(unrelated[0])),
                "score": unrelated[1],
                "plan": np.array(["basic", "family", "plus", "trial"])[plan],
                "city": [f"city {code}" for code in city],
            }
        )
        if self.extra:
            X["extra"], lift = EXTRA_COLUMNS[self.extra](n, rng)
            scores[:, -1] += lift
        y = self._draw_labels(scores, rng)
        chances = self.missing_share * (0.5 + (y == 0) if self.gaps_predict else 1)
        X = X.mask(rng.random(X.shape) < np.reshape(chances, (-1, 1)))
        weights = WEIGHTS[self.weights](self.n_rows, rng) if self.weights else None
        return split(X, y, self.n_rows, weights)

    def _draw_labels(self, scores, rng):
        last = np.eye(self.n_classes)[-1]
        if self.rare_share:

            def excess(shift):
                return softmax(scores + shift * last, 1)[:, -1].mean() - self.rare_share

            scores = scores + brentq(excess, -50, 50) * last
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
        return np.where(rng.random(len(y)) < self.noise, rng.permutation(y), y)


def _codes(n_codes):
    return lambda n, rng: ([f"code {c}" for c in rng.integers(n_codes, size=n)], 0)


def _dates(n, rng, lift=0, as_text=False):
    days = rng.integers(1000, size=n)
    dates = np.datetime64("2024-01-01") + days.astype("m8[D]")
    return dates.astype(str) if as_text else dates, lift * (days > 600)


# Each gives a column, and what it adds to the score of the last class.
EXTRA_COLUMNS = {
    "a text id": lambda n, rng: ([f"id {i}" for i in rng.permutation(n)], 0),
    "a number id": lambda n, rng: (rng.permutation(n), 0),
    "30 unrelated codes": _codes(30),
    "300 unrelated codes": _codes(300),
    "an unrelated date": _dates,
    "a date that matters": partial(_dates, lift=4),
    "the same date as text": partial(_dates, lift=4, as_text=True),
}

WEIGHTS = {
    "counts": lambda n, rng: 1 + rng.poisson(1, n),
    "shares": lambda n, rng: rng.dirichlet(np.full(n, 5.0)),
    "survey": lambda n, rng: rng.lognormal(7, 0.6, n),
    "amounts": lambda n, rng: rng.lognormal(4, 1.5, n).round(2),
    "decay": lambda n, rng: 0.995 ** rng.integers(1500, size=n),
}

_BASE = Customers()


def _vary(name, values, **fixed):
    """Return cases that differ from the plain table in one field, and those fixed."""
    suffix = "".join(f", {key}={value}" for key, value in fixed.items())
    return {
        f"{name}={value}{suffix}": replace(_BASE, **{name: value}, **fixed)
        for value in values
    }


CASES = {
    "plain": _BASE,
    **_vary("n_rows", [100, 300, 1000, 30_000]),
    **_vary("n_classes", [3, 10, 50]),
    **_vary("rare_share", [0.2, 0.05, 0.01]),
    **_vary("n_cities", [3, 45, 200, 1500]),
    **_vary("n_cities", [45, 200, 1500], city_effect=5),
    **_vary("skew", [0, 1.5], n_cities=200),
    **_vary("extra", EXTRA_COLUMNS),
    **_vary("extra", ["a text id", "30 unrelated codes"], n_rows=300),
    **_vary("missing_share", [0.1, 0.4]),
    **_vary("missing_share", [0.2], gaps_predict=True),
    **_vary("noise", [0.2, 0.5]),
    **_vary("weights", WEIGHTS),
    **_vary("weights", ["survey", "amounts"], extra="a text id"),
    **{
        f"{n_merchants} merchants, {n_classes} classes, {n_rows} rows": Merchants(
            n_classes, n_merchants, n_rows
        )
        for n_classes, n_merchants, n_rows in [
            (2, 500, 3000),
            (3, 500, 3000),
            (5, 500, 3000),
            (10, 40, 1000),
            (10, 200, 2000),
            (30, 1000, 10_000),
        ]
    },
}


def one_hot(X, X_test):
    """Return both frames as scikit-learn needs them: numbers, with none missing.

    Dates are numbers, even if they came as text.
    """
    both = pd.concat([X, X_test])
    for name, column in both.items():
        if column.dtype.kind == "M" or str(column.iloc[0]).startswith("202"):
            both[name] = (pd.to_datetime(column) - pd.Timestamp(0)).dt.days
    numbers = both.select_dtypes("number")
    text = both.drop(columns=numbers.columns).astype(object).fillna("missing")
    encoders = (
        (SimpleImputer(add_indicator=True), numbers),
        (OneHotEncoder(handle_unknown="ignore"), text),
    )
    parts = [encoder.fit(part[: len(X)]).transform(part) for encoder, part in encoders]
    matrix = sparse.hstack([sparse.csr_matrix(part) for part in parts], "csr")
    return matrix[: len(X)], matrix[len(X) :]


class Quality(NamedTuple):
    error: float
    auc: float  # The mean over the classes, each against the rest, by their rows
    log_loss: float


def quality(probabilities, classes, y):
    """Return the scores of held-out probabilities. Either side may lack a class."""
    is_class = y[:, None] == classes
    n_in = is_class.sum(axis=0)
    ranks = (rankdata(probabilities, axis=0) * is_class).sum(axis=0)
    aucs = (ranks - n_in * (n_in + 1) / 2) / np.maximum(n_in * (len(y) - n_in), 1)
    return Quality(
        float(np.mean(classes[probabilities.argmax(axis=1)] != y)),
        float(np.average(aucs, weights=n_in)),
        float(-np.log((probabilities * is_class).sum(axis=1).clip(1e-15)).mean()),
    )


def held_out_quality(model, data, encode=False):
    """Fit a model on the training rows of a split, and score it on the others."""
    X, X_test = one_hot(data.X, data.X_test) if encode else (data.X, data.X_test)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        model.fit(X, data.y, sample_weight=data.weights)
    return quality(model.predict_proba(X_test), model.classes_, data.y_test)
