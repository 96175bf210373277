"""Why a model predicts what it does, and why a tree chose its tests."""

from .explanations import Clause, Explanation, Explanations, Path, explain
from .scores import ColumnScore, SplitScores, split_scores
from .shapley import ShapValues, shap_values

__all__ = [
    "Clause",
    "ColumnScore",
    "Explanation",
    "Explanations",
    "Path",
    "ShapValues",
    "SplitScores",
    "explain",
    "shap_values",
    "split_scores",
]
