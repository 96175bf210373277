"""Model files: an estimator's versioned state, as JSON."""

from .files import load_model, save_model

__all__ = ["load_model", "save_model"]
