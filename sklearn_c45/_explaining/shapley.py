"""SHAP values, and their hand-over to the shap library."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.schema import Kind, Schema
from .._describing.printing import printable
from .._describing.wording import Wording
from .._kernels.data.table import Table
from .._kernels.explaining.shapley import Explainer, table_values
from .._model.models import TreeModel
from .._model.resolving import resolve_model
from .._utils.extras import import_extra
from .categories import reread, with_categories_of


@dataclass(frozen=True, eq=False, repr=False)
class ShapValues:
    """What each column adds to each class's probability, for each row.

    Indexing it, or passing it to NumPy, gives ``values``.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features, n_classes)
        Summed over the columns and added to ``base_values``, they are
        ``predict_proba``.
    base_values : ndarray of shape (n_samples, n_classes)
        The probabilities before any column is looked at; the same for every row.
    data : ndarray of shape (n_samples, n_features)
        The rows as numbers: a category is its position in ``categories_``, a time is
        in microseconds, and an unknown value is NaN.
    feature_names, class_names : list of str
    """

    values: NDArray[np.float64]
    base_values: NDArray[np.float64]
    data: NDArray[np.float64]
    feature_names: list[str]
    class_names: list[str]
    _schema: Schema = field(kw_only=True)

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows, columns and classes."""
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, key: Any) -> Any:
        return self.values[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        text = "<ShapValues: {:,} rows × {:,} columns × {:,} classes>"
        return printable(text.format(*self.shape))

    def to_shap(self) -> Any:
        """Return a ``shap.Explanation``, which the functions of ``shap.plots`` take.

        Most of them want one class: ``to_shap()[..., 1]``. In its ``data``, dates are
        years with fractions, times of day are hours, and durations are seconds.
        """
        make = import_extra("shap", "shap", "to_shap").Explanation
        data, shown = self.data, None
        if not self._schema.all_numbers:
            import_extra("matplotlib", "shap", "to_shap")
            from .shap_plots import Explanation, plotted_cells

            make, data, shown = Explanation, data.copy(), data.astype(object)
            for j, column in enumerate(self._schema.columns):
                if column.kind is not Kind.NUMBER:
                    data[:, j], shown[:, j] = plotted_cells(self.data[:, j], column)
        return make(
            self.values,
            base_values=self.base_values,
            data=data,
            display_data=shown,
            feature_names=self.feature_names,
            output_names=self.class_names,
        )


def shap_values(
    model: Any,
    X: Any,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
) -> ShapValues:
    """Divide each row's class probabilities among its columns, exactly.

    These are the Shapley values of the game in which a set of columns is worth
    ``predict_proba`` with the other columns averaged over by the weights of their
    branches (path-dependent TreeSHAP). An unknown value is averaged over in any case,
    so it gets 0 unless the tree has a branch for missing values.

    Parameters
    ----------
    model : fitted tree, forest, boosted trees or search
        Its ``n_jobs`` threads do the work.
    X : frame, array or sparse matrix of shape (n_samples, n_features)
        Rows with the columns seen in ``fit``.
    feature_names, class_names : sequence, default=None
        Names to use in place of the model's.

    Returns
    -------
    ShapValues
        ``values`` of shape (n_samples, n_features, n_classes), ``base_values``, and
        ``to_shap()`` for the plots of the shap library.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_c45 import C45Classifier, shap_values
    >>> X, y = load_iris(return_X_y=True)
    >>> result = shap_values(C45Classifier().fit(X, y), X)
    >>> result.base_values[0].round(3).tolist()
    [0.333, 0.333, 0.333]
    >>> result.values[50, :, 1].round(3).tolist()  # a versicolor, for its class
    [0.0, 0.0, 0.067, 0.579]
    """
    model = resolve_model(model, "shap_values")
    if not isinstance(model, TreeModel):
        raise TypeError(
            "shap_values takes a tree or an ensemble of trees, not a "
            f"{model.name}. Use explain for it."
        )
    wording = Wording(model, feature_names, class_names)
    table = Table(*model.read(X))
    schema = with_categories_of(X, wording.schema)
    if schema is not wording.schema:
        table = Table(reread(X, schema, model.name), table.n_rows)
    predictor = model.predictor
    explainer = Explainer(predictor.trees, predictor.weights, model.has_probabilities)
    return ShapValues(
        explainer.shap_values(table, model.n_threads),
        np.tile(explainer.base_values, (table.n_rows, 1)),
        table_values(table),
        wording.feature_names,
        wording.class_names,
        _schema=schema,
    )
