"""Quinlan's C4.5 decision trees as scikit-learn estimators."""

from ._inputs import DataWarning

__all__ = ["DataWarning"]
