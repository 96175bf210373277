"""Find the shape, the names and the columns of whatever was passed as X."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow, is_pandas_dataframe
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing

from .._kernels.data.table import MAX_ROWS, STORAGE
from .frames import polars_columns, read_narwhals, read_pandas, read_polars
from .names import read_names
from .raw_columns import RawColumn, as_floats, is_float32, read_array

# Up to this many rows, copying a frame's columns into one matrix is quicker than
# fetching them one at a time, at about 6 µs each.
_ROWS_WORTH_COPYING = 2000

# From this many stored values, and up to this share of used columns, picking those out
# of a CSR matrix is quicker than turning all of it into CSC.
_VALUES_WORTH_PICKING = 50_000
_SHARE_WORTH_PICKING = 0.1

# The bins of all columns, up to 257 for each, are numbered in 32 bits.
MAX_COLUMNS = 8_000_000


@dataclass(slots=True)
class RawTable:
    """X before any of its cells is read."""

    shape: tuple[int, int]
    names: tuple[str, ...] | None
    columns: Iterable[Any]  # Lazy, and good for one pass
    read: Callable[[Any, str], RawColumn]  # Takes one of the columns, and its subject
    matrix: Any = None  # All of X, if it is one dense or CSC matrix of numbers
    labels: tuple[str, ...] | None = None  # As in Schema

    def subject(self, position: int) -> str:
        """Return the words by which messages name a column."""
        if self.labels:
            return f"column {self.labels[position]}"
        return f"column {self.names[position] if self.names else position!r}"


def open_table(X: Any) -> RawTable:
    """Return X as a table of at least one row and one column."""
    table = open_any(X)
    if 0 in table.shape:
        lacking = "sample" if table.shape[0] == 0 else "feature"
        raise ValueError(
            f"Found array with 0 {lacking}(s) (shape={table.shape}) while a minimum of "
            "1 is required."
        )
    return table


def open_any(X: Any) -> RawTable:
    """Return X as a table, which may be empty."""
    if isinstance(X, np.ndarray):
        return _open_array(X)
    if is_pandas_dataframe(X):
        names, labels = read_names(X.columns.tolist())
        table = _open_pandas(X, names)
        table.labels = labels
        return table
    if isinstance(X, (list, tuple)):
        return _open_array(_stack_rows(X))
    if sparse.issparse(X):
        return _open_sparse(X)
    frame = nw.from_native(_unbatched(X), pass_through=True)
    if isinstance(frame, nw.DataFrame):
        names, labels = read_names(frame.columns)
        if frame.implementation.is_polars():
            return RawTable(frame.shape, names, polars_columns(frame), read_polars)
        columns = frame.iter_columns()
        return RawTable(frame.shape, names, columns, read_narwhals, labels=labels)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy frame. Collect it first, as with X.collect().")
    if X is None or isinstance(X, (str, Mapping, Iterator)):
        raise TypeError(
            "X must be a data frame, an array, a sparse matrix or a list of rows, not "
            f"{type(X).__name__}."
        )
    return _open_array(np.asarray(X))


def _unbatched(X: Any) -> Any:
    """Return an Arrow record batch as a table, the only form that narwhals knows."""
    pa = get_pyarrow()
    return pa.table(X) if pa and isinstance(X, pa.RecordBatch) else X


def take_rows(X: Any, positions: NDArray[np.intp]) -> Any:
    """Return some rows of X, which may be Arrow's in any release of scikit-learn."""
    pa, X = get_pyarrow(), _unbatched(X)
    if not (pa and isinstance(X, pa.Table)):
        return _safe_indexing(X, positions)
    # Arrow has no kernel that takes rows of views, which is how polars hands over text.
    plain = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    columns = [column.cast(plain.get(str(column.type), column.type)) for column in X]
    return pa.table(columns, names=X.column_names).take(positions)


def _open_array(X: Any, names: tuple[str, ...] | None = None) -> RawTable:
    if X.dtype.names is not None and X.ndim == 1:
        fields = X.dtype.names
        return RawTable(
            (len(X), len(fields)), fields, (X[f] for f in fields), _read_field
        )
    check_shape(X.shape)
    if type(X) is not np.ndarray and not np.ma.is_masked(X):
        X = np.asarray(X)
    is_matrix = X.dtype.kind in "fiu" and type(X) is np.ndarray
    return RawTable(X.shape, names, X.T, read_array, X if is_matrix else None)


