"""Quinlan's C4.5 decision trees as scikit-learn estimators."""
