"""Warn of data that can be used as they are, but were probably read wrongly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._utils.messages import warn
from .raw_columns import EXACT_INTEGERS, CategoricalColumn, NumericColumn
from .schema import Column
from .text import is_gap

_SIGN = r"[-+−–(]?\s?"
_UNIT = r"\s?(?:[$€£¥₹%]|USD|EUR|GBP|CHF)?\s?"
_NUMBER = (
    rf"'?{_SIGN}{_UNIT}{_SIGN}[.,]?\d(?:[.,'’\s]?\d)*\.?(?:e[-+]?\d+)?{_UNIT}[-)]?"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = (
    r"(?:[a-z]{3,9},?\s)?(?:\d{1,4}[-/.]\s?\d\d?[-/.]\s?\d{1,4}|\d{4}[-/][01]\d"
    rf"|(?:{_DAY}[-/\s])?{_MONTH}[-/\s](?:{_DAY},?\s)?\d{{2,4}})"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|gmt)?(?:[-+][\d:]+)?"
_NUMBER_OR_DATE = re.compile(
    rf"{_DATE}(?:(?:t|,?\s){_TIME})?|{_TIME}|(?P<number>{_NUMBER})", re.IGNORECASE
)
_PADDED = re.compile(r"\s*0\d")

# Of a column with more distinct values, an evenly spaced sample is matched.
_MAX_MATCHED = 500
# So many different numbers are an accident even among a greater number of "n/a".
_MANY_NUMBERS = 10

# A column has changed its spelling if this share of at least so many rows is unseen.
_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 20
# Among more categories than this, a few new ones are usual, even in every row.
_MANY_CATEGORIES = 50
_FEW_NEW_CATEGORIES = 5

_EXCEL_HINT = re.compile(r"\W*sep=.{0,2}", re.IGNORECASE)

_KEEP = "If these are its categories, list the column in categorical_features."

_composed = partial(unicodedata.normalize, "NFC")


def check_text(raw: CategoricalColumn, subject: str) -> None:
    """Warn once if a training column of inferred categories looks misread."""
    text = _text_among(raw.distinct)
    if not text:
        return
    if problem := _numbers_as_text(raw) or _near_twins(text):
        warn(f"The text of {subject} {problem} {_KEEP}")


def check_classes(classes: Sequence[Any]) -> None:
    """Warn once if text labels look misread."""
    if problem := _gap_mark(classes) or _near_twins(classes):
        warn(f"The target y {problem}")


def check_class_count(n_classes: int, n_rows: int) -> None:
    """Warn of a target for regression, by scikit-learn's rule and in its words."""
    if n_rows > 20 and n_classes > round(0.5 * n_rows):
        warn(
            "The number of unique classes is greater than 50% of the number of "
            "samples. `y` could represent a regression problem, not a classification "
            "problem.",
            UserWarning,
        )


def check_unseen_labels(unseen: Sequence[str], classes: Sequence[str]) -> None:
    """Warn if a label that fit never saw is another spelling of a class."""
    if twins := _first_twins(unseen, classes):
        warn(
            f"The label {twins[0]!r} is no class of the model, so it is never "
            f"predicted, but it differs from {twins[1]!r} only in case or outer "
            "spaces. Spell the labels as in fit, with str.strip() and str.lower() on "
            f"both sides.{_accents(*twins)}"
        )


def is_open_ended(raw: CategoricalColumn) -> bool:
    """Tell a training column of many categories, with under two rows to each."""
    n_categories = len(raw.distinct)
    return n_categories > _MANY_CATEGORIES and bool(
        2 * n_categories > np.count_nonzero(raw.codes >= 0)
    )


def check_unseen(
    unseen: Sequence[Any],
    raw: CategoricalColumn,
    codes: list[int],
    column: Column,
    subject: str,
) -> None:
    """Warn once if the values that fit never saw look like new spellings.

    ``codes`` has the column's code for each of the cells' distinct values, or -1.
    """
    if twins := _first_twins(unseen, column.categories):
        value, twin = twins
        return warn(
            f"The value {value!r} of {subject} was not seen in fit, so it counts "
            f"as unknown, but it differs from {twin!r} only in case, outer spaces "
            "or type. Spell the values as in fit, with str.strip() and str.lower() "
            f"on both sides.{_accents(str(value), str(twin))}"
        )
    has_many = len(column.categories) > _MANY_CATEGORIES
    if column.open_ended or (has_many and len(unseen) <= _FEW_NEW_CATEGORIES):
        return
    counts, is_seen = raw.counts(), np.array(codes) >= 0
    is_new = ~is_seen & ~np.fromiter(map(is_gap, raw.distinct), bool)
    n_new, n_known = counts[is_new].sum(), counts[is_new | is_seen].sum()
    if n_known >= _ENOUGH_ROWS and n_new >= _NEARLY_ALL * n_known:
        warn(
            f"Of the {n_known:,} values of {subject}, {n_new:,} were not seen in fit, "
            f"so they count as unknown. It now holds {unseen[0]!r}, and in fit it held "
            f"such values as {column.categories[0]!r}. Spell the values as in fit, or "
            "fit again."
        )


