"""A model as indented text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from .._conditions import Wording, resolve_model, resolve_tree
from ._j48 import j48_text
from ._labels import counts_text, folded_text
from ._outline import DEEPEST_INDENT, Item, outline, walk


@dataclass(frozen=True)
class TextOptions:
    """The arguments of ``export_text`` that ``Wording`` does not hold."""

    layout: str
    max_depth: int | None
    merge_leaves: bool
    show_empty: bool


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
        to six decimals, and a line for every category, whatever ``merge_leaves`` and
        ``show_empty`` say.
    max_depth : int, default=None
        Deeper tests are folded into one line. Only for the compact layout.
    merge_leaves : bool, default=True
        Give one line to the categories of a test that lead to leaves of one class.
    show_empty : bool, default=False
        Show the branches that no training case took.
    max_categories : int or None, default=20
        The most categories named on one line; the rest are counted.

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
    options = TextOptions(layout, max_depth, merge_leaves, show_empty)
    return render_text(model, wording, options)


@singledispatch
def render_text(model: Any, wording: Wording, options: TextOptions) -> str:
    """Return the text of a tree. Other kinds of model register their own."""
    model = resolve_tree(model, "export_text")
    if options.layout == "j48":
        return j48_text(model, wording)
    root = outline(
        model,
        max_depth=options.max_depth,
        merge_leaves=options.merge_leaves,
        show_empty=options.show_empty,
    )
    if not root.children:
        return _outcome(root, wording) + "\n"
    return "".join(_lines(root, wording))


def _lines(root: Item, wording: Wording) -> Iterator[str]:
    last_children = set()
    margins = ["", "", ""]  # By depth: the rails of the branches above that go on
    for item in walk(root):
        last_children.update(item.children[-1:])
        if item is root:
            continue
        if item.depth == 1:
            indent = ""
        elif item.depth <= DEEPEST_INDENT:
            joint, rail = ("└─ ", "   ") if item in last_children else ("├─ ", "│  ")
            indent = margins[item.depth] + joint
            margins[item.depth + 1 :] = [margins[item.depth] + rail]
        else:
            indent = f"{margins[DEEPEST_INDENT + 1]}[{item.depth}] "
        ending = "" if item.children else f": {_outcome(item, wording)}"
        yield f"{indent}{wording.condition(item.branch)}{ending}\n"


def _outcome(item: Item, wording: Wording) -> str:
    text = f"{wording.label(item.label)} ({counts_text(item)})"
    return f"{text} {folded_text(item)}" if item.folded else text
