"""What differs between databases."""

from .mysql import MySQL
from .portable import Engine, Translated
from .sqlite import SQLite
from .typed import DuckDB, PostgreSQL

__all__ = ["Engine", "Translated", "engine_for"]


def engine_for(dialect: str) -> Engine:
    """Return the engine of a dialect's name."""
    if not isinstance(dialect, str):
        raise TypeError(f"dialect must be a name such as 'postgres', not {dialect!r}.")
    tested = {
        "duckdb": DuckDB,
        "mariadb": MySQL,
        "mysql": MySQL,
        "postgres": PostgreSQL,
        "postgresql": PostgreSQL,
        "sqlite": SQLite,
    }
    name = dialect.lower()
    return tested[name]() if name in tested else Translated(name)
