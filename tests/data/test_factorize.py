"""The factorizing kernels against a dict."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from one_column import VIEWS

from sklearn_c45._kernels.data import factorize


def expected(values):
    distinct = [value for value in dict.fromkeys(values) if value is not None]
    codes = {value: code for code, value in enumerate(distinct)}
    return [codes.get(value, -1) for value in values], distinct


def needs_stream(column_type):
    lacks = not hasattr(column_type, "__arrow_c_stream__")
    library = column_type.__module__.partition(".")[0]
    return pytest.mark.skipif(lacks, reason=f"needs a {library} with Arrow streams")


def as_lists(result):
    codes, distinct = result
    return codes.tolist(), list(distinct)


@pytest.fixture(scope="module")
def words():
    """Words of every short length that differ in one place, enough to grow a table."""
    pool = ["x" * n for n in range(70)] + ["é", "\0", "x\0"]
    pool += ["x" * j + "y" + "x" * (n - j) for n in range(70) for j in range(n + 1)]
    picks = np.random.default_rng(0).integers(len(pool), size=10_000)
    return [None if pick % 11 == 0 else pool[pick] for pick in [*picks, 1, 70, 71, 72]]


@needs_stream(pa.ChunkedArray)
@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), *VIEWS[:1]])
def test_sliced_arrow_chunks(words, layout):
    array = pa.array(words, layout)
    column = pa.chunked_array([array[3:77], array[:0], array[77:]])
    assert as_lists(factorize.factorize_arrow(column)) == expected(words[3:])


@needs_stream(pl.Series)
def test_polars_text(words):
    column = pl.concat([pl.Series(words[:500]), pl.Series(words[500:])], rechunk=False)
    assert as_lists(factorize.factorize_arrow(column[5:])) == expected(words[5:])


def test_strided_objects(words):
    values = np.array(words, object)[::-2]
    assert as_lists(factorize.factorize_objects(values)) == expected(words[::-2])


def test_fixed_width_text(words):
    values = np.array([word for word in words if word])[::3]
    assert as_lists(factorize.factorize_fixed(values)) == expected(values.tolist())


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", ">i8", "f8", "?"])
def test_fixed_width_numbers(dtype):
    values = np.random.default_rng(0).integers(-400, 400, 3000).astype(dtype)
    assert as_lists(factorize.factorize_fixed(values)) == expected(values.tolist())


@pytest.mark.parametrize(
    ("kernel", "values"),
    [
        pytest.param(
            factorize.factorize_arrow,
            pa.chunked_array([[1]]),
            marks=needs_stream(pa.ChunkedArray),
        ),
        (factorize.factorize_fixed, np.array([None])),
        (factorize.factorize_objects, np.ones(2)),
        (factorize.unbox_numbers, np.ones((2, 2), object)),
    ],
)
def test_other_layouts_are_refused(kernel, values):
    with pytest.raises(TypeError, match="Expected"):
        kernel(values)
