"""Read one column of a pandas, polars or Arrow frame, in place where possible.

pandas is read directly, since wrapping a frame in narwhals takes longer than a small
fit; so are the commonest columns of polars. The rest goes through narwhals.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_polars

from .._kernels.data.factorize import factorize_arrow, factorize_objects
from .raw_columns import (
    CategoricalColumn,
    NumericColumn,
    RawColumn,
    read_array,
    read_known,
    unsupported,
    zone_name,
)
from .schema import Kind, standard_zone

_NOT_IN_NUMPY = nw.Binary, nw.Decimal, nw.Int128, nw.UInt128, nw.Object, nw.Unknown


def read_pandas(series: Any, subject: str) -> RawColumn:
    """Read a pandas Series or Index."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return read_array(series.values, subject)
    pd, array = get_pandas(), series.array
    if isinstance(dtype, pd.CategoricalDtype):
        categories = dtype.categories.tolist()
        return CategoricalColumn(
            array.codes, categories, True, True, bool(dtype.ordered)
        )
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        chunks = array.__arrow_array__()
        if isinstance(dtype, pd.StringDtype):
            return _read_text(chunks)
        return read_narwhals(nw.from_native(chunks, series_only=True), subject)
    if isinstance(dtype, pd.DatetimeTZDtype):
        instants = array.tz_convert(None).to_numpy()
        return NumericColumn(Kind.DATETIME, instants, time_zone=zone_name(dtype.tz))
    if isinstance(dtype, pd.PeriodDtype):
        return read_array(array.to_timestamp().to_numpy(), subject)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):  # The nullable dtypes
        missing = array.isna()
        return read_known(array[~missing].to_numpy(dtype.numpy_dtype), missing, subject)
    return read_array(np.asarray(array), subject)


def polars_columns(frame: Any) -> Iterator[Any]:
    """Yield a narwhals frame's polars Series, or for those of floats their arrays."""
    pl = get_polars()
    for series in frame.to_native().get_columns():
        is_float = type(series.dtype) in (pl.Float64, pl.Float32)
        yield series.to_numpy() if is_float else series


def read_polars(column: Any, subject: str) -> RawColumn:
    """Read one of ``polars_columns``."""
    if isinstance(column, np.ndarray):
        return read_array(column, subject)
    if type(column.dtype) is get_polars().String:
        return _read_text(column)
    return read_narwhals(nw.from_native(column, series_only=True), subject)


def read_narwhals(series: Any, subject: str) -> RawColumn:
    """Read a narwhals Series, of polars or Arrow above all."""
    dtype, is_polars = series.dtype, series.implementation.is_polars()
    if isinstance(dtype, nw.String):
        return _read_text(series.to_native())
    if dtype.is_float():
        return read_array(series.to_numpy(), subject)
    if isinstance(dtype, nw.Enum) and is_polars:
        codes = series.to_native().to_physical().cast(int).fill_null(-1).to_numpy()
        return CategoricalColumn(codes, list(dtype.categories), True, True, True)
    if isinstance(dtype, (nw.Categorical, nw.Enum)):
        if is_polars:
            # Its list of categories is shared with other columns, so it declares none.
            text = series.cast(nw.String).to_native()
            return replace(_read_text(text), categorical=True)
        return _read_dictionary(series.to_arrow())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        instants = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        zone = standard_zone(dtype.time_zone)
        return NumericColumn(Kind.DATETIME, instants.to_numpy(), time_zone=zone)
    if dtype.is_nested():
        raise unsupported(subject, f"values of type {dtype}")
    if isinstance(dtype, nw.Time):
        if is_polars:
            return NumericColumn(Kind.TIME, series.cast(nw.Duration("ns")).to_numpy())
        elapsed = series.to_arrow().cast("time64[ns]").view("duration[ns]")
        return NumericColumn(Kind.TIME, elapsed.to_numpy(zero_copy_only=False))
    if isinstance(dtype, _NOT_IN_NUMPY):
        return read_array(np.fromiter(series.to_list(), object), subject)
    if series.null_count() == 0:
        return read_array(series.to_numpy(), subject)
    missing = series.is_null().to_numpy()
    return read_known(series.drop_nulls().to_numpy(), missing, subject)


def _read_text(column: Any) -> CategoricalColumn:
    if hasattr(column, "__arrow_c_stream__"):  # Since polars 1.3 and PyArrow 16
        return CategoricalColumn(*factorize_arrow(column))
    return CategoricalColumn(*factorize_objects(np.asarray(column, object)))


def _read_dictionary(array: Any) -> CategoricalColumn:
    # Arrow lets a dictionary repeat a value, or hold a null.
    entries = array.dictionary.dictionary_encode()
    codes = entries.indices.take(array.indices).cast("int32")
    categories = entries.dictionary.to_pylist()
    ordered = array.type.ordered
    return CategoricalColumn(
        codes.fill_null(-1).to_numpy(), categories, True, True, ordered
    )
