"""A model as indented text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn.utils import check_scalar

from .._describing.formatting import weight_text
from .._describing.printing import Text
from .._describing.wording import Wording
from .._model.models import RuleModel, TreeModel
from .._model.resolving import resolve_model, single_tree
from ._j48 import j48_text
from ._labels import counts_text, folded_text, output_text
from ._outline import DEEPEST_INDENT, Item, outline, walk
from ._rule_list import rules_text


@dataclass(frozen=True)
class TextOptions:
    """The arguments of ``export_text`` that ``Wording`` does not hold."""

    layout: str
    max_depth: int | None
    merge_leaves: bool
    show_empty: bool
    spacing: int
    decimals: int
    show_weights: bool


def export_text(
    model: Any,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
    layout: str = "compact",
    max_depth: int | None = None,
    merge_leaves: bool = True,
    show_empty: bool = False,
    max_categories: int | None = 20,
    spacing: int = 3,
    decimals: int = 1,
    show_weights: bool = False,
) -> str:
    """Return a fitted model as text, with a line for each branch.

    Parameters
    ----------
    model : C45Classifier or C45RuleClassifier, or a fitted search over one
        The fitted model.
    feature_names, class_names : sequence of str, default=None
        Names in place of the model's own, in the order of the columns and of
        ``classes_``.
    layout : {"compact", "j48"}, default="compact"
        "compact" gives exact thresholds. "j48" is what Weka prints: thresholds rounded
        to six decimals, and a line for every category, whatever the options below
        say.
    max_depth : int, default=None
        Deeper tests are folded into one line. Only for the compact layout.
    merge_leaves : bool, default=True
        Give one line to the categories of a test that lead to leaves of one class,
        unless their class shares differ by more than chance.
    show_empty : bool, default=False
        Show the branches that no training case took.
    max_categories : int or None, default=20
        The most categories named on one line; the rest are counted.
    spacing : int, default=3
        The width of each level's indent.
    decimals : int, default=1
        The decimals of counts. Thresholds are never rounded.
    show_weights : bool, default=False
        Give each leaf's cases by class.

    Returns
    -------
    str
        The text, which ends with a newline.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier, export_text
    >>> X = [[9], [12], [14], [28], [30]]
    >>> model = C45Classifier().fit(X, ["home", "home", "home", "beach", "beach"])
    >>> print(export_text(model, feature_names=["degrees"]), end="")
    degrees ≤ 14: home (3 cases)
    degrees > 14: beach (2 cases)
    """
    if layout not in ("compact", "j48"):
        raise ValueError(f"layout must be 'compact' or 'j48', not {layout!r}.")
    if layout == "j48" and max_depth is not None:
        raise ValueError("layout='j48' prints the whole tree; leave max_depth as None.")
    model = resolve_model(model, "export_text")
    wording = Wording(model, feature_names, class_names, max_categories)
    check_scalar(spacing, "spacing", Integral, min_val=1)
    check_scalar(decimals, "decimals", Integral, min_val=0)
    if isinstance(model, RuleModel):
        if layout != "compact" or max_depth is not None:
            raise ValueError(
                "layout and max_depth are for trees, not for a list of rules."
            )
        if show_weights:
            raise ValueError("show_weights is for trees, not for a list of rules.")
        return Text(rules_text(model, wording, spacing, decimals))
    options = TextOptions(
        layout, max_depth, merge_leaves, show_empty, spacing, decimals, show_weights
    )
    return Text(_tree_text(single_tree(model, "export_text"), wording, options))


def _tree_text(model: TreeModel, wording: Wording, options: TextOptions) -> str:
    if options.layout == "j48":
        return j48_text(model, wording)
    root = outline(
        model,
        max_depth=options.max_depth,
        merge_leaves=options.merge_leaves,
        show_empty=options.show_empty,
    )
    if not root.children:
        return _outcome(root, wording, options) + "\n"
    return "".join(_lines(root, wording, options))


def _lines(root: Item, wording: Wording, options: TextOptions) -> Iterator[str]:
    width = options.spacing
    arm = "─" * (width - 2) + " " * (width > 1)
    last, middle = ("└" + arm, " " * width), ("├" + arm, "│".ljust(width))
    last_children = set()
    margins = ["", "", ""]  # By depth: the rails of the branches above that go on
    for item in walk(root):
        last_children.update(item.children[-1:])
        if item is root:
            continue
        if item.depth == 1:
            indent = ""
        elif item.depth <= DEEPEST_INDENT:
            joint, rail = last if item in last_children else middle
            indent = margins[item.depth] + joint
            margins[item.depth + 1 :] = [margins[item.depth] + rail]
        else:
            indent = f"{margins[DEEPEST_INDENT + 1]}[{item.depth}] "
        ending = "" if item.children else f": {_outcome(item, wording, options)}"
        yield f"{indent}{wording.condition(item.branch)}{ending}\n"


def _outcome(item: Item, wording: Wording, options: TextOptions) -> str:
    counts = counts_text(item, options.decimals)
    if options.show_weights and item.class_weights:
        counts += "; " + ", ".join(
            f"{wording.label(label)}: {weight_text(weight, options.decimals)}"
            for label, weight in item.weights.items()
        )
    text = f"{output_text(item, wording)} ({counts})"
    return f"{text} {folded_text(item)}" if item.folded else text
