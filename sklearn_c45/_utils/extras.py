"""Imports the libraries that only some features need."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    """Return a module, or say which extra of the package brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        raise ImportError(
            f"{feature} needs {library}: pip install 'sklearn-c45[{extra}]'"
        ) from error
