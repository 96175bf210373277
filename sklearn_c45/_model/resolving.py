"""From the estimator that a user passes to a function, to its fitted model."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from .models import Learner, Model, TreeModel


def resolve_learner(estimator: Any, function: str) -> Learner:
    """Return an estimator of this package. A fitted search stands for its best."""
    if not isinstance(estimator, type) and hasattr(estimator, "refit"):
        check_is_fitted(estimator)
        if not hasattr(estimator, "best_estimator_"):
            raise ValueError(
                f"{function} needs a search that was fitted with refit=True."
            )
    learner = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(learner, Learner):
        hint = " Pass its last step, pipeline[-1]." if hasattr(learner, "steps") else ""
        raise TypeError(
            f"{function} takes a fitted model of sklearn_c45, not a "
            f"{type(learner).__name__}.{hint}"
        )
    return learner


def resolve_model(estimator: Any, function: str) -> Model:
    """Return the fitted model of an estimator. Errors name the function."""
    return resolve_learner(estimator, function)._fitted_model()


def resolve_tree(estimator: Any, function: str) -> TreeModel:
    """As ``resolve_model``, for a function that needs a single tree."""
    return single_tree(resolve_model(estimator, function), function)


def single_tree(model: Model, function: str) -> TreeModel:
    """Return a model that is one tree, and refuse any other."""
    if isinstance(model, TreeModel) and not model.is_ensemble:
        return model
    several = isinstance(model, TreeModel)
    hint = " Pass one of its trees, such as model.estimators_[0]." if several else ""
    raise TypeError(f"{function} takes a single tree, not a {model.name}.{hint}")
