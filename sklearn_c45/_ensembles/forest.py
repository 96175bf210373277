"""A random forest of C4.5 trees."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .._kernels.tree import Tree
from .._parameters import BOOLEAN, NONE, check_parameters, integer, number
from .._threads import count_threads
from .._training import Training
from .base import ENSEMBLE_PARAMETERS, BaseEnsemble, most_probable
from .batches import TreeMaker, make_trees
from .bootstrap import Bootstrap, predict_out_of_bag

PARAMETERS = {
    **ENSEMBLE_PARAMETERS,
    "bootstrap": BOOLEAN,
    "max_samples": NONE | integer(1) | number(0, 1, "(]"),
    "oob_score": BOOLEAN,
}


class C45ForestClassifier(BaseEnsemble):
    """A random forest of C4.5 trees."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        bootstrap: bool = True,
        max_samples: int | float | None = None,
        oob_score: bool = False,
        criterion: str = "gain_ratio",
        variant: str = "r8",
        categorical_features: Any = "auto",
        categorical_split: str = "multiway",
        missing_strategy: str = "fractional",
        split_point: str = "observed",
        mdl_correction: bool = True,
        cardinality_correction: bool = True,
        min_cases: float = 1,
        min_samples_split: float = 2,
        max_depth: int | None = None,
        min_gain: float = 0.0,
        collapse: bool = True,
        pruning: str | None = None,
        confidence_factor: float = 0.25,
        subtree_raising: bool = True,
        smoothing: float = 0.0,
        max_features: int | float | str | None = "sqrt",
        class_weight: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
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
        """Grow the trees, each on its own bootstrap sample.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Numbers, text, categories or times; any value may be missing.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A row of weight w counts as w copies of itself, each of which can be drawn.
            Weights that average less than 1 are taken as shares, and scaled to
            average 1.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_parameters(self, PARAMETERS)
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            name = "oob_score" if self.oob_score else "max_samples"
            raise ValueError(f"{name} needs bootstrap=True.")
        training = Training.read(self, X, y, sample_weight)
        bootstrap = Bootstrap(training, self.max_samples) if self.bootstrap else None
        random = check_random_state(self.random_state)
        seeds = random.randint(2**31 - 1, size=self.n_estimators).tolist()
        maker = TreeMaker(
            training, self._make_template(), bootstrap, count_threads(self.n_jobs)
        )
        trees = make_trees(maker, seeds, self.n_jobs)
        scores = {}
        if bootstrap and self.oob_score:
            scores = self._score_out_of_bag(training, bootstrap, trees, seeds)
        return self._adopt(training.schema, training.classes, trees, **scores)

    def _score_out_of_bag(
        self,
        training: Training,
        bootstrap: Bootstrap,
        trees: list[Tree],
        seeds: list[int],
    ) -> dict[str, Any]:
        probabilities = predict_out_of_bag(
            training, bootstrap, trees, seeds, count_threads(self.n_jobs)
        )
        weights = ~np.isnan(probabilities[:, 0]) * 1.0
        if training.sample_weight is not None:
            weights *= training.sample_weight
        right = most_probable(probabilities, trees[0]) == training.labels
        score = np.average(right, weights=weights) if weights.any() else np.nan
        return {"oob_decision_function_": probabilities, "oob_score_": float(score)}
