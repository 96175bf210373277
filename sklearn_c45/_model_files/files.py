"""Saving a model to a JSON file, and loading it."""

import json
import os
import shutil
import uuid
import zlib
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from .._model.checks import require
from .._model.storable import (
    DAMAGE,
    FORMAT_VERSION,
    NewerFormatError,
    check_version,
    describe_damage,
)
from .estimators import ESTIMATORS
from .reading import Reader
from .version_1 import restore_floats
from .writing import write_estimator

_FORMAT = "sklearn-c45"


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Save a fitted model as JSON, which this and every later release can load.

    The file is replaced in one step, so an error or a crash leaves an old one intact.

    Parameters
    ----------
    model : estimator
        Any fitted estimator of this package.
    path : str or path-like
        The file to write.

    Raises
    ------
    TypeError
        If the model holds code, such as a scoring function. The message names it.

    See Also
    --------
    load_model : Read the file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_c45 import C45Classifier, load_model, save_model
    >>> model = C45Classifier().fit([[1], [2], [8], [9]], ["a", "a", "b", "b"])
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, Path(folder, "model.json"))
    ...     load_model(Path(folder, "model.json")).predict([[7]]).tolist()
    ['b']
    """
    if type(model) not in ESTIMATORS.values():
        raise TypeError(
            f"save_model takes a fitted {' or '.join(ESTIMATORS)} first, not "
            f"a {type(model).__name__}. Loading runs no code, so subclasses and "
            "pipelines need pickle."
        )
    check_is_fitted(model)
    body = _canonical(write_estimator(model))
    head = (
        f'{{"format":"{_FORMAT}","format_version":{FORMAT_VERSION},'
        f'"checksum":{zlib.crc32(body)},"model":'
    )
    _replace_file(Path(path), [head.encode(), body, b"}\n"])


def load_model(path: str | os.PathLike[str]) -> Any:
    """Load a model that ``save_model`` wrote.

    No code in the file is run, and the model is checked before it is used.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    estimator
        The fitted model, whose predictions are exactly those of the one saved.

    Raises
    ------
    ValueError
        If the file is no model file, is damaged, or is from a later release.

    See Also
    --------
    save_model : Write the file.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier, load_model, save_model
    >>> save_model(C45Classifier(min_cases=1).fit([[1], [9]], ["a", "b"]), "model.json")
    >>> load_model("model.json")
    C45Classifier(min_cases=1)
    """
    subject = f"The file {os.fspath(path)!r}"
    document, size = _read_document(Path(path), subject)
    try:
        check_version(document["format_version"], subject)
        _check_content(document, size)
        model = Reader(size, document["format_version"]).estimator(document["model"])
        require(model.__sklearn_is_fitted__(), "model: it is not fitted")
    except NewerFormatError:
        raise
    except DAMAGE as error:
        raise ValueError(f"{subject} is damaged. {describe_damage(error)}") from error
    return model


def _check_content(document: dict[str, Any], size: int) -> None:
    model, checksum = document["model"], document["checksum"]

    def is_intact() -> bool:
        return checksum is None or zlib.crc32(_canonical(model)) == checksum

    if document["format_version"] == 1:
        intact = (checksum is not None and is_intact()) or restore_floats(
            model, size, is_intact
        )
    else:
        intact = is_intact()
    require(intact, "checksum: the content has changed")


def _canonical(data: Any) -> bytes:
    """Return JSON that depends on neither the layout nor the key order of a file."""
    text = json.dumps(data, allow_nan=False, separators=(",", ":"), sort_keys=True)
    return text.encode()


def _read_document(path: Path, subject: str) -> tuple[dict[str, Any], int]:
    content = path.read_bytes()
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{subject} is not valid JSON, so it is damaged, truncated or not written "
            f"by save_model. {describe_damage(error)}"
        ) from error
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError(f"{subject} is not a model file written by save_model.")
    return document, len(content)


def _replace_file(path: Path, chunks: list[bytes]) -> None:
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {str(path)!r}: no such folder.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot save to {str(path)!r}: it is not a regular file.")
    # Not tempfile, whose files only their owner can read.
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
