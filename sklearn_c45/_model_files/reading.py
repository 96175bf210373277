"""A model from JSON data, none of which is trusted."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.checks import checked_array, require
from .._model.fitted_parts import schema_from_state
from .._model.migration import stored_tree
from .._utils.parameters import N_JOBS, check_parameters
from .arrays import read_numbers
from .estimators import ESTIMATORS
from .objects import make_object

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_TEXT_DTYPE = re.compile(r"[SU]\d{1,8}")

# Arrays of fixed-width text are all that can be far larger in memory than in the file.
_SPARE_BYTES = 2**26
_MAX_GROWTH = 64


def check_prediction_parameters(estimator: Any) -> None:
    """Check the parameter that prediction reads; ``fit`` checks the others."""
    if hasattr(estimator, "n_jobs"):
        check_parameters(estimator, {"n_jobs": N_JOBS})
        require(abs(estimator.n_jobs or 0) < 2**31, "n_jobs")


class Reader:
    """Reads the values of one file, in memory bounded by the file's size."""

    def __init__(self, file_size: int, version: int) -> None:
        self._version = version
        self._bytes_left = _SPARE_BYTES + _MAX_GROWTH * file_size

    def read(self, data: Any) -> Any:
        """Return the value that JSON data stand for."""
        if type(data) is list:
            return self._list(data)
        if type(data) is not dict:
            return data
        match data["type"]:
            case "float":
                return float(data["value"])
            case "int":
                return int(data["value"], 10)
            case "str":
                return bytes.fromhex(data["value"]).decode(errors="surrogatepass")
            case "tuple" | "set" | "frozenset" as name:
                return _COLLECTIONS[name](self._list(data["items"]))
            case "dict":
                return dict(self._list(data["items"]))
            case "array":
                return self._array(data)
            case "scalar":
                return self._array(data).reshape(())[()]
            case "masked_array":
                return self._masked_array(data)
            case "tree":
                return stored_tree(self._tree_state(data), self._version)
            case "schema":
                columns = list(map(self._entries, data["columns"]))
                return schema_from_state(data | {"columns": columns})
            case "estimator":
                return self.estimator(data)
            case name:
                return make_object(name, self._list(data["arguments"]))

    def estimator(self, data: dict[str, Any]) -> Any:
        """Return an estimator. Parameters that the file lacks take their defaults."""
        cls = ESTIMATORS[data["class"]]
        estimator = cls(**self._entries(data["parameters"]))
        check_prediction_parameters(estimator)
        if data["fitted"] is not None:
            estimator._load(self._entries(data["fitted"]))
        return estimator

    def _list(self, data: Any) -> list[Any]:
        require(type(data) is list, "list")
        return list(map(self.read, data))

    def _entries(self, data: dict[str, Any]) -> dict[str, Any]:
        return {name: self.read(value) for name, value in data.items()}

    def _tree_state(self, data: dict[str, Any]) -> dict[str, Any]:
        state = dict(data)
        for name, value in data.items():
            if type(value) is dict and "type" in value:
                state[name] = self.read(value)
            elif type(value) is dict:
                state[name] = {key: self._array(item) for key, item in value.items()}
        return state

    def _array(self, data: dict[str, Any]) -> NDArray[Any]:
        dtype, shape = data["dtype"], data["shape"]
        if dtype == "object" or _TEXT_DTYPE.fullmatch(dtype):
            values = self._list(data["values"])
            flat = self._allocate(len(values), np.dtype(dtype))
            flat[:] = np.fromiter(values, object)
        else:
            flat = read_numbers(data, dtype)
        # An empty array could otherwise claim any number of rows.
        require(all(0 <= n <= len(flat) for n in shape[:1]), "shape of an array")
        return flat.reshape(shape)

    def _masked_array(self, data: dict[str, Any]) -> NDArray[Any]:
        mask, shown = self._array(data["mask"]), self._array(data["shown"])
        checked_array(mask, bool, mask.shape, "mask")
        values = self._allocate(mask.size, shown.dtype).reshape(mask.shape)
        values[~mask] = shown
        return np.ma.MaskedArray(values, mask)

    def _allocate(self, length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        self._bytes_left -= length * dtype.itemsize
        require(self._bytes_left >= 0, "size of an array")
        return np.zeros(length, dtype)
