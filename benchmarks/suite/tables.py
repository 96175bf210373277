"""Generated tables, for the asv suite and for the scripts beside it."""

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.datasets import make_classification

SMALL, LARGE = 200, 50_000


def synth(n_rows=100_000, n_columns=20, *, seed=0, **options):
    """Return continuous columns, ten of them informative, and 5% of random labels."""
    options = {"n_informative": 10, "flip_y": 0.05, "random_state": seed} | options
    return make_classification(n_rows, n_columns, **options)


def with_missing(X, share, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def as_levels(values, n_levels, rng):
    """Cut values into equally common levels, numbered in a random order."""
    ranks = values.argsort().argsort()
    return rng.permutation(n_levels)[ranks * n_levels // len(values)]


def with_text(X, n_levels=(2, 3, 4, 5, 6, 8, 12, 16, 24, 40), seed=0):
    """Return a pandas frame in which the first columns have become text."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(X).add_prefix("x")
    for name, count in zip(frame.columns, n_levels, strict=False):
        words = np.array([f"kind {level}" for level in range(count)], object)
        frame[name] = words[as_levels(frame[name].to_numpy(), count, rng)]
    return frame


def with_categories(X, **options):
    frame = with_text(X, **options)
    text = frame.select_dtypes(exclude="number").columns
    return frame.astype(dict.fromkeys(text, "category"))


def mostly_zero(X):
    return np.where(X > 1.5, X, 0)


CONTAINERS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "10% missing": lambda X: with_missing(X, 0.1),
    "CSR": lambda X: sparse.csr_array(mostly_zero(X)),
    "CSC": lambda X: sparse.csc_array(mostly_zero(X)),
    "pandas numbers": lambda X: pd.DataFrame(X).add_prefix("x"),
    "pandas text": with_text,
    "pandas categorical": with_categories,
    "polars numbers": pl.DataFrame,
    "polars text": lambda X: pl.from_pandas(with_text(X)),
}


def contained(container, n_rows):
    """Return synth in one of the CONTAINERS."""
    X, y = synth(n_rows)
    return CONTAINERS[container](X), y


def binary_columns(n_rows, seed):
    X, y = synth(n_rows, 100, seed=seed, n_informative=20)
    return (X > 0.5).astype(float), y, None


def counts(n_rows, seed):
    X, y = synth(n_rows, seed=seed)
    return np.random.default_rng(seed).poisson(np.exp(X / X.std(0) + 1)) * 1.0, y, None


def prices(n_rows, seed):
    X, y = synth(n_rows, seed=seed)
    return np.ceil(np.exp(X / X.std(0) + 4)) - 0.01, y, None


def fifty_classes(n_rows, seed):
    return *synth(n_rows, seed=seed, n_classes=50), None


def rare_positives(n_rows, seed):
    return *synth(n_rows, seed=seed, weights=[0.99], flip_y=0.001), None


def sorted_rows(n_rows, seed):
    X, y = synth(n_rows, seed=seed)
    order = np.lexsort((X[:, 0], y))
    return X[order], y[order], None


def many_categories(n_rows, seed):
    # Unshuffled, so that the first column is an informative one.
    X, y = synth(n_rows, seed=seed, shuffle=False)
    order = np.random.default_rng(seed).permutation(n_rows)
    return with_categories(X[order], n_levels=[5000], seed=seed), y[order], None


def much_missing(n_rows, seed):
    X, y = synth(n_rows, seed=seed)
    return with_missing(X, 0.3, seed), y, None


def float_weights(n_rows, seed):
    return *synth(n_rows, seed=seed), np.random.default_rng(seed).lognormal(size=n_rows)


# Each takes the number of rows and a seed, and returns X, y and sample_weight.
SHAPES = {
    "100 binary columns": binary_columns,
    "counts": counts,
    "prices": prices,
    "50 classes": fifty_classes,
    "1% positives": rare_positives,
    "sorted rows": sorted_rows,
    "5,000 categories": many_categories,
    "30% missing": much_missing,
    "float weights": float_weights,
}
