"""Time a search over twenty alphas and five folds of the letter data, on one thread.

C45_REFERENCE_DIR=... python benchmarks/search_speed.py
"""

from functools import partial

import numpy as np
from common import best_times, reference_data, scikit_learn_tree
from sklearn.model_selection import GridSearchCV

from sklearn_c45 import C45Classifier, C45GridSearchCV

GRID = {"ccp_alpha": np.geomspace(1e-5, 1e-2, 20)}
SEARCHES = {
    "GridSearchCV, scikit-learn's tree": GridSearchCV(scikit_learn_tree(), GRID),
    "GridSearchCV, C45Classifier": GridSearchCV(C45Classifier(), GRID),
    "C45GridSearchCV": C45GridSearchCV(C45Classifier(), GRID),
}


def main():
    letter = reference_data.load("letter")
    X, y = letter.X.to_numpy(), letter.y
    fits = (partial(search.fit, X, y) for search in SEARCHES.values())
    times = best_times(*fits, rounds=3, budget=20)
    for name, seconds in zip(SEARCHES, times, strict=True):
        print(f"{name:34} {seconds:6.3f} s {times[0] / seconds:6.1f}×")


if __name__ == "__main__":
    main()
