"""What boosting and forests share: their trees' parameters, and the fitted trees."""

from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from .._base import BaseTreeModel
from .._classifier import PARAMETERS as SINGLE_TREE_PARAMETERS
from .._classifier import C45Classifier
from .._data.schema import Schema
from .._fitting.growing import GROWTH_PARAMETERS
from .._fitting.pruning import PRUNING_PARAMETERS
from .._kernels.model.importances import feature_importances
from .._kernels.model.tree import Tree
from .._kernels.predicting.predict import Predictor
from .._model.checks import checked_array, checked_trees, require
from .._model.trimming import needed_by_trees, trim
from .._utils.fitted_attributes import Members, refusal
from .._utils.parameters import integer

ENSEMBLE_PARAMETERS = {"n_estimators": integer(1), **SINGLE_TREE_PARAMETERS}

_PASSED_TO_TREES = (*GROWTH_PARAMETERS, *PRUNING_PARAMETERS, "categorical_features")

# A finished tree, and the ccp_alpha that it was pruned with.
Member = tuple[Tree, float]


class BaseEnsemble(BaseTreeModel):
    """A classifier whose probabilities are a fixed weighted mean of its trees'."""

    _is_ensemble = True
    _template: C45Classifier
    _alphas: NDArray[np.float64]
    _fitted_attributes: ClassVar[tuple[str, ...]] = (
        *BaseTreeModel._fitted_attributes,
        "_template",
        "_predictor",
        "_alphas",
        "_members",
    )

    def _make_template(self, **changes: Any) -> C45Classifier:
        """Return an unfitted tree with this ensemble's parameters."""
        parameters = {name: getattr(self, name) for name in _PASSED_TO_TREES}
        return C45Classifier(**parameters | changes)

    def _tree_parameters(self) -> Mapping[str, Any]:
        return vars(self._template)

    def _set_trees(
        self,
        schema: Schema,
        classes: NDArray[Any],
        template: C45Classifier,
        members: list[Member],
        weights: NDArray[np.float64] | None = None,
        **attributes: Any,
    ) -> Self:
        """Become the fitted model of finished trees, and forget any earlier fit."""
        trees, alphas = zip(*members, strict=True)
        return self._set_fitted(
            _schema=schema,
            classes_=classes,
            _template=template,
            _predictor=Predictor(trees, weights),
            _alphas=np.array(alphas, np.float64),
            **attributes,
        )

    def _fitted_state(self) -> dict[str, Any]:
        return super()._fitted_state() | {
            "template": self._template,
            "trees": list(self._predictor.trees),
            "weights": self._predictor.weights,
            "ccp_alphas": self._alphas,
        }

    def _trimmed_state(self) -> dict[str, Any]:
        needed = needed_by_trees(self._predictor.trees, self._schema)
        schema, trees = trim(self._schema, self._predictor.trees, needed)
        return self._fitted_state() | {"schema": schema, "trees": trees}

    def _classes_changed(self) -> None:
        self.__dict__.pop("_members", None)

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        template, weights = state["template"], state["weights"]
        require(type(template) is C45Classifier, "template")
        trees = checked_trees(state["trees"], self._schema, self.classes_)
        if weights is not None:
            weights = checked_array(weights, np.float64, (len(trees),), "weights")
            require((weights > 0) & (weights <= 1), "weights")
            require(abs(weights.sum() - 1) < 1e-9, "weights")
        alphas = state.get("ccp_alphas", np.zeros(len(trees)))
        alphas = checked_array(alphas, np.float64, (len(trees),), "alphas")
        require(alphas >= 0, "alphas")
        self._alphas = alphas
        self._template, self._predictor = template, Predictor(trees, weights)

    def _unfitted_member(self, index: int) -> C45Classifier:
        return copy(self._template)

    @property
    def estimators_(self) -> list[C45Classifier]:
        """The trees, as fitted classifiers of the same columns and classes."""
        schema = self._fitted_schema()
        if "_members" not in vars(self):
            parts = zip(self._predictor.trees, self._alphas.tolist(), strict=True)
            members = Members(
                self._unfitted_member(index)._set_tree(schema, self.classes_, *part)
                for index, part in enumerate(parts)
            )
            for member in members:
                member._in_ensemble = True
            self._members = members
        return self._members

    @estimators_.setter
    def estimators_(self, estimators: Any) -> None:
        refusal("estimators_")()

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """The mean of the trees' importances, weighted as their predictions are."""
        self._fitted_schema()
        gini = self._template.criterion == "gini"
        mean: NDArray[np.float64] = np.average(
            [feature_importances(tree, gini) for tree in self._predictor.trees],
            axis=0,
            weights=self._predictor.weights,
        )
        # A tree that is one leaf has no importance to share out.
        return mean / (float(mean.sum()) or 1.0)

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Return the leaf of each tree that a row reaches, or that gets most of it.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Rows with the columns seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_trees)
            Positions in the arrays of each estimator's ``tree_``.
        """
        return self._fitted_model().apply(X)
