"""Tables, options, and the trees that Weka's J48 prints for them.

The trees of Weka 3.9.7 are recorded in tests/fitting/weka_trees/, so that tests need no
Weka. Its weka.jar came from python-weka-wrapper3 0.3.3, which one of Weka's authors
publishes. To record them again, with Java and Weka 3.8 or later:

    python tests/support/weka_trees.py path/to/weka.jar
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

FOLDER = Path(__file__).parents[1] / "fitting" / "weka_trees"

# J48's options, and the parameters that stand for them.
OPTIONS = {
    "": {},
    "-U": {"pruning": None},
    "-U -O": {"pruning": None, "collapse": False},
    "-M 10": {"min_cases": 10},
    "-C 0.05": {"confidence_factor": 0.05},
    "-S": {"subtree_raising": False},
    "-B": {"categorical_split": "binary"},
    "-J": {"mdl_correction": False},
    "-doNotMakeSplitPointActualValue": {"split_point": "midpoint"},
}


def generated(seed, n_rows, n_numeric, n_categories, n_classes, missing):
    """Return a noisy table, with a categorical column for each of n_categories."""
    # NumPy keeps the stream of RandomState fixed, but not that of default_rng.
    random = np.random.RandomState(seed)
    columns, score = {}, random.randint(30, size=n_rows)
    for i in range(n_numeric):
        # Columns of few values have many ties.
        n_values = [1000, 10, 100][i % 3]
        codes = random.randint(n_values, size=n_rows)
        columns[f"x{i}"] = (codes - n_values // 2) / 10
        score += codes * random.randint(20, 80) // n_values
    for i, size in enumerate(n_categories):
        # The later categories are rare, which leaves some branches empty.
        codes = random.randint(size, size=(2, n_rows)).min(axis=0)
        names = [f"v{code}" for code in range(size)]
        columns[f"c{i}"] = pd.Categorical.from_codes(codes, names)
        score += random.randint(60, size=size)[codes]
    X = pd.DataFrame(columns)
    y = np.searchsorted(np.sort(score), score) * n_classes // n_rows
    return X.mask(random.random_sample(X.shape) < missing), y


def bundled(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)


TABLES = {
    name: partial(bundled, name) for name in ["breast_cancer", "digits", "iris", "wine"]
} | {
    "numbers": partial(generated, 0, 400, 5, [], 2, 0),
    "numbers_missing": partial(generated, 1, 400, 5, [], 3, 0.15),
    "categories": partial(generated, 2, 400, 0, [2, 3, 4, 5, 8], 3, 0),
    "categories_missing": partial(generated, 3, 400, 0, [2, 3, 4, 5, 8], 2, 0.15),
    "mixed": partial(generated, 4, 600, 3, [2, 4, 7], 4, 0),
    "mixed_missing": partial(generated, 5, 600, 3, [2, 4, 7], 4, 0.1),
    "mostly_missing": partial(generated, 6, 300, 2, [3, 3], 2, 0.6),
    "many_categories": partial(generated, 7, 200, 2, [3, 25, 70], 2, 0.05),
    "many_classes": partial(generated, 8, 500, 3, [3, 5], 12, 0.05),
    "few_rows": partial(generated, 9, 30, 2, [2, 3], 2, 0.1),
    "many_rows": partial(generated, 10, 3000, 3, [2, 6], 2, 0.02),
}


def quoted(value):
    return "'" + str(value).replace("'", "\\'") + "'"


def printed_by_weka(frame, flags, command):
    """Return J48's tree for a frame whose last column is the class."""
    lines = ["@relation table"]
    for name, column in frame.items():
        kind = "numeric"
        if column.dtype == "category":
            kind = "{" + ",".join(map(quoted, column.cat.categories)) + "}"
        lines.append(f"@attribute {quoted(name)} {kind}")
    lines.append("@data")
    for row in frame.itertuples(index=False):
        lines.append(",".join("?" if pd.isna(cell) else quoted(cell) for cell in row))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.arff").write_text("\n".join(lines))
        output = subprocess.check_output(
            [*command, "-t", "table.arff", "-no-cv", *flags], cwd=folder, text=True
        )
    return re.search(r"J48 \w+ tree\n.*Size of the tree.*?\n", output, re.DOTALL)[0]


@cache
def recorded(name):
    """Return the text of a table's tree for each key of OPTIONS."""
    content = gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes())
    return json.loads(content)["trees"]


def record(jar):
    java = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jar]
    about = subprocess.check_output([*java, "weka.core.Version"], text=True)
    version = about.split()[0]
    command = [*java, "weka.classifiers.trees.J48"]
    for name, load in TABLES.items():
        X, y = load()
        frame = X.assign(the_class=pd.Categorical(y))
        trees = {key: printed_by_weka(frame, key.split(), command) for key in OPTIONS}
        content = json.dumps({"weka": version, "trees": trees}).encode()
        (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
