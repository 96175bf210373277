"""A model as JSON data.

What JSON lacks is an object whose "type" says what it is; docs/shipping.md lists them.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._data.schema import Schema
from .._kernels.model.tree import Tree
from .._model.fitted_parts import schema_state
from .arrays import LARGEST_EXACT, is_numeric, write_numbers
from .estimators import ESTIMATORS
from .objects import LONGEST_RANGE, RECIPES, listed_name
from .reading import check_prediction_parameters

_COLLECTIONS = tuple, set, frozenset
_SURROGATE = re.compile("[\ud800-\udfff]")


class UnsavableError(TypeError):
    """A model holds something that a model file cannot."""


def write_estimator(estimator: Any) -> dict[str, Any]:
    """Return an estimator of this package, fitted or not."""
    name = type(estimator).__name__
    check_prediction_parameters(estimator)
    parameters = estimator.get_params(deep=False)
    fitted = None
    if estimator.__sklearn_is_fitted__():
        fitted = _write_entries(estimator._trimmed_state(), f"{name}'s fitted")
        if changed := _write_savable(estimator._changed_parameters()):
            fitted["fit_parameters"] = {"type": "dict", "items": changed}
    return {
        "type": "estimator",
        "class": name,
        "parameters": _write_entries(parameters, f"{name}'s parameter"),
        "fitted": fitted,
    }


def _write_savable(entries: dict[str, Any]) -> list[list[Any]]:
    """Return the pairs that hold no code, which set_params may have replaced."""
    pairs = []
    for name, value in entries.items():
        with suppress(TypeError):
            pairs.append([name, _write(value)])
    return pairs


def _write_entries(entries: dict[str, Any], owner: str) -> dict[str, Any]:
    written = {}
    for name, value in entries.items():
        try:
            written[name] = _write(value)
        except UnsavableError:
            raise
        except TypeError as error:
            advice = "Replace it (a scorer by its name) with set_params, or use pickle"
            raise UnsavableError(
                f"Cannot save {owner} {name!r}: it holds {error}, and a model file "
                f"stores no code. {advice if 'parameter' in owner else 'Use pickle'}."
            ) from None
    return written


def _write(value: Any) -> Any:
    cls = type(value)
    if value is None or cls is bool:
        return value
    # Other programs read JSON numbers as doubles and text as UTF-8, so what they would
    # change is spelled out.
    if cls is str:
        if value.isascii() or not _SURROGATE.search(value):
            return value
        return {"type": "str", "value": value.encode(errors="surrogatepass").hex()}
    if cls in (int, float):
        is_safe = abs(value) <= LARGEST_EXACT and (cls is int or value % 1)
        return value if is_safe else {"type": cls.__name__, "value": str(value)}
    if cls is list:
        return list(map(_write, value))
    if cls in _COLLECTIONS:
        return {"type": cls.__name__, "items": list(map(_write, value))}
    if isinstance(value, Mapping):
        items = [[_write(key), _write(item)] for key, item in value.items()]
        return {"type": "dict", "items": items}
    if isinstance(value, np.generic):
        return _write_array(np.asarray(value)) | {"type": "scalar"}
    if isinstance(value, np.ma.MaskedArray):
        # What lies under the mask may be memory that was never set.
        mask = np.ma.getmaskarray(value)
        shown = _write_array(value.data[~mask])
        return {"type": "masked_array", "mask": _write_array(mask), "shown": shown}
    if cls is Tree:
        return {"type": "tree"} | _write_fields(value.state())
    if cls is Schema:
        return {"type": "schema"} | _write_schema(schema_state(value))
    if cls in ESTIMATORS.values():
        return write_estimator(value)
    if cls is range and len(value) > LONGEST_RANGE:
        return _write_array(np.asarray(value))
    if name := listed_name(value):
        return {"type": name, "arguments": _write(RECIPES[name].arguments(value))}
    if hasattr(cls, "__array__"):
        return _write_array(np.asarray(value))
    raise TypeError(f"{value!r:.80} of type {cls.__name__}")


def _write_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _write_fields(value) if type(value) is dict else _write(value)
        for name, value in fields.items()
    }


def _write_schema(state: dict[str, Any]) -> dict[str, Any]:
    return state | {"columns": list(map(_write_fields, state["columns"]))}


def _write_array(array: NDArray[Any]) -> dict[str, Any]:
    flat, dtype = array.ravel(), array.dtype
    head = {"type": "array", "dtype": dtype.name, "shape": list(array.shape)}
    if is_numeric(dtype.name):
        return head | write_numbers(flat)
    if dtype.kind not in "OSTU":
        raise TypeError(f"NumPy values of dtype {dtype}")
    if dtype.kind in "SU":
        head["dtype"] = dtype.str[1:]
    else:
        head["dtype"] = "object"
    return head | {"values": _write(flat.tolist())}
