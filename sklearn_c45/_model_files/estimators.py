"""The estimators that a model file may hold. Loading makes no others."""

from .._classifier import C45Classifier
from .._ensembles import C45BoostingClassifier, C45ForestClassifier
from .._rules import C45RuleClassifier
from .._search import C45GridSearchCV

ESTIMATORS: dict[str, type] = {
    cls.__name__: cls
    for cls in (
        C45BoostingClassifier,
        C45Classifier,
        C45ForestClassifier,
        C45GridSearchCV,
        C45RuleClassifier,
    )
}
