"""The arithmetic of boosting: the rows' weights, and the trees' votes.

After each round, the rows that the tree got wrong are given a *target* share of the
total weight. With a target of one half, the votes are AdaBoost.M1's. But the extra
weight is shared equally among the wrong cases, where AdaBoost multiplies: a mislabelled
row then gains weight in step with the rounds, and not exponentially.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .._data.training import Training

MIN_CASES = 2
_CASES_FOR_AN_ERROR = 3
_LARGEST_SHARE_FOR_A_BRANCH = 1 / 50
_MIN_EDGE = 1e-9  # an error this close to chance is chance, but for rounding


class Reweighting:
    """The weights of the rows, whose total stays that of the training cases.

    Every step is in proportion to a row's first weight, so that a row of weight w is
    treated as w rows would be.
    """

    def __init__(self, training: Training) -> None:
        given = training.weights
        self.cases = np.ones(len(training.labels)) if given is None else given
        self.weights: NDArray[np.float64] = self.cases
        self.units = self._first_units = training.units
        self.total = float(self.cases.sum())
        n_classes = np.count_nonzero(np.bincount(training.labels, self.cases))
        self.chance = 1 - 1 / int(n_classes)

    def error(self, wrong: NDArray[np.bool_]) -> float:
        """Return the share of the weight that lies on the wrong rows."""
        return float((self.weights * wrong).sum()) / self.total

    def _target(self, error: float) -> float:
        # Halfway to chance. With many classes a useful tree may err on more than half.
        return max(0.5, (error + self.chance) / 2)

    def vote(self, error: float) -> float:
        """Return a tree's say, which is 0 if it is no better than chance."""
        if error >= self.chance - _MIN_EDGE:
            return 0.0
        # A perfect tree gets the finite vote of one that errs on half a case.
        error = max(error, min(0.5 / self.total, 0.25))
        return _log_odds(self._target(error)) - _log_odds(error)

    def update_weights(self, wrong: NDArray[np.bool_], error: float) -> None:
        """Move weight from the right rows to the wrong ones."""
        target, extra = self._target(error), self.cases * wrong
        extra /= extra.sum()
        extra *= (target - error) * self.total
        factors = np.array([(1 - target) / (1 - error), 1.0])
        self.weights = self.weights * factors.take(wrong) + extra
        self.units = self.weights / np.where(self.cases > 0, self.cases, 1.0)
        if self._first_units is not None:
            self.units *= self._first_units

    def min_cases(self, error: float, n_leaves: int) -> float:
        """Return the later trees' min_cases, from the first tree's training error.

        The errors that a pruned tree leaves in its leaves are mostly noise. They gain
        weight, and a later tree would give each a branch, unless branches are larger.
        """
        wanted = _CASES_FOR_AN_ERROR * error / n_leaves
        return max(MIN_CASES, self.total * min(wanted, _LARGEST_SHARE_FOR_A_BRANCH))


def _log_odds(share: float) -> float:
    return math.log(share) - math.log1p(-share)
