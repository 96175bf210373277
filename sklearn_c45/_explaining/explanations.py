"""Each row's prediction in words."""

import operator
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from .._describing.conditions import Condition, Relation
from .._describing.formatting import counted
from .._describing.presenting import (
    COUNT_DECIMALS,
    MAX_CATEGORIES_SHOWN,
    make_frame,
    percent,
)
from .._describing.printing import Text, printable
from .._describing.wording import Wording
from .._model.resolving import resolve_model
from .reasons import PATHS_AT_A_TIME, Outcome, Paths, Reasons, find_reasons

_MAX_ROWS_SHOWN = 20
_MAX_PATHS_SHOWN = 50
_MAX_PATHS_IN_A_LIST = 5  # of a row that is printed among others
_MAX_CLASSES_SHOWN = 4


@dataclass(frozen=True)
class Clause:
    """All that a path asks of one column.

    Attributes
    ----------
    feature : str
        The name of the column.
    relation : {"interval", "in", "not in", "missing", "known"}
    low, high : number, level, time or None
        The ends of an interval, ``low < value <= high``. None leaves an end open.
    categories : tuple
        Those that ``"in"`` and ``"not in"`` refer to.
    assumed : bool
        Whether the row's value is unknown, so that only a share of it went this way.
    text : str
        The condition in words, such as ``3 < age ≤ 7``.
    """

    feature: str
    relation: str
    low: Any
    high: Any
    categories: tuple[Any, ...]
    assumed: bool
    text: str

    def _words(self) -> str:
        return self.text + " (assumed)" * self.assumed

    def __str__(self) -> str:
        return printable(self._words())

    def __repr__(self) -> str:
        return f"<{self}>"


@dataclass(frozen=True)
class Path:
    """A leaf that a row reaches, or the rule that decides it.

    Attributes
    ----------
    weight : float
        The share of the row that goes this way.
    conditions : tuple of Clause
        One for each column, in the order in which they are first tested.
    index : int
        The leaf's position in the arrays of ``tree_``, or the rule's number.
    prediction : label
    probabilities : dict
        By class, for a row that takes this path alone.
    cases : float
        The weight of its training cases.
    """

    weight: float
    conditions: tuple[Clause, ...]
    index: int
    prediction: Any
    probabilities: dict[Any, float]
    cases: float
    _ending: str

    def __str__(self) -> str:
        premise = _joined(self.conditions) or "no condition"
        return printable(f"{premise} → {self._ending}")

    def __repr__(self) -> str:
        return f"<{percent(self.weight)}: {self}>"


@dataclass(frozen=True)
class Explanation:
    """Why one row gets its class.

    Attributes
    ----------
    row : int
        Its position in X.
    prediction : label
        As from ``predict``.
    probabilities : dict
        By class, as from ``predict_proba``: the paths' own, averaged by weight.
    paths : tuple of Path
        The heaviest first. There are several only if a tested value is unknown.
    unknown : tuple of str
        The columns whose values are unknown at a test with no branch for that.
    """

    row: int
    prediction: Any
    probabilities: dict[Any, float]
    paths: tuple[Path, ...]
    unknown: tuple[str, ...]
    _heading: str

    @property
    def conditions(self) -> tuple[Clause, ...]:
        """The conditions that the row meets on every one of its paths."""
        others = [set(path.conditions) for path in self.paths[1:]]
        return tuple(
            clause
            for clause in self.paths[0].conditions
            if not clause.assumed and all(clause in other for other in others)
        )

    def _text(self, max_paths: int) -> str:
        if not self.unknown:
            return f"{self._heading}\n  {self.paths[0]}"
        shown = self.paths[:max_paths]
        lines = [f"  {percent(path.weight):>5}  {path}" for path in shown]
        if rest := self.paths[len(shown) :]:
            weight = percent(sum(path.weight for path in rest))
            lines.append(f"  {weight:>5}  … {len(rest):,} more")
        return "\n".join([self._heading, *lines])

    def __repr__(self) -> str:
        return printable(self._text(_MAX_PATHS_SHOWN))


