"""What an estimator implements in order to be saved and pickled."""

import pickle
from collections.abc import Iterable
from copy import copy, deepcopy
from typing import Any, ClassVar, Self

from .._utils.parameters import parameter_defaults
from .checks import require
from .fitted_parts import pack_parts, unpack_parts

# Raise this when a release writes anything that the one before would misread, and
# convert the older states on loading.
FORMAT_VERSION = 2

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


def _pickled(value: Any) -> bytes | None:
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None


class Storable:
    """An estimator whose fitted attributes can be rebuilt from a checked state."""

    # The attributes that `_restore` sets. A pickle keeps all others as they are.
    _fitted_attributes: ClassVar[tuple[str, ...]] = ()

    # The values in `fit` of the parameters that are read after it.
    _fit_parameters: dict[str, Any]

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def _fitted_state(self) -> dict[str, Any]:
        """Return what ``fit`` learned. The keys are part of the file format."""
        raise NotImplementedError

    def _trimmed_state(self) -> dict[str, Any]:
        """Return that state without the training values that no prediction needs."""
        return self._fitted_state()

    def _restore(self, state: dict[str, Any]) -> None:
        """Check an untrusted state, and set the fitted attributes from it."""
        raise NotImplementedError

    def _parameters_to_remember(self) -> Iterable[str]:
        """Return the names of the parameters that are read after ``fit``."""
        return ()

    def _set_fitted(self, **attributes: Any) -> Self:
        """Replace any earlier fit, in one step that Ctrl-C cannot divide."""
        kept, remembered = dict(vars(self)), {}
        for name in self._fitted_attributes:
            kept.pop(name, None)
        for name in self._parameters_to_remember():
            value = getattr(self, name)
            remembered[name] = copy(value) if type(value) in (dict, list) else value
        if remembered:
            kept["_fit_parameters"] = remembered
        self.__dict__ = kept | attributes
        return self

    def _with(self, **attributes: Any) -> Self:
        """Return a shallow copy with other attributes."""
        twin = object.__new__(type(self))
        twin.__dict__ = vars(self) | attributes
        return twin

    def _as_fitted(self) -> Self:
        """Return the model as it was before any ``set_params`` since ``fit``."""
        remembered = vars(self).get("_fit_parameters", {})
        if all(value is getattr(self, name) for name, value in remembered.items()):
            return self
        return self._with(**remembered)

    def _changed_parameters(self) -> dict[str, Any]:
        """Return the values in ``fit`` of the parameters that were set since.

        One that cannot be stored is left out, so that replacing it is a way to save.
        """
        return {
            name: value
            for name, value in sorted(vars(self).get("_fit_parameters", {}).items())
            if value is not getattr(self, name)
            and _pickled(value) not in (None, _pickled(getattr(self, name)))
        }

    def _load(self, state: dict[str, Any]) -> None:
        """Restore a stored state, and the parameters that it was fitted with."""
        self._restore(state)
        if changed := state.get("fit_parameters"):
            require(changed.keys() <= self._fit_parameters.keys(), "parameters of fit")
            self._fit_parameters |= changed

    def _whole_state(self) -> dict[str, Any]:
        """Return the state of a copy, which unlike a pickle loses nothing."""
        state = self.__getstate__()
        if self.__sklearn_is_fitted__():
            remembered = {"fit_parameters": vars(self).get("_fit_parameters")}
            state["_fitted"] = pack_parts(self._fitted_state() | remembered)
        return state

    def _add_new_parameters(self) -> None:
        """Give their defaults to the parameters that an earlier release lacked."""
        for cls in type(self).__mro__:
            if cls.__module__.startswith("sklearn_c45.") and "__init__" in vars(cls):
                for name, default in parameter_defaults(cls).items():
                    vars(self).setdefault(name, default)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self._whole_state())
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__setstate__(deepcopy(self._whole_state(), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        attributes, fitted = dict(vars(self)), None
        if self.__sklearn_is_fitted__():
            state = self._trimmed_state()
            if changed := self._changed_parameters():
                state["fit_parameters"] = changed
            fitted = pack_parts(state)
            for name in (*self._fitted_attributes, "_fit_parameters"):
                attributes.pop(name, None)
        # Flat, because subclasses commonly add and remove attributes here.
        return attributes | {"_format_version": FORMAT_VERSION, "_fitted": fitted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        subject = f"This pickle of a {type(self).__name__}"
        try:
            attributes = dict(state)
            version = attributes.pop("_format_version")
            check_version(version, subject)
            fitted = attributes.pop("_fitted")
            vars(self).update(attributes)
            self._add_new_parameters()
            if fitted is not None:
                self._load(unpack_parts(fitted, version))
        except NewerFormatError:
            raise
        except DAMAGE as error:
            raise ValueError(
                f"{subject} is damaged. {describe_damage(error)}"
            ) from error
