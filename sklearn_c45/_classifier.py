"""The C4.5 decision tree as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch

from ._base import BaseTreeModel
from ._data.schema import Schema
from ._data.training import DataSettings, Training
from ._fitting.growing import GROWTH_PARAMETERS
from ._fitting.grown_tree import GrownTree, draw_seed
from ._fitting.pruning import PRUNING_PARAMETERS
from ._fitting.pruning.cost_complexity import WeakestLinks
from ._fitting.settings import TreeSettings
from ._fitting.validation import read_validation
from ._kernels.model.importances import feature_importances
from ._kernels.model.paths import decision_path
from ._kernels.model.tree import Tree
from ._kernels.predicting.predict import Predictor
from ._model.checks import checked_trees, require
from ._model.trimming import needed_by_trees, trim
from ._utils.fitted_attributes import fitted_attribute
from ._utils.parameters import (
    CLASS_WEIGHT,
    N_JOBS,
    RANDOM_STATE,
    SAMPLE_WEIGHT_TYPE,
    VERBOSE,
    check_parameters,
)
from ._utils.threads import count_threads

PARAMETERS = {
    **GROWTH_PARAMETERS,
    **PRUNING_PARAMETERS,
    "sample_weight_type": SAMPLE_WEIGHT_TYPE,
    "class_weight": CLASS_WEIGHT,
    "random_state": RANDOM_STATE,
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
}
_READ_AFTER_FIT = ("categorical_features", *PARAMETERS.keys() - {"n_jobs", "verbose"})


class C45Classifier(BaseTreeModel):
    """Quinlan's C4.5 decision tree.

    It takes a raw data frame: text, categories, dates and missing values need no
    encoder. With the defaults it grows and prunes as C4.5 Release 8 does, except that
    it guards against columns of many categories.

    Parameters
    ----------
    criterion : {"gain_ratio", "entropy", "gini"}, default="gain_ratio"
        How a test is chosen: by the best gain ratio among the tests of at least
        average gain (C4.5), by information gain (ID3), or by Gini impurity (CART).
        With "gini" there is no threshold cost, and each side of a threshold needs only
        ``min_cases``.
    variant : {"r8", "j48"}, default="r8"
        Where C4.5 Release 8 and Weka's J48 differ, which of them to follow.
    categorical_features : "auto" or array-like, default="auto"
        Text, boolean and categorical columns are always tested by category. Names,
        positions or a boolean mask add other columns to them.
    categorical_split : {"multiway", "grouped", "binary", "auto"}, default="multiway"
        A branch for each category, a branch for each group of categories (C4.5's
        ``-s``), or one category against the rest (J48's ``-B``). "auto" is "binary",
        but divides a column of 10 or more categories into any two groups, or gives each
        a branch where two groups would lose most of the gain.
    missing_strategy : {"fractional", "branch"}, default="fractional"
        A case with an unknown value is shared among the branches, or takes a branch of
        its own, so that being missing can predict the class.
    split_point : {"observed", "midpoint"}, default="observed"
        A threshold is the largest training value up to the middle of the gap, or the
        middle itself.
    mdl_correction : bool, default=True
        Charge a numeric test log2 of its number of possible thresholds.
    cardinality_correction : bool, default=True
        Take from a column of many categories the gain that it has by chance, and
        ignore the categories that no row has. False follows C4.5 and J48.
    min_cases : float, default=2
        At least two branches of a test must get this weight of cases. For two-way
        tests it is scikit-learn's ``min_samples_leaf``. With 1 or less, one row is
        enough, however light.
    min_samples_split : float, default=2
        A node with less weight is a leaf.
    max_depth : int, default=None
        The most tests on a path.
    min_gain : float, default=0.0
        A node is a leaf if its best test gains less than this, after its costs.
    early_stopping : bool, default=False
        Keep a test only if it lowers the errors of the validation rows that reach it.
    validation_fraction : float, default=1/3
        The share of each class's rows held out for early stopping and reduced-error
        pruning, unless ``fit`` is given ``X_val``. The tree is not refitted on them.
    collapse : bool, default=True
        Discard the subtrees that do not lower the training errors.
    pruning : str or None, default="error_based"
        How the grown tree is pruned:

        - "error_based": by an upper confidence limit on each leaf's errors (C4.5).
        - "pessimistic": by training errors and half an error a leaf (Quinlan, 1987).
        - "reduced_error": by the errors of the validation rows.
        - "cost_complexity": by ``ccp_alpha``, which is chosen if it is None (CART).
    confidence_factor : float, default=0.25
        Of error-based pruning, in (0, 1]. Less prunes more.
    subtree_raising : bool, default=True
        Let error-based pruning replace a test by its largest branch.
    ccp_alpha : float, default=None
        The cost of a leaf. A number prunes further after any ``pruning``, and 0 prunes
        nothing. With None, "cost_complexity" chooses it on ``X_val``, or else by
        3-fold cross-validation.
    ccp_cost : {"error", "impurity"}, default="error"
        What a leaf's cost is weighed against: the share of cases misclassified, as in
        CART, or the impurity, as in scikit-learn.
    max_leaf_nodes : int, default=None
        The most leaves, not counting empty ones. The weakest links by ``ccp_cost`` are
        cut until the tree has no more.
    smoothing : float, default=0.0
        Added to each class's weight at a leaf. 1 is Laplace's correction.
    max_features : int, float or {"sqrt", "log2"}, default=None
        The number or share of columns drawn at random at each node. More are drawn if
        none of them has a valid test.
    sample_weight_type : {"auto", "frequency", "importance"}, default="auto"
        With "frequency" a row of weight w counts as w rows. With "importance" only the
        ratios of the weights matter. "auto" takes fractions as importance, and whole
        numbers that average at most 10 as frequency. For larger ones it asks.
    class_weight : dict or "balanced", default=None
        Relative weights of the classes. The total weight stays as it was.
    random_state : int or RandomState, default=None
        Seeds the hold-out and ``max_features``. Nothing else draws at random.
    n_jobs : int, default=None
        Threads for ``fit`` and prediction; -1 is all processors. The tree is the same
        for any number.
    verbose : int, default=0
        Print the size of the tree after each stage.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if all were strings.
    is_categorical_ : ndarray of shape (n_features,)
        Whether each column is tested by category.
    categories_ : list of length n_features
        Each column's categories or ordered levels, or None if it has neither.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the weighted gain.
    ccp_alpha_ : float
        The alpha that the tree was pruned with, given or chosen; 0 if there was none.
    tree_ : Tree
        The fitted tree, as arrays.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier
    >>> X = [["sun", 30], ["sun", 28], ["rain", 12], ["rain", None], ["fog", 9]]
    >>> y = ["beach", "beach", "home", "home", "home"]
    >>> C45Classifier().fit(X, y).predict([["sun", None]]).tolist()
    ['beach']
    """

    _fitted_attributes = (
        *BaseTreeModel._fitted_attributes,
        "_predictor",
        "tree_",
        "ccp_alpha_",
        "_in_ensemble",
    )
    _in_ensemble = False

    def __init__(
        self,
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

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Numbers, text, categories or times; any value may be missing.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights, whose meaning is set by ``sample_weight_type``.
        X_val : frame, array or sparse matrix, default=None
            Validation rows, for early stopping, reduced-error pruning and the choice
            of ``ccp_alpha``. With them, no row of X is held out.
        y_val : array-like of shape (n_validation_samples,), default=None
            Their class labels.
        sample_weight_val : array-like of shape (n_validation_samples,), default=None
            Their weights. ``class_weight`` applies to them too.

        Returns
        -------
        self
            The fitted estimator.
        """
        training, grown_tree = self._grow(
            X, y, sample_weight, X_val, y_val, sample_weight_val
        )
        tree, ccp_alpha = grown_tree.finished(grown_tree.settings)
        grown_tree.check_signal(tree)
        return self._set_tree(training.schema, training.classes, tree, ccp_alpha)

    def cost_complexity_pruning_path(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Bunch:
        """Return the alphas at which cost-complexity pruning changes the tree.

        The path starts from the tree that ``ccp_alpha`` would receive: the one left by
        early stopping, ``collapse`` and ``pruning``. The estimator is not changed.

        Parameters
        ----------
        X, y, sample_weight, X_val, y_val, sample_weight_val
            As in ``fit``.

        Returns
        -------
        Bunch
            ``ccp_alphas``, ascending from 0; ``impurities``, the total ``ccp_cost`` of
            each subtree's leaves; and ``n_leaves``. With ``ccp_cost="impurity"``, links
            that tie have an entry each, as in scikit-learn, and their alpha gives the
            last of those subtrees (but 0 prunes nothing).

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn_c45 import C45Classifier
        >>> X, y = load_iris(return_X_y=True)
        >>> C45Classifier().cost_complexity_pruning_path(X, y).n_leaves.tolist()
        [5, 4, 3, 2, 1]
        """
        _, grown_tree = self._grow(X, y, sample_weight, X_val, y_val, sample_weight_val)
        settings = grown_tree.settings
        return WeakestLinks(grown_tree.simplified(settings), settings).path()

    def _grow(
        self, X: Any, y: Any, sample_weight: Any, *validation_data: Any
    ) -> tuple[Training, GrownTree]:
        check_parameters(self, PARAMETERS)
        settings = TreeSettings.of(self)
        training = Training.read(DataSettings.of(self), X, y, sample_weight)
        validation = read_validation(training, type(self).__name__, *validation_data)
        n_threads = count_threads(self.n_jobs)
        data = training.weighted(training.encode(n_threads))
        seed = draw_seed(settings, self.random_state)
        return training, GrownTree(
            data, training.schema, settings, seed, n_threads, validation
        )

    def _set_tree(
        self, schema: Schema, classes: NDArray[Any], tree: Tree, ccp_alpha: float = 0.0
    ) -> Self:
        """Become the fitted model of a finished tree."""
        return self._set_fitted(
            _predictor=Predictor([tree]),
            _schema=schema,
            classes_=classes,
            tree_=tree,
            ccp_alpha_=ccp_alpha,
        )

    def _replace_tree(self, tree: Tree) -> None:
        if self._in_ensemble:
            raise AttributeError(
                "The tree_ of an ensemble's member is read-only, since the ensemble "
                "would not follow a change. Change that of copy.copy(member)."
            )
        try:
            checked_trees([tree], self._fitted_schema(), self.classes_)
        except NotFittedError:
            raise
        except ValueError as error:
            raise ValueError(
                "tree_ must be a tree for this model's columns and classes, such as "
                f"model.tree_.cut(mask). {error}"
            ) from None
        self.__dict__.update(_predictor=Predictor([tree]), tree_=tree)

    tree_: Tree = fitted_attribute(
        "tree_", "The fitted tree. Assign a cut of it to prune by hand.", _replace_tree
    )

    def _parameters_to_remember(self) -> Iterable[str]:
        return _READ_AFTER_FIT

    def _tree_parameters(self) -> Mapping[str, Any]:
        return self._fit_parameters

    def _fitted_state(self) -> dict[str, Any]:
        own = {"tree": self.tree_, "ccp_alpha": self.ccp_alpha_}
        return super()._fitted_state() | own

    def _trimmed_state(self) -> dict[str, Any]:
        needed = needed_by_trees([self.tree_], self._schema)
        schema, [tree] = trim(self._schema, [self.tree_], needed)
        return self._fitted_state() | {"schema": schema, "tree": tree}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        [tree] = checked_trees([state["tree"]], self._schema, self.classes_)
        alpha = state.get("ccp_alpha", 0.0)
        require(type(alpha) is float and alpha >= 0, "ccp_alpha")
        self._set_tree(self._schema, self.classes_, tree, alpha)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the weighted gain; all 0 for a single leaf."""
        tree = self._fitted_tree()
        return feature_importances(tree, self._fit_parameters["criterion"] == "gini")

    def _fitted_tree(self) -> Tree:
        self._fitted_schema()
        return self._predictor.trees[0]

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Return the leaf that each row reaches, or the one that gets most of it.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Positions in the arrays of ``tree_``.
        """
        return self._fitted_model().apply(X).ravel()

    def decision_path(self, X: Any) -> Any:
        """Return the share of each row that reaches each node.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        CSR matrix of shape (n_samples, n_nodes)
            1 along a row's path, and fractions below a test whose value is unknown.
        """
        model = self._fitted_model()
        return decision_path(model.tree, model.table(X))

    def get_depth(self) -> int:
        """Return the number of tests on the longest path."""
        return self._fitted_tree().max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves that have training cases."""
        return self._fitted_tree().n_leaves
