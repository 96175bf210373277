"""Trees and schemas as plain data, so that no stored model names a private class."""

from dataclasses import fields
from typing import Any

from .._data.schema import Column, Kind, Schema
from .._kernels.model.tree import Tree
from .checks import require
from .migration import stored_tree

_OPTIONAL_FIELDS = {field.name: field.default for field in fields(Column)[1:]}


def schema_state(schema: Schema) -> dict[str, Any]:
    """Return a schema as lists and dicts, without the fields that have defaults."""
    # Columns of plain numbers, of which there may be a million, are one object.
    distinct = {id(column): column for column in schema.columns}
    states = {key: _column_state(column) for key, column in distinct.items()}
    return {
        "columns": [states[id(column)] for column in schema.columns],
        "names": schema.names and list(schema.names),
    } | ({} if schema.labels is None else {"labels": list(schema.labels)})


def _column_state(column: Column) -> dict[str, Any]:
    state: dict[str, Any] = {"kind": column.kind.value}
    for name, default in _OPTIONAL_FIELDS.items():
        if (value := getattr(column, name)) != default:
            state[name] = list(value) if name == "categories" else value
    return state


def schema_from_state(state: dict[str, Any]) -> Schema:
    """Return the schema that ``schema_state`` describes, after checking it."""
    numbers, plain = Column(), {"kind": Kind.NUMBER.value}
    columns = [numbers if c == plain else _column(**c) for c in state["columns"]]
    require(len(columns) > 0, "columns")
    names = state["names"]
    if names is not None:
        require(type(names) is list and len(names) == len(columns), "column names")
        require(all(isinstance(name, str) for name in names), "column names")
    labels = state.get("labels")
    if labels is not None:
        require(type(labels) is list and len(labels) in (0, len(columns)), "labels")
        require(all(isinstance(label, str) for label in labels), "labels")
        labels = tuple(labels)
    return Schema(tuple(columns), names and tuple(names), labels)


def _column(kind: str, categories: Any = (), **others: Any) -> Column:
    require(isinstance(categories, (list, tuple)), "categories")
    column = Column(Kind(kind), tuple(categories), **others)
    require(
        all(isinstance(c, (str, int, float)) and c == c for c in categories)
        and len(set(categories)) == len(categories)
        and (column.kind in (Kind.CATEGORY, Kind.LEVEL) or not categories),
        "categories",
    )
    flags = column.declared, column.float32, column.from_text, column.open_ended
    require(
        set(map(type, flags)) == {bool} and isinstance(column.time_zone, str | None),
        "column",
    )
    require(type(column.trimmed) is bool, "column")
    return column


def pack_parts(state: dict[str, Any]) -> dict[str, tuple[str, Any]]:
    """Return a fitted state for a pickle, with each entry's form beside it."""
    return {name: _pack(value) for name, value in state.items()}


def _pack(value: Any) -> tuple[str, Any]:
    if isinstance(value, Schema):
        return "schema", schema_state(value)
    if isinstance(value, Tree):
        return "tree", value.state()
    if isinstance(value, list) and value and isinstance(value[0], Tree):
        return "trees", [tree.state() for tree in value]
    return "object", value


def unpack_parts(packed: dict[str, tuple[str, Any]], version: int) -> dict[str, Any]:
    """Reverse ``pack_parts``, as it was in a format version."""
    readers: dict[str, Any] = {
        "schema": schema_from_state,
        "tree": lambda state: stored_tree(state, version),
        "trees": lambda states: [stored_tree(state, version) for state in states],
        "object": lambda value: value,
    }
    return {name: readers[form](value) for name, (form, value) in packed.items()}
