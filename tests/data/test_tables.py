"""The shapes, names and memory of X."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sklearn_c45._data import count_rows, read_rows, read_training
from sklearn_c45._data.schema import Kind

GRID = np.array([[0.0, 2.0, 0.0], [4.0, 0.0, 0.0], [0.0, 6.0, 7.0]])
FRAME = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"], "c": [3, 4]})


def rows(X, schema, **options):
    return read_rows(X, schema, owner="Model", **options)[0]


@pytest.mark.parametrize("X", [GRID, GRID.T, GRID[::-1, ::2], GRID.astype("f4")])
def test_float_arrays_are_not_copied(X):
    schema, values, n_rows = read_training(X)
    assert values is X
    assert rows(X, schema) is X
    assert n_rows == count_rows(X) == 3


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_float_columns_of_frames_are_not_copied(make):
    frame = make({"a": np.arange(5000.0), "b": np.ones(5000, np.float32)})
    _, values, _ = read_training(frame)
    for name, column in zip("ab", values, strict=True):
        assert np.shares_memory(column, frame[name].to_numpy())


@pytest.mark.parametrize(
    "X", [GRID.astype(">f8"), GRID.astype("u2"), GRID.astype("f2"), list(GRID)]
)
def test_other_numeric_arrays_become_native_float64(X):
    schema, values, _ = read_training(X)
    assert_array_equal(values, GRID, strict=True)
    assert_array_equal(rows(X, schema), GRID, strict=True)


@pytest.mark.parametrize(
    "X", [FRAME.to_numpy(), FRAME.to_numpy().tolist(), list(FRAME.itertuples(False))]
)
def test_each_column_of_objects_has_its_own_kind(X):
    schema, values, _ = read_training(X)
    assert schema.columns == read_training(FRAME)[0].columns
    assert schema.names is None
    assert_array_equal(np.column_stack(values), [[1.5, 0, 3], [2.5, 1, 4]])


@pytest.mark.parametrize("layout", ["csc", "csr", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csr_matrix])
def test_sparse_input_becomes_csc(container, layout):
    X = container(GRID.astype(int)).asformat(layout)
    schema, values, _ = read_training(X)
    for matrix in (values, rows(X, schema)):
        assert matrix.format == "csc"
        assert_array_equal(matrix.toarray(), GRID, strict=True)


def test_sparse_duplicates_are_summed_in_a_copy():
    X = sparse.csc_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]), shape=(2, 1))
    _, values, _ = read_training(X)
    assert (values.indices.tolist(), values.data.tolist()) == ([0, 1], [2, 4])
    assert (X.indices.tolist(), X.data.tolist()) == ([1, 0, 1], [1, 2, 3])


def test_only_categorical_sparse_columns_become_dense():
    X = sparse.csr_array(GRID)
    schema, values, _ = read_training(X, [1])
    assert schema.columns[1].categories == (0, 2, 6)
    for columns in (values, rows(X, schema)):
        assert_array_equal(columns[0].toarray(), GRID[:, :1])
        assert_array_equal(columns[1], [1, 0, 2])


def test_sparse_pandas_frames_stay_sparse():
    frame = pd.DataFrame(GRID, columns=list("abc")).astype(pd.SparseDtype(float, 0.0))
    schema, values, _ = read_training(frame)
    assert schema.names == ("a", "b", "c")
    assert_array_equal(values.toarray(), GRID)


@pytest.mark.parametrize(
    "chosen", [["c"], [2], [-1], [False, False, True], np.array([2]), pd.Index(["c"])]
)
def test_categorical_features_add_to_the_text_columns(chosen):
    schema, _, _ = read_training(FRAME, chosen)
    kinds = [column.kind for column in schema.columns]
    assert kinds == [Kind.NUMBER, Kind.CATEGORY, Kind.CATEGORY]


@pytest.mark.parametrize(
    ("X", "chosen", "message"),
    [
        (FRAME, ["z"], "names 'z', but X has no such column"),
        (GRID, ["a"], "no column names"),
        (FRAME, [3], "index 3"),
        (FRAME, [True], "mask of 1 entries"),
        (FRAME, "c", "must be 'auto', or a list"),
        (FRAME, [0.5], "must be 'auto', or a list"),
    ],
)
def test_bad_categorical_features(X, chosen, message):
    with pytest.raises(ValueError, match=message):
        read_training(X, chosen)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (GRID[:0], ValueError, r"0 sample\(s\)"),
        ([], ValueError, r"0 sample\(s\)"),
        (pl.DataFrame({"a": []}), ValueError, r"0 sample\(s\)"),
        (FRAME[[]], ValueError, r"0 feature\(s\) \(shape=\(2, 0\)\)"),
        (GRID[0], ValueError, "Reshape your data"),
        (["a", "bc"], ValueError, "Reshape your data"),
        (FRAME["a"], ValueError, "Reshape your data"),
        (pl.Series([1, 2]), ValueError, "Reshape your data"),
        (GRID[None], ValueError, r"shape \(1, 3, 3\)"),
        ([[1, 2], [3]], ValueError, "differ in length"),
        (GRID * 1j, ValueError, "Complex data not supported"),
        ([[1j, "a"]], ValueError, "Complex data not supported"),
        (sparse.csr_array(GRID * 1j), ValueError, "Complex data not supported"),
        (FRAME[["a", "a"]], ValueError, "unique column names"),
        (FRAME.rename(columns={"a": 0}), TypeError, "string names"),
        (pd.DataFrame({"a": [[1], [2]]}), TypeError, "column 'a', which holds"),
        (pl.DataFrame({"a": [[1], [2]]}), TypeError, "column 'a', which holds"),
        (pl.LazyFrame({"a": [1]}), TypeError, "Collect it first"),
        ([{"a": 1}], TypeError, "list of mappings"),
        ("data.csv", TypeError, "not str"),
        (None, TypeError, "not NoneType"),
    ],
)
def test_bad_tables(X, error, message):
    with pytest.raises(error, match=message):
        read_training(X)


def test_weights_must_match_the_rows():
    with pytest.raises(ValueError, match=r"inconsistent numbers of samples: \[3, 2\]"):
        read_training(GRID, sample_weight=np.ones(2))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (FRAME[["b", "a", "c"]], "must be in the same order"),
        (FRAME.rename(columns={"a": "z"}), "unseen at fit time:\n- z\n"),
        (FRAME.rename(columns={"a": "a "}), "outer spaces, as in 'a '"),
        (FRAME[["a", "b"]], "yet now missing:\n- c\n"),
        (FRAME[["a", "b", "c", "c"]], "unique column names"),
    ],
)
def test_other_names_at_predict_are_an_error(X, message):
    with pytest.raises(ValueError, match=message):
        rows(X, read_training(FRAME)[0])


def test_names_on_one_side_only_draw_a_warning():
    with pytest.warns(UserWarning, match="valid feature names, but Model was"):
        rows(FRAME.to_numpy(), read_training(FRAME)[0])
    with pytest.warns(UserWarning, match="X has feature names, but Model was"):
        rows(FRAME, read_training(FRAME.to_numpy())[0])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (GRID[:, :2], "X has 2 features, but Model is expecting 3"),
        (GRID[0], "Reshape your data"),
        (GRID[:0], "0 sample"),
    ],
)
def test_wrong_shapes_at_predict(X, message):
    with pytest.raises(ValueError, match=message):
        rows(X, read_training(GRID)[0])


def test_read_only_data_are_enough():
    for X in (FRAME.to_numpy(), GRID.copy(), GRID.astype("M8[s]"), GRID > 0):
        X.flags.writeable = False
        weights = np.arange(len(X), dtype=float)
        schema, values, _ = read_training(X, [0], weights)
        assert values[0][-1] == rows(X, schema)[0][-1] >= 0


def test_a_record_batch_keeps_its_names_and_types():
    batch = pa.RecordBatch.from_pandas(FRAME)
    assert read_training(batch)[0] == read_training(FRAME)[0]


@pytest.mark.parametrize("dtype", ["u1", "i8"])
def test_the_commonest_integer_arrays_are_not_copied(dtype):
    X = GRID.astype(dtype)
    assert read_training(X)[1] is X
