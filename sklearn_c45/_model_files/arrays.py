"""Arrays of numbers and times in JSON: short ones to be read, long ones to be quick."""

import base64
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.checks import require

LARGEST_EXACT = 2**53  # Up to here, every integer is a double.
_MAX_LISTED = 256
_NUMERIC = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)")
_TIME = re.compile(r"(datetime|timedelta)64(\[[A-Za-z]{1,2}\])?")


def is_numeric(dtype_name: str) -> bool:
    """Whether arrays of this dtype are written here."""
    return bool(_NUMERIC.fullmatch(dtype_name) or _TIME.fullmatch(dtype_name))


def write_numbers(array: NDArray[Any]) -> dict[str, Any]:
    """Return the entries that hold the values of a flat array."""
    if array.dtype.kind in "mM":
        array = array.astype(np.int64)
    if len(array) <= _MAX_LISTED:
        return {"values": list(map(_listed, array.tolist()))}
    array = _narrowed(array)
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"stored_as": array.dtype.name, "base64": base64.b64encode(content).decode()}


def _listed(number: float) -> float | str:
    """Return a number in a form that jq and JavaScript leave as it is."""
    if not abs(number) <= LARGEST_EXACT:
        return str(number)
    if type(number) is not float or number % 1:
        return number
    return "-0.0" if str(number) == "-0.0" else int(number)


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Return the values in a smaller dtype, if one holds them exactly."""
    low, high = array.min(), array.max()
    for dtype in (np.uint8, np.int8, np.uint16, np.int16, np.int32):
        if np.iinfo(dtype).min <= float(low) <= float(high) <= np.iinfo(dtype).max:
            narrow = array.astype(dtype)
            same_bits = narrow.astype(array.dtype).tobytes() == array.tobytes()
            return narrow if same_bits and narrow.itemsize < array.itemsize else array
    return array


def read_numbers(entries: dict[str, Any], dtype_name: str) -> NDArray[Any]:
    """Return the flat array that ``write_numbers`` wrote."""
    require(is_numeric(dtype_name), "dtype of an array")
    dtype = np.dtype(dtype_name)
    carrier = np.dtype(np.int64) if dtype.kind in "mM" else dtype
    with np.errstate(all="raise", under="ignore"):
        if "values" in entries:
            return np.fromiter(entries["values"], carrier).view(dtype)
        require(_NUMERIC.fullmatch(entries["stored_as"]) is not None, "stored dtype")
        stored = np.dtype(entries["stored_as"]).newbyteorder("<")
        content = base64.b64decode(entries["base64"], validate=True)
        return np.frombuffer(content, stored).astype(carrier).view(dtype)
