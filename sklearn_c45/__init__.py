"""Quinlan's C4.5 decision trees as scikit-learn estimators."""

from ._classifier import C45Classifier
from ._inputs import DataWarning

__all__ = ["C45Classifier", "DataWarning"]
