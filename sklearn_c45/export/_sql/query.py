"""The frame of every query: inputs, then a model's own steps, then the result."""

from collections import Counter
from collections.abc import Iterable, Sequence

from .engines import Engine
from .inputs import Inputs

# SQLite takes at most 127 arguments.
_MAX_ARGUMENTS = 100
# PostgreSQL's limit is 1664 and SQLite's 2000; a step needs a few of its own.
_MAX_COLUMNS = 1600


class Query:
    """A chain of named subqueries that carries the columns to keep as k0, k1, ...

    A model's steps start from ``read`` and end in one with the columns p0, p1, ...
    """

    def __init__(
        self,
        engine: Engine,
        table: Sequence[str],
        features: Sequence[str],
        kept: Sequence[str],
    ) -> None:
        self.engine = engine
        self.kept = [f"k{position}" for position in range(len(kept))]
        self._kept_names = kept
        self._table = ".".join(map(engine.name, table))
        self._features = features
        self._steps: list[str] = []
        self._recursive = False
        # No step may hide the table.
        self._prefix = "c45_"
        while table[-1].lower().startswith(self._prefix):
            self._prefix += "_"

    def name(self, step: str) -> str:
        """Return the name in SQL of a step."""
        return self._prefix + step

    def add(
        self,
        step: str,
        body: str,
        columns: Sequence[str] = (),
        *,
        stored: bool = False,
        recursive: bool = False,
    ) -> str:
        """Add a step, which is computed only once if ``stored``. Return its name."""
        heading = self.name(step) + (f"({', '.join(columns)})" if columns else "")
        how = self.engine.materialized if stored else ""
        self._steps.append(f"{heading} AS {how}(\n  {body}\n)")
        self._recursive |= recursive
        return self.name(step)

    def read(self, inputs: Inputs, *, numbered: bool = False) -> str:
        """Add the step that reads the table, and gives a ``row_id`` if ``numbered``."""
        self.check_width(len(inputs.aliases), "tested columns")
        self._check_case([self._features[j] for j in inputs.features])
        kept = zip(map(self.engine.name, self._kept_names), self.kept, strict=True)
        columns = [
            *([f"{self.engine.row_number} AS row_id"] if numbered else []),
            *(f"source.{name} AS {alias}" for name, alias in kept),
            *inputs.expressions(self._features),
        ]
        body = select(columns or ["1 AS one"], f"{self._table} AS source")
        if parsing := inputs.parsing():
            texts = self.add("texts", body + self.engine.fence)
            body = select([*["row_id"] * numbered, *self.kept, *parsing], texts)
        return self.add("inputs", body + self.engine.fence, stored=numbered)

    def _check_case(self, names: list[str]) -> None:
        spellings: dict[str, str] = {}
        for name in names:
            other = spellings.setdefault(self.engine.folded(name), name)
            if other != name:
                raise ValueError(
                    f"The columns {other!r} and {name!r} are one name in this dialect, "
                    "which ignores case or cuts long names short. Give "
                    "the table's names as feature_names."
                )

    def check_width(self, count: int, things: str) -> None:
        """Refuse a step with more columns than a database takes."""
        if count + len(self.kept) > _MAX_COLUMNS:
            raise ValueError(
                f"The model has {count} {things}, but a query can hold at most "
                f"{_MAX_COLUMNS} columns, those to keep included."
            )

    def derive(self, step: str, expressions: Sequence[str], source: str) -> str:
        """Add a step that computes columns from each row of another."""
        body = select([*self.kept, *expressions], source)
        return self.add(step, body + self.engine.fence)

    def values(self, step: str, columns: str, rows: Iterable[Sequence[object]]) -> str:
        """Add a constant table."""
        body = self.engine.constant_rows(", ".join(map(str, row)) for row in rows)
        return self.add(step, body, columns.split(), stored=True)

    def choose_class(
        self, source: str, n_classes: int, tolerance: float, carried: Sequence[str] = ()
    ) -> str:
        """Add ``predicted``: the earliest class within the tolerance of the best.

        This is the kernels' ``choose_class``, in SQL.
        """
        shares = terms = [f"p{label}" for label in range(n_classes)]
        while len(terms) > 1:
            starts = range(0, len(terms), _MAX_ARGUMENTS)
            terms = [self._greatest(terms[i : i + _MAX_ARGUMENTS]) for i in starts]
        enough = f"{terms[0]} - {self.engine.number(tolerance)} AS enough"
        source = self.derive("best", [*carried, *shares, enough], source)
        arms = [f"WHEN p{label} >= enough THEN {label}" for label in range(n_classes)]
        predicted = f"CASE {' '.join(arms)} END AS predicted"
        return self.derive("classes", [*carried, *shares, predicted], source)

    def _greatest(self, terms: list[str]) -> str:
        return f"{self.engine.greatest}({', '.join(terms)})" if terms[1:] else terms[0]

    def finish(self, source: str, labels: list[str], names: Sequence[str]) -> str:
        """Return the whole query, given each class's literal and name."""
        # A sum of shares can round to just over 1.
        one = self.engine.number(1)
        shares = (
            f"{self.engine.least}(p{label}, {one})" for label in range(len(names))
        )
        values = [self.engine.pick("predicted", labels), *shares]
        return self._finish(source, values, self._headings(names))

    def finish_with_number(self, source: str) -> str:
        """Return the whole query of a model whose output is a number."""
        return self._finish(source, ["p0"], self._headings([]))

    def _finish(self, source: str, values: list[str], names: list[str]) -> str:
        values, headings = [*self.kept, *values], map(self.engine.name, names)
        columns = list(map("{} AS {}".format, values, headings))
        opening = "WITH RECURSIVE" if self._recursive else "WITH"
        # Qualified, because ORDER BY prefers a kept column of the same name.
        order = f"\n  ORDER BY {source}.row_id" if self._recursive else ""
        steps = ",\n".join(self._steps)
        return self.engine.finish(
            f"{opening} {steps}\n{select(columns, source)}{order}"
        )

    def _headings(self, classes: Sequence[str]) -> list[str]:
        """Return names for the result's columns that the database can tell apart."""
        fit, fold = self.engine.fitted_name, self.engine.folded
        fixed = [*self._kept_names, "prediction"]
        wanted = [f"probability_{name}" for name in classes]
        _check_distinct([*fixed, *wanted])
        _check_distinct(list(map(fold, fixed)))
        names = list(map(fit, wanted))
        while True:
            counts = Counter(map(fold, [*fixed, *names]))
            # All that clash are renamed, so that the shared name finds no wrong class.
            clashing = [i for i, name in enumerate(names) if counts[fold(name)] > 1]
            if not clashing:
                return [*fixed, *names]
            for i in clashing:
                renamed = fit(wanted[i], f"_{i}")
                if renamed == names[i]:
                    _check_distinct(list(map(fold, [*fixed, renamed])))
                names[i] = renamed


def _check_distinct(headings: list[str]) -> None:
    heading, count = Counter(headings).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"The result would have {count} columns named {heading!r}. Change "
            "keep_columns or class_names."
        )


def select(columns: Sequence[str], source: str) -> str:
    """Return a SELECT with a line for each column."""
    return "SELECT\n    " + ",\n    ".join(columns) + f"\n  FROM {source}"
