"""Bootstrap samples as whole-number weights, and the rows that they leave out."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data import Weighting
from .._data.training import Training
from .._kernels.data.table import Table
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import Predictor

_MAX_DRAWS = 2**53  # counts up to here are exact as weights


class Bootstrap:
    """Draws cases with replacement.

    A row is drawn in proportion to its weight, but on average at most once for each of
    its independent cases. A heavier case weighs more when drawn instead, so that a
    third of the trees still leave it out.
    """

    def __init__(self, training: Training, max_samples: float | None) -> None:
        self.n_rows = len(training.labels)
        self.rows: slice | NDArray[np.intp] = slice(None)
        self.n_candidates = self.n_rows
        self.chances = None
        self.weight_of_draw: Any = 1.0
        self.n_cases: Any = None  # by row, if any row has more than one
        total = float(self.n_rows)
        if (weights := training.weights) is not None:
            units = 1.0 if training.units is None else training.units
            self.weight_of_draw = np.maximum(units, 1.0)
            if (weights > units).any():
                self.n_cases = np.maximum(weights / np.where(weights, units, 1), 1.0)
            self.rows = np.flatnonzero(weights)
            rates = (weights / self.weight_of_draw)[self.rows]
            self.n_candidates, total = len(rates), float(rates.sum())
            if (rates != 1).any():
                self.chances = rates / total
        if isinstance(max_samples, int | np.integer):
            total = int(max_samples)
        elif max_samples is not None:
            total *= float(max_samples)
        self.n_draws = min(max(1, round(total)), _MAX_DRAWS)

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

    def weigh(self, seed: int) -> Weighting:
        """Return the weights of a tree's sample. A case drawn twice is still one."""
        draws = self.draw(seed)
        weights = draws * self.weight_of_draw
        if self.n_cases is None:
            return Weighting(weights, weights)
        # Each draw of a row also hits its case this many times more, on average.
        repeats = np.maximum(draws - 1, 0) / self.n_cases
        return Weighting(weights, self.weight_of_draw * (1 + repeats))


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
    return np.minimum(totals / np.where(n_votes > 0, n_votes, np.nan), 1.0)
