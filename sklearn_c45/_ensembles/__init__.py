"""Boosting and forests: many trees from one encoding of the data."""

from .boosting import C45BoostingClassifier
from .forest import C45ForestClassifier

__all__ = ["C45BoostingClassifier", "C45ForestClassifier"]
