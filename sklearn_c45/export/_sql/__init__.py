"""A fitted model as an SQL query."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..._model.resolving import resolve_model
from ..._utils.extras import import_extra


def export_sql(
    model: Any,
    table: str | Sequence[str],
    dialect: str = "sqlite",
    *,
    keep_columns: Iterable[str] = (),
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
) -> str:
    """Return a query that gives each row's class and probabilities.

    The results are those of ``predict`` and ``predict_proba``, also with NULL, NaN and
    unseen categories. Needs the extra ``sklearn-c45[sql]``.

    Parameters
    ----------
    model : estimator
        A fitted tree or rule set, or a search whose best estimator is one.
    table : str or tuple of str
        The table or view to read, such as ``"loans"`` or ``"bank.loans"``. Give the
        parts as a tuple if a schema's or a qualified table's name is not a plain word.
    dialect : str, default="sqlite"
        "sqlite", "duckdb", "postgres", "mysql" or "mariadb", which are tested, or
        another of sqlglot's.
    keep_columns : list of str, default=()
        Columns of the table to put first in the result, such as its key.
    feature_names : list of str, default=None
        The table's name for each of the model's columns. By default those seen in
        ``fit``, or ``x0``, ``x1``, ...
    class_names : list of str, default=None
        Names to give in place of the labels in ``classes_``.

    Returns
    -------
    str
        One query, without a semicolon. Its columns are ``keep_columns``, then
        ``prediction``, then ``probability_<class>`` in the order of ``classes_``.
        Names that the database would take for one end in their class's position.

    Examples
    --------
    >>> import sqlite3
    >>> from sklearn_c45 import C45Classifier, export_sql
    >>> model = C45Classifier().fit([[1], [2], [8], [9]], ["a", "a", "b", "b"])
    >>> database = sqlite3.connect(":memory:")
    >>> _ = database.execute("CREATE TABLE t AS SELECT 7 AS size")
    >>> database.execute(export_sql(model, "t", feature_names=["size"])).fetchall()
    [('b', 0.0, 1.0)]
    >>> database.close()
    """
    import_extra("sqlglot", "sql", "export_sql")
    from .writing import write_query

    model = resolve_model(model, "export_sql")
    return write_query(model, table, dialect, keep_columns, feature_names, class_names)
