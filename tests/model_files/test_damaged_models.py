"""A damaged model gives an error that says so, or a valid model; never a crash.

Set C45_MUTATIONS to try more than the usual number for each estimator.
"""

import base64
import copy
import json
import os
import pickle
import random
import tracemalloc

import numpy as np
import pytest
from shipping import ESTIMATORS, fitted, mixed_table

from sklearn_c45 import C45Classifier, load_model, save_model
from sklearn_c45._model_files import arrays

N_MUTATIONS = int(os.environ.get("C45_MUTATIONS", 200))
ODD_VALUES = [
    *(
        None,
        True,
        "",
        "nan",
        "inf",
        "tree",
        "U99999999",
        "object",
        "int8",
        [],
        [[]],
        {},
    ),
    *(-1, 0, 1, 2, 255, 2**31 - 1, 2**31, -(2**63), 10**400, 0.5, 1e-320, 1e308),
    {"type": "float", "value": "nan"},
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def document_of(model, path):
    """Return a file's JSON without its checksum, which would catch every change."""
    save_model(model, path)
    return json.loads(path.read_bytes()) | {"checksum": None}


def load_document(document, path):
    path.write_text(json.dumps(document))
    return load_model(path)


def places(data):
    """Yield each container in JSON data with each of its keys."""
    waiting = [data]
    while waiting:
        container = waiting.pop()
        keys = list(container) if type(container) is dict else range(len(container))
        for key in keys:
            yield container, key
            if type(container[key]) in (dict, list):
                waiting.append(container[key])


def mutate(document, rng):
    spots = list(places(document))
    if rng.random() < 0.5:  # Else nearly all changes would be to entries of arrays.
        spots = [spot for spot in spots if type(spot[0]) is dict]
    container, key = rng.choice(spots)
    value, action = container[key], rng.random()
    if action < 0.1:
        del container[key]
    elif action < 0.3:
        other, other_key = rng.choice(spots)
        container[key] = copy.deepcopy(other[other_key])
    elif key == "base64" and type(value) is str and len(value) > 9:
        content = bytearray(base64.b64decode(value))
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        container[key] = base64.b64encode(content).decode()
    elif action < 0.6 and type(value) in (int, float):
        container[key] = value + rng.choice([-1, 1])
    else:
        container[key] = copy.deepcopy(rng.choice(ODD_VALUES))


def assert_valid(model, X):
    try:
        probabilities, labels = model.predict_proba(X), model.predict(X)
    except ValueError as error:
        # The change may have made it a model of other columns.
        if "column" in str(error) or "feature" in str(error):
            return
        raise
    assert probabilities.shape == (len(X), len(model.classes_))
    assert len(labels) == len(X)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("most_listed", [256, 8])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_mutated_file_is_refused_or_valid(name, most_listed, path, monkeypatch):
    monkeypatch.setattr(arrays, "_MAX_LISTED", most_listed)
    original = json.dumps(document_of(fitted(name, 60), path))
    X, _ = mixed_table(40, seed=1, missing=0.3)
    messages = []
    for seed in range(N_MUTATIONS // 2):
        document, rng = json.loads(original), random.Random(f"{most_listed} {seed}")
        for _ in range(rng.choice([1, 1, 2])):
            mutate(document, rng)
        try:
            model = load_document(document, path)
        except ValueError as error:
            messages.append(str(error))
        else:
            assert_valid(model, X)
    assert all(path.name in message for message in messages)
    assert 0 < len(messages) < N_MUTATIONS // 2


def test_no_changed_byte_gives_another_model(path):
    model, (X, _) = fitted("tree", 60), mixed_table(40)
    save_model(model, path)
    content, rng = path.read_bytes(), random.Random(0)
    digits = [i for i, byte in enumerate(content) if chr(byte) in "12345678"]
    for position in rng.sample(digits, 100) + rng.sample(range(len(content)), 100):
        changed = bytearray(content)
        changed[position] ^= 1
        path.write_bytes(changed)
        try:
            loaded = load_model(path)
        except ValueError:
            continue
        # The seventeenth digit of a float may not matter.
        assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_a_truncated_file_is_refused(path):
    save_model(fitted("tree", 60), path)
    content = path.read_bytes()
    for length in [*range(0, len(content), 97), len(content) - 2]:
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match="truncated"):
            load_model(path)


def test_layout_and_key_order_do_not_matter(path):
    save_model(fitted("tree", 60), path)
    document = json.loads(path.read_text(), object_pairs_hook=lambda p: dict(p[::-1]))
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False), "utf-8-sig")
    assert load_model(path).n_features_in_ == 9


