"""What all the classifiers share: their view of the columns, and prediction."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags

from ._data import encode_labels
from ._data.schema import Schema
from ._kernels.predicting.predict import Predictor
from ._model.checks import checked_classes, require
from ._model.models import Learner, Link, TreeModel
from ._model.storable import Storable
from ._utils.fitted_attributes import fitted_attribute
from ._utils.threads import count_threads


class BaseC45(Learner, Storable, ClassifierMixin, BaseEstimator):
    """A classifier of raw frames.

    ``fit`` must do all its work before it sets an attribute, so that an error or
    Ctrl-C never leaves a model half fitted.
    """

    _schema: Schema
    _fitted_attributes: ClassVar[tuple[str, ...]] = ("_schema", "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_schema" in vars(self)

    def _fitted_state(self) -> dict[str, Any]:
        return {"schema": self._schema, "classes": self.classes_}

    def _restore(self, state: dict[str, Any]) -> None:
        require(isinstance(state["schema"], Schema), "schema")
        classes = checked_classes(state["classes"])
        self._set_fitted(_schema=state["schema"], classes_=classes)

    def _rename_classes(self, classes: Any) -> None:
        if self.__sklearn_is_fitted__():
            classes, n_classes = np.asarray(classes), len(self.classes_)
            if classes.shape != (n_classes,) or len(set(classes)) != n_classes:
                raise ValueError(
                    f"classes_ can only be renamed: give {n_classes} different labels."
                )
            self._classes_changed()
        self.__dict__["classes_"] = classes

    def _classes_changed(self) -> None:
        """Forget whatever was made with the old labels."""

    classes_: NDArray[Any] = fitted_attribute(
        "classes_", "The class labels. Assign others to rename them.", _rename_classes
    )

    def _fitted_schema(self) -> Schema:
        # As check_is_fitted, which alone would double the time to predict one row.
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' "
                "with appropriate arguments before using this estimator."
            )
        return self._schema

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in ``fit``."""
        return len(self._fitted_schema().columns)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the columns seen in ``fit``, if all were strings."""
        names = self._fitted_schema().names
        if names is None:
            raise AttributeError(
                f"This {type(self).__name__} has no feature_names_in_: it was fitted "
                "on columns without names."
            )
        return np.array(names, object)

    @property
    def is_categorical_(self) -> NDArray[np.bool_]:
        """Whether each column is tested by category, and not by threshold."""
        return self._fitted_schema().n_categories >= 0

    @property
    def categories_(self) -> list[NDArray[np.object_] | None]:
        """Each column's categories or ordered levels, or None if it has neither."""
        return [
            np.array(column.categories, object) if column.categories or tested else None
            for column, tested in zip(
                self._fitted_schema().columns, self.is_categorical_, strict=True
            )
        ]

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the natural logarithm of each class's probability.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``; minus infinity where the probability is 0.
        """
        with np.errstate(divide="ignore"):
            logarithms: NDArray[np.float64] = np.log(self.predict_proba(X))
        return logarithms

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, for labels of any kind that ``fit`` takes.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.
        y : array-like of shape (n_samples,)
            Their class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Their weights.

        Returns
        -------
        float
            The share of the rows, or of their weight, that ``predict`` gets right.
        """
        predicted = encode_labels(self.predict(X), self.classes_)
        true = encode_labels(y, self.classes_)
        return float(accuracy_score(true, predicted, sample_weight=sample_weight))


class BaseTreeModel(BaseC45):
    """A classifier whose probabilities are those of a tree, or a mean of trees'."""

    n_jobs: int | None
    _predictor: Predictor
    _link = Link.MEAN
    _is_ensemble: ClassVar[bool] = False

    def _tree_parameters(self) -> Mapping[str, Any]:
        """Return the parameters that the trees were grown with."""
        raise NotImplementedError

    def _fitted_model(self) -> TreeModel:
        return TreeModel(
            type(self).__name__,
            self._fitted_schema(),
            self.__dict__["classes_"],
            count_threads(self.n_jobs),
            self._predictor,
            self._link,
            self._is_ensemble,
            self._tree_parameters(),
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's most probable class (the earliest, on a tie).

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        return self._fitted_model().predict(X)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each class.

        A row with an unknown value or an unseen category at a test takes all its
        branches, in the shares that the training cases did.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        model = self._fitted_model()
        return model.outputs(model.table(X))
