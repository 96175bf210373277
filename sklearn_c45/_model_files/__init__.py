"""Model files and pickles, which carry the same versioned state."""

from .files import load_model, save_model
from .storable import Storable

__all__ = ["Storable", "load_model", "save_model"]
