"""Every column's scores at a node, as the grower saw them."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._classifier import C45Classifier
from .._data import encode_labels, read_rows, read_weights, weigh_rows
from .._data.training import Training, check_lengths
from .._describing.conditions import branch_conditions
from .._describing.formatting import counted, impurity_of, weight_text
from .._describing.presenting import (
    COUNT_DECIMALS,
    MAX_CATEGORIES_SHOWN,
    make_frame,
    text_table,
)
from .._describing.printing import Text, printable, printable_repr
from .._describing.wording import Wording
from .._fitting.growing import GROWTH_PARAMETERS, growth_settings
from .._fitting.grown_tree import draw_seed
from .._fitting.pruning import needs_validation
from .._fitting.settings import TreeSettings
from .._fitting.validation import hold_out
from .._kernels.data.table import Table
from .._kernels.data.weighted_dataset import WeightedDataset
from .._kernels.explaining.destinations import shares_reaching
from .._kernels.explaining.scores import score_columns
from .._model.resolving import resolve_learner, resolve_tree
from .._utils.parameters import check_parameters
from .._utils.threads import count_threads
from .categories import reread, with_categories_of
from .reasons import Nodes
from .split_reasons import column_reason, limit_reached, node_reason

if TYPE_CHECKING:
    from .._kernels.explaining.scores import NodeScores

_LONGEST_TEST = 36  # characters of a test in the printed table


@printable_repr
@dataclass(frozen=True)
class ColumnScore:
    """The best test of one column. Its numbers are NaN if it has none.

    Attributes
    ----------
    feature : str
        The name of the column.
    raw_gain : float
        In bits, or the fall in Gini impurity for ``criterion="gini"``.
    cost : float
        The charge for choosing a threshold, or for having many categories.
    gain : float
        ``raw_gain - cost``, by which the column is judged.
    split_information, gain_ratio : float
    threshold : number, level, time or None
    branches : tuple of str
    reason : str
        Why the column wins, loses or has no test.
    """

    feature: str
    raw_gain: float = math.nan
    cost: float = math.nan
    gain: float = math.nan
    split_information: float = math.nan
    gain_ratio: float = math.nan
    threshold: Any = None
    branches: tuple[str, ...] = ()
    reason: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class SplitScores:
    """The ``ColumnScore`` of each column at a node; index it by name or position.

    Attributes
    ----------
    node : int
    cases : float
        The weight of the node's cases.
    impurity : float
        The entropy of their classes in bits, or their Gini impurity.
    mean_gain : float
        The mean over the columns' tests, which one must reach (less 0.001) to win by
        gain ratio. Columns of many categories are as a rule left out of it.
    winner : str or None
        The column that these scores choose, or None if they make a leaf.
    reason : str
        Why the node has its test, or is a leaf.
    columns : tuple of ColumnScore
    """

    node: int
    cases: float
    impurity: float
    mean_gain: float
    winner: str | None
    reason: str
    columns: tuple[ColumnScore, ...]
    _heading: str
    _names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[ColumnScore]:
        return iter(self.columns)

    def __getitem__(self, key: int | str) -> ColumnScore:
        if isinstance(key, str):
            return {column.feature: column for column in self.columns}[key]
        return self.columns[key]

    def __repr__(self) -> str:
        shown = {
            "gain": "gain",
            "split info": "split_information",
            "ratio": "gain_ratio",
        }
        if any(column.cost > 0 for column in self):
            shown = {"raw gain": "raw_gain", "cost": "cost"} | shown
        lines = [["column", *shown, "test", "verdict"]]
        for name, column in zip(self._names, self, strict=True):
            numbers = [_decimal(getattr(column, field)) for field in shown.values()]
            cells = [name, *numbers, _brief(column), column.reason]
            lines.append(list(map(printable, cells)))  # Before they are aligned
        table = text_table(lines, right_aligned=range(1, 1 + len(shown)))
        reason = textwrap.wrap(self.reason, 88, break_long_words=False)
        return printable("\n".join([self._heading, *table, *reason]))

    def to_frame(self, backend: str = "pandas") -> Any:
        """Return a table with a line for each column, and the fields of ColumnScore.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"

        Returns
        -------
        frame
            ``branches`` is text. A ``threshold`` that is not a number is only there.
        """
        table: dict[str, Any] = {
            field.name: [getattr(column, field.name) for column in self]
            for field in fields(ColumnScore)
        }
        table["branches"] = [" | ".join(branches) for branches in table["branches"]]
        table["threshold"] = [
            threshold if isinstance(threshold, float) else math.nan
            for threshold in table["threshold"]
        ]
        return make_frame(table, backend)


def _decimal(number: float) -> str:
    return "" if math.isnan(number) else f"{number:z.3f}"


def _brief(column: ColumnScore) -> str:
    if column.threshold is not None:
        return " | ".join((column.branches[0], *column.branches[2:]))
    text = " | ".join(branch.removeprefix("= ") for branch in column.branches)
    return text if len(text) <= _LONGEST_TEST else f"{len(column.branches):,} branches"


def split_scores(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    node: int = 0,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
) -> SplitScores:
    """Score every column at a node as the grower does, and say why the winner won.

    At a leaf it says why growth stopped, or that the subtree was removed afterwards.

    Parameters
    ----------
    model : fitted tree or search
    X, y, sample_weight
        The whole training data, as given to ``fit``.
    node : int, default=0
        A position in the arrays of ``tree_``, as ``apply`` gives; 0 is the root.
    feature_names, class_names : sequence, default=None
        Names to use in place of the model's.

    Returns
    -------
    SplitScores
        Print it, index it by column, or call its ``to_frame``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_c45 import C45Classifier, split_scores
    >>> X, y = load_iris(return_X_y=True)
    >>> scores = split_scores(C45Classifier().fit(X, y), X, y)
    >>> scores.winner, scores["x3"].threshold, round(scores["x3"].raw_gain, 3)
    ('x3', 0.6, 0.918)
    """
    fitted = resolve_tree(model, "split_scores")
    model = resolve_learner(model, "split_scores")
    if not isinstance(model, C45Classifier):
        raise TypeError(f"split_scores takes a C45Classifier, not a {fitted.name}.")
    model = model._as_fitted()
    check_parameters(model, GROWTH_PARAMETERS)
    wording = Wording(fitted, feature_names, class_names, MAX_CATEGORIES_SHOWN)
    node = _checked_node(node, model.tree_.node_count)
    training = _read_training(model, X, y, sample_weight)
    model = model._with(_schema=training.schema)
    wording.schema = training.schema
    data = _growing_sample(model, training)
    table = Table(training.values, len(training.labels))
    weights = shares_reaching(model.tree_, table, node)
    if data.weights is not None:
        weights *= data.weights
    n_classes = len(model.classes_)
    class_weights = np.bincount(training.labels, weights, n_classes).astype(np.float64)
    n_features = model.n_features_in_
    settings = growth_settings(TreeSettings.of(model)._replace(max_features=None), data)
    node_scores = score_columns(data, weights, model.tree_.depth[node], settings)

    limit = limit_reached(model, node_scores)
    own_rows = _are_own_rows(model, node, class_weights)
    best = node_scores["best"] if node_scores["is_split"] and not limit else None
    mean_gain = node_scores["mean_gain"]
    impurity = impurity_of(class_weights.tolist(), model.criterion)
    heading = _heading(model, node, class_weights, wording)
    if class_weights.any():
        measure = "Gini impurity" if model.criterion == "gini" else "entropy"
        heading += f"; {measure} {impurity:z.3f}"
    if model.criterion == "gain_ratio" and not math.isnan(mean_gain):
        heading += f"; mean gain {mean_gain:z.3f}"
    grown_on = data if own_rows else None
    return SplitScores(
        node,
        float(class_weights.sum()),
        impurity,
        mean_gain,
        None if best is None else wording.feature_names[best],
        Text(node_reason(model, node, node_scores, limit, grown_on, wording)),
        tuple(
            _column_score(model, node_scores, feature, bool(limit), wording)
            for feature in range(n_features)
        ),
        heading,
        tuple(map(wording.feature, range(n_features))),
    )


def _checked_node(node: Any, n_nodes: int) -> int:
    if not isinstance(node, Integral):
        raise TypeError(f"node must be an integer, not {node!r}.")
    if not 0 <= int(node) < n_nodes:
        raise ValueError(f"node is {node}, but the tree's are 0 to {n_nodes - 1}.")
    return int(node)


def _read_training(
    model: C45Classifier, X: Any, y: Any, sample_weight: Any
) -> Training:
    """Read the data as ``fit`` does, but with the columns and classes of the model."""
    owner = type(model).__name__
    values, n_rows = read_rows(X, model._schema, owner=owner)
    labels = encode_labels(y, model.classes_)
    check_lengths(n_rows, len(labels))
    if labels.min() < 0:
        raise ValueError(
            f"Row {labels.argmin()} of y has a class that the model was not fitted "
            "on. split_scores needs the training data."
        )
    sample_weight = read_weights(sample_weight, n_rows)
    weights, units = weigh_rows(
        sample_weight,
        model.sample_weight_type,
        labels,
        model.classes_,
        model.class_weight,
    )
    schema = with_categories_of(X, model._schema, model.categorical_features, weights)
    if schema is not model._schema:
        values = reread(X, schema, owner)
    return Training(
        schema, values, model.classes_, labels, sample_weight, weights, units
    )


def _growing_sample(model: C45Classifier, training: Training) -> WeightedDataset:
    """Return the rows, less those that ``fit`` held out if its draw can be repeated."""
    settings = TreeSettings.of(model)
    data = training.weighted(training.encode(count_threads(model.n_jobs)))
    if (
        needs_validation(settings)
        and isinstance(model.random_state, Integral)
        and not math.isclose(data.weight, model.tree_.weighted_n_node_samples[0])
    ):
        seed = draw_seed(settings, model.random_state)
        return hold_out(data, settings.validation_fraction, seed)[0]
    return data


def _are_own_rows(
    model: C45Classifier, node: int, class_weights: NDArray[np.float64]
) -> bool:
    labels, weights = model.tree_.classes_at(node)
    return np.allclose(np.bincount(labels, weights, len(class_weights)), class_weights)


def _heading(
    model: C45Classifier,
    node: int,
    class_weights: NDArray[np.float64],
    wording: Wording,
) -> str:
    conditions = Nodes(model.tree_, wording.schema).conditions(node)
    place = " and ".join(map(wording.condition, conditions)) or "the root"
    cases = counted(class_weights.sum(), "case", "cases", COUNT_DECIMALS)
    heading = f"Node {node} ({place})\n{cases}"
    labels = np.flatnonzero(class_weights).tolist()
    if not 0 < len(labels) <= MAX_CATEGORIES_SHOWN:
        return heading
    counts = (
        f"{wording.label(label)}: {weight_text(class_weights[label], COUNT_DECIMALS)}"
        for label in labels
    )
    return f"{heading} ({', '.join(counts)})"


def _column_score(
    model: C45Classifier,
    node_scores: "NodeScores",
    feature: int,
    stopped: bool,
    wording: Wording,
) -> ColumnScore:
    name, split = wording.feature_names[feature], node_scores["splits"].get(feature)
    reason = "not considered"
    if not stopped:
        reason = column_reason(model, node_scores, feature, wording)
    if split is None:
        return ColumnScore(name, reason=reason)
    conditions = branch_conditions(node_scores["tests"], wording.schema, feature)
    threshold, information = conditions[0].high, split["split_information"]
    decode = wording.schema.columns[feature].decode
    return ColumnScore(
        name,
        split["gain"] + split["cost"],
        split["cost"],
        split["gain"],
        information,
        split["gain"] / information if information > 0 else math.nan,
        None if threshold is None else decode(threshold),
        tuple(Text(wording.predicate(condition)) for condition in conditions),
        reason,
    )
