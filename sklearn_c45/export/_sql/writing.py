"""Checks the arguments of ``export_sql``, and puts its query together."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._describing.wording import Wording
from ..._model.models import Link, Model, RuleModel
from ..._model.resolving import single_tree
from .engines import Engine, engine_for
from .query import Query
from .rules import add_rules
from .trees import add_tree

_QUALIFIED = re.compile(r"\w+(\.\w+){1,2}")


def write_query(
    model: Model,
    table: str | Sequence[str],
    dialect: str,
    keep_columns: Iterable[str],
    feature_names: Iterable[Any] | None,
    class_names: Iterable[Any] | None,
) -> str:
    """Return the query of a fitted model."""
    engine, wording = engine_for(dialect), Wording(model, feature_names, class_names)
    if isinstance(table, str):
        table = table.split(".") if _QUALIFIED.fullmatch(table) else [table]
    parts = _names(table, "table must be a name, or a tuple of a name's parts")
    if not parts:
        raise ValueError("table must be a name, but it is empty.")
    kept = _names(keep_columns, "keep_columns must be a list of names")
    query = Query(engine, parts, wording.feature_names, kept)
    query.check_width(len(wording.class_names), "classes")
    if isinstance(model, RuleModel):
        source = add_rules(query, model)
    else:
        tree_model = single_tree(model, "export_sql")
        if tree_model.link is not Link.MEAN:
            raise TypeError(f"export_sql has no {tree_model.link} link.")
        source = add_tree(query, tree_model)
    if model.classes is None:
        return query.finish_with_number(source)
    labels = list(model.classes) if class_names is None else wording.class_names
    literals = map(partial(_literal, engine), labels, wording.class_names)
    return query.finish(source, list(literals), wording.class_names)


def _names(given: Any, requirement: str) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        names = list(given)
        if all(isinstance(name, str) and name for name in names):
            return names
    raise TypeError(f"{requirement}, not {given!r:.80}.")


def _literal(engine: Engine, label: Any, name: str) -> str:
    if isinstance(label, (bool, np.bool_)):
        return str(label).upper()
    if isinstance(label, (float, np.floating)):
        return engine.number(float(label))
    if isinstance(label, (int, np.integer)) and not isinstance(label, np.timedelta64):
        return str(int(label))
    return engine.text(name)
