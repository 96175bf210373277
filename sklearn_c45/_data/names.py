"""Read the names of a frame's columns, and compare them with those of fit.

As in scikit-learn, only text makes feature names. Other names, such as integers and
tuples, are kept as ``labels``, which serve only to check the columns at predict.
"""

from collections import Counter
from typing import Any

from .._utils.messages import warn
from .raw_columns import plain

Names = tuple[str, ...]

_MAX_NAMES_LISTED = 5


def read_names(columns: list[Any]) -> tuple[Names | None, Names | None]:
    """Return ``Schema.names`` and ``Schema.labels`` for a frame's column names."""
    types = set(map(type, columns))
    is_text = [issubclass(name_type, str) for name_type in types]
    if types == {int} and columns == list(range(len(columns))):
        return None, ()
    if not any(is_text):
        return None, tuple(map(str if types == {int} else _label, columns))
    if not all(is_text):
        raise TypeError(
            "Feature names are only supported if all input features have string names, "
            f"but X has names of the types {sorted(t.__name__ for t in types)}. "
            "Convert them with X.columns = X.columns.astype(str)."
        )
    if len(set(columns)) < len(columns):
        name, count = Counter(columns).most_common(1)[0]
        raise ValueError(f"Expected unique column names, got {name!r} {count} times.")
    return tuple(map(str, columns)), None


def _label(name: Any) -> str:
    if isinstance(name, tuple):
        return f"({', '.join(map(_label, name))})"
    return repr(plain(name))


def check_names(names: Names | None, fitted: Names | None, owner: str) -> None:
    """Report differing names in scikit-learn's words, which its users filter on."""
    if fitted is None:
        message = f"X has feature names, but {owner} was fitted without feature names"
        return warn(message, UserWarning)
    if names is None:
        message = f"X does not have valid feature names, but {owner} was fitted with"
        return warn(f"{message} feature names", UserWarning)
    raise _mismatch(names, fitted)


def check_labels(labels: Names, fitted: Names, n_columns: int) -> None:
    """Refuse a frame whose labels are not those of fit, in their order."""
    default = tuple(map(str, range(n_columns)))
    now, before = labels or default, fitted or default
    # A frame made of an array is numbered 0, 1, 2..., which contradicts no other label.
    is_unnamed = not labels and set(now).isdisjoint(before)
    if now != before and not is_unnamed:
        raise _mismatch(now, before)


def _mismatch(names: Names, fitted: Names) -> ValueError:
    lines = ["The feature names should match those that were passed during fit."]
    unseen, lost = sorted({*names} - {*fitted}), sorted({*fitted} - {*names})
    for heading, listed in (
        ("Feature names unseen at fit time:", unseen),
        ("Feature names seen at fit time, yet now missing:", lost),
    ):
        if len(listed) > _MAX_NAMES_LISTED:
            listed = [*listed[:_MAX_NAMES_LISTED], "..."]
        if listed:
            lines += [heading, *(f"- {name}" for name in listed)]
    if not unseen and not lost:
        lines.append("Feature names must be in the same order as they were in fit.")
    elif {name.strip() for name in unseen} == {name.strip() for name in lost}:
        lines.append(f"They differ only in outer spaces, as in {unseen[0]!r}.")
    return ValueError("\n".join(lines) + "\n")
