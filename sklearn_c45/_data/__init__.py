"""Turn the caller's X, y and weights into the plain arrays that the kernels take.

X passes through ``raw_table`` (its shape and names), ``frames`` and ``raw_columns``
(one column, whatever library held it), then ``columns`` (its meaning and its floats).
``features`` drives these steps. Nothing here writes to the caller's data.
"""

from .._utils.messages import DataWarning
from .features import Values, count_rows, read_rows, read_training
from .labels import encode_labels, for_metrics, read_labels
from .raw_table import take_rows
from .weights import Weighting, are_counts, read_weights, weigh_rows

__all__ = [
    "DataWarning",
    "Values",
    "Weighting",
    "are_counts",
    "count_rows",
    "encode_labels",
    "for_metrics",
    "read_labels",
    "read_rows",
    "read_training",
    "read_weights",
    "take_rows",
    "weigh_rows",
]
