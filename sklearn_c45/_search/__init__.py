"""A grid search that shares work between its candidates.

``candidates`` groups them by what they can share, ``folds`` fits each group on a fold,
``scoring`` judges the trees, and ``results`` makes scikit-learn's table of them.
"""

from .estimator import C45GridSearchCV

__all__ = ["C45GridSearchCV"]
