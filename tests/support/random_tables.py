"""Hypothesis strategies for tables and parameters.

Hypothesis draws a recipe (a seed and a shape) and NumPy makes the table, so large
tables are cheap and a failure prints as a few lines that rebuild it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import ndtr

NUMERIC_KINDS = ["continuous", "whole", "decimal", "mostly_zero", "constant", "copy"]
CATEGORICAL_KINDS = ["declared", "text"]
ALL_KINDS = [*NUMERIC_KINDS, *CATEGORICAL_KINDS * 3, "float32", "ordered", "boolean"]
WEIGHTS = ["none", "whole", "whole_or_zero", "heavy", "fractional", "shares"]


@dataclass(frozen=True)
class Rows:
    X: object
    y: np.ndarray
    weights: np.ndarray | None


@dataclass(frozen=True)
class ColumnRecipe:
    kind: str
    n_levels: int = 2  # of the kinds that have levels
    unknown: float = 0.0  # the share of unknown values
    signal: float = 1.0  # the greatest of the classes' means, against noise of 1

    def make(self, y, rng):
        means = rng.permutation(np.linspace(-self.signal, self.signal, y.max() + 1))
        latent = means[y] + rng.normal(size=len(y))
        levels = (ndtr(latent / latent.std()) * self.n_levels).astype(int)
        column = pd.Series(self._values(latent, levels % self.n_levels, rng))
        # Being unknown says something about the class.
        chances = self.unknown ** rng.uniform(0.6, 1.4, y.max() + 1)
        return column.mask(rng.random(len(y)) < chances[y])

    def _values(self, latent, levels, rng):
        names = [f"level {level}" for level in rng.permutation(self.n_levels)]
        match self.kind:
            case "continuous":
                return latent
            case "float32":
                return latent.astype(np.float32)
            case "whole":
                # By rank, so that every level occurs.
                ranks = latent.argsort().argsort()
                return np.floor(ranks * self.n_levels / len(ranks))
            case "decimal":
                return latent.round(1)
            case "mostly_zero":
                return np.where(abs(latent) > 1.3, latent, 0.0)
            case "constant" | "copy":
                return np.full(len(latent), 7.0)
            case "declared":
                declared = rng.permutation(names + ["unused"] * rng.integers(2))
                return pd.Categorical(np.array(names)[levels], categories=declared)
            case "ordered":
                return pd.Categorical.from_codes(levels, names, ordered=True)
            case "text":
                return np.array(names, object)[levels]
            case "boolean":
                return pd.array(latent > 0, dtype="boolean")


@dataclass(frozen=True)
class Recipe:
    seed: int
    n_rows: int
    n_classes: int
    columns: list[ColumnRecipe]  # a "copy" repeats the column before it, if any
    weights: str = "none"
    container: str = "frame"  # or, for numbers alone, "float64", "float32" or "sparse"

    def make(self):
        """Return training rows and held-out rows.

        The held-out ones have unknown values even in columns that were complete.
        """
        rng = np.random.default_rng(self.seed)
        n_rows, n_all = self.n_rows, self.n_rows + self.n_rows // 2
        y = rng.choice(self.n_classes, n_all, p=rng.dirichlet([4] * self.n_classes))
        y[: self.n_classes] = rng.permutation(self.n_classes)

        columns = []
        for recipe in self.columns:
            repeats = recipe.kind == "copy" and columns
            columns.append(columns[-1] if repeats else recipe.make(y, rng))
        frame = pd.DataFrame({f"x{i}": column for i, column in enumerate(columns)})
        blanks = rng.random(frame.shape) < 0.05
        blanks[:n_rows] = False
        frame = frame.mask(blanks)

        return [
            Rows(self._contain(frame[part]), y[part], self._weigh(len(y[part]), rng))
            for part in (slice(n_rows), slice(n_rows, None))
        ]

    def _contain(self, frame):
        if self.container == "sparse":
            return sparse.csr_array(frame.to_numpy(np.float64))
        return frame if self.container == "frame" else frame.to_numpy(self.container)

    def _weigh(self, n_rows, rng):
        # Never the first row, so that some weight is left.
        kept = np.append(True, rng.random(n_rows - 1) < 0.8)
        match self.weights:
            case "none":
                return None
            case "whole":
                return rng.integers(1, 4, n_rows).astype(float)
            case "whole_or_zero":
                return rng.integers(1, 3, n_rows) * kept.astype(float)
            case "heavy":
                return rng.integers(1, 3000, n_rows).astype(float)
            case "fractional":
                return rng.uniform(0.1, 3, n_rows) * kept
            case "shares":
                return rng.dirichlet(np.ones(n_rows))


def columns(kinds, n_levels=(2, 3, 4, 6, 12), unknown=(0, 0, 0.03, 0.1, 0.3, 0.7, 1)):
    return st.builds(
        ColumnRecipe,
        kind=st.sampled_from(kinds),
        n_levels=st.sampled_from(n_levels),
        unknown=st.sampled_from(unknown),
        signal=st.sampled_from([0.7, 0.0, 0.4, 1.0, 2.0]),
    )


def recipes(n_rows, n_classes, required, optional, containers=("frame",)):
    """Each recipe has the required columns and up to four others, in any order."""
    chosen = st.tuples(st.tuples(*required), st.lists(optional, max_size=4))
    return st.builds(
        Recipe,
        seed=st.integers(0, 2**32 - 1),
        n_rows=st.sampled_from(n_rows),
        n_classes=st.sampled_from(n_classes),
        columns=chosen.flatmap(lambda both: st.permutations([*both[0], *both[1]])),
        weights=st.sampled_from(["none", "none", *WEIGHTS]),
        container=st.sampled_from(containers),
    )


COMPLETE = (0,)
FEW_UNKNOWN = (0, 0, 0.03)

TABLES = {
    "tiny": recipes(range(6, 30), [2, 3], [columns(ALL_KINDS)] * 2, columns(ALL_KINDS)),
    "mixed": recipes(
        range(60, 200),
        [2, 3, 5],
        [columns(["continuous", "decimal"]), columns(CATEGORICAL_KINDS)],
        columns(ALL_KINDS),
    ),
    "tied": recipes(
        range(20, 120),
        [2, 3],
        [columns(["whole", "declared"], (2, 3, 4), COMPLETE)] * 3,
        columns(["whole", "text", "copy"], (2, 3, 4), COMPLETE),
    ),
    "categorical": recipes(
        range(30, 200),
        [2, 3, 5],
        [columns(CATEGORICAL_KINDS)] * 2,
        columns(CATEGORICAL_KINDS),
    ),
    "much_unknown": recipes(
        range(40, 120),
        [2, 3],
        [columns(ALL_KINDS, unknown=(0.3, 0.6))] * 3,
        columns(ALL_KINDS, unknown=(0.3, 0.9, 1)),
    ),
    "arrays": recipes(
        range(40, 400),
        [2, 3, 5],
        [columns([kind], unknown=FEW_UNKNOWN) for kind in ("decimal", "mostly_zero")],
        columns(NUMERIC_KINDS),
        containers=["float32", "float64", "sparse"],
    ),
    "many_classes": recipes(
        range(150, 350),
        [12, 17, 26, 40],
        [columns([kind], unknown=FEW_UNKNOWN) for kind in ("continuous", "declared")],
        columns(ALL_KINDS, unknown=FEW_UNKNOWN),
    ),
    # The cardinality correction starts at 10 or 50 categories; a byte holds 256.
    "many_categories": recipes(
        range(150, 400),
        [2, 3],
        [columns(CATEGORICAL_KINDS, (9, 10, 30, 50, 90), (0, 0, 0.1))],
        columns(ALL_KINDS, unknown=FEW_UNKNOWN),
    ),
    "hundreds_of_categories": recipes(
        range(600, 900),
        [2],
        [columns(CATEGORICAL_KINDS, (255, 256, 300, 400), FEW_UNKNOWN)],
        columns(["continuous", "whole"], unknown=COMPLETE),
    ),
    # Long enough for a bound to skip blocks of cuts, with columns on both sides of the
    # number of distinct values at which sorted lists take over from histograms.
    "long": recipes(
        range(1000, 3001),
        [2, 3, 6],
        [
            columns(["continuous", "float32"], unknown=(0, 0, 0.1)),
            columns(["whole"], (30, 254, 255, 256, 257, 600), FEW_UNKNOWN),
        ],
        columns(["continuous", "mostly_zero", "declared", "copy"], unknown=COMPLETE),
    ),
}


def one_of(*values):
    """Draw a value; the first is the one that a failure shrinks towards."""
    return st.sampled_from(values)


GROWTH = {
    "criterion": one_of("gain_ratio", "gain_ratio", "entropy", "gini"),
    "variant": one_of("r8", "r8", "j48"),
    "categorical_split": one_of("multiway", "grouped", "binary", "auto"),
    "missing_strategy": one_of("fractional", "fractional", "branch"),
    "split_point": one_of("observed", "midpoint"),
    "mdl_correction": one_of(True, False),
    "cardinality_correction": one_of(True, False),
    "min_cases": one_of(2, 2, 1, 1, 2.5, 5),
    "sample_weight_type": one_of("frequency", "frequency", "importance"),
    "class_weight": one_of(None, None, None, None, "balanced", {0: 3, 1: 0.7}),
    "collapse": one_of(True, False),
    "smoothing": one_of(0.0, 0.0, 1.0, 0.3),
}
# Apart from the rest, since they leave little of a tree to compare.
LIMITS = {
    "min_cases": one_of(2, 10, 25, 30),
    "min_samples_split": one_of(2, 7, 15, 40),
    "max_depth": one_of(None, None, 1, 2, 5),
    "min_gain": one_of(0.0, 0.0, 0.02, 0.1),
}
ERROR_BASED = {
    "confidence_factor": one_of(0.25, 0.25, 0.003, 0.1, 0.5, 0.8),
    "subtree_raising": one_of(True, True, True, False),
}
COST_COMPLEXITY = {
    "ccp_alpha": one_of(0.0, 0.001, 0.004, 0.01, 0.03),
    "ccp_cost": one_of("error", "impurity"),
}
BUDGET = {"max_leaf_nodes": st.integers(2, 20), "ccp_cost": COST_COMPLEXITY["ccp_cost"]}
ANY_PRUNING = one_of(None, "error_based", "pessimistic", "reduced_error")


def parameters(**others):
    """Draw every option of growth, and these others."""
    return st.fixed_dictionaries(GROWTH | others)


# Some random tables have a signal that counting errors prunes away.
MAY_LOSE_SIGNAL = pytest.mark.filterwarnings("ignore:.* do tell the classes apart")
