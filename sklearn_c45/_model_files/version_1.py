"""Restores the floats of a version 1 file, which jq and JavaScript write as integers.

That version wrote 1.0 as a plain number. Most such places hold nothing but floats. A
parameter may hold either type, so there the checksum decides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, combinations, islice
from typing import Any

Place = tuple[Any, Any]  # A list or a dict, and a key in it

_FITTED_FLOATS = {
    *("tolerance", "smoothing", "ccp_alpha", "min_cases"),
    *("oob_score", "best_score", "refit_time"),
}
_LIKELY_FLOATS = {"min_gain", "smoothing", "redundancy", "confidence_factor"}
_LIKELY_INTEGERS = {
    *("min_cases", "min_samples_split", "max_features", "max_samples", "ccp_alpha"),
    *("class_weight", "error_score", "classes"),
}

# Each trial writes the whole model again.
_MAX_TRIALS, _MAX_BYTES_TRIED = 2000, 2**28


def restore_floats(model: Any, size: int, is_intact: Callable[[], bool]) -> bool:
    """Change a model's data in place, and tell whether they then were intact."""
    doubtful: dict[Any, list[Place]] = defaultdict(list)
    for (container, key), name, is_sure in _integers(model, "", ""):
        if is_sure or name in _LIKELY_FLOATS:
            _switch([(container, key)])
        if not is_sure and name in _LIKELY_FLOATS | _LIKELY_INTEGERS:
            # In a pair of class_weight, the label and the weight may differ in type.
            in_pair = key if name == "class_weight" else None
            doubtful[name, container[key], in_pair].append((container, key))
            if in_pair == 1:  # So may equal weights.
                doubtful[name, repr(container[0])].append((container, key))
    groups = list(doubtful.values())
    trials = chain.from_iterable(
        combinations(groups, count) for count in range(len(groups) + 1)
    )
    for trial in islice(trials, min(_MAX_TRIALS, 16 + _MAX_BYTES_TRIED // size)):
        places = list(chain.from_iterable(trial))
        _switch(places)
        if is_intact():
            return True
        _switch(places)
    return False


def _switch(places: list[Place]) -> None:
    for container, key in places:
        number = container[key]
        container[key] = float(number) if type(number) is int else int(number)


def _integers(data: Any, name: str, part: str) -> Iterator[tuple[Place, str, bool]]:
    """Yield each integer's place and name, and whether it must have been a float."""
    if type(data) is list:
        if len(data) == 2 and type(data[0]) is str and name != "class_weight":
            name = data[0].removeprefix("param_")  # An item of a grid or its results
        for index, value in enumerate(data):
            if type(value) is int:
                yield (data, index), name, part == "floats"
            elif type(value) in (list, dict):
                yield from _integers(value, name, "")
    elif type(data) is dict and data.get("type") == "numpy.random.RandomState":
        if type(data["arguments"][-1]) is int:  # The normal deviate that it keeps
            yield (data["arguments"], -1), name, True
    elif type(data) is dict:
        dtype = data.get("dtype", "object")
        for key, value in data.items():
            if key == "shape" or (key == "values" and dtype != "object"):
                if key == "values" and str(dtype).startswith("float"):
                    yield from _integers(value, name, "floats")
            elif type(value) is int:
                is_fitted = part == "fitted" or data.get("type") == "tree"
                yield (data, key), key, is_fitted and key in _FITTED_FLOATS
            else:
                inner = key if part in ("parameters", "fitted") else name
                yield from _integers(value, inner, key)