def check_header(name: Any) -> None:
    """Warn if the line that tells Excel a file's separator was read as its header."""
    if isinstance(name, str) and _EXCEL_HINT.fullmatch(name):
        warn(
            f"A column is named {name!r}: Excel's 'sep=' line was read as the "
            "header. Skip it, with skiprows=1 in pandas or skip_rows=1 in polars."
        )


def check_separator(name: str, categories: Sequence[Any]) -> None:
    """Warn if the only column of a frame holds the whole lines of a file."""
    for separator in ";\t|,":
        if categories and all(separator in str(v) for v in (name, *categories[:20])):
            warn(
                f"X has the single column {name!r}, and {separator!r} is in its values "
                f"too, as in {categories[0]!r}. Read the file with that separator."
            )
            return


def may_collide(numbers: NDArray[Any]) -> bool:
    """Tell whether float64 might fail to keep some of these values apart."""
    code, size = numbers.dtype.kind, numbers.dtype.itemsize
    if code in "iu":
        return (
            size == 8
            and numbers.size > 0
            and max(int(numbers.max()), -int(numbers.min())) > EXACT_INTEGERS
        )
    return code != "f" or size > 8


def check_collisions(raw: NumericColumn, floats: NDArray[Any], subject: str) -> None:
    """Warn if two different values became the same float."""
    if not may_collide(raw.values):
        return
    values = np.sort(raw.values[~np.isnan(floats)])
    floats = NumericColumn(raw.kind, values).floats()
    merged = np.flatnonzero((floats[1:] == floats[:-1]) & (values[1:] != values[:-1]))
    if len(merged):
        low, high = values[merged[0] : merged[0] + 2]
        warn(
            f"The values {low!s} and {high!s} of {subject} are the same in float64, so "
            "no test can tell them apart. If the difference matters, subtract the "
            "column's smallest value first."
        )


def _text_among(values: list[Any]) -> list[str]:
    if set(map(type, values)) == {str}:
        return values
    return [value for value in values if isinstance(value, str)]


def _fold(text: Iterable[str]) -> Iterable[str]:
    return map(_composed, map(str.casefold, map(str.strip, text)))


def _first_twins(unseen: Sequence[Any], seen: Sequence[Any]) -> tuple[Any, Any] | None:
    """Return an unseen value, and the seen one of which it is another spelling."""
    by_spelling = dict(zip(_fold(map(str, seen)), seen, strict=True))
    for value, spelling in zip(unseen, _fold(map(str, unseen)), strict=True):
        if spelling in by_spelling:
            return value, by_spelling[spelling]
    return None


def _accents(one: str, other: str) -> str:
    """Return more advice if two spellings differ in a way that does not show."""
    if one.strip().casefold() == other.strip().casefold():
        return ""
    return (
        f" Their accents are encoded differently ({one!a}, {other!a}), so apply "
        "str.normalize('NFC') too."
    )


def _gap_mark(classes: Sequence[str]) -> str | None:
    # The empty string is a value here too, as it is among a column's categories.
    if mark := next(filter(is_gap, filter(None, classes)), None):
        return (
            f"holds {mark!r}, which stays an ordinary value. If it means missing, drop "
            "those rows."
        )
    return None


def _near_twins(text: Sequence[str]) -> str | None:
    folded = list(_fold(text))
    if len(set(folded)) == len(folded):
        return None
    first: dict[str, str] = {}
    for spelling, value in zip(folded, text, strict=True):
        if first.setdefault(spelling, value) != value:
            return (
                f"holds {first[spelling]!r} and {value!r}, which differ only in case "
                "or outer spaces but stay different values. To merge them, apply "
                f"str.strip() and str.lower().{_accents(first[spelling], value)}"
            )
    return None


def _numbers_as_text(raw: CategoricalColumn) -> str | None:
    step = len(raw.distinct) // _MAX_MATCHED + 1
    values = raw.distinct[::step]
    matches = list(map(_NUMBER_OR_DATE.fullmatch, map(str.strip, map(str, values))))
    if not any(matches):
        return None
    matched = np.array(list(map(bool, matches)))
    counts = raw.counts()[::step]
    many = matched.sum() >= _MANY_NUMBERS and matched.mean() > 0.5
    if not many and 2 * counts[matched].sum() <= counts.sum():
        return None
    found = [match for match in matches if match]
    if all(m[0].isdigit() for m in found) and any(map(_PADDED.match, map(str, values))):
        return None  # Leading zeros show digits to be codes.
    # The likeliest culprit is a number that is not written as Python writes it.
    example = next((m for m in found if not re.fullmatch(r"-?[\d.]+", m[0])), found[0])
    others = "" if matched.all() else f", beside {values[matched.argmin()]!r}"
    what, advice = (
        ("numbers", "pandas.to_numeric, or with read_csv's decimal= and na_values=")
        if example["number"]
        else ("dates or times", "pandas.to_datetime, or with polars' str.to_datetime")
    )
    return (
        f"is mostly {what}, such as {example[0]!r}{others}, but each spelling counts "
        f"as a category. Convert the column with {advice}."
    )
