"""Boosting of pruned C4.5 trees."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._classifier import C45Classifier
from .._data.training import DataSettings, Training
from .._fitting.grown_tree import GrownTree, draw_seed
from .._fitting.settings import TreeSettings
from .._kernels.data.table import Table
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import Predictor, choose_classes
from .._kernels.values.calibration import calibrated
from .._model.checks import require
from .._utils.messages import warn
from .._utils.parameters import check_parameters, one_of
from .._utils.progress import with_progress
from .._utils.threads import count_threads
from .base import ENSEMBLE_PARAMETERS, BaseEnsemble
from .reweighting import MIN_CASES, Reweighting

PARAMETERS = {
    **ENSEMBLE_PARAMETERS,
    "min_cases": one_of("auto") | ENSEMBLE_PARAMETERS["min_cases"],
}


class Round(NamedTuple):
    """A round's tree, as grown and with its values calibrated."""

    grown: Tree
    calibrated: Tree
    ccp_alpha: float
    vote: float
    next_min_cases: float  # Of the later trees; the first round settles it


class C45BoostingClassifier(BaseEnsemble):
    """Boosted C4.5 trees.

    The first tree is an ordinary C4.5 tree. Each later one is grown and pruned with
    more weight on the rows that the one before it got wrong, and its leaves are then
    calibrated on the rows as they were. The probabilities are a fixed weighted mean of
    the trees'. With the defaults nothing is drawn at random.

    Parameters
    ----------
    n_estimators : int, default=10
        The most rounds. Boosting ends sooner after a tree that makes no error, or at
        one that is no better than chance, which is dropped unless it is the first.
    criterion : {"gain_ratio", "entropy", "gini"}, default="gain_ratio"
        How a test is chosen.
    variant : {"r8", "j48"}, default="r8"
        Where C4.5 Release 8 and Weka's J48 differ, which of them to follow.
    categorical_features : "auto" or array-like, default="auto"
        Columns to test by category, besides text, boolean and categorical ones.
    categorical_split : {"multiway", "grouped", "binary", "auto"}, default="multiway"
        A branch for each category or group, or one category against the rest.
    missing_strategy : {"fractional", "branch"}, default="branch"
        A case with an unknown value is shared among the branches, or takes its own.
    split_point : {"observed", "midpoint"}, default="observed"
        A threshold is a training value, or the middle of a gap.
    mdl_correction, cardinality_correction : bool, default=True
        As in ``C45Classifier``.
    min_cases : float or "auto", default="auto"
        At least two branches of a test must get this weight of cases. "auto" is 2 for
        the first tree, and more for the others if its errors show the labels to be
        noisy: see ``min_cases_``.
    min_samples_split, max_depth, min_gain, early_stopping, validation_fraction
        As in `C45Classifier`, with the same defaults.
    pruning : str or None, default="error_based"
        How each tree is pruned: any strategy of `C45Classifier`. An unpruned tree may
        make no error, and so end boosting.
    collapse, confidence_factor, subtree_raising, ccp_alpha, ccp_cost, max_leaf_nodes
        As in `C45Classifier`, with the same defaults.
    smoothing, max_features
        As in `C45Classifier`, with the same defaults.
    sample_weight_type : {"auto", "frequency", "importance"}, default="auto"
        With "frequency" a row of weight w counts as w rows. With "importance" only the
        ratios of the weights matter. "auto" takes fractions as importance, and whole
        numbers that average at most 10 as frequency. For larger ones it asks.
    class_weight : dict or "balanced", default=None
        Relative weights of the classes. The total weight stays as it was.
    random_state : int or RandomState, default=None
        Seeds ``max_features`` and the options that hold rows out.
    n_jobs : int, default=None
        Threads for ``fit`` and prediction; -1 is all processors. The model is the same
        for any number.
    verbose : int, default=0
        Show a progress bar, which needs tqdm.

    Attributes
    ----------
    estimators_ : list of C45Classifier
        The fitted trees, in order.
    estimator_weights_ : ndarray of shape (n_trees,)
        Each tree's share of the probabilities. They sum to 1.
    min_cases_ : float
        The ``min_cases`` of the trees after the first. Under "auto" it is three times
        the first tree's training errors per leaf, but at most a fiftieth of the total
        weight, and at least 2.
    feature_importances_ : ndarray of shape (n_features,)
        The weighted mean of the trees' importances.
    classes_, n_features_in_, feature_names_in_, is_categorical_, categories_
        As in ``C45Classifier``.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_c45 import C45BoostingClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = C45BoostingClassifier().fit(X[::2], y[::2])
    >>> stages = model.staged_predict(X[1::2])
    >>> errors = [int((labels != y[1::2]).sum()) for labels in stages]
    >>> errors[-1] < errors[0] / 2
    True
    """

    min_cases_: float
    _fitted_attributes = (*BaseEnsemble._fitted_attributes, "min_cases_")

    def __init__(
        self,
        n_estimators: int = 10,
        *,
        criterion: str = "gain_ratio",
        variant: str = "r8",
        categorical_features: Any = "auto",
        categorical_split: str = "multiway",
        missing_strategy: str = "branch",
        split_point: str = "observed",
        mdl_correction: bool = True,
        cardinality_correction: bool = True,
        min_cases: Any = "auto",
        min_samples_split: float = 2,
        max_depth: int | None = None,
        min_gain: float = 0.0,
        early_stopping: bool = False,
        validation_fraction: float = 1 / 3,
        collapse: bool = True,
        pruning: str | None = "error_based",
        confidence_factor: float = 0.25,
        subtree_raising: bool = True,
        ccp_alpha: float | None = None,
        ccp_cost: str = "error",
        max_leaf_nodes: int | None = None,
        smoothing: float = 0.0,
        max_features: int | float | str | None = None,
        sample_weight_type: str = "auto",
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
        """Grow the trees in turn, each with more weight on the earlier ones' errors.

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
        training = Training.read(DataSettings.of(self), X, y, sample_weight)
        min_cases = MIN_CASES if self.min_cases == "auto" else self.min_cases
        template = self._make_template(min_cases=min_cases)
        settings = TreeSettings.of(template)
        rounds = islice(self._boost(training, settings), self.n_estimators)
        done = list(with_progress(rounds, self.n_estimators, "tree", self.verbose))
        votes = np.array([each.vote for each in done])
        votes /= votes.sum()
        trees = [each.calibrated for each in done]
        if self.max_depth is not None or self.max_leaf_nodes is not None:
            grown = [each.grown for each in done]
            trees = self._more_accurate(training, trees, grown, votes)
        return self._set_trees(
            training.schema,
            training.classes,
            template,
            [(tree, each.ccp_alpha) for tree, each in zip(trees, done, strict=True)],
            votes,
            min_cases_=float(done[0].next_min_cases),
        )

    def _boost(self, training: Training, settings: TreeSettings) -> Iterator[Round]:
        """Yield each round, for as long as the trees gain something."""
        random_state = check_random_state(self.random_state)
        n_threads = count_threads(self.n_jobs)
        dataset, weighting = training.encode(n_threads), Reweighting(training)
        table = Table(training.values, len(training.labels))
        for index in count():
            data = WeightedDataset(dataset, weighting.weights, weighting.units)
            seed = draw_seed(settings, random_state)
            grown_tree = GrownTree(data, training.schema, settings, seed, n_threads)
            tree, alpha = grown_tree.finished(settings)
            predictor = Predictor([tree])
            leaves = predictor.sole_leaves(table, n_threads)
            if leaves.min() < 0:
                wrong = predictor.predict(table, n_threads) != training.labels
            else:
                wrong = tree.predicted_class.take(leaves) != training.labels
            error = weighting.error(wrong)
            vote = weighting.vote(error)
            if index == 0 and self.min_cases == "auto":
                min_cases = weighting.min_cases(error, tree.n_leaves)
                settings = settings._replace(min_cases=min_cases)
            if index == 0:
                yield Round(tree, tree, alpha, vote or 1.0, settings.min_cases)
            elif vote:
                rows = table, leaves, training.labels, weighting.cases
                yield Round(
                    tree, calibrated(tree, *rows), alpha, vote, settings.min_cases
                )
            if not vote or not error:  # the next tree would have the same weights
                return
            weighting.update_weights(wrong, error)

    def _more_accurate(
        self,
        training: Training,
        trees: list[Tree],
        grown: list[Tree],
        votes: NDArray[np.float64],
    ) -> list[Tree]:
        """Return the calibrated trees, unless they cost a point of accuracy.

        A mean of very small trees can be accurate or calibrated, but not always both.
        """
        table = Table(training.values, len(training.labels))
        errors = []
        for each in trees, grown:
            predicted = Predictor(each, votes).predict(
                table, count_threads(self.n_jobs)
            )
            wrong = predicted != training.labels
            errors.append(np.average(wrong, weights=training.weights))
        if errors[0] <= errors[1] + 0.01:
            return trees
        probabilities = Predictor(grown, votes).predict_proba(table)
        means = np.average(probabilities, axis=0, weights=training.weights)
        true = np.bincount(training.labels, training.weights, len(means))
        if (means > 1.5 * true / true.sum()).any():
            warn(
                "These probabilities overstate a rare class, since calibrating such "
                "small trees would cost accuracy. For true risks, remove max_depth and "
                "max_leaf_nodes, or use CalibratedClassifierCV.",
                UserWarning,
            )
        return grown

    def _fitted_state(self) -> dict[str, Any]:
        return super()._fitted_state() | {"min_cases": self.min_cases_}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        require(state["weights"] is not None, "weights")
        require(isinstance(state["min_cases"], float), "min_cases")
        self.min_cases_ = state["min_cases"]

    def _unfitted_member(self, index: int) -> C45Classifier:
        member = super()._unfitted_member(index)
        if index:
            member.min_cases = self.min_cases_
        return member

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
        model = self._fitted_model()
        table, n_threads = model.table(X), model.n_threads
        weights, total = self.estimator_weights_, np.zeros(())
        for tree, weight, so_far in zip(
            self._predictor.trees, weights, weights.cumsum(), strict=True
        ):
            total = total + weight * Predictor([tree]).predict_proba(table, n_threads)
            yield np.minimum(total / so_far, 1.0)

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
            tolerance = self._predictor.trees[0].tolerance
            yield self.classes_.take(choose_classes(probabilities, tolerance))
