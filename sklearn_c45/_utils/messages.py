"""Warnings that point at the caller's own line."""

import inspect
import warnings


class DataWarning(UserWarning):
    """The data can be used, but probably do not mean what their owner intends.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_c45 import DataWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", DataWarning)  # Stop at doubtful data.
    """

    __module__ = "sklearn_c45"


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Warn from the innermost frame outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("sklearn_c45."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
