"""Read a single column, from whichever library, as fit and predict do."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import sparse

from sklearn_c45._data import read_rows, read_training

# PyArrow 16 brought the types that are views, and streams of one column.
VIEWS = [pa.string_view(), pa.binary_view()] if hasattr(pa, "string_view") else []


def table(column):
    """Return a table of one column, named "x" if its library has names."""
    if isinstance(column, pd.Series):
        return column.to_frame("x")
    if isinstance(column, pl.Series):
        return column.alias("x").to_frame()
    if isinstance(column, (pa.Array, pa.ChunkedArray)):
        return pa.table({"x": column})
    if isinstance(column, np.ndarray):
        return column[:, None]
    return [[value] for value in column]


def dense(values):
    if isinstance(values, list):
        return np.column_stack([dense(column) for column in values])
    return values.toarray() if sparse.issparse(values) else values


def learn(column, **options):
    schema, values, _ = read_training(table(column), **options)
    return schema.columns[0], dense(values)[:, 0]


def convert(fitted, column, used=None, **options):
    """Learn one column and read another; both are named, or neither."""
    schema, _, _ = read_training(table(fitted), **options)
    values, _ = read_rows(table(column), schema, owner="Model", used=used)
    return dense(values)[:, 0] if used is None else values


def everywhere(values):
    """Return the values in each library, under the dtype that it infers."""
    in_polars = pl.Series(values)
    if zone := getattr(values[0], "tzinfo", None):  # polars 1.2 infers UTC.
        in_polars = in_polars.dt.convert_time_zone(str(zone))
    return [
        pd.Series(values),
        pd.Series(values, dtype=object),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
        in_polars,
        pa.array(values),
    ]
