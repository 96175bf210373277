"""Read sample weights, and combine them with class weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import decode_bytes


def read_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64] | None:
    """Return checked weights, one a row. The array may be the caller's own."""
    if sample_weight is None:
        return None
    weights = _as_weights(sample_weight, "sample_weight")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but one weight for each row "
            f"has the shape {(n_rows,)}."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be positive.")
    with np.errstate(over="ignore"):
        if np.isinf(weights.sum()):
            raise ValueError("The sum of sample_weight is too large for float64.")
    return weights


def case_weights(
    sample_weight: NDArray[np.float64] | None,
    labels: NDArray[np.int32],
    classes: NDArray[Any],
    class_weight: Any,
) -> NDArray[np.float64] | None:
    """Return the number of cases that each row stands for, or None if all are 1.

    Sample weights that average less than 1 are shares, and are scaled to average 1.
    Class weights then move weight between the classes and keep the total. Rows of
    weight 0, by either kind of weight, count in neither rule.
    """
    if sample_weight is None and class_weight is None:
        return None
    weights = np.ones(len(labels)) if sample_weight is None else sample_weight
    if class_weight is not None:
        totals = np.bincount(labels, weights, len(classes))
        factors = _class_factors(class_weight, classes, totals).take(labels)
        weights = np.where(factors > 0, weights, 0.0)
        if not weights.any():
            raise ValueError("class_weight gives every row a weight of zero.")

    # Sums over the positive rows alone round as they would with the others deleted.
    positive = weights > 0
    kept = weights[positive]
    if kept.sum() < len(kept):
        kept = _with_total(kept, len(kept))
    if class_weight is not None:
        factors = factors[positive]
        if factors.min() < factors.max():
            kept = _with_total(kept * (factors / factors.max()), kept.sum())
    if len(kept) == len(labels):
        return None if (kept == 1).all() else kept
    weights = np.zeros(len(labels))
    weights[positive] = kept
    return weights


def _with_total(weights: NDArray[np.float64], total: float) -> NDArray[np.float64]:
    # Dividing by the largest first makes equal weights exactly equal to their mean.
    shares: NDArray[np.float64] = weights / weights.max()
    return shares * float(total / shares.sum())


def _class_factors(
    class_weight: Any, classes: NDArray[Any], totals: NDArray[Any]
) -> NDArray[np.float64]:
    """Return each class's weight, up to a common factor."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        present = totals > 0
        factors = np.zeros(len(classes))
        factors[present] = totals[present].min() / totals[present]
        return factors
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict from classes to weights. "
            f"Got {class_weight!r}."
        )
    labels = classes.tolist()
    class_weight = {decode_bytes(key): value for key, value in class_weight.items()}
    # A fold may lack a class, so a strange key is a mistake only if a class has no key.
    lacking = [label for label in labels if label not in class_weight]
    if lacking and (strange := class_weight.keys() - set(labels)):
        raise ValueError(
            f"The classes, {lacking}, are not in class_weight, whose keys "
            f"{sorted(strange, key=str)} are not classes of y."
        )
    return _as_weights([class_weight.get(label, 1) for label in labels], "class_weight")


def _as_weights(given: Any, name: str) -> NDArray[np.float64]:
    array = np.asarray(given)
    if array.dtype.kind not in "biufO" or np.ma.is_masked(given):
        raise ValueError(f"{name} must hold real numbers, and none may be missing.")
    try:
        weights = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from error
    valid = (weights >= 0) & (weights < np.inf)
    if not valid.all():
        raise ValueError(
            f"{name} holds {weights[~valid][0]}, but a weight may not be negative, NaN "
            "or infinite."
        )
    return weights
