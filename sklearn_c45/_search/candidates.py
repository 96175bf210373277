"""The candidates of a grid, grouped by the work that they can share."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy, deepcopy
from typing import Any, NamedTuple

import numpy as np

from .._classifier import C45Classifier
from .._data.training import DataSettings
from .._fitting.growing import GROWTH_PARAMETERS
from .._fitting.grown_tree import draw_seed
from .._fitting.pruning import needs_validation, simplifying_parameters
from .._fitting.settings import TreeSettings


class Candidate(NamedTuple):
    """A point of the grid, as an unfitted classifier and as its settings."""

    position: int
    estimator: C45Classifier
    settings: TreeSettings
    data_settings: DataSettings


class GrowthGroup(NamedTuple):
    """Candidates that share a grown tree. A pruning group shares its weakest links."""

    first: Candidate
    seed: int
    pruning_groups: list[list[Candidate]]


def make_candidates(
    estimator: C45Classifier, points: list[dict[str, Any]]
) -> list[Candidate]:
    """Return the candidate of each point, much more quickly than clone."""
    names = {name: value for point in points for name, value in point.items()}
    copy(estimator).set_params(**names)  # Refuses a name that is no parameter.
    candidates = []
    for position, point in enumerate(points):
        own = copy(estimator)
        own.__dict__.update(point, verbose=0)
        candidates.append(
            Candidate(position, own, TreeSettings.of(own), DataSettings.of(own))
        )
    return candidates


def make_growth_groups(
    candidates: list[Candidate], has_validation: bool
) -> list[GrowthGroup]:
    """Group candidates with valid parameters by the tree that they grow."""

    def growth_key(candidate: Candidate) -> Hashable:
        names = [*DataSettings._fields[1:], *GROWTH_PARAMETERS]
        holds_out = needs_validation(candidate.settings) and not has_validation
        if holds_out:
            names.append("validation_fraction")
        if holds_out or candidate.settings.max_features is not None:
            names.append("random_state")
        return key_of(getattr(candidate.estimator, name) for name in names)

    def links_key(candidate: Candidate) -> Hashable:
        names = [*simplifying_parameters(candidate.settings), "ccp_cost"]
        return key_of(getattr(candidate.settings, name) for name in names)

    groups = []
    for members in _group(candidates, growth_key):
        first = members[0]
        # Like each clone, each group starts from the same state of a RandomState.
        seed = draw_seed(first.settings, deepcopy(first.estimator.random_state))
        groups.append(GrowthGroup(first, seed, _group(members, links_key)))
    return groups


def key_of(values: Iterable[Any]) -> Hashable:
    """Return a key that two lists of parameters share only if they are the same."""
    return tuple(map(_key_of_value, values))


def _key_of_value(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float, np.generic)):
        return type(value), value  # The type tells max_features=1 from 1.0.
    return pickle.dumps(dict(value) if isinstance(value, Mapping) else value)


def _group(
    candidates: list[Candidate], key: Callable[[Candidate], Hashable]
) -> list[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[key(candidate)].append(candidate)
    return list(groups.values())
