"""Files that earlier releases wrote still load, and predict as they did then.

Never rewrite those in model_files/. A new format version adds a folder of its own.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sklearn_c45 import load_model
from sklearn_c45._model.storable import FORMAT_VERSION
from sklearn_c45._model_files.estimators import ESTIMATORS

FOLDER = Path(__file__).parent
LOADERS = {".json": load_model, ".pickle": lambda path: pickle.loads(path.read_bytes())}


def rows():
    X = pd.DataFrame(json.loads((FOLDER / "rows.json").read_bytes()))
    return X.assign(
        single=X.single.astype(np.float32),
        moment=pd.to_datetime(X.moment),
        zoned=pd.to_datetime(X.zoned, utc=True),
        wait=pd.to_timedelta(X.wait, "s"),
    )


@pytest.mark.parametrize(
    "path",
    sorted(FOLDER.glob("*/C45*")),
    ids=lambda p: f"{p.parent.name}-{p.name}",
)
def test_a_released_file_predicts_as_it_did(path):
    expected = json.loads(path.with_name("expected.json").read_bytes())[path.stem]
    model = LOADERS[path.suffix](path)
    assert type(model).__name__ == path.stem
    assert model.predict(rows()).tolist() == expected["classes"]
    np.testing.assert_allclose(
        model.predict_proba(rows()), expected["probabilities"], rtol=0, atol=1e-12
    )


@pytest.mark.parametrize("suffix", LOADERS)
def test_every_estimator_has_a_file_of_the_current_version(suffix):
    files = FOLDER.glob(f"version_{FORMAT_VERSION}/C45*{suffix}")
    assert {path.stem for path in files} == set(ESTIMATORS)


def test_a_tree_that_version_1_pickled_by_itself_loads():
    tree = pickle.loads((FOLDER / "version_1/tree.pickle").read_bytes())
    model = load_model(FOLDER / "version_1/C45Classifier.json")
    np.testing.assert_equal(tree.state(), model.tree_.state())
