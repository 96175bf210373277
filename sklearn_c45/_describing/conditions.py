"""The one description of a tree's tests, from which every view and export works.

A ``Condition`` holds the kernels' numbers and codes; ``Wording`` turns it into the
user's names, categories and dates.
"""

import datetime as dt
import heapq
import unicodedata
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, check_scalar

from .._base import BaseC45
from .._classifier import C45Classifier
from .._data.schema import Column, Schema
from .._kernels.model.tree import TestKind, Tree
from .._utils.messages import warn

# Persian, Indic scripts and emoji are spelled with these.
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


class Relation(StrEnum):
    """What a condition asks of a value."""

    INTERVAL = "interval"  # low < value <= high
    IN = "in"  # One of the codes
    NOT_IN = "not in"  # Known, and none of the codes
    MISSING = "missing"
    KNOWN = "known"


@dataclass(frozen=True, slots=True)
class Condition:
    """A condition on one column. An unknown value meets only ``MISSING``.

    A category that was never seen in ``fit``, or is in ``Tree.absent``, is unknown.

    Attributes
    ----------
    feature : int
        The position of the column.
    relation : Relation
    low, high : float or None
        The ends of an interval, ``low < value <= high``, in the units of
        ``Tree.threshold``. None leaves that end open.
    codes : frozenset of int
        Positions among the column's categories, for ``IN`` and ``NOT_IN``.
    """

    feature: int
    relation: Relation
    low: float | None = None
    high: float | None = None
    codes: frozenset[int] = frozenset()


def branch_conditions(tree: Tree, schema: Schema, node: int) -> list[Condition]:
    """Return the condition of each child of a node, in the order of the children."""
    kind, feature = int(tree.kind[node]), int(tree.feature[node])
    if kind == TestKind.LEAF:
        return []
    missing = Condition(feature, Relation.MISSING)
    if kind == TestKind.KNOWN:
        return [Condition(feature, Relation.KNOWN), missing]
    if kind == TestKind.THRESHOLD:
        threshold = float(tree.threshold[node])
        conditions = [
            Condition(feature, Relation.INTERVAL, high=threshold),
            Condition(feature, Relation.INTERVAL, low=threshold),
        ]
    else:
        conditions = _category_conditions(tree, node)
    return [*conditions, missing] if tree.has_missing[node] else conditions


def _category_conditions(tree: Tree, node: int) -> list[Condition]:
    feature = int(tree.feature[node])
    n_known = int(tree.n_children[node]) - int(tree.has_missing[node])
    groups: list[list[int]] = [[] for _ in range(n_known)]
    codes, branches = tree.listed(node)
    for code, branch in zip(codes.tolist(), branches.tolist(), strict=True):
        groups[branch].append(code)
    conditions = [Condition(feature, Relation.IN, codes=frozenset(g)) for g in groups]
    if tree.has_other[node]:
        elsewhere = frozenset().union(*groups[:-1])
        conditions[-1] = Condition(feature, Relation.NOT_IN, codes=elsewhere)
    return conditions


def merge_conditions(conditions: Iterable[Condition]) -> list[Condition]:
    """Return conditions that say the same with one for each column.

    The columns keep the order of their first mention. "Is missing" merges only with
    itself, so it stays beside any other condition on its column.
    """
    merged: dict[tuple[int, bool], Condition] = {}
    for condition in conditions:
        key = condition.feature, condition.relation is Relation.MISSING
        merged[key] = _both(merged[key], condition) if key in merged else condition
    return list(merged.values())


def _both(first: Condition, second: Condition) -> Condition:
    if first.relation in (Relation.KNOWN, Relation.MISSING):
        return second
    if second.relation is Relation.KNOWN:
        return first
    if first.relation is Relation.INTERVAL:
        lows = [end for end in (first.low, second.low) if end is not None]
        highs = [end for end in (first.high, second.high) if end is not None]
        return replace(
            first, low=max(lows, default=None), high=min(highs, default=None)
        )
    if first.relation is second.relation is Relation.NOT_IN:
        return replace(first, codes=first.codes | second.codes)
    if first.relation is second.relation:
        return replace(first, codes=first.codes & second.codes)
    kept, removed = (
        (first, second) if first.relation is Relation.IN else (second, first)
    )
    return replace(kept, codes=kept.codes - removed.codes)


