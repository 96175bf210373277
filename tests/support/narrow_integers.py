"""NumPy as on Windows before version 2, where the default integer is int32.

``pytest -p narrow_integers``, with this folder on the path, runs any test that way.
"""

import sys
from types import ModuleType

import numpy as np
import pytest

# The functions whose integer results have the default dtype, unless an argument has a
# wider one. The others give positions, which are intp on every platform.
_MAKERS = [
    "arange",
    "array",
    "asarray",
    "append",
    "concatenate",
    "cumsum",
    "full",
    "repeat",
    "sum",
    "tile",
]


def _is_wide(value):
    if isinstance(value, (list, tuple)):
        return any(map(_is_wide, value))
    if value is np.intp or value is np.int64:
        return True
    dtype = np.asarray(value).dtype if hasattr(value, "__array__") else None
    return isinstance(value, memoryview) or dtype in (np.int64, np.uint32)


def _narrowed(name):
    def make(*arguments, **keywords):
        result = getattr(np, name)(*arguments, **keywords)
        # The second argument of these two is only a count.
        typed = arguments[:1] if name in ("repeat", "tile") else arguments
        typed = typed[1:] if name == "full" else typed
        if result.dtype != np.int64 or _is_wide([*typed, *keywords.values()]):
            return result
        narrow = result.astype(np.int32)
        return narrow if np.array_equal(narrow, result) else result

    return make


def narrow_integers(monkeypatch):
    """Make this package's modules, kernels included, see such a NumPy."""
    import sklearn_c45  # noqa: F401

    numpy = ModuleType("numpy")
    vars(numpy).update(vars(np), **{name: _narrowed(name) for name in _MAKERS})
    for name, module in list(sys.modules.items()):
        if name.startswith("sklearn_c45.") and getattr(module, "np", None) is np:
            monkeypatch.setattr(module, "np", numpy)


@pytest.fixture(autouse=True)
def _in_every_test(monkeypatch):
    narrow_integers(monkeypatch)
