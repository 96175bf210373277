"""Time a search over twenty alphas and five folds of the letter data, on one thread.

C45_REFERENCE_DIR=... python benchmarks/search_speed.py
"""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from sklearn_c45 import C45Classifier, C45GridSearchCV

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import reference_data

GRID = {"ccp_alpha": np.geomspace(1e-5, 1e-2, 20)}
SEARCHES = {
    "GridSearchCV, scikit-learn's tree": GridSearchCV(
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2), GRID
    ),
    "GridSearchCV, C45Classifier": GridSearchCV(C45Classifier(), GRID),
    "C45GridSearchCV": C45GridSearchCV(C45Classifier(), GRID),
}


def main():
    letter = reference_data.load("letter")
    X, y = letter.X.to_numpy(), letter.y
    seconds = []
    for name, search in SEARCHES.items():
        fit = partial(search.fit, X, y)
        seconds.append(
            min(timeit.repeat(fit, timer=time.process_time, number=1, repeat=3))
        )
        print(f"{name:34} {seconds[-1]:6.3f} s {seconds[0] / seconds[-1]:6.1f}×")


if __name__ == "__main__":
    main()
