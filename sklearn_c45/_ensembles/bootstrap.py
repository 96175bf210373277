"""Bootstrap samples as whole-number weights, and the rows that they leave out."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._kernels.predict import Predictor
from .._kernels.table import Table
from .._kernels.tree import Tree
from .._training import Training

_MOST_DRAWS = 2**53  # counts up to here are exact as weights


class Bootstrap:
    """Draws cases with replacement. A row of weight w stands for w cases."""

    def __init__(self, training: Training, max_samples: float | None) -> None:
        self.n_rows = len(training.labels)
        self.rows: slice | NDArray[np.intp] = slice(None)
        self.n_candidates = self.n_rows
        self.chances = None
        total = float(self.n_rows)
        if training.weights is not None:
            self.rows = np.flatnonzero(training.weights)
            weights = training.weights[self.rows]
            self.n_candidates, total = len(weights), float(weights.sum())
            if (weights != 1).any():
                self.chances = weights / total
        if isinstance(max_samples, int | np.integer):
            total = int(max_samples)
        elif max_samples is not None:
            total *= float(max_samples)
        self.n_draws = min(max(1, round(total)), _MOST_DRAWS)

    def draw(self, seed: int) -> NDArray[np.float64]:
        """Return the number of times that each row is drawn."""
        random, n = np.random.default_rng(seed), self.n_candidates
        counts = np.zeros(self.n_rows)
        if self.chances is None and self.n_draws <= n:  # several times as fast
            drawn = random.integers(n, size=self.n_draws)
            counts[self.rows] = np.bincount(drawn, minlength=n)
        else:
            chances = np.full(n, 1 / n) if self.chances is None else self.chances
            counts[self.rows] = random.multinomial(self.n_draws, chances)
        return counts


def predict_out_of_bag(
    training: Training,
    bootstrap: Bootstrap,
    trees: Sequence[Tree],
    seeds: Sequence[int],
    n_threads: int,
) -> NDArray[np.float64]:
    """Return each row's mean probabilities by the trees that never saw it, or NaN."""
    table = Table(training.values, bootstrap.n_rows)
    totals = np.zeros((bootstrap.n_rows, len(training.classes)))
    n_votes = np.zeros((bootstrap.n_rows, 1))
    for tree, seed in zip(trees, seeds, strict=True):
        left_out = (bootstrap.draw(seed) == 0)[:, np.newaxis]
        probabilities = Predictor([tree]).predict_proba(table, n_threads)
        probabilities *= left_out
        totals += probabilities
        n_votes += left_out
    if n_always_drawn := np.count_nonzero(n_votes == 0):
        warnings.warn(
            f"{n_always_drawn:,} of {bootstrap.n_rows:,} rows were drawn for every "
            "tree, so oob_score_ leaves them out and oob_decision_function_ is NaN for "
            "them. Raise n_estimators or lower max_samples.",
            stacklevel=4,
        )
    return totals / np.where(n_votes > 0, n_votes, np.nan)
