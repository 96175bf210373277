"""What the box of a node says, in both kinds of picture."""

from dataclasses import dataclass
from numbers import Integral

from sklearn.utils import check_scalar

from .._describing.formatting import impurity_of, weight_text
from ._labels import counts_text, folded_text
from ._outline import Item

_MAX_NODE_IDS = 4


@dataclass(frozen=True)
class BoxOptions:
    """The arguments that ``plot_tree`` and ``export_graphviz`` share with sklearn."""

    criterion: str
    label: str
    filled: bool
    rounded: bool
    impurity: bool
    node_ids: bool
    proportion: bool
    precision: int

    def __post_init__(self) -> None:
        if self.label not in ("all", "root", "none"):
            raise ValueError(
                f"label must be 'all', 'root' or 'none', not {self.label!r}."
            )
        check_scalar(self.precision, "precision", Integral, min_val=0)

    def above_title(self, item: Item) -> list[str]:
        """Return the lines that come before the name of the column or class."""
        if not self.node_ids:
            return []
        ids = [f"#{node}" for node in item.nodes[:_MAX_NODE_IDS]]
        return [", ".join(ids + ["…"] * (len(item.nodes) > len(ids)))]

    def below_title(self, item: Item, root: Item) -> list[str]:
        """Return the lines of figures."""
        worded = self.label == "all" or (self.label == "root" and item is root)
        lines = [self._cases(item, root, worded)]
        if self.impurity and item.class_weights:
            name = "gini" if self.criterion == "gini" else "entropy"
            impurity = impurity_of(item.weights.values(), self.criterion)
            figure = f"{impurity:.{self.precision + 2}f}"
            lines.append(f"{name} = {figure}" if worded else figure)
        return [*lines, folded_text(item)] if item.folded else lines

    def _cases(self, item: Item, root: Item, worded: bool) -> str:
        if worded and not self.proportion:
            return counts_text(item, self.precision)
        if self.proportion:
            figures = [f"{item.cases / root.cases:.{self.precision}%}"]
            if item.leaf_errors:
                figures.append(f"{item.errors / item.cases:.{self.precision}%}")
        else:
            weights = [item.cases, item.errors] if item.leaf_errors else [item.cases]
            figures = [weight_text(weight, self.precision) for weight in weights]
        if worded:
            return ", ".join(map("{} {}".format, figures, ["of cases", "wrong"]))
        return " / ".join(figures)
