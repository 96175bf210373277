"""The grid search as a scikit-learn estimator."""

from collections.abc import Iterable
from numbers import Real
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._classifier import C45Classifier
from .._data import for_metrics
from .._data.training import DataSettings
from .._model.checks import require
from .._model.storable import Storable
from .._utils.fitted_attributes import fitted_attribute
from .._utils.parameters import (
    BOOLEAN,
    N_JOBS,
    NONE,
    VERBOSE,
    Allowed,
    check_parameters,
    instance_of,
    one_of,
)
from .data import Data
from .default_grid import default_grid
from .folds import CrossValidation
from .metadata import FOR_THE_TREE, make_router, route_fit, route_score, routing_is_on
from .results import checked_index, report_failures, tabulate, within_one_standard_error
from .scoring import SINGLE, names_several, read_metrics

_PARAMETERS = {
    "estimator": NONE
    | instance_of(
        C45Classifier,
        description="a C45Classifier (with a Pipeline, make the search its last step)",
    ),
    "one_standard_error": BOOLEAN,
    "refit": BOOLEAN
    | instance_of(str, description="the name of a metric")
    | Allowed(callable, "a function"),
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
    "error_score": one_of("raise") | instance_of(Real, description="a number"),
    "return_train_score": BOOLEAN,
}
_ALWAYS_LEARNED = ("cv_results_", "n_splits_", "multimetric_")
_MAYBE_LEARNED = ("best_index_", "best_score_", "best_estimator_", "refit_time_")


def _refits(search: "C45GridSearchCV") -> bool:
    if not search._as_fitted().refit:
        raise AttributeError("This search has refit=False, so it has no best model.")
    return True


def _replace_best(search: "C45GridSearchCV", model: Any) -> None:
    search._best()
    if not (isinstance(model, C45Classifier) and model.__sklearn_is_fitted__()):
        raise TypeError("best_estimator_ must be a fitted C45Classifier.")
    search.__dict__["best_estimator_"] = model


