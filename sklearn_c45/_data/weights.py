"""Read sample weights, and combine them with class weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .raw_columns import decode_bytes

# Whole numbers with a greater mean may be amounts or survey weights as well as counts.
MAX_MEAN_COUNT = 10
# Rows that together weigh less, in cases, would only add cuts and near-empty leaves.
_NEGLIGIBLE_WEIGHT = 0.001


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


class Weighting(NamedTuple):
    """Each row's weight in cases, and the weight of one independent case of it.

    A row that stands for three observations has weight 3 and unit 1. One observation
    that is three times as important has weight 3 and unit 3. None means all 1.
    """

    weights: NDArray[np.float64] | None = None
    units: NDArray[np.float64] | None = None


def weigh_rows(
    sample_weight: NDArray[np.float64] | None,
    sample_weight_type: str,
    labels: NDArray[np.int32],
    classes: NDArray[Any],
    class_weight: Any,
) -> Weighting:
    """Return the number of cases that each row stands for.

    Importance weights are scaled to the effective number of rows. Class weights then
    move weight between the classes and keep the total. Rows of weight 0, by either kind
    of weight, count in neither rule.
    """
    if sample_weight is None and class_weight is None:
        return Weighting()
    given = np.ones(len(labels)) if sample_weight is None else sample_weight
    if class_weight is not None:
        totals = np.bincount(labels, given, len(classes))
        factors = _class_factors(class_weight, classes, totals)
        given = np.where(factors.take(labels) > 0, given, 0.0)
        if not given.any():
            raise ValueError("class_weight gives every row a weight of zero.")

    def by_class(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the factor of each row's class."""
        if class_weight is None:
            return np.ones(1)
        totals = np.bincount(labels, weights, len(classes))
        factors = _class_factors(class_weight, classes, totals)
        return _keeping_total(factors, totals).take(labels)

    if are_counts(given, sample_weight_type):
        units = by_class(given)
        weights = given * units
    elif sample_weight_type == "auto" and _are_from_adaboost(given, len(classes)):
        # It stresses a few rows without distrusting the others. At the effective size
        # its trees would be pruned to stumps.
        shares = given / given.max()
        weights = shares * float(np.count_nonzero(shares) / shares.sum())
        units = weights = weights * by_class(weights)
    else:
        while True:
            weights = _to_effective_size(given)
            units = weights = weights * by_class(weights)
            if not (negligible := _negligible(weights)).any():
                break
            given = np.where(negligible, 0.0, given)
    return Weighting(
        None if (weights == 1).all() else weights,
        None if ((units == 1) | (weights == 0)).all() else units,
    )


def are_counts(weights: NDArray[np.float64], sample_weight_type: str) -> bool:
    """Tell frequency weights from importance weights, or ask which they are."""
    if sample_weight_type != "auto":
        return sample_weight_type == "frequency"
    if (weights != np.floor(weights)).any():
        return False
    mean = weights.sum() / np.count_nonzero(weights)
    if mean > MAX_MEAN_COUNT:
        raise ValueError(
            f"sample_weight holds whole numbers that average {mean:,.6g}, which could "
            "mean two things. If a row of weight w stands for w observed rows, set "
            "sample_weight_type='frequency'. If only the ratios matter, as with survey "
            "weights or amounts, set sample_weight_type='importance'."
        )
    return True


def _are_from_adaboost(weights: NDArray[np.float64], n_classes: int) -> bool:
    """Tell weights that sum to 1, the least of which a tenth of the rows still have.

    Those rows were never wrong, and each round multiplies the others by a clear factor.
    After one round they hold exactly one class's share of the weight.
    """
    if abs(weights.sum() - 1) > 1e-9:
        return False
    least = weights[weights > 0].min()
    heavier = weights[weights > least * (1 + 1e-9)]
    if not 0 < len(heavier) <= 0.9 * np.count_nonzero(weights):
        return False
    if heavier.max() <= heavier.min() * (1 + 1e-9):
        return bool(abs(1 - heavier.sum() - 1 / n_classes) < 1e-9)
    return bool(1.2 * least < heavier.min() < 1e6 * least)


def _to_effective_size(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scale weights so that their total is Kish's effective size, (Σw)² / Σw²."""
    # Dividing by the largest first avoids overflow, and makes equal weights exactly 1.
    shares: NDArray[np.float64] = weights / weights.max()
    # Sums over the positive rows alone round as they would with the others deleted.
    positive = shares[shares > 0]
    return shares * float(positive.sum() / np.square(positive).sum())


def _keeping_total(
    factors: NDArray[np.float64], totals: NDArray[Any]
) -> NDArray[np.float64]:
    """Scale the classes' factors so that they leave the total weight as it is."""
    factors = np.where(totals > 0, factors, 0.0)
    factors /= factors.max()
    return factors * float(totals.sum() / (factors * totals).sum())


def _negligible(weights: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Mark the lightest rows, as many as together have a negligible weight."""
    positive = weights > 0
    light = np.sort(weights[positive & (weights <= _NEGLIGIBLE_WEIGHT)])
    too_many = light[light.cumsum() > _NEGLIGIBLE_WEIGHT]
    marked: NDArray[np.bool_] = positive & (
        weights < too_many.min(initial=_NEGLIGIBLE_WEIGHT)
    )
    return marked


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
