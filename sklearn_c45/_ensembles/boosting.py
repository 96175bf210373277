"""Boosting of pruned C4.5 trees."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._kernels.predict import Predictor
from .._kernels.sample import Sample
from .._kernels.table import Table
from .._parameters import check_parameters
from .._threads import count_threads
from .._training import Training
from .base import ENSEMBLE_PARAMETERS, BaseEnsemble, fit_tree, most_probable


class C45BoostingClassifier(BaseEnsemble):
    """Boosted C4.5 trees."""

    def __init__(
        self,
        n_estimators: int = 10,
        *,
        criterion: str = "gain_ratio",
        variant: str = "r8",
        categorical_features: Any = "auto",
        categorical_split: str = "multiway",
        missing_strategy: str = "fractional",
        split_point: str = "observed",
        mdl_correction: bool = True,
        cardinality_correction: bool = True,
        min_cases: float = 2,
        min_samples_split: float = 2,
        max_depth: int | None = None,
        min_gain: float = 0.0,
        collapse: bool = True,
        pruning: str | None = "error_based",
        confidence_factor: float = 0.25,
        subtree_raising: bool = True,
        smoothing: float = 0.0,
        max_features: int | float | str | None = None,
        class_weight: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.variant = variant
        self.categorical_features = categorical_features
        self.categorical_split = categorical_split
        self.missing_strategy = missing_strategy
        self.split_point = split_point
        self.mdl_correction = mdl_correction
        self.cardinality_correction = cardinality_correction
        self.min_cases = min_cases
        self.min_samples_split = min_samples_split
        self.max_depth = max_depth
        self.min_gain = min_gain
        self.collapse = collapse
        self.pruning = pruning
        self.confidence_factor = confidence_factor
        self.subtree_raising = subtree_raising
        self.smoothing = smoothing
        self.max_features = max_features
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees in turn, each with more weight on the earlier ones' errors.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Numbers, text, categories or times; any value may be missing.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A row of weight w counts as w copies of itself. Weights that average less
            than 1 are taken as shares, and scaled to average 1.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_parameters(self, ENSEMBLE_PARAMETERS)
        training = Training.read(self, X, y, sample_weight)
        n_threads = count_threads(self.n_jobs)
        dataset, template = training.encode(n_threads), self._make_template()
        table = Table(training.values, len(training.labels))
        random = check_random_state(self.random_state)
        weights = training.weights
        if weights is None:
            weights = np.ones(len(training.labels))
        trees: list[Any] = []
        total, votes = weights.sum(), []
        for _ in range(self.n_estimators):
            seed = 0 if self.max_features is None else random.randint(2**31 - 1)
            sample = Sample(dataset, weights)
            tree = fit_tree(sample, training.schema, template, seed, n_threads)
            wrong = Predictor([tree]).predict(table, n_threads) != training.labels
            error = weights[wrong].sum() / total
            if not 0 < error < 0.5:
                if not trees:
                    trees, votes = [tree], [1.0]
                break
            trees.append(tree)
            votes.append(math.log((1 - error) / error))
            weights = weights / np.where(wrong, 2 * error, 2 * (1 - error))
        shares = np.array(votes) / sum(votes)
        return self._adopt(training.schema, training.classes, trees, shares)

    @property
    def estimator_weights_(self) -> NDArray[np.float64]:
        """Each tree's share of the probabilities. They sum to 1."""
        self._fitted_schema()
        return np.array(self._predictor.weights)

    def staged_predict_proba(self, X: Any) -> Iterator[NDArray[np.float64]]:
        """Yield the probabilities of the first tree, of the first two, and so on.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Yields
        ------
        ndarray of shape (n_samples, n_classes)
            As from ``predict_proba``, had boosting stopped at that round.
        """
        table, n_threads = self._read_tested(X), count_threads(self.n_jobs)
        weights, total = self.estimator_weights_, np.zeros(())
        for tree, weight, so_far in zip(
            self._predictor.trees, weights, weights.cumsum(), strict=True
        ):
            total = total + weight * Predictor([tree]).predict_proba(table, n_threads)
            yield total / so_far

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """Yield the classes by the first tree, by the first two, and so on.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Yields
        ------
        ndarray of shape (n_samples,)
            As from ``predict``, had boosting stopped at that round.
        """
        for probabilities in self.staged_predict_proba(X):
            yield self.classes_.take(
                most_probable(probabilities, self._predictor.trees[0])
            )
