"""Shares out the keyword arguments of the search's ``fit``."""

from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from .scoring import Metric

FOR_THE_TREE = {"sample_weight", "X_val", "y_val", "sample_weight_val"}


def routing_is_on() -> bool:
    """Tell whether the user has turned on scikit-learn's metadata routing."""
    return bool(get_config()["enable_metadata_routing"])


def make_router(search: Any, estimator: Any, metrics: dict[str, Metric]) -> Any:
    """Return the routes from a search to its estimator, splitter and scorers."""

    def mapping(callee: str, *callers: str) -> Any:
        methods = MethodMapping()
        for caller in callers:
            methods.add(caller=caller, callee=callee)
        return methods

    scorers = {f"scorer_{name}": metric.scorer for name, metric in metrics.items()}
    return (
        MetadataRouter(owner=type(search).__name__)
        .add(estimator=estimator, method_mapping=mapping("fit", "fit"))
        .add(splitter=search.cv, method_mapping=mapping("split", "fit"))
        .add(**scorers, method_mapping=mapping("score", "fit", "score"))
    )


def route_fit(
    search: Any, metrics: dict[str, Metric], params: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the metrics their metadata; return the estimator's and the splitter's."""
    if routing_is_on():
        routed = process_routing(search, "fit", **params)
        for name, metric in metrics.items():
            metric.metadata = dict(routed[f"scorer_{name}"]["score"])
        return dict(routed["estimator"]["fit"]), dict(routed["splitter"]["split"])

    params = dict(params)
    groups = params.pop("groups", None)
    if strange := sorted(params.keys() - FOR_THE_TREE):
        raise TypeError(f"fit() got an unexpected keyword argument {strange[0]!r}")
    if np.ndim(params.get("sample_weight", 1)):  # Equal weights change no score.
        for metric in metrics.values():
            metric.pass_weights(params["sample_weight"])
    return params, {"groups": groups}


def route_score(search: Any, name: str, params: dict[str, Any]) -> dict[str, Any]:
    """Return the metadata of the search's ``score`` that one scorer is to have."""
    if not routing_is_on():
        return params
    return dict(process_routing(search, "score", **params)[f"scorer_{name}"]["score"])
