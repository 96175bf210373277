"""A model's conditions, in the user's names, categories and dates."""

import datetime as dt
import heapq
import unicodedata
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_scalar

from .._data.schema import Column
from .._model.models import Model
from .._utils.messages import warn
from .conditions import Condition, Relation

# Persian, Indic scripts and emoji are spelled with these.
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


class Wording:
    """Words a fitted model's columns, values, classes and conditions.

    All results are one line of plain text. A name that is empty, or has outer spaces
    or unprintable characters, is written as a Python string literal.

    Parameters
    ----------
    model : Model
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
        model: Model,
        feature_names: Iterable[Any] | None = None,
        class_names: Iterable[Any] | None = None,
        max_categories: int | None = None,
    ) -> None:
        self.schema = model.schema
        own = self.schema.names or [f"x{i}" for i in range(len(self.schema.columns))]
        self.feature_names = _names(feature_names, own, "feature_names", "columns")
        classes = ["value"] if model.classes is None else list(model.classes)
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
        if condition.or_missing:
            return f"{self.predicate(replace(condition, or_missing=False))} or missing"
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
