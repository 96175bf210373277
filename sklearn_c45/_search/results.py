"""Makes scikit-learn's ``cv_results_``, and picks the best candidate."""

import math
import warnings
from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from .folds import FoldResult

Results = dict[str, Any]


def report_failures(fold_results: list[list[FoldResult]], error_score: Any) -> None:
    """Warn if some fits failed, and raise an error if all did."""
    failures = Counter(
        fold_result.failure for row in fold_results for fold_result in row
    )
    n_fits = failures.total()
    n_failed = n_fits - failures.pop(None, 0)
    details = "".join(f"\n{count} with {error}" for error, count in failures.items())
    if n_failed == n_fits:
        raise ValueError(f"All the {n_fits} fits failed:{details}")
    if n_failed:
        warnings.warn(
            f"{n_failed} fits failed out of a total of {n_fits}. Their scores are set "
            f"to {error_score}; error_score='raise' shows where they fail.{details}",
            FitFailedWarning,
            stacklevel=3,
        )


def tabulate(
    points: list[dict[str, Any]],
    fold_results: list[list[FoldResult]],
    metric_names: list[str],
    parts: list[str],
    error_score: Any,
) -> Results:
    """Return ``cv_results_`` from the results by candidate and then by split."""
    results: Results = {}
    for name in ("fit_time", "score_time"):
        times = [
            [getattr(fold_result, name) for fold_result in row] for row in fold_results
        ]
        results |= _summary(name, times, with_splits=False)
    for name in dict.fromkeys(name for point in points for name in point):
        results[f"param_{name}"] = _parameter_column(name, points)
    results["params"] = points
    for metric in metric_names:
        for part in parts:
            scores = [
                [
                    fold_result.scores.get(part, {}).get(metric, error_score)
                    for fold_result in row
                ]
                for row in fold_results
            ]
            results |= _summary(f"{part}_{metric}", scores)
            means = results[f"mean_{part}_{metric}"]
            if not np.isfinite(means).all():
                warnings.warn(
                    f"One or more of the {part} scores are non-finite: {means}",
                    stacklevel=3,
                )
            if part == "test":
                results[f"rank_test_{metric}"] = _ranks(means)
    n_leaves = [[fold_result.n_leaves for fold_result in row] for row in fold_results]
    return results | _summary("n_leaves", n_leaves)


def _summary(name: str, rows: list[list[Any]], with_splits: bool = True) -> Results:
    table = np.array(rows, np.float64)
    splits = enumerate(table.T if with_splits else ())
    with np.errstate(invalid="ignore"):  # An error_score may be infinite.
        return {
            **{f"split{split}_{name}": column for split, column in splits},
            f"mean_{name}": table.mean(axis=1),
            f"std_{name}": table.std(axis=1),
        }


def _ranks(means: Any) -> Any:
    """Return 1 for the best. Ties share their best rank, and NaN comes last."""
    return (np.sort(-means).searchsorted(-means) + 1).astype(np.int32)


def _parameter_column(name: str, points: list[dict[str, Any]]) -> Any:
    """Return a parameter's values, masked at the points that do not set it."""
    present = np.array([name in point for point in points])
    values = [point[name] for point in points if name in point]
    are_numbers = all(isinstance(v, (int, float, np.number, np.bool_)) for v in values)
    given = np.array(values) if are_numbers else np.fromiter(values, object)
    column = np.full(len(points), 0 if are_numbers else None, given.dtype)
    column[present] = given
    return np.ma.MaskedArray(column, mask=~present)


def within_one_standard_error(results: Results, metric: str, n_splits: int) -> int:
    """Return the candidate with fewest leaves within a standard error of the best."""
    means, ranks = results[f"mean_test_{metric}"], results[f"rank_test_{metric}"]
    best = ranks.argmin()
    # The table's deviations divide by the number of splits, not by one less.
    error = results[f"std_test_{metric}"][best] / math.sqrt(max(n_splits - 1, 1))
    close = np.flatnonzero((means >= means[best] - error) | (ranks == 1))
    return int(close[np.lexsort((ranks[close], results["mean_n_leaves"][close]))[0]])


def checked_index(index: Any, n_candidates: int) -> int:
    """Return the position that a ``refit`` function chose."""
    if not isinstance(index, Integral):
        raise TypeError("best_index_ returned is not an integer")
    if not 0 <= int(index) < n_candidates:
        raise IndexError("best_index_ index out of range")
    return int(index)
