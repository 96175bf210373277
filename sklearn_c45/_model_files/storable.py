"""What an estimator implements in order to be saved and pickled."""

from typing import Any, ClassVar

from .checks import require
from .fitted_parts import pack_parts, unpack_parts

# Raise this when a release writes anything that the one before would misread, and
# convert the older states on loading.
FORMAT_VERSION = 1

# What reading a state of the wrong shape can raise.
DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    OSError,
    RecursionError,
    TypeError,
    ValueError,
)


class NewerFormatError(ValueError):
    """A model was written by a later release."""


def check_version(version: Any, subject: str) -> None:
    """Refuse a format that this release cannot read."""
    require(type(version) is int and version >= 1, "format version")
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{subject} has format version {version}, which is newer than this release "
            f"of sklearn-c45 reads (up to {FORMAT_VERSION}). Upgrade sklearn-c45."
        )


def describe_damage(error: Exception) -> str:
    """Return the cause of a failure to load, as a sentence."""
    if type(error) is KeyError:
        return f"Missing or unknown entry {str(error)[:80]}."
    return str(error)[:300].rstrip(".") + "."


class Storable:
    """An estimator whose fitted attributes can be rebuilt from a checked state."""

    # The attributes that `_restore` sets. A pickle keeps all others as they are.
    _fitted_attributes: ClassVar[tuple[str, ...]] = ()

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def _fitted_state(self) -> dict[str, Any]:
        """Return what ``fit`` learned. The keys are part of the file format."""
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        """Check an untrusted state, and set the fitted attributes from it."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        attributes, fitted = dict(vars(self)), None
        if self.__sklearn_is_fitted__():
            fitted = pack_parts(self._fitted_state())
            for name in self._fitted_attributes:
                attributes.pop(name, None)
        # Flat, because subclasses commonly add and remove attributes here.
        return attributes | {"_format_version": FORMAT_VERSION, "_fitted": fitted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        subject = f"This pickle of a {type(self).__name__}"
        try:
            attributes = dict(state)
            check_version(attributes.pop("_format_version"), subject)
            fitted = attributes.pop("_fitted")
            vars(self).update(attributes)
            if fitted is not None:
                self._restore(unpack_parts(fitted))
        except NewerFormatError:
            raise
        except DAMAGE as error:
            raise ValueError(
                f"{subject} is damaged. {describe_damage(error)}"
            ) from error
