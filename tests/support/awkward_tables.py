"""Tables whose shape invites time or memory out of step with their size."""

import numpy as np
import pandas as pd
from scipy import sparse
from shipping import chain


def many_classes(n_classes):
    """Twenty rows for each class, around its own point in ten dimensions."""
    rng = np.random.default_rng(0)
    y = np.arange(20 * n_classes) % n_classes
    return rng.normal(0, 3, (n_classes, 10))[y] + rng.normal(size=(len(y), 10)), y


def distinct_strings(n_rows):
    """A name for each row, beside a number that tells one of 100 classes."""
    rng = np.random.default_rng(0)
    y = rng.integers(100, size=n_rows)
    names = [f"customer {row}" for row in rng.permutation(n_rows)]
    return pd.DataFrame({"name": names, "x": y + rng.normal(size=n_rows)}), y


def mostly_missing_categories(n_categories, n_rows=20_000):
    """A telling column that 60% of the rows lack, and so take all its branches."""
    rng = np.random.default_rng(0)
    codes = rng.integers(n_categories, size=n_rows)
    shown = np.where(rng.random(n_rows) < 0.6, -1, codes)
    shop = pd.Categorical.from_codes(shown, range(n_categories))
    return pd.DataFrame({"shop": shop, "x": rng.random(n_rows)}), codes % 2


def wide_sparse(n_columns, n_rows=20_000):
    """Ten entries in each column. The first 50 columns mark the second class."""
    rng = np.random.default_rng(0)
    rows = rng.integers(n_rows, size=10 * n_columns)
    columns = np.arange(len(rows)) // 10
    X = sparse.csr_array((rng.random(len(rows)), (rows, columns)), (n_rows, n_columns))
    return X, np.isin(np.arange(n_rows), rows[:500])


def chain_with_missing(depth):
    """A chain of this many tests, and a tenth more rows that reach all its nodes."""
    X, y = chain(depth)
    return np.r_[X, np.full((len(y[::10]), 1), np.nan)], np.r_[y, y[::10]]


def noisy(n_rows):
    """Twenty numbers, of which five bear on the class, with a tenth missing."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 20))
    y = np.sin(2 * X[:, :5]).sum(axis=1) + rng.normal(0, 0.3, n_rows) > 0
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, y