def _read_field(field: Any, subject: str) -> RawColumn:
    if field.ndim != 1:
        raise ValueError(f"Cannot use {subject}, which holds several values a row.")
    return read_array(field, subject)


def _open_pandas(X: Any, names: tuple[str, ...] | None) -> RawTable:
    dtypes = X.dtypes.tolist()  # Not a set: comparing two categoricals takes 20 µs.
    if dtypes and all(map(_is_sparse_number, dtypes)):
        return _open_sparse(X.sparse.to_coo(), names)
    types = set(map(type, dtypes))
    is_uniform = len(types) == 1 and issubclass(types.pop(), np.dtype)
    if is_uniform and len(set(dtypes)) == 1 and _is_quicker_as_matrix(X):
        return _open_array(X.to_numpy(), names)
    return RawTable(X.shape, names, (series for _, series in X.items()), read_pandas)


def _is_quicker_as_matrix(X: Any) -> bool:
    """Tell a pandas frame of one dtype that is short, or is one array already."""
    if len(X) <= _ROWS_WORTH_COPYING:
        return True
    return np.may_share_memory(X.iloc[:1].to_numpy(), X.iloc[:, 0].to_numpy())


def _is_sparse_number(dtype: Any) -> bool:
    """Tell a pandas dtype that, like SciPy's matrices, leaves out the zeros."""
    is_sparse = isinstance(dtype, get_pandas().SparseDtype)
    return is_sparse and dtype.kind in "fiu" and dtype.fill_value in {0}


def _open_sparse(X: Any, names: tuple[str, ...] | None = None) -> RawTable:
    check_shape(X.shape)
    if X.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: X is {X.dtype}.")
    matrix = sparse.csc_array(X)  # Shares the arrays of a CSC matrix
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    columns = (matrix[:, j : j + 1] for j in range(matrix.shape[1]))
    return RawTable(matrix.shape, names, columns, _read_sparse, matrix)


def without_unused(X: Any, used: NDArray[np.bool_]) -> Any:
    """Return X, with the unused columns emptied if it is a large, wide CSR matrix."""
    if not (
        sparse.issparse(X)
        and X.format == "csr"
        and X.shape[1:] == used.shape
        and X.nnz >= _VALUES_WORTH_PICKING
        and used.mean() <= _SHARE_WORTH_PICKING
    ):
        return X
    picked = X[:, np.flatnonzero(used)].tocsc()
    starts = picked.indptr.take(np.append([0], used.cumsum()))
    return sparse.csc_array((picked.data, picked.indices, starts), X.shape)


def _read_sparse(column: Any, subject: str) -> RawColumn:
    return read_array(column.toarray().ravel(), subject)


def for_kernels(matrix: Any) -> Any:
    """Return a dense or CSC matrix of numbers in a type that the kernels read."""
    if isinstance(matrix, np.ndarray):
        return matrix if matrix.dtype in STORAGE else as_floats(matrix)
    dtype = np.float32 if is_float32(matrix.dtype) else np.float64
    return matrix.astype(dtype, copy=False)


def _stack_rows(rows: Any) -> Any:
    if rows and isinstance(rows[0], Mapping):
        raise TypeError("X is a list of mappings. Make a data frame of it first.")
    if set(map(type, rows)) == {np.ndarray} and len({row.dtype for row in rows}) == 1:
        dtype = rows[0].dtype
    else:
        dtype = object  # NumPy's own choice would turn the numbers beside text to text.
    lengths = set(map(len, rows)) if all(map(_is_row, set(map(type, rows)))) else set()
    if len(lengths) > 1:
        raise ValueError(
            f"The rows of X differ in length, from {min(lengths)} to {max(lengths)}."
        )
    return np.array(rows, dtype) if rows else np.empty((0, 0))


def _is_row(row_type: type) -> bool:
    return issubclass(row_type, (list, tuple, np.ndarray))


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse what is no table, or too large a one, before any of it is converted."""
    if len(shape) == 1:
        raise ValueError(
            f"Expected 2D array, got 1D array instead (shape={shape}). Reshape your "
            "data either using array.reshape(-1, 1) if your data has a single feature "
            "or array.reshape(1, -1) if it contains a single sample. Of a data frame, "
            "take frame[[name]] or frame.iloc[[row]]."
        )
    if len(shape) != 2:
        raise ValueError(f"Expected 2D array, got an X of shape {shape} instead.")
    if shape[0] > MAX_ROWS or shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"X has {shape[0]:,} rows and {shape[1]:,} columns, but the limits are "
            f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
        )
