"""C4.5rules as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._base import BaseC45
from .._data.training import DataSettings, Training
from .._describing.rules import Rules, rules_of
from .._fitting.growing import GROWTH_PARAMETERS, grow_tree
from .._fitting.lost_signal import has_lost_signal
from .._fitting.pruning import PRUNING_PARAMETERS
from .._fitting.pruning.error_based import confidence
from .._fitting.settings import TreeSettings
from .._kernels.pruning.collapse import collapse
from .._model.models import RuleModel
from .._model.rule_set import RuleSet
from .._model.trimming import needed_by_rules, trim
from .._utils.fitted_attributes import refusal
from .._utils.messages import warn
from .._utils.parameters import (
    CLASS_WEIGHT,
    N_JOBS,
    RANDOM_STATE,
    SAMPLE_WEIGHT_TYPE,
    check_parameters,
    number,
)
from .._utils.threads import count_threads
from .induction import induce_rules

_OF_THE_TREE = {
    name: rule for name, rule in GROWTH_PARAMETERS.items() if name != "max_features"
}
PARAMETERS = {
    **_OF_THE_TREE,
    "confidence_factor": PRUNING_PARAMETERS["confidence_factor"],
    "redundancy": number(0.001),
    "sample_weight_type": SAMPLE_WEIGHT_TYPE,
    "class_weight": CLASS_WEIGHT,
    "random_state": RANDOM_STATE,
    "n_jobs": N_JOBS,
}


class C45RuleClassifier(BaseC45):
    """Quinlan's C4.5rules: an ordered list of if-then rules.

    Each path of an unpruned C4.5 tree gives a rule, which loses the conditions that do
    not help it. Each class keeps the rules that describe it in the fewest bits. The
    first rule that covers a row decides its class; if none does, a default class
    applies. It takes the same raw frames as ``C45Classifier``.

    Parameters
    ----------
    confidence_factor : float, default=0.25
        Of the pessimistic error rates by which conditions are dropped, in (0, 1]. Less
        favours rules that cover many cases, and keeps fewer.
    redundancy : float, default=1.0
        How many times more columns there are than needed. More makes conditions
        cheaper, and so keeps more rules.
    criterion : {"gain_ratio", "entropy", "gini"}, default="gain_ratio"
        How the tree chooses a test. This and the parameters down to ``min_gain`` are
        those of ``C45Classifier``.
    variant : {"r8", "j48"}, default="r8"
        Whether the tree and the error estimates follow Release 8 or Weka.
    categorical_features : "auto" or array-like, default="auto"
        Columns to test by category, besides text, booleans and categoricals.
    categorical_split : {"multiway", "grouped", "binary", "auto"}, default="multiway"
        Conditions name one category, a group of them, or also all but one.
    missing_strategy : {"fractional", "branch"}, default="fractional"
        With "branch" a rule may ask that a value is missing. An unknown value meets no
        other condition.
    split_point : {"observed", "midpoint"}, default="observed"
        A threshold is a training value, or the middle of the gap.
    mdl_correction : bool, default=True
        Charge a numeric test log2 of its number of possible thresholds.
    cardinality_correction : bool, default=True
        Take from a column of many categories the gain that it has by chance, and
        ignore the categories that no row has. False follows C4.5 and J48.
    min_cases : float, default=2
        At least two branches of a test must get this weight of cases.
    min_samples_split : float, default=2
        A node with less weight is a leaf.
    max_depth : int, default=None
        The most tests on a path, and so the most conditions in a rule.
    min_gain : float, default=0.0
        A node is a leaf if its best test gains less than this, after its costs.
    sample_weight_type : {"auto", "frequency", "importance"}, default="auto"
        With "frequency" a row of weight w counts as w rows. With "importance" only the
        ratios of the weights matter. "auto" takes fractions as importance, and whole
        numbers that average at most 10 as frequency. For larger ones it asks.
    class_weight : dict or "balanced", default=None
        Relative weights of the classes. The total weight stays as it was.
    random_state : int or RandomState, default=0
        Seeds the search among the rules of a class that has more than ten. With None,
        each fit may find other rules.
    n_jobs : int, default=None
        Threads for growing the tree and for prediction; -1 is all processors. The rules
        are the same for any number.

    Attributes
    ----------
    rules_ : Rules
        A sequence of ``Rule``, in order, with ``default`` and ``to_frame()``.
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

    Examples
    --------
    >>> from sklearn_c45 import C45RuleClassifier
    >>> X = [[degrees] for degrees in range(40)]
    >>> y = ["walk" if 10 < degrees <= 25 else "home" for [degrees] in X]
    >>> model = C45RuleClassifier().fit(X, y)
    >>> model.rules_
    x0 > 25 → home
    x0 ≤ 10 → home
    10 < x0 ≤ 25 → walk
    otherwise → home
    >>> model.predict([[18], [None]]).tolist()
    ['walk', 'home']
    """

    _fitted_attributes = (*BaseC45._fitted_attributes, "_rule_set", "_listed")
    _rule_set: RuleSet
    _listed: list[Rules]

    def __init__(
        self,
        *,
        confidence_factor: float = 0.25,
        redundancy: float = 1.0,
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
        sample_weight_type: str = "auto",
        class_weight: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.confidence_factor = confidence_factor
        self.redundancy = redundancy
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
        self.sample_weight_type = sample_weight_type
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow a tree and turn it into rules.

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
        n_threads = count_threads(self.n_jobs)
        data = training.weighted(training.encode(n_threads))
        settings = TreeSettings(**{name: getattr(self, name) for name in _OF_THE_TREE})
        tree = grow_tree(data, training.schema, settings, n_threads=n_threads).tree
        rule_set = induce_rules(
            collapse(tree),
            data,
            confidence(self.confidence_factor, self.variant, tree.tolerance),
            self.redundancy,
            check_random_state(self.random_state),
            self.cardinality_correction,
        )
        if has_lost_signal(tree, data, rule_set.information_gained()):
            warn(
                "The rules leave out tests that do tell the classes apart. They count "
                "errors, so none is kept that raises the risk of a rare class without "
                "making that class the likeliest. To get such rules, set "
                "class_weight='balanced'.",
                UserWarning,
            )
        return self._set_fitted(
            _rule_set=rule_set,
            _listed=[],
            _schema=training.schema,
            classes_=training.classes,
        )

    def _fitted_model(self) -> RuleModel:
        return RuleModel(
            type(self).__name__,
            self._fitted_schema(),
            self.classes_,
            count_threads(self.n_jobs),
            self._rule_set,
            self._listed,
        )

    def _fitted_state(self) -> dict[str, Any]:
        return super()._fitted_state() | self._rule_set.state()

    def _trimmed_state(self) -> dict[str, Any]:
        tests = self._rule_set.tests
        needed = needed_by_rules(tests, self._rule_set.nodes, self._schema)
        schema, [tests] = trim(self._schema, [tests], needed)
        return self._fitted_state() | {"schema": schema, "tests": tests}

    def _classes_changed(self) -> None:
        self._listed = []

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._rule_set = RuleSet.from_state(state, self._schema, self.classes_)
        self._listed = []

    @property
    def rules_(self) -> Rules:
        """The rules, in the order in which they are tried."""
        return rules_of(self._fitted_model())

    @rules_.setter
    def rules_(self, rules: Any) -> None:
        refusal("rules_")()

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Return the rule that decides each row.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Positions in ``rules_``, or ``len(rules_)`` where the default applies.
        """
        return self._fitted_model().apply(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of the first rule that covers each row, or the default.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        indices = self.apply(X)
        return self.classes_.take(self._rule_set.predicted_class.take(indices))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the class shares of the training cases that each row's rule decides.

        They are smoothed by one case, and the rule's own class is always the most
        probable.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        indices = self.apply(X)
        return self._rule_set.probabilities_of(indices)
