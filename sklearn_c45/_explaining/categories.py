"""Takes from X the categories that a loaded model has left out."""

import warnings
from dataclasses import replace
from typing import Any

from .._data import DataWarning, Values, read_rows, read_training
from .._data.schema import Kind, Schema


def with_categories_of(
    X: Any, schema: Schema, categorical_features: Any = None, weights: Any = None
) -> Schema:
    """Return the schema, with X's categories in the untested columns that lost theirs.

    Given the arguments of ``fit``, they are those of the model before it was saved.
    """
    columns = list(schema.columns)
    lost = [j for j, c in enumerate(columns) if c.trimmed and not c.categories]
    if not lost:
        return schema
    if categorical_features is None:
        categorical_features = [j for j in lost if columns[j].kind is Kind.CATEGORY]
    elif schema.names and not isinstance(categorical_features, str):
        positions = {name: j for j, name in enumerate(schema.names)}
        categorical_features = [  # X may be a bare array.
            positions.get(entry, entry) if isinstance(entry, str) else entry
            for entry in categorical_features
        ]
    # fit has given these warnings already.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        learned = read_training(X, categorical_features, weights)[0].columns
    for j in lost if len(learned) == len(columns) else ():
        if learned[j].categories:
            columns[j] = learned[j]
    return replace(schema, columns=tuple(columns))


def reread(X: Any, schema: Schema, owner: str) -> Values:
    """Read X by the completed schema, without the first reading's warnings."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return read_rows(X, schema, owner=owner)[0]
