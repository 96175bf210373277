"""Fitted attributes whose assignment either takes effect everywhere, or is refused."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


def fitted_attribute(
    name: str, doc: str, assign: Callable[[Any, Any], None] | None = None
) -> Any:
    """Return a property for an entry that ``fit`` puts in the instance's dict.

    ``assign`` checks and applies a new value. Without it the attribute is read-only.
    """

    def read(model: Any) -> Any:
        if name not in vars(model):
            owner = type(model).__name__
            raise AttributeError(f"{owner!r} object has no attribute {name!r}")
        return vars(model)[name]

    return property(read, assign or refusal(name), doc=doc)


def refusal(name: str) -> Callable[..., NoReturn]:
    """Return a setter or a method that refuses to change a fitted attribute."""

    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise AttributeError(
            f"{name} is read-only, since the rest of the model would not follow a "
            "change. Set the parameters and fit again, or work on a copy of its value."
        )

    return refuse


class Members(list[T]):
    """An ensemble's ``estimators_``. Its slices and copies are plain lists."""

    _refuse: Any = refusal("estimators_")
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
