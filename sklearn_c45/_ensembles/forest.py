"""A random forest of C4.5 trees."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._data.training import DataSettings, Training
from .._fitting.settings import TreeSettings
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import choose_classes
from .._model.checks import checked_array, require
from .._utils.parameters import BOOLEAN, NONE, check_parameters, integer, number
from .._utils.threads import count_threads
from .base import ENSEMBLE_PARAMETERS, BaseEnsemble
from .batches import TreeMaker, make_trees
from .bootstrap import Bootstrap, predict_out_of_bag

PARAMETERS = {
    **ENSEMBLE_PARAMETERS,
    "bootstrap": BOOLEAN,
    "max_samples": NONE | integer(1) | number(0, 1, "(]"),
    "oob_score": BOOLEAN,
}


class C45ForestClassifier(BaseEnsemble):
    """A random forest of C4.5 trees.

    Each tree is grown on a bootstrap sample, with a random choice of columns at each
    node, and the probabilities are the mean of the trees'. It takes the same raw frames
    as `C45Classifier`. The trees' defaults differ from a single tree's, because a
    forest gains from many fine splits.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    bootstrap : bool, default=True
        Draw each tree's cases with replacement. If False, every tree has all the rows.
    max_samples : int or float, default=None
        The number of cases drawn for a tree, or a share of the default. That is the
        number of rows if they have no weights, and the total of frequency weights.
    oob_score : bool, default=False
        Score each training row by the trees that were not grown on it.
    criterion : {"gain_ratio", "entropy", "gini"}, default="gain_ratio"
        How a test is chosen.
    variant : {"r8", "j48"}, default="r8"
        Where C4.5 Release 8 and Weka's J48 differ, which of them to follow.
    categorical_features : "auto" or array-like, default="auto"
        Columns to test by category, besides text, boolean and categorical ones.
    categorical_split : {"multiway", "grouped", "binary", "auto"}, default="auto"
        As in ``C45Classifier``.
    missing_strategy : {"fractional", "branch"}, default="branch"
        A case with an unknown value is shared among the branches, or takes its own.
    split_point : {"observed", "midpoint"}, default="midpoint"
        A threshold is a training value, or the middle of a gap.
    mdl_correction, cardinality_correction : bool, default=True
        As in ``C45Classifier``.
    min_cases : float, default=1
        At least two branches of a test must get this weight of drawn cases.
    min_samples_split, max_depth, min_gain, early_stopping, validation_fraction
        As in `C45Classifier`, with the same defaults.
    pruning : str or None, default=None
        How each tree is pruned: any strategy of `C45Classifier`.
    collapse : bool, default=False
        Discard the subtrees that do not lower the training errors. They still rank the
        rows by risk, so a forest keeps them.
    confidence_factor, subtree_raising, ccp_alpha, ccp_cost, max_leaf_nodes
        As in `C45Classifier`, with the same defaults.
    smoothing : float, default=0.0
        Added to each class's weight at a leaf.
    max_features : int, float, {"sqrt", "log2"} or None, default="sqrt"
        The number or share of columns drawn at each node. More are drawn if none of
        them has a valid test.
    sample_weight_type : {"auto", "frequency", "importance"}, default="auto"
        With "frequency" a row of weight w counts as w rows. With "importance" only the
        ratios of the weights matter. "auto" takes fractions as importance, and whole
        numbers that average at most 10 as frequency. For larger ones it asks.
    class_weight : dict or "balanced", default=None
        Relative weights of the classes. The total weight stays as it was.
    random_state : int or RandomState, default=None
        Seeds the samples and the choice of columns.
    n_jobs : int, default=None
        Workers for ``fit`` and threads for prediction; -1 is all processors. The
        workers are threads, unless ``joblib.parallel_config`` names another backend.
        The forest is the same for any number and kind.
    verbose : int, default=0
        Show a progress bar, which needs tqdm.

    Attributes
    ----------
    estimators_ : list of C45Classifier
        The fitted trees.
    oob_score_ : float
        With ``oob_score``: the out-of-bag accuracy, weighted by ``sample_weight``.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        With ``oob_score``: each training row's out-of-bag probabilities, or NaN if it
        was drawn for every tree.
    feature_importances_ : ndarray of shape (n_features,)
        The mean of the trees' importances.
    classes_, n_features_in_, feature_names_in_, is_categorical_, categories_
        As in ``C45Classifier``.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn_c45 import C45ForestClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> forest = C45ForestClassifier(oob_score=True, random_state=0).fit(X, y)
    >>> forest.oob_score_ > 0.95
    True
    """

    oob_score_: float
    oob_decision_function_: NDArray[np.float64]
    _fitted_attributes = (
        *BaseEnsemble._fitted_attributes,
        "oob_score_",
        "oob_decision_function_",
    )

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
        categorical_split: str = "auto",
        missing_strategy: str = "branch",
        split_point: str = "midpoint",
        mdl_correction: bool = True,
        cardinality_correction: bool = True,
        min_cases: float = 1,
        min_samples_split: float = 2,
        max_depth: int | None = None,
        min_gain: float = 0.0,
        early_stopping: bool = False,
        validation_fraction: float = 1 / 3,
        collapse: bool = False,
        pruning: str | None = None,
        confidence_factor: float = 0.25,
        subtree_raising: bool = True,
        ccp_alpha: float | None = None,
        ccp_cost: str = "error",
        max_leaf_nodes: int | None = None,
        smoothing: float = 0.0,
        max_features: int | float | str | None = "sqrt",
        sample_weight_type: str = "auto",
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
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.collapse = collapse
        self.pruning = pruning
        self.confidence_factor = confidence_factor
        self.subtree_raising = subtree_raising
        self.ccp_alpha = ccp_alpha
        self.ccp_cost = ccp_cost
        self.max_leaf_nodes = max_leaf_nodes
        self.smoothing = smoothing
        self.max_features = max_features
        self.sample_weight_type = sample_weight_type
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
            The rows' weights, whose meaning is set by ``sample_weight_type``.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_parameters(self, PARAMETERS)
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            name = "oob_score" if self.oob_score else "max_samples"
            raise ValueError(f"{name} needs bootstrap=True.")
        training = Training.read(DataSettings.of(self), X, y, sample_weight)
        bootstrap = Bootstrap(training, self.max_samples) if self.bootstrap else None
        random = check_random_state(self.random_state)
        seeds = random.randint(2**31 - 1, size=self.n_estimators).tolist()
        template = self._make_template()
        settings = TreeSettings.of(template)
        maker = TreeMaker(training, settings, bootstrap, count_threads(self.n_jobs))
        members = make_trees(maker, seeds, self.n_jobs, self.verbose)
        scores = {}
        if bootstrap and self.oob_score:
            trees = [tree for tree, _ in members]
            scores = self._score_out_of_bag(training, bootstrap, trees, seeds)
        return self._set_trees(
            training.schema, training.classes, template, members, None, **scores
        )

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
        right = choose_classes(probabilities, trees[0].tolerance) == training.labels
        score = np.average(right, weights=weights) if weights.any() else np.nan
        return {"oob_decision_function_": probabilities, "oob_score_": float(score)}

    def _fitted_state(self) -> dict[str, Any]:
        state = super()._fitted_state()
        if hasattr(self, "oob_score_"):
            state["oob_score"] = self.oob_score_
            state["oob_decision_function"] = self.oob_decision_function_
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        if "oob_score" in state:
            require(isinstance(state["oob_score"], float), "out-of-bag score")
            self.oob_score_ = state["oob_score"]
            self.oob_decision_function_ = checked_array(
                state["oob_decision_function"],
                np.float64,
                (None, len(self.classes_)),
                "out-of-bag probabilities",
            )