class Wording:
    """Words a fitted model's columns, values, classes and conditions.

    All results are one line of plain text. A name that is empty, or has outer spaces
    or unprintable characters, is written as a Python string literal.

    Parameters
    ----------
    model : fitted estimator of this package
    feature_names, class_names : sequence, default=None
        Names to use in place of the model's, in the order of the columns and of
        ``classes_``. Columns without names are ``x0``, ``x1``, ...
    max_categories : int or None, default=None
        A longer set of categories is cut short, and the rest are counted.

    Attributes
    ----------
    schema : Schema
    feature_names, class_names : list of str
        The names as they are, without quotes.
    """

    def __init__(
        self,
        model: BaseC45,
        feature_names: Iterable[Any] | None = None,
        class_names: Iterable[Any] | None = None,
        max_categories: int | None = None,
    ) -> None:
        self.schema = model._fitted_schema()
        own = self.schema.names or [f"x{i}" for i in range(len(self.schema.columns))]
        self.feature_names = _names(feature_names, own, "feature_names", "columns")
        classes = list(model.classes_)
        if isinstance(class_names, bool):  # scikit-learn's switch; we always name them.
            class_names = None
        self.class_names = _names(class_names, classes, "class_names", "classes")
        if max_categories is not None:
            check_scalar(max_categories, "max_categories", Integral, min_val=1)
        self.max_categories = max_categories

    def feature(self, feature: int) -> str:
        """Return the name of a column."""
        return _visible(self.feature_names[feature])

    def label(self, position: int) -> str:
        """Return the name of the class at a position in ``classes_``."""
        return _visible(self.class_names[position])

    def value(self, feature: int, number: float) -> str:
        """Return a threshold or a code as the user's number, category or time.

        A number is the shortest decimal that reads back exactly in the column's dtype.
        """
        column = self.schema.columns[feature]
        value = column.decode(number)
        if isinstance(value, float):
            if column.categories:
                value = Column(float32=column.float32).decode(value)
            return repr(value + 0.0).removesuffix(".0")  # Adding 0 unsigns -0.
        if isinstance(value, dt.datetime):
            return str(value).removesuffix(" 00:00:00")
        if isinstance(value, dt.timedelta):
            sign = "-" if value < dt.timedelta() else ""
            return sign + str(abs(value)).removesuffix(", 0:00:00")
        return _visible(str(value))

    def condition(self, condition: Condition) -> str:
        """Return a whole condition, such as ``3 < age ≤ 7``."""
        feature = condition.feature
        if condition.low is not None and condition.high is not None:
            upper = self.condition(replace(condition, low=None))
            return f"{self.value(feature, condition.low)} < {upper}"
        return f"{self.feature(feature)} {self.predicate(condition)}"

    def predicate(self, condition: Condition) -> str:
        """Return a condition without its column's name, such as ``≤ 7``."""
        if condition.relation is Relation.INTERVAL:
            return " and ".join(
                f"{sign} {self.value(condition.feature, end)}"
                for sign, end in ((">", condition.low), ("≤", condition.high))
                if end is not None
            )
        if condition.relation in (Relation.MISSING, Relation.KNOWN):
            return f"is {condition.relation}"
        return self._membership(condition)

    def _membership(self, condition: Condition) -> str:
        feature, codes = condition.feature, condition.codes
        inside = condition.relation is Relation.IN
        categories = self.schema.columns[feature].categories
        n_categories = len(categories)
        if not inside and 0 < n_categories - len(codes) <= len(codes):
            inside, codes = True, frozenset(range(n_categories)) - codes
        shown = heapq.nsmallest(self.max_categories or len(codes), codes)
        words = [self.value(feature, code) for code in shown]
        if len(codes) == 1:
            return f"{'=' if inside else '≠'} {words[0]}"
        for index, code in enumerate(shown):
            if "," in words[index]:
                words[index] = repr(categories[code])
        if len(codes) > len(shown):
            words.append(f"… {len(codes) - len(shown):,} more")
        return f"{'in' if inside else 'not in'} {{{', '.join(words)}}}"


def _names(given: Any, own: Sequence[Any], parameter: str, things: str) -> list[str]:
    if given is None:
        given = own
    if isinstance(given, str | dict | Set) or not isinstance(given, Iterable):
        raise TypeError(f"{parameter} must be a list of names, not {given!r}.")
    names = list(map(_name, given))
    if len(names) != len(own):
        raise ValueError(
            f"{parameter} has {len(names)} names; the model has {len(own)} {things}."
        )
    if isinstance(own[0], str) and names != list(own) and sorted(names) == sorted(own):
        warn(
            f"{parameter} has the model's own names in another order, so {things} will "
            f"be misnamed. Leave it out: the order is {', '.join(own):.200}."
        )
    return names


def _name(name: Any) -> str:
    if isinstance(name, np.datetime64):
        return str(np.datetime_as_string(name, unit="auto"))
    return name.decode() if isinstance(name, bytes) else str(name)


def _visible(text: str) -> str:
    inner = text.strip().strip(_JOINERS)
    readable = text.isprintable() or all(map(_is_readable, text))
    return text if text and text == inner and readable else repr(text)


def _is_readable(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _JOINERS


def resolve_model(model: Any, view: str) -> BaseC45:
    """Return the fitted estimator of this package that was passed to a function.

    A fitted search stands for its best estimator. The result has the parameters that
    ``fit`` had. ``view`` is the function's name.
    """
    if not isinstance(model, type) and hasattr(model, "refit"):
        check_is_fitted(model)
        if not hasattr(model, "best_estimator_"):
            raise ValueError(f"{view} needs a search that was fitted with refit=True.")
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, BaseC45):
        hint = " Pass its last step, pipeline[-1]." if hasattr(model, "steps") else ""
        raise TypeError(
            f"{view} takes a fitted model of sklearn_c45, not a "
            f"{type(model).__name__}.{hint}"
        )
    model._fitted_schema()
    return model._as_fitted()


def resolve_tree(model: Any, view: str) -> C45Classifier:
    """As ``resolve_model``, for a function that needs a single tree."""
    model = resolve_model(model, view)
    if not isinstance(model, C45Classifier):
        several = hasattr(model, "estimators_")
        hint = (
            " Pass one of its trees, such as model.estimators_[0]." if several else ""
        )
        raise TypeError(
            f"{view} takes a single tree, not a {type(model).__name__}.{hint}"
        )
    return model