@pytest.mark.parametrize(
    "content",
    [b"[]", b"{}", b"\xff\xfe\x00", b"[" * 100_000, pickle.dumps(C45Classifier())],
    ids=["list", "object", "binary", "nested", "pickle"],
)
def test_another_kind_of_file_is_refused(content, path):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"not .*written by save_model"):
        load_model(path)


def test_a_newer_file_or_pickle_asks_for_an_upgrade(path):
    model = fitted("tree", 60)
    with pytest.raises(ValueError, match=r"version 99, which is newer.*Upgrade"):
        load_document(document_of(model, path) | {"format_version": 99}, path)
    with pytest.raises(ValueError, match=r"version 99, which is newer.*Upgrade"):
        C45Classifier().__setstate__(model.__getstate__() | {"_format_version": 99})


def test_a_damaged_pickle_is_refused():
    state = fitted("tree", 60).__getstate__()
    state["_fitted"]["tree"][1]["nodes"]["feature"][0] = 9
    with pytest.raises(ValueError, match=r"pickle .* is damaged.*feature"):
        C45Classifier().__setstate__(state)


def test_a_parameter_that_the_file_lacks_takes_its_default(path):
    document = document_of(fitted("tree", 60), path)
    del document["model"]["parameters"]["smoothing"]
    assert load_document(document, path).smoothing == 0


def array(dtype, values, shape=None):
    shape = shape or [len(values)]
    return {"type": "array", "dtype": dtype, "shape": shape, "values": values}


@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        ("fitted tree n_features", 2**31 - 1, "number of columns"),
        ("fitted tree n_values", 2**31 - 1, "number of classes"),
        ("fitted tree", None, "tree"),
        ("fitted classes", array("int64", [0, 0]), "classes"),
        ("fitted classes", array("U99999999", ["a", "b"]), "size of an array"),
        ("fitted classes", array("int64", [], [10**12, 0]), "shape"),
        ("fitted classes", array("V99999999", [0, 0]), "dtype"),
        ("fitted schema columns", [{"kind": "number"}], "category in a test"),
        ("parameters n_jobs", "all", "n_jobs"),
        ("parameters verbose", {"type": "builtins.print", "arguments": []}, "unknown"),
        ("parameters verbose", {"type": "builtins.bytes", "arguments": [2**33]}, ""),
        (
            "parameters verbose",
            {"type": "builtins.range", "arguments": [2**33]},
            "range",
        ),
        ("class", "DataWarning", "unknown"),
    ],
)
def test_a_small_file_cannot_ask_for_much(where, value, cause, path):
    model = C45Classifier().fit([["a"], ["a"], ["b"], ["b"]], [0, 0, 1, 1])
    document = document_of(model, path)
    *parents, key = where.split()
    container = document["model"]
    for parent in parents:
        container = container[parent]
    container[key] = value
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"is damaged.*{cause}"):
            load_document(document, path)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_a_random_state_cannot_point_outside_its_key(path):
    model = fitted("tree", 60).set_params(random_state=np.random.RandomState(0))
    document = document_of(model, path)
    document["model"]["parameters"]["random_state"]["arguments"][1] = 10**9
    with pytest.raises(ValueError, match="random state"):
        load_document(document, path)
