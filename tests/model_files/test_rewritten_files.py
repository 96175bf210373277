"""A model file loads after other programs have read it and written it again."""

import json
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from shipping import ESTIMATORS, fitted
from test_model_files import LABELS

from sklearn_c45 import C45Classifier, load_model, save_model

SCRIPT = "console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0))))"
TOOLS = {"jq": ["jq", "--sort-keys", "."], "node": ["node", "--eval", SCRIPT]}
VERSION_1 = sorted((Path(__file__).parent / "version_1").glob("C45*.json"))


def as_double(text):
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


@pytest.fixture(params=["imitation", *TOOLS])
def rewrite(request):
    if request.param == "imitation":
        numbers = {"parse_float": as_double, "parse_int": as_double}
        return lambda content: json.dumps(json.loads(content, **numbers)).encode()
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return lambda content: subprocess.check_output(TOOLS[request.param], input=content)


def assert_survives(path, rewrite, tmp_path):
    rewritten, first, second = (tmp_path / name for name in "abc")
    rewritten.write_bytes(rewrite(path.read_bytes()))
    save_model(load_model(path), first)
    save_model(load_model(rewritten), second)
    assert first.read_bytes() == second.read_bytes()


def awkward_models():
    for labels in LABELS:
        yield C45Classifier().fit([[0], [0], [1], [1]], labels.take([0, 0, 1, 1]))
    for threshold in (-0.0, 1e-7, 2.0**53, 9e15, 1e20, 1e300, -np.inf):
        X = [[threshold]] * 2 + [[np.inf]] * 2
        yield C45Classifier(max_features=1.0, min_gain=1e-7).fit(X, [0.0, 0, 1, 1])
    X = np.array([[2**53], [2**53 + 1], [-(2**70)], [2.5]] * 2, object)
    weights = {0: 2.0, 1: 1}
    yield C45Classifier(
        categorical_features=[0], class_weight=weights, smoothing=1e22
    ).fit(X, [0, 1] * 4)


def test_every_model_survives(rewrite, tmp_path):
    for model in [*(fitted(name, 60) for name in ESTIMATORS), *awkward_models()]:
        save_model(model, path := tmp_path / "model.json")
        assert_survives(path, rewrite, tmp_path)


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_version_1_survives(path, rewrite, tmp_path):
    assert_survives(path, rewrite, tmp_path)


@pytest.mark.parametrize("version", [1, 2])
def test_damage_is_still_refused(version, rewrite, tmp_path):
    source = Path(__file__).parent / f"version_{version}/C45Classifier.json"
    document = json.loads(rewrite(source.read_bytes()))
    document["model"]["parameters"]["min_cases"] += 1
    (path := tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match="checksum"):
        load_model(path)


class Shallow(C45Classifier):
    def __init__(self, max_depth=2):
        super().__init__(max_depth=max_depth)


@pytest.mark.parametrize("make", [*ESTIMATORS.values(), Shallow])
def test_a_parameter_that_a_pickle_lacks_takes_its_default(make):
    model = make().fit([[0], [1]] * 5, [0, 1] * 5)
    state, loaded = model.__getstate__(), object.__new__(type(model))
    del state["n_jobs"]
    state.pop("criterion", None)
    loaded.__setstate__(pickle.loads(pickle.dumps(state)))
    assert loaded.n_jobs is None
    assert repr(loaded) == repr(model)
