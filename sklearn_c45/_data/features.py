"""Read X, for fitting and for predicting."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import data_warnings
from .columns import NUMBERS, convert_column, learn_column
from .names import check_labels, check_names
from .raw_columns import is_float32, read_array
from .raw_table import RawTable, check_shape, for_kernels, open_table, without_unused
from .schema import Kind, Schema

# X as native float32 or float64, with NaN for unknown and a code for a category:
# - a 2-D array of any strides, perhaps the caller's own, read-only or of integers; or
# - a CSC array with sorted indices (int32 or int64) and no duplicates; or
# - a list with, for each column, a 1-D array, an n-by-1 CSC array, or None if unused.
Values: TypeAlias = NDArray[Any] | sparse.csc_array | list[Any]

_FLOAT64, _FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)


def count_rows(X: Any) -> int:
    """Return the number of rows of X, leaving most of its checks for later."""
    if isinstance(X, (list, tuple)) and X:
        return len(X)
    shape: Any = getattr(X, "shape", ())
    if len(shape) != 2 or not shape[0]:
        shape = open_table(X).shape
    check_shape(shape)
    return int(shape[0])


def read_training(
    X: Any,
    categorical_features: Any = "auto",
    sample_weight: NDArray[np.float64] | None = None,
) -> tuple[Schema, Values, int]:
    """Return the meaning of X's columns, its values, and its number of rows.

    ``sample_weight`` must be checked already: it comes from ``read_weights`` (which
    takes ``count_rows(X)``) or from ``weigh_rows``. Rows of weight 0 have no say in
    the schema, and their values may come back as unknown.
    """
    table = open_table(X)
    n_rows, n_columns = table.shape
    if sample_weight is not None and len(sample_weight) != n_rows:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"{[n_rows, len(sample_weight)]}"
        )
    data_warnings.check_header(table.names and table.names[0])
    chosen = _chosen_columns(categorical_features, table)
    matrix = table.matrix
    is_sparse = matrix is not None and not isinstance(matrix, np.ndarray)
    if matrix is not None:
        number = NUMBERS[is_float32(matrix.dtype)]
        wide = data_warnings.may_collide(matrix.data if is_sparse else matrix)
        if not chosen and not wide:
            schema = Schema((number,) * n_columns, table.names, table.labels)
            return schema, for_kernels(matrix), n_rows

    ignored = None
    if sample_weight is not None and not sample_weight.all():
        ignored = sample_weight == 0
    columns, values = [], []
    for position, source in enumerate(table.columns):
        if _are_floats(source) and position not in chosen:
            column, floats = NUMBERS[source.dtype is _FLOAT32], source
        elif is_sparse and position not in chosen:
            subject = table.subject(position)
            learn_column(read_array(source.data, subject), subject, False, None)
            column, floats = number, for_kernels(source)
        else:
            subject = table.subject(position)
            raw = table.read(source, subject)
            try:
                column, floats = learn_column(raw, subject, position in chosen, ignored)
            except OverflowError as error:
                raise _too_large(subject, error) from error
        columns.append(column)
        values.append(floats)
    if n_columns == 1 and table.names and not chosen:
        data_warnings.check_separator(table.names[0], columns[0].categories)
    return Schema(tuple(columns), table.names, table.labels), values, n_rows


def read_rows(
    X: Any, schema: Schema, *, owner: str, used: NDArray[Any] | None = None
) -> tuple[Values, int]:
    """Return the values of X as the schema encodes them, and its number of rows.

    ``owner`` is the estimator's name, for messages. Columns outside the boolean mask
    ``used`` are checked but need not be converted.
    """
    if (
        _are_floats(X, 2)
        and schema.names is None
        and schema.all_numbers
        and X.shape[1] == len(schema.columns)
        and len(X)
    ):
        return X, len(X)

    if used is not None and schema.all_numbers:
        X = without_unused(X, used)
    table = open_table(X)
    n_rows, n_columns = table.shape
    if table.names != schema.names:
        data_warnings.check_header(table.names and table.names[0])
        check_names(table.names, schema.names, owner)
    if n_columns != len(schema.columns):
        raise ValueError(
            f"X has {n_columns} features, but {owner} is expecting "
            f"{len(schema.columns)} features as input."
        )
    if table.labels is not None and schema.labels not in (None, table.labels):
        check_labels(table.labels, schema.labels or (), n_columns)
    if table.matrix is not None and schema.all_numbers:
        return for_kernels(table.matrix), n_rows

    is_sparse = sparse.issparse(table.matrix)
    wanted = [True] * n_columns if used is None else used.tolist()
    values = []
    for position, source in enumerate(table.columns):
        column = schema.columns[position]
        if column.kind is Kind.NUMBER and (is_sparse or _are_floats(source)):
            values.append(for_kernels(source) if wanted[position] else None)
        else:
            subject = table.subject(position)
            raw = table.read(source, subject)
            try:
                values.append(convert_column(raw, column, subject, wanted[position]))
            except OverflowError as error:
                raise _too_large(subject, error) from error
    return values, n_rows


def _too_large(subject: str, error: OverflowError) -> ValueError:
    return ValueError(
        f"Cannot use {subject}, which holds a value that is too large ({error}). "
        "Scale the column down, or replace that value."
    )


def _are_floats(values: Any, n_dimensions: int = 1) -> bool:
    """Tell an array that the kernels take as it is, and that needs no check."""
    return (
        type(values) is np.ndarray
        and (values.dtype is _FLOAT64 or values.dtype is _FLOAT32)
        and values.ndim == n_dimensions
        and values.flags.aligned
    )


def _chosen_columns(categorical_features: Any, table: RawTable) -> set[int]:
    """Return the positions of the columns that the user calls categorical."""
    if isinstance(categorical_features, str) and categorical_features == "auto":
        return set()
    chosen, n_columns = np.asarray(categorical_features, object), table.shape[1]
    entries: list[Any] = chosen.tolist() if chosen.ndim == 1 else [None]
    if all(isinstance(entry, str) for entry in entries):
        positions = {name: j for j, name in enumerate(table.names or ())}
        if absent := [name for name in entries if name not in positions]:
            reason = "no such column" if table.names else "no column names"
            raise ValueError(
                f"categorical_features names {absent[0]!r}, but X has {reason}."
            )
        return {positions[name] for name in entries}
    if all(isinstance(entry, (bool, np.bool_)) for entry in entries):
        if len(entries) != n_columns:
            raise ValueError(
                f"categorical_features is a mask of {len(entries)} entries, but X has "
                f"{n_columns} columns."
            )
        return set(np.flatnonzero(entries).tolist())
    if all(isinstance(entry, (int, np.integer)) for entry in entries):
        if absent := [j for j in entries if not -n_columns <= j < n_columns]:
            raise ValueError(
                f"categorical_features holds the index {absent[0]}, but X has "
                f"{n_columns} columns."
            )
        return {int(j) % n_columns for j in entries}
    raise ValueError(
        "categorical_features must be 'auto', or a list of column names, of indices or "
        f"of booleans. Got {categorical_features!r}."
    )
