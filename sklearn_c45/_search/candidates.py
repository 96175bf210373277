"""The candidates of a grid, grouped by the work that they can share."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy, deepcopy
from typing import Any, NamedTuple

import numpy as np

from .._classifier import C45Classifier
from .._fitting.growing import GROWTH_PARAMETERS
from .._fitting.grown_tree import draw_seed
from .._fitting.pruning import needs_validation, simplifying_parameters

# All that decides the sample of a fold.
DATA_PARAMETERS = ("categorical_features", "sample_weight_type", "class_weight")


class Candidate(NamedTuple):
    """A point of the grid."""

    position: int
    options: C45Classifier


class GrowthGroup(NamedTuple):
    """Candidates that share a grown tree. Each brood shares its weakest links too."""

    options: C45Classifier
    seed: int
    pruning_groups: list[list[Candidate]]


def make_candidates(
    estimator: C45Classifier, points: list[dict[str, Any]]
) -> list[Candidate]:
    """Return an unfitted classifier for each point, much more quickly than clone."""
    names = {name: value for point in points for name, value in point.items()}
    copy(estimator).set_params(**names)  # Refuses a name that is no parameter.
    candidates = [Candidate(index, copy(estimator)) for index in range(len(points))]
    for candidate, point in zip(candidates, points, strict=True):
        candidate.options.__dict__.update(point, verbose=0)
    return candidates


def make_growth_groups(
    candidates: list[Candidate], has_validation: bool
) -> list[GrowthGroup]:
    """Group candidates with valid parameters by the tree that they grow."""

    def growth_key(options: C45Classifier) -> Hashable:
        names = [*DATA_PARAMETERS, *GROWTH_PARAMETERS]
        holds_out = needs_validation(options) and not has_validation
        if holds_out:
            names.append("validation_fraction")
        if holds_out or options.max_features is not None:
            names.append("random_state")
        return key_of(options, names)

    def links_key(options: C45Classifier) -> Hashable:
        return key_of(options, [*simplifying_parameters(options), "ccp_cost"])

    return [
        # Like each clone, each family starts from the same state of a RandomState.
        GrowthGroup(
            members[0].options,
            draw_seed(deepcopy(members[0].options)),
            _group(members, links_key),
        )
        for members in _group(candidates, growth_key)
    ]


def key_of(options: C45Classifier, names: Iterable[str]) -> Hashable:
    """Return a key that two candidates share only if these parameters are the same."""
    return tuple(_key_of_value(getattr(options, name)) for name in names)


def _key_of_value(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float, np.generic)):
        return type(value), value  # The type tells max_features=1 from 1.0.
    return pickle.dumps(dict(value) if isinstance(value, Mapping) else value)


def _group(
    candidates: list[Candidate], key: Callable[[C45Classifier], Hashable]
) -> list[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[key(candidate.options)].append(candidate)
    return list(groups.values())
