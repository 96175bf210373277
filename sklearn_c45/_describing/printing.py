"""Text that can be printed whatever the encoding of the output."""

import sys
from typing import Any, TypeVar

T = TypeVar("T")

_ASCII_SIGNS = str.maketrans(
    {"≤": "<=", "≠": "!=", "→": "->", "…": "...", "×": "x"}
    | {"├": "|", "│": "|", "└": "`", "─": "-"}
)


def printable(text: str, stream: Any = None, *, markup: bool = False) -> str:
    """Return text that a stream, by default standard output, can encode.

    If it cannot, signs are spelled in ASCII and other characters are escaped. Markup
    gets character references instead, which say the same.
    """
    encoding = getattr(sys.stdout if stream is None else stream, "encoding", None)
    encoding = encoding if isinstance(encoding, str) else "utf-8"
    try:
        encoded = text.encode(encoding)
        # The readers of HTML and DOT expect UTF-8.
        if not markup or "utf" in encoding.lower() or encoded.isascii():
            return text
    except UnicodeEncodeError:
        pass
    if markup:
        return text.encode("ascii", "xmlcharrefreplace").decode()
    plain = text.translate(_ASCII_SIGNS)
    return plain.encode(encoding, "backslashreplace").decode(encoding)


def printable_repr(cls: type[T]) -> type[T]:
    """Make a class's own ``repr`` printable."""
    exact: Any = cls.__repr__
    cls.__repr__ = lambda self: printable(exact(self))  # type: ignore[method-assign]
    return cls


class Text(str):
    """A string that ``print`` can write to any output. Its value is never changed."""

    def __str__(self) -> str:
        return printable(super().__str__())

    def __repr__(self) -> str:
        return printable(super().__repr__())


class Markup(Text):
    """The same for HTML and DOT."""

    def __str__(self) -> str:
        return printable(str.__str__(self), markup=True)
