"""Writing an export where the user asks."""

import os
from pathlib import Path
from typing import TextIO

from .._describing.printing import printable

OutFile = str | os.PathLike[str] | TextIO | None


def write_output(text: str, out_file: OutFile) -> None:
    """Write markup to a path, as UTF-8, or to an open file; None writes nothing."""
    if isinstance(out_file, str | os.PathLike):
        Path(out_file).write_text(text, encoding="utf-8")
    elif out_file is not None:
        if not hasattr(out_file, "write"):
            raise TypeError(f"out_file must be a path or a file, not {out_file!r:.80}.")
        out_file.write(printable(text, out_file, markup=True))
