"""Classic data sets, and the trees that C4.5 Release 8 and Weka's J48 make of them.

The files are not in the repository: C45_REFERENCE_DIR names their folder, and a test
that loads them is skipped without it.
"""

import gzip
import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

# Release 8's grouping, -s, was run only where some column has three categories.
WITHOUT_GROUPS = [
    "breast-w",
    "diabetes",
    "glass",
    "iris",
    "letter",
    "segment",
    "sonar",
    "vote",
    "waveform",
]
WITH_GROUPS = [
    "adult",
    "anneal",
    "anneal-missing",
    "audiology",
    "autos",
    "colic",
    "credit-a",
    "golf",
    "heart-c",
    "hypothyroid",
    "labor",
    "monk2",
    "mushroom",
    "primary-tumor",
    "sick",
    "soybean",
    "splice",
    "zoo",
]
NAMES = sorted(WITHOUT_GROUPS + WITH_GROUPS)

OPTIONS = {
    "default": {},
    "m5c10": {"min_cases": 5, "confidence_factor": 0.1},
    "gain": {"criterion": "entropy"},
    "subset": {"categorical_split": "grouped"},
    "j48": {"variant": "j48"},
}
STAGES = {"unpruned": {"pruning": None}, "pruned": {}}


@dataclass(frozen=True)
class Dataset:
    name: str
    X: pd.DataFrame  # float64 columns, and categoricals in their declared order
    y: np.ndarray  # positions in `classes`, whose order breaks ties
    classes: list[str]

    def folds(self):
        """Return the training and test rows on which accuracy was recorded."""
        splitter = StratifiedKFold(10, shuffle=True, random_state=0)
        if np.bincount(self.y)[self.y].min() >= splitter.n_splits:
            return list(splitter.split(self.X, self.y))
        with pytest.warns(UserWarning, match="least populated class"):
            return list(splitter.split(self.X, self.y))


@dataclass(frozen=True)
class Run:
    """One recorded tree: a data set, a key of OPTIONS and a key of STAGES."""

    name: str
    options: str
    stage: str

    def __str__(self):
        return f"{self.name}-{self.options}-{self.stage}"

    @property
    def parameters(self):
        options = OPTIONS[self.options] | STAGES[self.stage]
        return {"cardinality_correction": False, **options}

    def expected_tree(self):
        """Return nested dictionaries, one for each node.

        Where Release 8's single precision settled a tie, this is the tree that exact
        comparisons give.
        """
        with gzip.open(folder() / "expected" / f"{self.name}.json.gz") as file:
            recorded = json.load(file)
        entry = {**recorded["options"], "j48": recorded["j48"]}[self.options]
        return entry[self.stage].get("spec_tree", entry[self.stage]["tree"])


def runs(names=NAMES):
    return [
        Run(name, options, stage)
        for name in names
        for options in OPTIONS
        for stage in STAGES
        if options != "subset" or name in WITH_GROUPS
    ]


def folder():
    if not os.environ.get("C45_REFERENCE_DIR"):
        pytest.skip("C45_REFERENCE_DIR does not name the folder of reference data")
    return Path(os.environ["C45_REFERENCE_DIR"])


def load(name):
    description = json.loads((folder() / "data" / f"{name}.json").read_bytes())
    # As text, since some categories look like numbers or booleans.
    X = pd.read_csv(
        folder() / "data" / f"{name}.csv.gz",
        dtype=str,
        keep_default_na=False,
        na_values=[""],
    )
    classes = description["classes"]
    y = pd.Index(classes).get_indexer(X.pop(description["class_column"]))
    dtypes = {
        column["name"]: pd.CategoricalDtype(column["categories"])
        if column["kind"] == "categorical"
        else np.float64
        for column in description["columns"]
    }
    return Dataset(name, X.astype(dtypes), y, classes)


def recorded_accuracy():
    """Return, by data set, the errors and sizes measured on `Dataset.folds`."""
    return json.loads((folder() / "accuracy.json").read_bytes())["datasets"]
