"""Read the target y."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_index, is_pandas_series
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import DataConversionWarning

from .._utils.messages import warn
from . import data_warnings
from .frames import read_narwhals, read_pandas
from .raw_columns import CategoricalColumn, RawColumn, decode_bytes, kind_of, read_array
from .raw_table import open_any
from .schema import Kind

_SUBJECT = "the target y"


def read_labels(y: Any, *, owner: str) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the sorted classes, and the position of each row's label among them."""
    if y is None:
        raise ValueError(f"{owner} requires y to be passed, but the target y is None.")
    data_warnings.check_header(getattr(y, "name", None))
    codes, distinct = _factorize(y)
    classes = np.unique(distinct)
    if classes.dtype.kind in "OU" and len(classes) and isinstance(classes[0], str):
        data_warnings.check_classes(classes.tolist())
    data_warnings.check_class_count(len(classes), len(codes))
    return classes, classes.searchsorted(distinct).astype(np.int32).take(codes)


def encode_labels(y: Any, classes: NDArray[Any]) -> NDArray[np.int32]:
    """Return the position of each row's label among the classes, or -1."""
    codes, distinct = _factorize(y)
    if len(distinct) and isinstance(distinct[0], str) != isinstance(classes[0], str):
        raise ValueError(
            f"Mix of label input types: the classes are such as {classes.tolist()[0]!r}"
            f", but these labels are such as {distinct.tolist()[0]!r}. Convert them."
        )
    if distinct.dtype.kind == classes.dtype.kind and classes.dtype.kind in "mM":
        distinct = distinct.astype(classes.dtype)
    positions = {label: position for position, label in enumerate(classes.tolist())}
    found = [positions.get(label, -1) for label in distinct.tolist()]
    if -1 in found and isinstance(classes[0], str):
        unseen = [label for label in distinct.tolist() if label not in positions]
        data_warnings.check_unseen_labels(unseen, classes.tolist())
    return np.array(found, np.int32).take(codes)


def for_metrics(y: Any) -> Any:
    """Return y, or its labels as ``predict`` gives them if metrics would refuse it."""
    array = np.asarray(y)
    is_boxed = array.dtype == object and not all(
        isinstance(label, str) for label in array.flat[:1]
    )
    if not is_boxed and array.dtype.kind not in "ST":
        return y
    codes, distinct = _factorize(y)
    return distinct.take(codes)


def _factorize(y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each row's position among the labels, which may repeat, and those."""
    raw = _read(y)
    if isinstance(raw, CategoricalColumn):
        raw = raw.without_absent() if raw.declared else raw
        # As numpy.unique(y) would, keep fixed-width text where y had or would get it.
        fixed = isinstance(y, (list, tuple)) or (
            isinstance(y, np.ndarray) and y.dtype.kind in "SU"
        )
        codes, distinct = raw.codes, _label_array(raw.distinct, fixed)
    else:
        codes, distinct = raw.factorize()
    if len(codes) and codes.min() < 0:
        rows = np.flatnonzero(codes < 0)
        raise ValueError(
            f"Input y contains NaN or another missing value in {len(rows)} of "
            f"{len(codes)} rows, first at position {rows[0]}. Drop the rows that have "
            "no class."
        )
    if distinct.dtype.kind == "f":
        if np.isinf(distinct).any():
            raise ValueError("Input y contains infinity, which is not a class.")
        if len(fractions := distinct[distinct != np.floor(distinct)]):
            raise ValueError(
                f"Unknown label type: continuous. The target y holds {fractions[0]}, "
                "but a classifier needs discrete classes. Bin the target, or convert "
                "it to text if these numbers are its classes."
            )
    return codes, distinct


def _read(y: Any) -> RawColumn:
    if not isinstance(y, np.ndarray):
        if is_pandas_series(y) or is_pandas_index(y):
            return read_pandas(y, _SUBJECT)
        if sparse.issparse(y):
            raise TypeError("The target y is sparse. Pass a 1d array of classes.")
        if isinstance(y, (list, tuple)):
            return _read(np.array(y, object))
        wrapped = nw.from_native(y, pass_through=True, allow_series=True)
        if isinstance(wrapped, nw.Series):
            return read_narwhals(wrapped, _SUBJECT)
        if not isinstance(wrapped, nw.DataFrame):
            y = np.asarray(y)
    if len(y.shape) == 1:
        return read_array(y, _SUBJECT)
    if y.shape[1:] != (1,):
        raise ValueError(
            f"y should be a 1d array, got an array of shape {y.shape} instead. "
            "Each row has one class: multi-output targets are not supported."
        )
    warn(
        "A column-vector y was passed when a 1d array was expected. Please change the "
        "shape of y to (n_samples, ), for example using ravel().",
        DataConversionWarning,
    )
    table = open_any(y)
    return table.read(next(iter(table.columns)), _SUBJECT)


def _number_array(labels: list[Any]) -> NDArray[Any]:
    """Return numbers in NumPy's dtype for them, unless it would hide what they are."""
    numbers = np.array(labels)
    if numbers.dtype == object and any(label % 1 for label in labels):
        return numbers.astype(np.float64)  # Decimals, to be refused as continuous
    if numbers.dtype.kind == "f" and numbers.tolist() != labels:
        return np.array(labels, object)  # Integers that float64 would merge
    return numbers


def _label_array(labels: list[Any], fixed_width: bool) -> NDArray[Any]:
    """Return the labels in the dtype that suits them all."""
    labels = list(map(decode_bytes, labels))
    types = set(map(type, labels))
    if all(issubclass(label_type, str) for label_type in types):
        return np.array(labels, str if fixed_width else object)
    if set(map(kind_of, types)) == {Kind.NUMBER}:
        return _number_array(labels)
    try:
        sorted(labels)
    except TypeError as error:
        raise ValueError(
            "Unknown label type: the labels in y cannot be sorted, being of the types "
            f"{sorted(t.__name__ for t in types)}. Convert them all to text."
        ) from error
    return np.fromiter(labels, object)
