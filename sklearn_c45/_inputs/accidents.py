"""Warn of data that can be used as they are, but were probably read wrongly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import EXACT_INTEGERS, Coded, Measured
from .messages import warn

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

# Of a column with more distinct values, an evenly spaced sample is matched.
_MOST_MATCHED = 500
# So many different numbers are an accident even among a greater number of "n/a".
_MANY_NUMBERS = 10

_KEEP = "If these are its categories, list the column in categorical_features."

_composed = partial(unicodedata.normalize, "NFC")


def check_text(cells: Coded, subject: str) -> None:
    """Warn once if a training column of inferred categories looks misread."""
    text = _text_among(cells.distinct)
    if not text:
        return
    if problem := _numbers_as_text(cells) or _question_mark(text) or _near_twins(text):
        warn(f"The text of {subject} {problem} {_KEEP}")


def check_classes(classes: Sequence[Any]) -> None:
    """Warn once if text labels look misread."""
    if problem := _question_mark(classes, "drop those rows") or _near_twins(classes):
        warn(f"The target y {problem}")


def check_unseen(
    unseen: Sequence[Any], categories: Iterable[Any], subject: str
) -> None:
    """Warn if a value that fit never saw is another spelling of one that it did."""
    by_spelling = dict(zip(_fold(map(str, categories)), categories, strict=True))
    for value, spelling in zip(unseen, _fold(map(str, unseen)), strict=True):
        twin = by_spelling.get(spelling)
        if twin is not None:
            warn(
                f"The value {value!r} of {subject} was not seen in fit, so it counts "
                f"as unknown, but it differs from {twin!r} only in case, outer spaces "
                "or type. Spell the values as in fit, with str.strip() and str.lower() "
                f"on both sides.{_accents(str(value), str(twin))}"
            )
            return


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


def check_collisions(cells: Measured, floats: NDArray[Any], subject: str) -> None:
    """Warn if two different values became the same float."""
    if not may_collide(cells.values):
        return
    values = np.sort(cells.values[~np.isnan(floats)])
    floats = Measured(cells.kind, values).floats()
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


def _accents(one: str, other: str) -> str:
    """Return more advice if two spellings differ in a way that does not show."""
    if one.strip().casefold() == other.strip().casefold():
        return ""
    return (
        f" Their accents are encoded differently ({one!a}, {other!a}), so apply "
        "str.normalize('NFC') too."
    )


def _question_mark(text: Sequence[str], mend: str = "") -> str | None:
    if "?" not in map(str.strip, text):
        return None
    mend = mend or "replace it with None, or read the file with na_values='?'"
    return f"holds '?', which stays an ordinary value. If it means missing, {mend}."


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


def _numbers_as_text(cells: Coded) -> str | None:
    step = len(cells.distinct) // _MOST_MATCHED + 1
    values = cells.distinct[::step]
    matches = list(map(_NUMBER_OR_DATE.fullmatch, map(str.strip, map(str, values))))
    if not any(matches):
        return None
    matched = np.array(list(map(bool, matches)))
    counts = cells.counts()[::step]
    many = matched.sum() >= _MANY_NUMBERS and matched.mean() > 0.5
    if not many and 2 * counts[matched].sum() <= counts.sum():
        return None
    found = [match for match in matches if match]
    # The likeliest culprit is a number that is not written as Python writes it.
    example = next((m for m in found if not re.fullmatch(r"[-\d.]+", m[0])), found[0])
    others = "" if matched.all() else f", beside {values[matched.argmin()]!r}"
    what, mend = (
        ("numbers", "pandas.to_numeric, or with read_csv's decimal= and na_values=")
        if example["number"]
        else ("dates or times", "pandas.to_datetime, or with polars' str.to_datetime")
    )
    return (
        f"is mostly {what}, such as {example[0]!r}{others}, but each spelling counts "
        f"as a category. Convert the column with {mend}."
    )
