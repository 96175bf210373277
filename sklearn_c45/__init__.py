"""Quinlan's C4.5 decision trees as scikit-learn estimators."""

from importlib.util import find_spec as _find_spec

if _find_spec(f"{__name__}._kernels.memory_views") is None:
    raise ImportError(
        f"sklearn_c45 was imported from {__path__[0]}, which has no compiled kernels. "
        "If that is the source folder of a clone, it hides any installed copy. Run "
        "`pip install .` in the clone if you have not yet, then start Python in "
        "another folder, or as `python -P`. To work on the source, make the editable "
        "install that CONTRIBUTING.md describes."
    )

from ._classifier import C45Classifier
from ._data import DataWarning
from ._ensembles import C45BoostingClassifier, C45ForestClassifier
from ._explaining import explain, shap_values, split_scores
from ._model_files import load_model, save_model
from ._rules import C45RuleClassifier
from ._search import C45GridSearchCV
from .export import export_graphviz, export_html, export_sql, export_text, plot_tree

__version__ = "0.2.0"

__all__ = [
    "C45BoostingClassifier",
    "C45Classifier",
    "C45ForestClassifier",
    "C45GridSearchCV",
    "C45RuleClassifier",
    "DataWarning",
    "explain",
    "export_graphviz",
    "export_html",
    "export_sql",
    "export_text",
    "load_model",
    "plot_tree",
    "save_model",
    "shap_values",
    "split_scores",
]