class Explanations(Sequence[Explanation]):
    """An ``Explanation`` for each row, put into words when it is asked for.

    Attributes
    ----------
    predictions : ndarray of shape (n_samples,)
    probabilities : ndarray of shape (n_samples, n_classes)
    """

    def __init__(self, reasons: Reasons, wording: Wording) -> None:
        classes = reasons.classes
        self.predictions = classes.take(reasons.predicted)
        self.probabilities = reasons.probabilities
        self._reasons, self._wording = reasons, wording
        self._classes = (
            classes.tolist() if classes.dtype.kind in "biufU" else [*classes]
        )
        self._paths = reasons.paths
        self._labels = [wording.label(label) for label in range(len(classes))]
        self._outcomes: dict[int, tuple[Outcome, dict[Any, float], str]] = {}
        self._clauses: dict[tuple[Condition, bool], Clause] = {}
        self._met: dict[int, tuple[Clause, ...]] = {}

    def __len__(self) -> int:
        return len(self.predictions)

    @overload
    def __getitem__(self, key: int) -> Explanation: ...
    @overload
    def __getitem__(self, key: slice) -> list[Explanation]: ...
    def __getitem__(self, key: int | slice) -> Explanation | list[Explanation]:
        if isinstance(key, slice):
            return [self._explain(row) for row in range(len(self))[key]]
        if not -len(self) <= operator.index(key) < len(self):
            raise IndexError(f"There is no row {key}: X had {len(self):,}.")
        return self._explain(int(key) % len(self))

    def __repr__(self) -> str:
        half = _MAX_ROWS_SHOWN // 2
        n_hidden = len(self) - 2 * half
        shown = self[:half] + self[-half:] if n_hidden > 0 else self[:]
        texts = [explanation._text(_MAX_PATHS_IN_A_LIST) for explanation in shown]
        if n_hidden > 0:
            texts.insert(half, f"… {n_hidden:,} more")
        return printable("\n".join(texts))

    def to_frame(self, backend: str = "pandas") -> Any:
        """Return a table with a line for each path of each row.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"

        Returns
        -------
        frame
            The ``row``, its ``prediction`` and that class's ``probability``; and the
            path's ``weight``, ``outcome``, training ``cases`` and ``conditions``.
        """
        paths = self._paths_from(0, len(self) - 1, sys.maxsize)
        rows = np.repeat(np.arange(len(self)), np.diff(paths.starts))
        labels = self._reasons.predicted[rows]
        indices, positions = np.unique(paths.outcomes, return_inverse=True)
        outcomes = [self._outcome(index)[0] for index in indices.tolist()]
        texts = [_joined(self._conditions(index, ())) for index in indices.tolist()]
        conditions = np.array(texts, object)[positions]
        for row in np.flatnonzero(np.diff(paths.unknown_starts)).tolist():
            unknown, part = paths.unknown_in(row), paths.of(row)
            conditions[part] = [
                _joined(self._conditions(index, unknown))
                for index in paths.outcomes[part].tolist()
            ]
        columns = {
            "row": rows,
            "prediction": self.predictions[rows],
            "probability": self.probabilities[rows, labels],
            "weight": paths.weights,
            "outcome": np.array([one.name for one in outcomes], object)[positions],
            "cases": np.array([one.cases for one in outcomes])[positions],
            "conditions": conditions,
        }
        return make_frame(columns, backend)

    def _paths_from(self, first: int, last: int, enough: int) -> Paths:
        """Return paths that include these rows', finding them if need be."""
        paths, find = self._paths, self._reasons.find_paths
        if find and not (first in paths.rows and last in paths.rows):
            paths = self._paths = find(first, enough)
        return paths

    def _explain(self, row: int) -> Explanation:
        found = self._paths_from(row, row, PATHS_AT_A_TIME // 16)
        unknown, part = found.unknown_in(row), found.of(row)
        indices, weights = found.outcomes[part], found.weights[part]
        paths = tuple(
            self._path(index, weight, unknown)
            for index, weight in zip(indices.tolist(), weights.tolist(), strict=True)
        )
        label = self._reasons.predicted[row]
        probabilities = self.probabilities[row].tolist()
        shares = self._shares(probabilities, label)
        heading = f"Row {row}: {self._class_text(label)} ({shares})"
        if unknown:
            heading += "; unknown: " + ", ".join(map(self._wording.feature, unknown))
        return Explanation(
            row,
            self._classes[label],
            dict(zip(self._classes, probabilities, strict=True)),
            paths,
            tuple(self._wording.feature_names[feature] for feature in unknown),
            heading,
        )

    def _class_text(self, label: int) -> str:
        name = self._labels[label]
        return f"class {name}" if name.lstrip("-")[:1].isdigit() else name

    def _shares(self, probabilities: list[float], predicted: int) -> str:
        labels = [label for label, share in enumerate(probabilities) if share]
        # Rounded, so that tied classes keep their order.
        labels.sort(key=lambda c: (c != predicted, -round(probabilities[c], 12)))
        words = [
            f"{self._labels[label]}: {percent(probabilities[label])}"
            for label in labels[:_MAX_CLASSES_SHOWN]
        ]
        return ", ".join(words + ["…"] * (len(labels) > len(words)))

    def _path(self, index: int, weight: float, unknown: Sequence[int]) -> Path:
        outcome, probabilities, ending = self._outcome(index)
        return Path(
            weight,
            self._conditions(index, unknown),
            index,
            self._classes[outcome.label],
            probabilities.copy(),
            outcome.cases,
            ending,
        )

    def _outcome(self, index: int) -> tuple[Outcome, dict[Any, float], str]:
        if index not in self._outcomes:
            outcome = self._reasons.describe(index)
            cases = counted(outcome.cases, "case", "cases", COUNT_DECIMALS)
            self._outcomes[index] = (
                outcome,
                dict(zip(self._classes, outcome.probabilities.tolist(), strict=True)),
                f"{self._class_text(outcome.label)} ({outcome.name}, {cases})",
            )
        return self._outcomes[index]

    def _conditions(self, index: int, unknown: Sequence[int]) -> tuple[Clause, ...]:
        conditions = self._outcome(index)[0].conditions
        if index not in self._met:
            self._met[index] = tuple(self._clause(one, False) for one in conditions)
        if not unknown:
            return self._met[index]
        return tuple(
            self._clause(condition, True)
            if condition.feature in unknown and condition.relation != Relation.MISSING
            else clause
            for condition, clause in zip(conditions, self._met[index], strict=True)
        )

    def _clause(self, condition: Condition, assumed: bool) -> Clause:
        if (condition, assumed) not in self._clauses:
            decode = self._wording.schema.columns[condition.feature].decode
            self._clauses[condition, assumed] = Clause(
                self._wording.feature_names[condition.feature],
                condition.relation.value,
                None if condition.low is None else decode(condition.low),
                None if condition.high is None else decode(condition.high),
                tuple(map(decode, sorted(condition.codes))),
                assumed,
                Text(self._wording.condition(condition)),
            )
        return self._clauses[condition, assumed]


def _joined(clauses: Iterable[Clause]) -> str:
    return " and ".join(clause._words() for clause in clauses)


def explain(
    model: Any,
    X: Any,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
) -> Explanations:
    """Say why each row gets its class: the conditions met, and the probabilities.

    Conditions on one column are merged. A row with an unknown value at a test takes
    every branch, so it has several paths, each with its weight.

    Parameters
    ----------
    model : fitted tree, rule set or search
    X : frame, array or sparse matrix of shape (n_samples, n_features)
        Rows with the columns seen in ``fit``.
    feature_names, class_names : sequence, default=None
        Names to print in place of the model's.

    Returns
    -------
    Explanations
        A sequence with an entry for each row. Print it, or call its ``to_frame``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_c45 import C45Classifier, explain
    >>> X, y = load_iris(return_X_y=True)
    >>> model = C45Classifier().fit(X, y)
    >>> explain(model, X, class_names=["setosa", "versicolor", "virginica"])[50]
    Row 50: versicolor (versicolor: 97.9%, virginica: 2.1%)
      0.6 < x3 ≤ 1.7 and x2 ≤ 4.9 → versicolor (leaf 5, 48 cases)
    """
    model = resolve_model(model, "explain")
    wording = Wording(model, feature_names, class_names, MAX_CATEGORIES_SHOWN)
    return Explanations(find_reasons(model, X), wording)