class C45GridSearchCV(Storable, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Tunes a ``C45Classifier`` as ``GridSearchCV`` does, for much less work.

    The scores and the best model are those of ``GridSearchCV``. But the data are
    encoded once, and a tree is grown once for each fold and setting of growth: the
    candidates that differ only in pruning share it.

    Parameters
    ----------
    estimator : C45Classifier, default=None
        Holds the parameters that the grid does not set. None is ``C45Classifier()``.
    param_grid : dict or list of dicts, default=None
        The values to try, by parameter. None searches ``confidence_factor``,
        ``min_cases`` and, where the columns make them matter, ``mdl_correction``,
        ``categorical_split`` and ``missing_strategy``.
    cv : int, splitter or iterable of splits, default=5
        An integer is a number of stratified folds, without shuffling.
    scoring : str, callable, list, tuple or dict, default=None
        One metric or several, as in ``GridSearchCV``. None is accuracy.
    one_standard_error : bool, default=False
        Choose the candidate with the fewest leaves among those whose mean score is
        within one standard error of the best.
    refit : bool, str or callable, default=True
        Fit the chosen candidate on all the rows. With several metrics, the name of the
        one that chooses. A function is given ``cv_results_`` and returns a position.
    n_jobs : int, default=None
        Folds to run at once, on threads unless another joblib backend is set.
    verbose : int, default=0
        Show a progress bar, which needs tqdm.
    pre_dispatch : int or str, default="2*n_jobs"
        The jobs that joblib queues ahead.
    error_score : "raise" or float, default=numpy.nan
        The score of a fit that fails, with a warning.
    return_train_score : bool, default=False
        Score on the training rows too.

    Attributes
    ----------
    cv_results_ : dict of arrays
        The columns of ``GridSearchCV``, and ``mean_n_leaves``, ``std_n_leaves`` and
        ``split<i>_n_leaves``. Candidates that share a tree share its time equally.
    best_estimator_ : C45Classifier
        The chosen candidate, fitted on all the rows.
    best_params_ : dict
        Its point of the grid.
    best_score_ : float
        Its mean score. Absent if ``refit`` is a function.
    best_index_ : int
        Its position in ``cv_results_``.
    scorer_ : callable or dict of callables
        The scorer, or one for each metric.
    multimetric_ : bool
        Whether there are several metrics.
    n_splits_ : int
        The number of folds.
    refit_time_ : float
        The seconds that the last fit took.
    classes_, n_features_in_, feature_names_in_
        Those of ``best_estimator_``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_c45 import C45GridSearchCV
    >>> X, y = load_iris(return_X_y=True)
    >>> search = C45GridSearchCV(param_grid={"max_leaf_nodes": [2, 3]}).fit(X, y)
    >>> search.best_params_
    {'max_leaf_nodes': 3}
    >>> search.cv_results_["mean_n_leaves"].tolist()
    [2.0, 3.0]
    """

    cv_results_: dict[str, Any]
    multimetric_: bool
    best_index_: int = fitted_attribute("best_index_", "The chosen candidate's row.")
    best_params_: dict[str, Any] = fitted_attribute("best_params_", "Its parameters.")
    best_estimator_: C45Classifier = fitted_attribute(
        "best_estimator_",
        "The chosen candidate, fitted on all the rows.",
        _replace_best,
    )
    _fitted_attributes = (*_ALWAYS_LEARNED, *_MAYBE_LEARNED, "best_params_")

    def __init__(
        self,
        estimator: C45Classifier | None = None,
        param_grid: Any = None,
        *,
        cv: Any = 5,
        scoring: Any = None,
        one_standard_error: bool = False,
        refit: Any = True,
        n_jobs: int | None = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: Any = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.cv = cv
        self.scoring = scoring
        self.one_standard_error = one_standard_error
        self.refit = refit
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.error_score = error_score
        self.return_train_score = return_train_score

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Score every candidate on every fold, and refit the best.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Numbers, text, categories or times; any value may be missing.
        y : array-like of shape (n_samples,)
            The class labels.
        **params
            ``groups`` for the splitter; ``sample_weight`` for the trees and the
            scorers; ``X_val``, ``y_val`` and ``sample_weight_val`` for every tree. With
            metadata routing, whatever those request.

        Returns
        -------
        self
            The fitted search.
        """
        check_parameters(self, _PARAMETERS)
        if self.one_standard_error and callable(self.refit):
            raise ValueError(
                "Give one_standard_error or a function for refit, not both."
            )
        estimator = clone(self._estimator())
        if type(estimator).fit is not C45Classifier.fit:
            raise TypeError(
                f"{type(estimator).__name__} has its own fit, which the candidates "
                "cannot use while they share trees. Tune it with GridSearchCV."
            )
        metrics = read_metrics(estimator, self.scoring)
        if names_several(self.scoring):
            self._check_refit_names_one_of(list(metrics))
        fit_params, split_params = route_fit(self, metrics, params)
        data = Data.of(X, y, type(self).__name__, **fit_params)
        splits = data.splits(self.cv, split_params)
        grid = self.param_grid
        if grid is None:
            grid = default_grid(*data.weighted(DataSettings.of(estimator)))
        points = list(ParameterGrid(grid))
        if not (points and splits):
            raise ValueError("There is nothing to fit: param_grid or cv is empty.")

        cross_validation = CrossValidation(
            data, metrics, self.error_score, self.return_train_score
        )
        fold_results = cross_validation.run(
            estimator, points, splits, self.n_jobs, self.pre_dispatch, self.verbose
        )
        report_failures(fold_results, self.error_score)

        names = list(metrics)
        if callable(self.scoring):  # It may return a dict of scores.
            scores = (
                each.scores.get("test", ()) for row in fold_results for each in row
            )
            names = list(next(filter(None, scores), names))
        parts = ["test", "train"] if self.return_train_score else ["test"]
        learned: dict[str, Any] = {
            "cv_results_": tabulate(
                points, fold_results, names, parts, self.error_score
            ),
            "n_splits_": len(splits),
            "multimetric_": names_several(self.scoring) or names != [SINGLE],
        }
        if learned["multimetric_"]:
            self._check_refit_names_one_of(names)
        if self.refit or not learned["multimetric_"]:
            learned |= self._choose(**learned)
        if self.refit:
            start = perf_counter()
            estimator.set_params(**clone(points[learned["best_index_"]], safe=False))
            learned["best_estimator_"] = estimator.fit(X, y, **fit_params)
            learned["refit_time_"] = perf_counter() - start
        return self._set_results(learned)

    def _estimator(self) -> C45Classifier:
        if self.estimator is not None:
            return self.estimator
        default = C45Classifier()
        if routing_is_on():  # The user has no object on which to make these requests.
            default.set_fit_request(**dict.fromkeys(FOR_THE_TREE, True))
            default.set_score_request(sample_weight=True)
        return default

    def _check_refit_names_one_of(self, names: list[str]) -> None:
        if self.refit and not callable(self.refit) and self.refit not in names:
            raise ValueError(
                "For multi-metric scoring, the parameter refit must be False, a "
                f"function or one of {names}. Got {self.refit!r}."
            )

    def _choose(
        self, cv_results_: dict[str, Any], n_splits_: int, multimetric_: bool
    ) -> dict[str, Any]:
        if callable(self.refit):
            n_candidates = len(cv_results_["params"])
            return {"best_index_": checked_index(self.refit(cv_results_), n_candidates)}
        metric = self.refit if multimetric_ else SINGLE
        index = int(cv_results_[f"rank_test_{metric}"].argmin())
        if self.one_standard_error:
            index = within_one_standard_error(cv_results_, metric, n_splits_)
        score = float(cv_results_[f"mean_test_{metric}"][index])
        return {"best_index_": index, "best_score_": score}

    def _set_results(self, learned: dict[str, Any]) -> Self:
        """Take on the results of a finished search, and forget any earlier ones."""
        if "best_index_" in learned:
            points = learned["cv_results_"]["params"]
            learned["best_params_"] = points[learned["best_index_"]]
        return self._set_fitted(**learned)

    def _parameters_to_remember(self) -> Iterable[str]:
        return "estimator", "scoring", "refit"

    def __sklearn_is_fitted__(self) -> bool:
        return "cv_results_" in vars(self)

    def _fitted_state(self) -> dict[str, Any]:
        names = (*_ALWAYS_LEARNED, *_MAYBE_LEARNED)
        return {name[:-1]: vars(self)[name] for name in names if name in vars(self)}

    def _restore(self, state: dict[str, Any]) -> None:
        names = [*_ALWAYS_LEARNED, *(n for n in _MAYBE_LEARNED if n[:-1] in state)]
        require(isinstance(state["cv_results"]["params"], list), "cv_results")
        if "best_estimator" in state:
            best = state["best_estimator"]
            is_model = isinstance(best, C45Classifier) and best.__sklearn_is_fitted__()
            require(is_model, "best_estimator")
        self._set_results({name: state[name[:-1]] for name in names})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(C45Classifier()).input_tags
        return tags

    def get_metadata_routing(self) -> Any:
        """Return the routes of metadata to the estimator, splitter and scorers."""
        estimator = self._estimator()
        return make_router(self, estimator, read_metrics(estimator, self.scoring))

    def _best(self) -> C45Classifier:
        check_is_fitted(self)
        _refits(self)
        return self.best_estimator_

    @property
    def scorer_(self) -> Any:
        """The scorer, or a dict with one for each metric."""
        check_is_fitted(self)
        search = self._as_fitted()
        metrics = read_metrics(search._estimator(), search.scoring)
        scorers = {name: metric.scorer for name, metric in metrics.items()}
        return scorers if names_several(search.scoring) else scorers[SINGLE]

    @property
    def classes_(self) -> NDArray[Any]:
        """The class labels, sorted."""
        return self._best().classes_

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in ``fit``."""
        return self._best().n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the columns seen in ``fit``, if all were strings."""
        return self._best().feature_names_in_

    @available_if(_refits)
    def predict(self, X: Any) -> NDArray[Any]:
        """Return the classes that ``best_estimator_`` predicts for the rows of X."""
        return self._best().predict(X)

    @available_if(_refits)
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probabilities that ``best_estimator_`` gives the rows of X."""
        return self._best().predict_proba(X)

    @available_if(_refits)
    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the logarithms of the probabilities of ``predict_proba``."""
        return self._best().predict_log_proba(X)

    def score(self, X: Any, y: Any, **params: Any) -> Any:
        """Return the score of ``best_estimator_``, by the metric that chose it.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.
        y : array-like of shape (n_samples,)
            Their class labels.
        **params
            Passed to the scorer, such as ``sample_weight``.

        Returns
        -------
        float
            The score; greater is better.
        """
        search = self._as_fitted()
        best, several = self._best(), names_several(search.scoring)
        scorer = self.scorer_[search.refit] if several else self.scorer_
        params = route_score(search, search.refit if several else SINGLE, params)
        score = scorer(best, X, for_metrics(y), **params)
        return score[search.refit] if self.multimetric_ and not several else score
