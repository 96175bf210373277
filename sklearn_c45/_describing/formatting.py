"""A node's figures, as the views and the explanations give them."""

import math
from collections.abc import Collection


def weight_text(weight: float, decimals: int = 1) -> str:
    """Return a weight of cases, which is fractional below an unknown value."""
    if weight and not round(weight, decimals):
        return f"<{10.0**-decimals:.{decimals}f}"
    text = f"{weight:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def counted(weight: float, one: str, many: str, decimals: int = 1) -> str:
    """Return a number and its noun."""
    number = weight_text(weight, decimals)
    return f"{number} {one if number == '1' else many}"


def cases_and_errors(cases: float, errors: float, decimals: int) -> str:
    """Return the counts of a leaf or a rule."""
    text = counted(cases, "case", "cases", decimals)
    return f"{text}, {counted(errors, 'error', 'errors', decimals)}" if errors else text


def impurity_of(class_weights: Collection[float], criterion: str) -> float:
    """Return the Gini impurity under that criterion, and else the entropy in bits."""
    cases = sum(class_weights)
    shares = [weight / cases for weight in class_weights if weight]
    if not shares:
        return math.nan
    if criterion == "gini":
        return sum(share * (1 - share) for share in shares)
    return sum(-share * math.log2(share) for share in shares)
